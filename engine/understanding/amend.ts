import type { Listen, Meaning } from '../call/listening.js';
import { canonicalJson, type Json, mapStrings } from '../json.js';
import type { SlotType } from '../plan/plan.js';
import { addressOf } from '../values/address.js';
import { adjusted, isShift } from './adjust.js';
import { readEntry, type SlotExpectation } from './collect.js';
import { languageOf } from './language/language.js';
import { type Said, saidOf } from './said.js';
import { characterRuns, isVague, spanOf, textOf } from './slots/characters.js';
import { isSpokenAt } from './slots/dictated.js';
import { respelled, withDomain } from './slots/email.js';
import { hintsIn, labelledParts, withHints } from './slots/name.js';
import { capitalise, nameAt, respell } from './slots/name-words.js';
import { search, without } from './slots/reading.js';
import { asWritten, joinSpelling, matchesOf, nearestWord, SPELLS } from './slots/spelling.js';
import { isWord } from './tokens.js';

/** Longer than any correction, which keeps the patterns' work small. */
export const MAX_CHARACTERS = 300;
const MEASURED: SlotType['type'][] = ['date', 'time', 'number', 'money'];

/** What follows "no, it's" or "yes, but". */
export function correctionIn(text: string, language: Said['language']): Said {
  const said = saidOf(text, language);
  const [lead] = matchesOf(said, language.dictation.beforeCorrection);
  return saidOf(text.slice(lead ? (said.tokens[lead.to]?.from ?? text.length) : 0), language);
}

/** The two sides of "five, not nine" or "not nine, five". */
function sidesOf({ words, language }: Said): { right: [number, number]; wrong: [number, number] } | undefined {
  const not = words.indexOf(language.dictation.digits.not);
  const comma = words.indexOf(',');
  if (not > 0) return { right: [0, not], wrong: [not + 1, words.length] };
  return not === 0 && comma > 0 ? { wrong: [1, comma], right: [comma + 1, words.length] } : undefined;
}

/** The characters that are all of a stretch, but for small words. */
function charactersIn(said: Said, [from, to]: [number, number], withLetters: boolean): string | undefined {
  const part = without(said, { from: 0, to: from }, { from: to, to: said.words.length });
  const [run = [], other] = characterRuns(part, withLetters)
    .filter((one) => !one.every(isVague) || one.length === 1)
    .slice(-1);
  const article =
    run.length > 1 &&
    said.language.common.articles.has(said.words[run[0]?.from ?? 0] ?? '') &&
    asWritten(said, run[0]?.from ?? 0) === said.words[run[0]?.from ?? 0];
  const rest = without(part, spanOf(run)).words.filter(isWord);
  const explained = rest.every(
    (word) => said.language.dictation.stopWords.has(word) && !said.language.dictation.contrasts.has(word),
  );
  return run.length > 0 && !other && explained ? textOf(article ? run.slice(1) : run) : undefined;
}

/** "The last digit is five", "it starts with D", "five, not nine". */
function amendCharacters(said: Said, held: string, type: SlotType['type']): string | undefined {
  const withLetters = type === 'code';
  const sides = sidesOf(said);
  const [position] = search(said.words, said.language.dictation.digits.position);
  if (position) {
    const { end, last, area, place = '1' } = position.groups;
    const given = charactersIn(said, [position.span.to, sides?.right[1] ?? said.words.length], withLetters);
    if (area) return given && /^\+1/.test(held) && /^\d{3}$/.test(given) ? `+1${given}${held.slice(5)}` : undefined;
    // A stored phone number starts with a calling code that the caller did not say.
    if (!given || (type === 'phone' && !end && !last)) return undefined;
    const at = end || last ? held.length - given.length : Number(place) - 1;
    return at >= 0 && at < held.length ? held.slice(0, at) + given + held.slice(at + given.length) : undefined;
  }
  const [right, wrong] = sides ? [sides.right, sides.wrong].map((side) => charactersIn(said, side, withLetters)) : [];
  return right && wrong && held.split(wrong).length === 2 ? held.replace(wrong, right) : undefined;
}

