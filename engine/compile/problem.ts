import { distance } from 'fastest-levenshtein';
import type { Place } from '../plan/plan.js';

export interface Problem extends Place {
  /** Only an error stops a flow from running. */
  severity: 'error' | 'warning';
  rule: string;
  /** What is wrong, then the likely fix. */
  message: string;
}

export const formatProblem = ({ file, line, severity, message, rule }: Problem): string =>
  `${file}:${line}: ${severity}: ${message} (${rule})`;

export const hasErrors = (problems: readonly Problem[]): boolean =>
  problems.some(({ severity }) => severity === 'error');

/** In reading order, and each once: a subflow that is used twice reports its problems twice. */
export function sortProblems(problems: readonly Problem[]): Problem[] {
  const files = [...new Set(problems.map(({ file }) => file))];
  const distinct = new Map(problems.map((problem) => [formatProblem(problem), problem]));
  return [...distinct.values()].sort((a, b) => files.indexOf(a.file) - files.indexOf(b.file) || a.line - b.line);
}

/** Enough to recognise a value, and little enough to keep a message on one line. */
const QUOTED_CHARS = 60;
/** More names than this are noise in a message. */
const LISTED_NAMES = 14;
/** Keeps a flow with thousands of bad names from costing their square. */
const COMPARED_NAMES = 2000;

export const quote = (text: string): string =>
  JSON.stringify(text.length > QUOTED_CHARS ? `${text.slice(0, QUOTED_CHARS)}…` : text);

export function nearest(name: string, known: Iterable<string>): string | undefined {
  if (name.length > QUOTED_CHARS) return undefined;
  const lower = name.toLowerCase();
  let best: string | undefined;
  let least = Math.max(2, Math.floor(name.length / 3)) + 1;
  let compared = 0;
  for (const candidate of known) {
    if (++compared > COMPARED_NAMES) break;
    const edits = distance(lower, candidate.toLowerCase());
    if (edits < least && edits < Math.max(name.length, candidate.length)) [best, least] = [candidate, edits];
  }
  return best;
}

/** The likely fix for an unknown name: a near one, else the choices if they are few, else `otherwise`. */
export function suggest(name: string, known: Iterable<string>, otherwise = ''): string {
  const names = [...known];
  const near = nearest(name, names);
  if (near !== undefined) return `Did you mean ${quote(near)}?`;
  const listed = names.length > 0 && names.length <= LISTED_NAMES ? `Use one of: ${names.join(', ')}.` : '';
  return `${listed} ${otherwise}`.trim();
}
