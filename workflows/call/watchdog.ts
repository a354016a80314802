import { condition } from '@temporalio/workflow';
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
