import { setTimeout as sleep } from 'node:timers/promises';
import { TimedCaller } from './line.js';

export const TURN_EVERY_MS = 8000;

/**
 * Rings `count` calls at an even pace, each of which then takes a turn every 8 s. It gives the times of the turns
 * taken in the `holdMs` after the last had rung, during which it runs `watch`.
 */
export async function runCrowd<Seen>(
  url: string,
  { count, rampMs, holdMs }: { count: number; rampMs: number; holdMs: number },
  turn: (caller: TimedCaller, number: number) => Promise<number>,
  watch: (callers: TimedCaller[], until: number) => Promise<Seen>,
) {
  const began = performance.now();
  // One more turn after the ramp, so that no call's start falls in the measured time.
  const from = began + rampMs + TURN_EVERY_MS;
  const until = from + holdMs;
  const callers: TimedCaller[] = [];
  const times: number[] = [];
  async function call(index: number) {
    await sleep((index * rampMs) / count);
    const caller = await TimedCaller.ring(url);
    callers.push(caller);
    await caller.listening();
    // The golden ratio spreads the turns evenly over the period, with no two calls in step.
    const phase = ((index * 0.618034) % 1) * TURN_EVERY_MS;
    for (let number = 0, at = began + phase; at < until; at += TURN_EVERY_MS, number++) {
      if (at < performance.now()) continue;
      await sleep(at - performance.now());
      const took = await turn(caller, index + number);
      if (at >= from) times.push(took);
    }
  }
  const watching = sleep(from - began).then(() => watch(callers, until));
  await Promise.all(Array.from({ length: count }, (_, index) => call(index)));
  const seen = await watching;
  const dropped = callers.filter(({ line }) => line.outcome !== undefined).length;
  const underruns = callers.reduce((sum, caller) => sum + caller.underruns, 0);
  for (const { line } of callers) line.close();
  return { times, dropped, underruns, seen };
}
