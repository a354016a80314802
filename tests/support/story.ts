import { test } from 'vitest';

/** Only there to catch a hang. */
const STEP_TIMEOUT_MS = 300_000;

/**
 * Gives a `test` for steps that each go on from the one before. A step that is run alone first runs those before it, so
 * it always meets the state that it was written for.
 */
export function story() {
  const steps: (() => Promise<unknown>)[] = [];

  function inOrder(name: string, run: () => unknown) {
    const earlier = [...steps];
    let result: Promise<unknown>;
    function step() {
      result ??= Promise.resolve().then(run);
      return result;
    }
    steps.push(step);
    test(name, { timeout: steps.length * STEP_TIMEOUT_MS }, async () => {
      // An earlier step's failure is reported under its own name, and need not spoil this one.
      for (const before of earlier) await before().catch(() => {});
      await step();
    });
  }

  inOrder.each = (rows) => (name: string, run) => {
    for (const row of rows) inOrder(name.replace('%s', row[0]), () => run(...row));
  };
  return inOrder;
}
