import {
  ApplicationFailure,
  type Client,
  isGrpcServiceError,
  ServiceError,
  WorkflowUpdateFailedError,
  WorkflowUpdateRPCTimeoutOrCancelledError,
} from '@temporalio/client';
import { browserPhoneStore } from '../adapters/database/browser-phone.js';
import { queryRecord } from '../adapters/temporal/call-runs.js';
import { unlessMissing, within } from '../adapters/temporal/workflows.js';
import type { JsonObject } from '../engine/json.js';
import type { Command } from '../engine/machine/commands.js';
import type { Plan } from '../engine/plan/plan.js';
import { sealSlots } from '../engine/protocol/interpreting.js';
import { type CommandReply, callStartOptions, commandUpdate, declineSignal } from '../workflows/messages.js';
import { CALL_WORKFLOW, callWorkflowId } from '../workflows/names.js';
import { callStart, newCallId } from './call-start.js';
import { closedDuringUpdate, pinnedTo } from './call-workflows.js';
import type { CallServices } from './dependencies.js';
import { notRinging, Refusal } from './refusal.js';

/** Long enough for a second worker to take over from one that died, and for the workflow to give up on a dead gateway. */
const REQUEST_MS = 8000;
/** These would be refused at any moment of the call. */
const BAD_REQUESTS = ['bad_command', 'unknown_state', 'unknown_event'];

export interface DialRequest {
  flow: string;
  to: string;
  /** Values for the slots that the flow marks `input: true`. */
  inputs?: JsonObject;
}

function checkInputs(plan: Plan, inputs: JsonObject): void {
  const taken = Object.keys(plan.slots).filter((name) => plan.slots[name]?.input);
  const unknown = Object.keys(inputs).find((name) => !taken.includes(name));
  if (unknown === undefined) return;
  const known = taken.length > 0 ? `Its inputs are ${taken.join(', ')}.` : 'Mark a slot `input: true` to make it one.';
  throw new Refusal(400, 'unknown_input', `The flow "${plan.name}" has no input "${unknown}". ${known}`);
}

/** An operator's request. It is refused, and does not hang, if Temporal is away. */
async function askTemporal<T>(client: Client, request: () => Promise<T>): Promise<T> {
  try {
    return await within(client, REQUEST_MS, request);
  } catch (error) {
    if (error instanceof WorkflowUpdateRPCTimeoutOrCancelledError)
      throw new Refusal(503, 'temporal_away', 'Temporal, or every worker, did not answer. It may still take effect.');
    if (!(error instanceof ServiceError || isGrpcServiceError(error))) throw error;
    throw new Refusal(503, 'temporal_away', 'Temporal, or every worker, is not answering. Run `riff doctor`.');
  }
}

function refuseCommand(error: unknown): never {
  const cause = error instanceof WorkflowUpdateFailedError ? error.cause : undefined;
  if (!(cause instanceof ApplicationFailure)) throw error;
  if (closedDuringUpdate(error)) throw callOver();
  // The SDK's own, from a call that began on a release with no such Update.
  if (!cause.type)
    throw new Refusal(409, 'not_taken', `The call did not take it (${cause.message}). Send it the "command" signal.`);
  throw new Refusal(BAD_REQUESTS.includes(cause.type) ? 400 : 409, cause.type, cause.message);
}

const callOver = () => new Refusal(409, 'call_over', 'That call has ended.');

/** Ends a live call with a goodbye, sends it to another state, or raises an event. Resolves once that has taken effect. */
export function sendCommand(client: Client, callId: string, command: Command): Promise<CommandReply> {
  const handle = client.workflow.getHandle(callWorkflowId(callId));
  return askTemporal(client, async () => {
    const reply = await unlessMissing(handle.executeUpdate(commandUpdate, { args: [command] })).catch(refuseCommand);
    if (reply) return reply;
    if (await unlessMissing(handle.describe())) throw callOver();
    throw new Refusal(404, 'unknown_call', 'There is no such live call. `riff calls` lists their ids.');
  });
}

/** What operators do to calls. It all goes through Temporal, so it works from any process, wherever the call is held. */
export function createCallControl(dependencies: CallServices) {
  const { client, telephony, vault } = dependencies;
  const browserPhone = browserPhoneStore(dependencies.database);
  const ask = <T>(request: () => Promise<T>) => askTemporal(client, request);

  return {
    /** A call's record so far, for as long as Temporal remembers it. */
    record: (id: string) => ask(() => unlessMissing(queryRecord(client, callWorkflowId(id)))),

    async dial({ flow, to, inputs = {} }: DialRequest): Promise<{ id: string }> {
      const account = telephony.sender(null);
      const missing = account.missingForDialling.join(' and ');
      if (missing) throw new Refusal(409, 'not_set_up', `To dial out, set ${missing} in riff.yaml.`);
      const destination = account.checkDestination(to);
      if (!destination.allowed) throw new Refusal(400, 'number_refused', destination.reason);
      const id = newCallId();
      const parties = { from: account.callerId ?? null, to: destination.number };
      const base = await callStart(dependencies, flow, { id, ...parties, direction: 'outbound', transport: 'none' });
      checkInputs(base.plan, inputs);
      const slots = sealSlots(base.plan, inputs, vault, id);
      const options = callStartOptions({ start: { ...base, slots, detectsMachine: true } });
      await ask(() => client.workflow.start(CALL_WORKFLOW, { ...options, ...pinnedTo(dependencies) }));
      return { id };
    },

    command: (id: string, command: Command) => sendCommand(client, id, command),

    /** Turns down a call that is ringing in the browser phone. It ends as `busy`. */
    async decline(id: string): Promise<void> {
      if (!(await browserPhone.stopRinging(id))) throw notRinging();
      await ask(() => unlessMissing(client.workflow.getHandle(callWorkflowId(id)).signal(declineSignal)));
    },
  };
}
