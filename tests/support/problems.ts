import { expect } from 'vitest';
import { compileText } from './plans.js';

/** A flow whose first state is `a`, around the given states. Its first given line is line 5. */
export const flowOf = (states, top = '') =>
  `riff: 1\nname: test\nstart: a\nstates:\n${states.replace(/^\n/, '')}\n  done: { end: completed }\n${top}`;

export const problemsOf = (text, files = {}) => compileText(text, files).problems;

/** Asserts that this is the only problem of its severity, and that a flow with an error gives no plan. */
export function expectProblem(text, { severity = 'error', rule, line = expect.any(Number), says, files = {} }) {
  const { plan, problems } = compileText(text, files);
  expect(problems.filter((problem) => problem.severity === severity)).toEqual([
    { severity, rule, line, file: expect.any(String), message: expect.stringContaining(says) },
  ]);
  expect(plan === undefined).toBe(severity === 'error');
}