/** "Elm, not Elk": one word of a value in place of another. */
function swapWord(said: Said, held: Json): Json | undefined {
  const sides = sidesOf(said);
  const [right, wrong] = (sides ? [sides.right, sides.wrong] : []).map(([from, to]) => {
    const kept = said.words.flatMap((word, at) =>
      at >= from && at < to && isWord(word) && !said.language.dictation.stopWords.has(word) ? [at] : [],
    );
    const characters = charactersIn(said, [from, to], true);
    if (/\d/.test(characters ?? '')) return characters;
    return kept.length === 1 ? capitalise(asWritten(said, kept[0] ?? 0)) : undefined;
  });
  if (!right || !wrong) return undefined;
  let count = 0;
  const swapped = mapStrings(held, (text) =>
    text.replace(/[\p{L}\d'’]+/gu, (word) => (word.toLowerCase() === wrong.toLowerCase() && ++count ? right : word)),
  );
  return count === 1 ? swapped : undefined;
}

/** The letters of an answer that is nothing but a spelling. */
function spellingIn(said: Said): string | undefined {
  const { link, marks } = said.language.dictation.spelling;
  const pieces = joinSpelling(without(said, ...matchesOf(said, link)), 0, marks).filter(
    ({ text, from, spelled }) => spelled || (isWord(text) && isSpokenAt(said, from)),
  );
  return pieces.length === 1 && pieces[0]?.spelled ? pieces[0].text : undefined;
}

/** "The last name is Lee", "L E I G H", "with a K". */
function amendName(said: Said, held: string): string | undefined {
  const parts = held.split(' ');
  const labelled = labelledParts(said);
  const [part] = labelled;
  if (part && labelled.size === 1 && parts.length > 1) {
    const [which, { parts: given }] = part;
    const at = which === 'first' ? 0 : which === 'last' ? parts.length - 1 : 1;
    return parts.toSpliced(at, which === 'middle' ? parts.length - 2 : 1, ...given).join(' ');
  }
  const letters = spellingIn(said);
  if (letters) respell(parts, letters, true);
  // One word that is like a part of the name is that part, and not the whole.
  const word = letters ? undefined : nameAt(said, 0);
  const [only, second] = word?.parts ?? [];
  const { at, score } = nearestWord(parts, only ?? '');
  const alone = word && !second && !said.words.slice(word.span.to).some(isWord);
  if (only && alone && score >= SPELLS && score < 1) return parts.with(at, only).join(' ');
  const hints = hintsIn(said).map(({ span }) => span);
  const onlyHints = without(said, ...hints).words.every(
    (word) =>
      !isWord(word) || said.language.dictation.stopWords.has(word) || parts.some((one) => one.toLowerCase() === word),
  );
  return letters ? parts.join(' ') : hints.length > 0 && onlyHints ? withHints(said, held) : undefined;
}

/** "D I N A" for the part before the at sign, "at gmail dot com" for the part after it. */
function amendEmail(said: Said, held: string): string | undefined {
  const letters = spellingIn(said);
  return letters ? respelled(held, letters.toLowerCase()) : withDomain(said, held);
}

/** A code with each letter as its word, which cannot be mistaken. */
function inWords({ language }: Said, code: string): string {
  const alphabet = [...language.dictation.spelling.alphabet];
  return [...code.toLowerCase()].map((one) => alphabet.find(([, letter]) => letter === one)?.[0] ?? one).join(' ');
}

function amended(said: Said, held: Json, { type }: SlotType): Json | undefined {
  if (type === 'address') return swapWord(said, addressOf(held));
  if (typeof held !== 'string') return undefined;
  if (type === 'name') return amendName(said, held) ?? swapWord(said, held);
  if (type === 'email') return amendEmail(said, held) ?? swapWord(said, held)?.toString().toLowerCase();
  return type === 'digits' || type === 'phone' || type === 'code' ? amendCharacters(said, held, type) : undefined;
}

/** Words at a read-back that correct a part of the value, as the whole value that they leave. */
export function readAmendment(listen: Listen, expect: SlotExpectation, text: string, now: number): Meaning | undefined {
  const { held, asked } = expect;
  if (held === undefined || held === null || text.length > MAX_CHARACTERS) return undefined;
  const said = correctionIn(text, languageOf(listen.language));
  const read = (entry: string) => readEntry(listen, expect, { entry: `${entry} `, final: true }, now);
  const { type } = asked.shape;
  const why = { rung: 'amendment' };
  if (MEASURED.includes(type)) {
    const value = adjusted(said, held, type);
    // It is read again, since it must still be within the slot's limits.
    const meaning: Meaning | undefined =
      value === undefined
        ? undefined
        : type === 'time'
          ? { kind: 'values', values: { [asked.slot]: value }, why }
          : read(String(value));
    if (meaning?.kind === 'values' && meaning.values[asked.slot] !== held) return { ...meaning, unsure: true, why };
    // The 20 of "20 less" is never the value.
    if (!isShift(said)) return undefined;
    return meaning?.kind === 'invalid' ? meaning : { kind: 'answer', yes: false, why };
  }
  const value = amended(said, held, asked.shape);
  const given: Meaning | undefined =
    value === undefined ? undefined : { kind: 'values', values: { [asked.slot]: value }, why };
  // Characters are read again, since they must still fit the slot.
  const checked = typeof value === 'string' && (type === 'digits' || type === 'phone' || type === 'code');
  const meaning = checked
    ? read(type === 'code' ? inWords(said, value) : value)
    : (given ?? (type === 'address' ? read(said.text) : undefined));
  if (meaning?.kind !== 'values')
    return meaning?.kind === 'partial' || meaning?.kind === 'invalid' ? meaning : undefined;
  const changed = canonicalJson(meaning.values[asked.slot]) !== canonicalJson(held);
  return changed || given ? { ...meaning, unsure: true, why } : undefined;
}
