import type { Listen, Meaning } from '../../../engine/call/listening.js';
import type { PlanState } from '../../../engine/plan/plan.js';
import { understand } from '../../../engine/understanding/understand.js';
import type { Attempt, Goal } from '../goals.js';
import type { RecordedCall } from '../recorded-calls.js';

/** One attempt at a state's question, by someone. */
export interface CallerAttempt {
  caller: string;
  goal: Goal;
  attempt: Attempt;
}

/** Fewer callers than this are chance, and what they said might identify them. */
export const LEAST_CALLERS = 3;

export const callersIn = (tries: { caller: string }[]): number => new Set(tries.map(({ caller }) => caller)).size;

export const attemptsAt = (state: PlanState, calls: RecordedCall[]): CallerAttempt[] =>
  calls.flatMap(({ caller, goals }) =>
    goals
      .filter((goal) => goal.state === state.name)
      .flatMap((goal) => goal.attempts.map((attempt) => ({ caller, goal, attempt }))),
  );

/** What each utterance would mean today, since the call may be from before a fix. */
export function heardToday(
  tries: CallerAttempt[],
  listen: Listen,
): (CallerAttempt & { text: string; meaning: Meaning })[] {
  return tries.flatMap((one) => {
    const { action, meaning } = one.attempt;
    if (action?.kind !== 'say' || meaning?.kind === 'check_in') return [];
    return [{ ...one, text: action.text, meaning: understand(listen, { ...action, kind: 'speech' }, 0) }];
  });
}
