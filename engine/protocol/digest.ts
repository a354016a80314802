import type { CallState } from '../call/state.js';
import { hashOf, memoize } from '../json.js';

const PARTS = ['state', 'slots', 'jobs'];

const hashOnce = memoize<object, string>(hashOf);

/**
 * Where the call is, its slots, and its open jobs with their arguments. A state holds sensitive values only as sealed
 * tokens, so no guess at one can be tested against its digest.
 */
export function digestOf({ phase, outcome, visit, stage, slots, jobs }: CallState): string {
  const place = [phase, outcome, visit.id, visit.awaitedJob, stage.id, stage.after];
  return [hashOf(place), hashOnce(slots), hashOnce(jobs)].join('.');
}

/** The names of the parts in which two digests differ. */
export function differingParts(one: string, other: string): string[] {
  const [ours, theirs] = [one.split('.'), other.split('.')];
  return PARTS.filter((_name, index) => ours[index] !== theirs[index]);
}
