import { condition } from '@temporalio/workflow';
import type { CallRun } from './call-run.js';
import type { Phone } from './phone.js';
import { indexState } from './visibility.js';

/**
 * Returns when the line is gone, and makes sure that it goes if its gateway has died and no other takes the call.
 * Temporal Cloud bills each timer, so a signal does not restart this one: it wakes, and sleeps for what is left.
 */
export async function watchUntilOver(callRun: CallRun, phone: Phone): Promise<void> {
  const { half } = callRun;
  while (!callRun.over) {
    if (await condition(() => callRun.over, Math.max(1, half.watchAt - Date.now()), { summary: 'Watchdog' })) return;
    if (callRun.change(() => half.watch(Date.now())) === 'restart_stream')
      await callRun.during(() => phone.restartStream());
    indexState(callRun.state);
  }
}
