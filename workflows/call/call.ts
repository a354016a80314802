import {
  ApplicationFailure,
  allHandlersFinished,
  CancellationScope,
  condition,
  continueAsNew,
} from '@temporalio/workflow';
import { settingOf } from '../../engine/actions/starts.js';
import type { Job, JobResult, ToolJob } from '../../engine/call/job.js';
import { ENGINE_VERSION } from '../../engine/call/state.js';
import { type BuiltInName, type Effects, readInvocation, runEffect, runsIn } from '../../engine/tools/built-ins.js';
import { type CallResult, resultOf } from '../../engine/tools/callback.js';
import { DeferredActions } from '../actions/deferred-actions.js';
import { recordCallStarted, startArchive } from '../archive.js';
import { runJob } from '../jobs/run-job.js';
import type { CallArguments } from '../messages.js';
import { runSms } from '../telephony/sms.js';
import { CallRun } from './call-run.js';
import { serveOperators } from './commands.js';
import { awaitFirstStream, placeCall } from './connecting.js';
import { serveGateways, watchUntilOver } from './gateway-handlers.js';
import { Phone } from './phone.js';
import { runTransfer } from './transfer.js';
import { indexState, serveRecord } from './visibility.js';

/** One call, from its first input to the start of its post-flow. A long one is several runs. */
export async function call(args: CallArguments): Promise<CallResult> {
  const { start, continued } = args;
  // A callback can be ordered by a later release than the one that gets its call.
  if (start.engine > ENGINE_VERSION)
    throw ApplicationFailure.nonRetryable(
      `The call needs engine ${start.engine}, and this release has ${ENGINE_VERSION}.`,
    );
  const deferred = new DeferredActions(start);
  deferred.held.push(...(continued?.held ?? []));
  const callRun = new CallRun(args, run);
  const phone = new Phone(callRun);

  const effects: Effects<BuiltInName<'call'>, ToolJob, Promise<JobResult>> = {
    transfer: (input, job) => runTransfer(input, callRun, phone, job),
    sms: (input, job) => runSms(input, job, { callId: start.call.id, from: phone.number }),
  };

  async function run(job: Job, moved: boolean): Promise<JobResult> {
    if (job.kind !== 'tool' || !runsIn('call', job.tool)) return runJob(start, deferred, job, moved);
    return runEffect(effects, readInvocation(job.tool, job.args, settingOf(start, job.args, Date.now())), job);
  }

  serveGateways(callRun);
  serveOperators(callRun);
  serveRecord(callRun.half);

  return CancellationScope.nonCancellable(async () => {
    if (!continued) {
      void recordCallStarted(start);
      if (!args.attached) await (args.leg === undefined ? placeCall : awaitFirstStream)(callRun, phone);
    }
    void watchUntilOver(callRun, phone);
    for (const job of continued?.running ?? []) callRun.start(job, true);
    const mayContinue = () => callRun.shouldContinue && allHandlersFinished();
    // Whatever else woke in the same task may have begun new work by the time that this resumes.
    while (!callRun.over && !mayContinue()) await condition(() => callRun.over || mayContinue());
    if (!callRun.over) {
      const { half, connectedAt } = callRun;
      const running = [...callRun.running.keys()];
      const next = { half: half.checkpoint, phone: phone.checkpoint, held: deferred.held, running, connectedAt };
      return continueAsNew<typeof call>({ ...args, continued: next });
    }

    indexState(callRun.state);
    await Promise.all([phone.release(), condition(() => callRun.half.finished && callRun.settled)]);
    await deferred.release(callRun.state);
    await startArchive(start.call.id);
    await condition(allHandlersFinished);
    return resultOf(callRun.state);
  });
}
