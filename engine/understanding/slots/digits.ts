import { getCountries, parsePhoneNumberFromString, validatePhoneNumberLength } from 'libphonenumber-js';
import type { SlotType } from '../../plan/plan.js';
import { asWritten, isLetter, quote, type Span, spanOf } from '../language/words.js';
import { isSpokenAt, type Said } from '../said.js';
import type { Characters, Dictated } from './characters.js';
import { characterRuns, dictated, isArticle, isDigits, isVague, textOf, wordsUsed } from './characters.js';
import type { Reading, Setting } from './reading.js';

/** A shorter run that nobody asked for could be anything. */
const LEAST_VOLUNTEERED = 4;

const isSingle = (characters: Characters | undefined): boolean => characters?.text.length === 1;

/** "For" and "to" are digits only among digits said one by one; "oh" is one beside any digit. */
function waysToTakeDigits(said: Said, run: Characters[]): Dictated[] {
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
  const decimal = /^\d+\.\d+$/.test(quote(said, spanOf(kept)));
  const doubted = listed || decimal;
  const way = (part: Characters[], unsure: boolean) => ({
    text: textOf(part),
    spans: [spanOf(part)],
    unsure: unsure || doubted,
  });
  if (kept.at(-1)?.heard === 'word') return [way(kept, true), way(kept.slice(0, -1), false)];
  if (!isVague(first)) return [way(kept, false)];
  // A comma makes "oh" a sigh, unless every digit has one.
  const sigh = first.heard === 'zero' && words[first.to] === ',' && words[kept[1]?.to ?? 0] !== ',';
  return sigh
    ? [way(kept.slice(1), false), way(kept, true)]
    : [way(kept, first.heard === 'word'), way(kept.slice(1), false)];
}

const dictatedDigits = (said: Said, { asked, shared }: Setting, fits: (digits: string) => boolean) =>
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

export function readDigits(said: Said, setting: Setting, shape: SlotType & { type: 'digits' }): Reading | undefined {
  const { minLength, maxLength } = shape;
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

const REGIONS = getCountries();

export function readPhone(said: Said, setting: Setting): Reading | undefined {
  const { plus, replies } = said.language.dictation.digits;
  const named = setting.language.split('-').at(-1)?.toUpperCase();
  const region = REGIONS.find((code) => code === named) ?? 'US';
  const sign = said.words.findIndex(
    (word, at) => plus.has(word) && /^\d/.test(said.words[at + 1] ?? '') && !/^\d/.test(said.words[at - 1] ?? ''),
  );
  const prefix = sign < 0 ? '' : '+';
  const parse = (digits: string) => parsePhoneNumberFromString(prefix + digits, region);
  const isValid = (digits: string) => parse(digits)?.isValid() === true;
  const found = dictatedDigits(said, setting, isValid);
  if (!found || (!setting.asked && !isValid(found.text))) return undefined;

  const { text: digits, unsure, restarted } = found;
  const number = parse(digits);
  const longer = `${digits}0`;
  const mayGrow = isValid(digits) ? isValid(longer) : validatePhoneNumberLength(prefix + longer, region) !== 'TOO_LONG';
  const { span, also } = wordsUsed(said, found);
  const from = prefix && sign === span.from - 1 ? sign : span.from;
  const used = { span: { ...span, from }, also, unfinished: restarted || mayGrow };
  if (number?.isValid()) return { value: number.number, unsure, ...used };
  if (!number?.isPossible()) {
    const tooLong = validatePhoneNumberLength(prefix + digits, region) === 'TOO_LONG';
    return { reason: tooLong ? replies.phoneTooLong : replies.phoneTooShort, ...used };
  }
  if (/^[01]/.test(number.nationalNumber) && number.countryCallingCode === '1')
    return { reason: replies.badAreaCode, ...used };
  // The right length in a range that the library does not list. New ranges open all the time, so ask.
  return { value: number.number, unsure: true, ...used };
}

/** Shorter halves are the groups of one number: "not 44, 41". */
const LEAST_CHARACTERS = 3;

/** Where a run divides into two of one length, the second being the first with some characters changed. */
function middleOf(run: Characters[]): Characters | undefined {
  const text = textOf(run);
  const half = text.length / 2;
  const middle = run.find((_one, at) => textOf(run.slice(0, at)).length === half);
  const kept = [...text.slice(0, half)].filter((character, at) => character === text[half + at]).length;
  return half >= LEAST_CHARACTERS && kept >= half / 2 && kept < half ? middle : undefined;
}

/** Parts the two numbers of "not 4413, 4412", which would otherwise be dictated as one. */
export function withReplacementApart(said: Said, withLetters: boolean): Said {
  const { words, tokens, language } = said;
  const { not } = language.dictation.digits;
  if (!words.includes(not)) return said;
  const run = characterRuns(said, withLetters).find((one) => words[spanOf(one).from - 1] === not);
  const at = run && middleOf(run)?.from;
  if (at === undefined) return said;
  const place = tokens[at]?.from ?? 0;
  const [from, dropped] = words[at - 1] === ',' ? [at - 1, 1] : [at, 0];
  const mark = { word: ';', from: place, to: place };
  return { ...said, words: words.toSpliced(from, dropped, mark.word), tokens: tokens.toSpliced(from, dropped, mark) };
}
