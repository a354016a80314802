import { allHandlersFinished, CancellationScope, condition, continueAsNew } from '@temporalio/workflow';
import type { Job, JobResult } from '../../engine/job.js';
import { Promises } from '../actions/promises.js';
import { recordCallStarted, startArchive } from '../archive.js';
import { runJob } from '../jobs/run-job.js';
import type { CallArguments, CallResult } from '../messages.js';
import { runSms } from '../telephony/sms.js';
import { requireKnownEngine } from './build.js';
import { serveOperators } from './commands.js';
import { awaitFirstStream, placeCall } from './connecting.js';
import { serveGateways } from './gateway-handlers.js';
import { Ledger } from './ledger.js';
import { Phone } from './phone.js';
import { serveRecord } from './record.js';
import { runTransfer } from './transfer.js';
import { indexState } from './visibility.js';
import { watchUntilOver } from './watchdog.js';

/** One call, from its first input to the start of its post-flow. A long one is several runs. */
export async function call(args: CallArguments): Promise<CallResult> {
  const { start, continued } = args;
  requireKnownEngine(start);
  const promises = new Promises(start);
  promises.held.push(...(continued?.held ?? []));
  const ledger = new Ledger(args, run);
  const phone = new Phone(ledger);

  function run(job: Job, moved: boolean): Promise<JobResult> {
    if (job.kind === 'tool' && job.tool === 'transfer') return runTransfer(ledger, phone, job);
    if (job.kind === 'tool' && job.tool === 'sms') return runSms({ callId: start.call.id, job, from: phone.number });
    return runJob({ start, promises }, job, moved);
  }

  serveGateways(ledger);
  serveOperators(ledger);
  serveRecord(ledger.half);

  return CancellationScope.nonCancellable(async () => {
    if (!continued) {
      void recordCallStarted(start);
      if (!args.attached) await (args.leg === undefined ? placeCall : awaitFirstStream)(ledger, phone);
    }
    void watchUntilOver(ledger, phone);
    for (const job of continued?.running ?? []) ledger.start(job, true);
    const mayContinue = () => ledger.shouldContinue && allHandlersFinished();
    // Whatever else woke in the same task may have begun new work by the time that this resumes.
    while (!ledger.over && !mayContinue()) await condition(() => ledger.over || mayContinue());
    if (!ledger.over) {
      const { half, connectedAt } = ledger;
      const running = [...ledger.running.keys()];
      const next = { half: half.checkpoint, phone: phone.checkpoint, held: promises.held, running, connectedAt };
      return continueAsNew<typeof call>({ ...args, continued: next });
    }

    indexState(ledger.state);
    await Promise.all([phone.release(), condition(() => ledger.half.finished && ledger.settled)]);
    await promises.release(ledger.state);
    await startArchive(start.call.id);
    await condition(allHandlersFinished);
    const { outcome, slots } = ledger.state;
    return { outcome: outcome ?? 'failed', slots, answeredBy: ledger.state.call.answeredBy };
  });
}
