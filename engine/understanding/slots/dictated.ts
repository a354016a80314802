import type { Said } from '../said.js';
import { isWord, type Span } from '../tokens.js';
import { type Characters, characterRuns, spanOf } from './characters.js';
import { attempts } from './reading.js';
import { matchesOf } from './spelling.js';

/** Nobody corrects themselves more often in one breath, and each attempt costs a reading. */
const MAX_ATTEMPTS = 4;

/** The caller's last few attempts at an answer, in the order said. */
export const lastAttempts = (said: Said): Said[] =>
  attempts(said)
    .filter(({ words }) => words.some(isWord))
    .slice(-MAX_ATTEMPTS);

/** The phrases around some characters that are part of dictating them. */
const bridgesBeside = (said: Said, { from, to }: Span): Span[] =>
  matchesOf(said, said.language.dictation.digits.bridges).filter((span) => span.to <= from || span.from >= to);

/** Whether a word of the caller's own stands at a place, and not a mark, a hesitation or an opener. */
export function isSpokenAt({ words, language }: Said, at: number): boolean {
  const word = words[at] ?? '';
  return isWord(word) && !language.common.hesitations.has(word) && !language.dictation.openers.has(word);
}

/** Characters as they were understood, and the runs of words that they came from. */
export interface Dictated {
  text: string;
  spans: Span[];
  unsure?: boolean;
  /** The caller may be starting again, so more can follow whatever the length. */
  restarted?: boolean;
}

interface Wanted {
  withLetters: boolean;
  /** Runs that other words part may be put together. */
  joins: boolean;
  fits(text: string): boolean;
  /** The ways to take a run, the likeliest first. */
  ways(said: Said, run: Characters[]): Dictated[];
}

function bestOf(said: Said, { withLetters, joins, fits, ways }: Wanted): Dictated | undefined {
  const found = characterRuns(said, withLetters).flatMap((run) => {
    const all = ways(said, run);
    return all.find(({ text }) => fits(text)) ?? all[0] ?? [];
  });
  const longest = found.toSorted((a, b) => b.text.length - a.text.length);
  const fitting = joins ? longest.find(({ text }) => fits(text)) : found.find(({ text }) => fits(text));
  if (fitting || !joins || found.length < 2) return fitting ?? longest[0];
  const spans = found.flatMap((one) => one.spans);
  const { from, to } = spanOf(spans);
  if (said.words.slice(from, to).some((word) => said.language.dictation.contrasts.has(word))) return longest[0];
  return { text: found.map(({ text }) => text).join(''), spans, unsure: found.some(({ unsure }) => unsure) };
}

/** What the caller dictated at their last attempt. A short correction ("0142, sorry, 43") replaces the end. */
export function dictated(said: Said, wanted: Wanted): Dictated | undefined {
  const [last, before] = lastAttempts(said)
    .flatMap((attempt) => bestOf(attempt, wanted) ?? [])
    .reverse();
  if (!last || !before || last.text.length >= before.text.length || !wanted.fits(before.text)) return last;
  if (wanted.fits(last.text)) return { ...last, unsure: true };
  const text = before.text.slice(0, -last.text.length) + last.text;
  return wanted.fits(text) ? { ...last, text, unsure: true, restarted: true } : last;
}

/** The `span` and `also` of a reading. */
export function wordsUsed(said: Said, { spans }: Dictated): { span: Span; also: Span[] } {
  const [span = spanOf([]), ...rest] = spans;
  return { span, also: [...rest, ...bridgesBeside(said, span)] };
}
