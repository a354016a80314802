import { condition, workflowInfo } from '@temporalio/workflow';
import { HEARTBEAT_MS } from '../../engine/protocol/gateway-half.js';
import type { Ledger } from './ledger.js';
import type { Phone } from './phone.js';
import { indexState } from './visibility.js';

/** Each beat costs a workflow task, so it is as slow as the heartbeat allows without leaving a dead line for long. */
const PERIOD_MS = HEARTBEAT_MS + 2000;
/** Temporal kills a run at 51,200 events or 50 MiB. A call is ended politely well before either. */
const HISTORY_LIMIT = { events: 40_000, bytes: 35 * 1024 * 1024 };

function historyIsFull(): boolean {
  const { historyLength, historySize } = workflowInfo();
  return historyLength > HISTORY_LIMIT.events || historySize > HISTORY_LIMIT.bytes;
}

/** Returns when the line is gone, and makes sure that it goes if its gateway has died and no other takes the call. */
export async function watchUntilOver(ledger: Ledger, phone: Phone): Promise<void> {
  const periodMs = ledger.args.watchdogMs ?? PERIOD_MS;
  while (!(await condition(() => ledger.over, periodMs, { summary: 'Watchdog' }))) {
    if (ledger.change((half) => half.watch(Date.now())) === 'restart_stream') await phone.restartStream();
    if (historyIsFull() && ledger.state.outcome === null) {
      ledger.warn('history_full', "The call's history is close to Temporal's limit.");
      ledger.offer({ type: 'command', command: { action: 'end' } });
    }
    indexState(ledger.state);
  }
}
