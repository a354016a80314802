import { type TestContext, test } from 'vitest';

/** Only there to catch a hang. */
const STEP_TIMEOUT_MS = 300_000;

/**
 * Gives a `test` for steps that each go on from the one before. A step that is run alone, or out of turn, first runs
 * those before it, so it always meets the state that it was written for.
 */
export function story() {
  const steps: ((context: TestContext) => Promise<unknown>)[] = [];
  return (name: string, run: (context: TestContext) => unknown) => {
    let result: Promise<unknown>;
    const count = steps.push(async (context) => {
      result ??= (async () => run(context))();
      return result;
    });
    test(name, { timeout: count * STEP_TIMEOUT_MS }, async (context) => {
      // An earlier step's failure is reported under its own name, and need not spoil this one.
      for (const step of steps.slice(0, count - 1)) await step(context).catch(() => {});
      await steps[count - 1](context);
    });
  };
}
