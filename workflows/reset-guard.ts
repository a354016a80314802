import { defaultPayloadConverter } from '@temporalio/common';
import { type WorkflowInterceptorsFactory, workflowInfo } from '@temporalio/workflow';
import { ACTION_WORKFLOW, CALL_WORKFLOW, ORIGINAL_RUN_HEADER, RESET_REFUSED } from './names.js';

/** Every other workflow does only what is safe to repeat. */
const GUARDED = [CALL_WORKFLOW, ACTION_WORKFLOW];

/** Makes a run that came from a reset fail in its first task, before it has done anything. */
export const interceptors: WorkflowInterceptorsFactory = () => {
  const { workflowType, runId, originalExecutionRunId } = workflowInfo();
  if (!GUARDED.includes(workflowType)) return {};
  const original = { [ORIGINAL_RUN_HEADER]: defaultPayloadConverter.toPayload(originalExecutionRunId) };
  const failure = { message: RESET_REFUSED, applicationFailureInfo: { type: 'Reset', nonRetryable: true } };
  const mustStop = () => runId !== originalExecutionRunId && !workflowInfo().unsafe.isReplaying;
  return {
    // The inputs that a reset delivers again would look like a gateway that disagrees.
    inbound: [{ handleSignal: async (input, next) => (mustStop() ? undefined : next(input)) }],
    // The server itself sends out again the activities that were open at the point of reset. Their worker checks this.
    outbound: [{ scheduleActivity: (input, next) => next({ ...input, headers: { ...input.headers, ...original } }) }],
    internals: [
      {
        concludeActivation(input, next) {
          if (!mustStop()) return next(input);
          const answers = input.commands.filter((command) => command.respondToQuery || command.updateResponse);
          const isQuery = answers.some((command) => command.respondToQuery);
          return next({ commands: isQuery ? answers : [...answers, { failWorkflowExecution: { failure } }] });
        },
      },
    ],
  };
};
