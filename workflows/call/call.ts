import { allHandlersFinished, CancellationScope, condition, log, setHandler } from '@temporalio/workflow';
import type { Job, JobResult } from '../../engine/job.js';
import { Promises } from '../actions/promises.js';
import { recordCallStarted, startArchive } from '../archive.js';
import { runJob } from '../jobs/run-job.js';
import { type CallArguments, type CallResult, commandSignal, type OperatorCommand, recordQuery } from '../messages.js';
import { runSms } from '../telephony/sms.js';
import { awaitFirstStream, placeCall } from './connecting.js';
import { serveGateways } from './gateway-handlers.js';
import { Ledger } from './ledger.js';
import { Phone } from './phone.js';
import { runTransfer } from './transfer.js';
import { indexState } from './visibility.js';
import { watchUntilOver } from './watchdog.js';

/** One call, from its first input to the start of its post-flow. */
export async function call(args: CallArguments): Promise<CallResult> {
  const { start } = args;
  const promises = new Promises(start);
  const ledger = new Ledger(args, (job) => {
    void CancellationScope.nonCancellable(async () =>
      ledger.offer({ type: 'result', job: job.id, result: await run(job) }),
    );
  });
  const phone = new Phone(ledger);

  function run(job: Job): Promise<JobResult> {
    if (job.kind === 'tool' && job.tool === 'transfer') return runTransfer(ledger, phone, job);
    if (job.kind === 'tool' && job.tool === 'sms') return runSms({ callId: start.call.id, job, from: phone.number });
    return runJob({ start, promises }, job);
  }

  serveGateways(ledger);
  setHandler(recordQuery, (page) => ({ start, journal: ledger.half.journal.slice(page?.from).slice(0, page?.limit) }));
  setHandler(commandSignal, (command) => obey(ledger, command));
  // Cancelling the workflow ends the call like any other way: with a goodbye, and with its promises kept.
  CancellationScope.current().cancelRequested.catch(() => obey(ledger, { action: 'end' }));

  return CancellationScope.nonCancellable(async () => {
    void recordCallStarted(start);
    if (!args.attached) await (args.leg === undefined ? placeCall : awaitFirstStream)(ledger, phone);
    await watchUntilOver(ledger, phone);
    indexState(ledger.state);
    await Promise.all([phone.release(), condition(() => ledger.half.finished)]);
    await promises.release(ledger.state);
    await startArchive(start.call.id);
    await condition(allHandlersFinished);
    const { outcome, slots, call } = ledger.state;
    return { outcome: outcome ?? 'failed', slots, answeredBy: call.answeredBy };
  });
}

/** A command can be typed by hand in the Temporal UI, so nothing is assumed of it. */
function obey(ledger: Ledger, command: OperatorCommand | undefined): void {
  if (ledger.over) return;
  if (command?.action === 'end' && ledger.connectedAt === undefined) {
    ledger.offer({ type: 'hangup', by: 'operator', outcome: 'ended_by_operator' });
  } else if (command?.action === 'end') {
    ledger.offer({ type: 'command', command: { action: 'end' } });
  } else if (command?.action === 'redirect' && typeof command.to === 'string') {
    ledger.offer({ type: 'command', command: { action: 'redirect', to: command.to } });
  } else if (command?.action === 'event' && typeof command.name === 'string') {
    ledger.offer({ type: 'command', command: { action: 'event', name: command.name } });
  } else {
    log.warn('A command needs an "action": "end", "redirect" with "to", or "event" with "name".');
  }
}
