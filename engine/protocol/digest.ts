import type { CallState } from '../call/state.js';
import { canonicalJson } from '../json.js';

const PARTS = ['state', 'slots', 'jobs'];

/** 32-bit FNV-1a. It guards against a bug, not a forger, and the workflow's sandbox has no `crypto`. */
function hash(value: unknown): string {
  const text = canonicalJson(value);
  let sum = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) sum = Math.imul(sum ^ text.charCodeAt(at), 0x01000193);
  return (sum >>> 0).toString(36);
}

/** `step` replaces what it changes, so an object that it has kept need not be hashed again. */
const hashes = new WeakMap<object, string>();

function hashOnce(value: object): string {
  const known = hashes.get(value) ?? hash(value);
  hashes.set(value, known);
  return known;
}

/**
 * Where the call is, its slots, and its open jobs with their arguments. A state holds sensitive values only as sealed
 * tokens, so no guess at one can be tested against its digest.
 */
export function digestOf({ phase, outcome, visit, stage, slots, jobs }: CallState): string {
  const place = [phase, outcome, visit.id, visit.awaitedJob, stage.id, stage.after];
  return [hash(place), hashOnce(slots), hashOnce(jobs)].join('.');
}

/** The names of the parts in which two digests differ. */
export function differingParts(one: string, other: string): string[] {
  const [ours, theirs] = [one.split('.'), other.split('.')];
  return PARTS.filter((_name, index) => ours[index] !== theirs[index]);
}
