import type { Listen, Meaning } from '../../../engine/call/listening.js';
import type { PlanState } from '../../../engine/plan/plan.js';
import { understand } from '../../../engine/understanding/understand.js';
import type { Attempt, Goal } from '../goals.js';
import type { RecordedCall } from '../recorded-calls.js';

/** One attempt at a state's question, by someone. */
export interface Sighting {
  caller: string;
  goal: Goal;
  attempt: Attempt;
}

/** Fewer callers than this are chance, and what they said might identify them. */
export const LEAST_CALLERS = 3;

export const callersIn = (sightings: { caller: string }[]): number =>
  new Set(sightings.map(({ caller }) => caller)).size;

export const sightingsAt = (state: PlanState, calls: RecordedCall[]): Sighting[] =>
  calls.flatMap(({ caller, goals }) =>
    goals
      .filter((goal) => goal.state === state.name)
      .flatMap((goal) => goal.attempts.map((attempt) => ({ caller, goal, attempt }))),
  );

/** What each utterance would mean today, since the call may be from before a fix. */
export function heardToday(sightings: Sighting[], listen: Listen): (Sighting & { text: string; meaning: Meaning })[] {
  return sightings.flatMap((sighting) => {
    const { action, meaning } = sighting.attempt;
    if (action?.kind !== 'say' || meaning?.kind === 'check_in') return [];
    return [{ ...sighting, text: action.text, meaning: understand(listen, { ...action, kind: 'speech' }, 0) }];
  });
}
