import { test } from 'vitest';

/** Only there to catch a hang. */
const TIMEOUT_MS = 600_000;

const namesIn = (task): string[] => task.tasks?.flatMap(namesIn) ?? [task.name];

/**
 * Gives a `test` for steps that each go on from the one before. A step that is run alone first runs those before it, so
 * it always meets the state that it was written for.
 */
export function story() {
  const steps = new Map<string, () => Promise<unknown>>();

  function inOrder(name: string, run: () => unknown) {
    let result: Promise<unknown>;
    steps.set(name, () => {
      result ??= Promise.resolve().then(run);
      return result;
    });
    test(name, { timeout: TIMEOUT_MS }, async ({ task }) => {
      // In the file's order, which is not that of the calls to this: Vitest runs the body of a `describe` later.
      const names = namesIn(task.file).filter((one) => steps.has(one));
      // An earlier step's failure is reported under its own name, and need not spoil this one.
      for (const earlier of names.slice(0, names.indexOf(name)))
        await steps
          .get(earlier)()
          .catch(() => {});
      await steps.get(name)();
    });
  }

  inOrder.each = (rows) => (name: string, run) => {
    for (const row of rows) inOrder(name.replace('%s', row[0]), () => run(...row));
  };
  return inOrder;
}
