/** With the watchdog's one timer for each, an idle call costs Temporal Cloud just under four Actions a minute. */
export const HEARTBEAT_MS = 32_000;
const SILENCE_MS = HEARTBEAT_MS + 1000;
/** The silence may have been Temporal's own outage, after which a gateway's next retry comes within this. */
const GRACE_MS = 5000;
/** For a new stream to open, or a browser to come back. */
const RECONNECT_MS = 24_000;

/** When to look at a call's line next, and what to do then if no gateway has been heard from. */
export interface Watchdog {
  at: number;
  next: 'wait' | 'restart_stream' | 'hang_up';
}

export const heardFrom = (now: number, silenceMs = SILENCE_MS): Watchdog => ({ at: now + silenceMs, next: 'wait' });

/** The watchdog once it has taken its next step. */
export function stepped({ next }: Watchdog, now: number, silenceMs = SILENCE_MS): Watchdog {
  return next === 'wait'
    ? { at: now + Math.min(GRACE_MS, silenceMs), next: 'restart_stream' }
    : { at: now + Math.min(RECONNECT_MS, silenceMs), next: 'hang_up' };
}
