import type { Span } from '../tokens.js';
import { type Characters, characterRuns, isArticle, isDigits, isVague, spanOf, textOf } from './characters.js';
import { type Dictated, dictated, isSpokenAt, wordsUsed } from './dictated.js';
import type { Reading, Said, Setting } from './reading.js';
import { asWritten, isLetter } from './spelling.js';

/** A shorter run that nobody asked for could be anything. */
const LEAST_VOLUNTEERED = 4;

const isSingle = (characters: Characters | undefined): boolean => characters?.text.length === 1;

/** "For" and "to" are digits only among digits said one by one; "oh" is one beside any digit. */
export function waysToTakeDigits(said: Said, run: Characters[]): Dictated[] {
  const { words, language } = said;
  const parted = run.findIndex(
    ({ heard }, at) => heard === 'word' && at > 0 && !isSingle(run[at - 1]) && !isSingle(run[at + 1]),
  );
  let kept = parted < 0 ? run : run.slice(0, parted);
  const last = kept.at(-1);
  if (last?.heard === 'word' && (isSpokenAt(said, last.to) || !isSingle(kept.at(-2)))) kept = kept.slice(0, -1);
  if (kept[0]?.heard === 'word' && (isSpokenAt(said, kept[0].from - 1) || !isSingle(kept[1]))) kept = kept.slice(1);
  const [first] = kept;
  if (!first || (kept.every(isVague) && !textOf(kept).startsWith('00'))) return [];

  // "4412 and 5566" may be two numbers, and "4.5" an amount.
  const listed = kept.some(
    (one, at) =>
      words[one.to] === language.dictation.digits.and && kept[at + 1]?.from === one.to + 1 && one.text.length > 3,
  );
  const decimal = /^\d+\.\d+$/.test(
    said.text.slice(said.tokens[first.from]?.from, said.tokens[spanOf(kept).to - 1]?.to),
  );
  const way = (part: Characters[], unsure: boolean) => ({
    text: textOf(part),
    spans: [spanOf(part)],
    unsure: unsure || listed || decimal,
  });
  if (kept.at(-1)?.heard === 'word') return [way(kept, true), way(kept.slice(0, -1), false)];
  if (!isVague(first)) return [way(kept, false)];
  // A comma makes "oh" a sigh, unless every digit has one.
  const sigh = first.heard === 'zero' && words[first.to] === ',' && words[kept[1]?.to ?? 0] !== ',';
  return sigh
    ? [way(kept.slice(1), false), way(kept, true)]
    : [way(kept, first.heard === 'word'), way(kept.slice(1), false)];
}

export const dictatedDigits = (said: Said, { asked, shared }: Setting, fits: (digits: string) => boolean) =>
  dictated(said, { withLetters: false, joins: asked && !shared, fits, ways: waysToTakeDigits });

/** The run of digits and letters that some digits are part of, if it has a letter. */
function lettersAmong(said: Said, { from, to }: Span): Span | undefined {
  const run = characterRuns(said, true).find((one) => spanOf(one).from < to && spanOf(one).to > from) ?? [];
  const { ambiguous } = said.language.dictation.spelling;
  const counts = (one: Characters, at: number) => {
    const word = said.words[one.from] ?? '';
    if (isDigits(one) || /^\d+[^\d]/.test(one.text)) return !isDigits(one);
    if (isArticle(said, one.from) || (one.doubtful && one.heard === 'word')) return false;
    const inside = run.slice(0, at).some(isDigits) && run.slice(at).some(isDigits);
    if (one.text.length > 1) return one.heard !== 'word' && !one.doubtful;
    if (inside || !ambiguous.has(word) || one.to > one.from + 1) return true;
    // "It's a 4 4 1 2" has no letter.
    const outer = one.from < from ? one.from - 1 : one.to;
    return isLetter(word) && (!isSpokenAt(said, outer) || (one.from < from && asWritten(said, one.from) !== word));
  };
  return run.some(counts) ? spanOf(run) : undefined;
}

export function readDigits(
  said: Said,
  { minLength, maxLength }: { minLength: number; maxLength: number },
  setting: Setting,
): Reading | undefined {
  if (!setting.asked && minLength < LEAST_VOLUNTEERED) return undefined;
  const fits = (digits: string) => digits.length >= minLength && digits.length <= maxLength;
  const found = dictatedDigits(said, setting, fits);
  if (!found) return undefined;
  const { text, spans, unsure, restarted } = found;
  const { wrongLength, replies } = said.language.dictation.digits;
  const lettered = setting.keyed ? undefined : lettersAmong(said, spanOf(spans));
  if (!setting.asked && (lettered || !fits(text))) return undefined;
  if (lettered) return { reason: replies.hasLetters, span: lettered };
  const used = { ...wordsUsed(said, found), unfinished: restarted || text.length < maxLength };
  return fits(text)
    ? { value: text, unsure, ...used }
    : { reason: wrongLength(text.length, minLength, maxLength, 'digits'), ...used };
}
