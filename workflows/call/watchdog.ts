import { condition, workflowInfo } from '@temporalio/workflow';
import { HEARTBEAT_MS } from '../../engine/protocol/gateway-half.js';
import type { Ledger } from './ledger.js';
import type { Phone } from './phone.js';
import { indexState } from './visibility.js';

/** Longer than the heartbeat, so that every period of a healthy call holds a signal. */
const PERIOD_MS = HEARTBEAT_MS + 2000;
/** Temporal kills a run at 51,200 events or 50 MiB. A call is ended politely well before either. */
const HISTORY_LIMIT = { events: 40_000, bytes: 35 * 1024 * 1024 };

function historyIsFull(): boolean {
  const { historyLength, historySize } = workflowInfo();
  return historyLength > HISTORY_LIMIT.events || historySize > HISTORY_LIMIT.bytes;
}

/** A signal late in a period ends it, in a workflow task that runs anyway. So on a healthy call no timer fires. */
async function endOfPeriod(ledger: Ledger, periodMs: number): Promise<void> {
  const halfway = Date.now() + periodMs / 2;
  const ended = () => ledger.over || (ledger.half.heardThisPeriod && Date.now() >= halfway);
  await condition(ended, periodMs, { summary: 'Watchdog' });
}

/** Returns when the line is gone, and makes sure that it goes if its gateway has died and no other takes the call. */
export async function watchUntilOver(ledger: Ledger, phone: Phone): Promise<void> {
  const periodMs = ledger.args.watchdogMs ?? PERIOD_MS;
  let indexedAt = Number.NEGATIVE_INFINITY;
  while (true) {
    await endOfPeriod(ledger, periodMs);
    if (ledger.over) return;
    if (ledger.change((half) => half.watch(Date.now())) === 'restart_stream') await phone.restartStream();
    if (historyIsFull() && ledger.state.outcome === null) {
      ledger.warn('history_full', "The call's history is close to Temporal's limit.");
      ledger.offer({ type: 'command', command: { action: 'end' } });
    }
    if (Date.now() >= indexedAt + periodMs) {
      indexedAt = Date.now();
      indexState(ledger.state);
    }
  }
}
