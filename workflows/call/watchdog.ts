import { condition, workflowInfo } from '@temporalio/workflow';
import { HISTORY_LIMIT } from '../../engine/limits.js';
import { obey } from './commands.js';
import type { Ledger } from './ledger.js';
import type { Phone } from './phone.js';
import { indexState } from './visibility.js';

/**
 * Returns when the line is gone, and makes sure that it goes if its gateway has died and no other takes the call.
 * Temporal Cloud bills each timer, so a signal does not restart this one: it wakes, and sleeps for what is left.
 */
export async function watchUntilOver(ledger: Ledger, phone: Phone): Promise<void> {
  const { half } = ledger;
  while (!ledger.over) {
    if (await condition(() => ledger.over, Math.max(1, half.watchAt - Date.now()), { summary: 'Watchdog' })) return;
    if (ledger.change(() => half.watch(Date.now())) === 'restart_stream')
      await ledger.during(() => phone.restartStream());
    indexState(ledger.state);
  }
}

function historyIsFull(): boolean {
  const { historyLength, historySize, suggestedContinueAsNewReasons: reasons = [] } = workflowInfo();
  return (
    historyLength > HISTORY_LIMIT.events || historySize > HISTORY_LIMIT.bytes || reasons.includes('TOO_MANY_UPDATES')
  );
}

/** A call that always has a job running cannot continue as new, so it is ended politely before Temporal would kill it. */
export async function endIfHistoryFills(ledger: Ledger): Promise<void> {
  await condition(historyIsFull);
  if (ledger.state.outcome !== null) return;
  ledger.warn('history_full', "The call's history is close to Temporal's limit.");
  await obey(ledger, { action: 'end' });
}
