import type { FormSlot, Meaning, SlotQuestion } from '../call/listening.js';
import { canonicalJson, type Json, mapStrings } from '../json.js';
import { languageOf } from '../languages/understanding.js';
import type { SlotType } from '../plan/plan.js';
import { localTime } from '../time/local-time.js';
import { addressOf } from '../values/address.js';
import { readEntry, type SlotExpectation } from './entry.js';
import {
  asWritten,
  isWord,
  matchesOf,
  only,
  type Span,
  search,
  spanOf,
  spansIn,
  spokenLine,
  without,
} from './language/words.js';
import { isSpokenAt, isStopWord, type Listening, type Said, saidFrom, saidOf, wordsOf } from './said.js';
import { clockTime, DAY_MINUTES, dayOf, isoDate, twoDigits, weekdayInWeek } from './slots/calendar.js';
import { characterRuns, isDictated, isVague, textOf } from './slots/characters.js';
import { respelled, withDomain } from './slots/email.js';
import { capitalise, hintsIn, labelledParts, nameAt, respell, withHints } from './slots/name.js';
import { readSlots } from './slots/read-slot.js';
import { joinSpelling, nearestWord, SPELLS } from './slots/spelling.js';

const NOON = 720;

/** Whether the words change a value by some amount, and so hold no value themselves. */
const isShift = (said: Said): boolean =>
  said.language.dictation.corrections.shifts.some((shift) => shift.test(spokenLine(said)));

/** "Twenty less", "an hour later". With `timed`, it is a length of time, in minutes. */
function shiftIn(said: Said): { by: number; timed: boolean } | undefined {
  const { shifts, minutes } = said.language.dictation.corrections;
  const groups = shifts.map((shift) => shift.exec(spokenLine(said))?.groups).find(Boolean);
  if (!groups) return undefined;
  const unit = minutes.get(groups.unit ?? '');
  const [quantity, other] = unit ? [{ value: 1, minutes: unit }] : said.language.findQuantities(said);
  if (!quantity || other) return undefined;
  const by = quantity.value * (quantity.minutes ?? 1);
  return { by: groups.down ? -by : by, timed: quantity.minutes !== undefined };
}

function adjustTime(said: Said, held: string): string | undefined {
  const minutes = Number(held.slice(0, 2)) * 60 + Number(held.slice(3));
  const half = said.language.dictation.corrections.halfOfDay.exec(spokenLine(said))?.groups;
  const shift = shiftIn(said);
  const moved = half ? (minutes % NOON) + (half.pm ? NOON : 0) : shift?.timed ? minutes + shift.by : -1;
  const sameDay = Number.isInteger(moved) && moved >= 0 && moved < DAY_MINUTES;
  // Twelve "at night" is not noon.
  if (!sameDay || (half?.pm && minutes >= NOON)) return undefined;
  return clockTime(moved);
}

function adjustDate(said: Said, held: string): string | undefined {
  const { datePart, months } = said.language.dictation.corrections;
  const part = datePart.exec(spokenLine(said))?.groups;
  if (part) {
    const [year, month, day = ''] = held.split('-');
    const named = part.month ? twoDigits(months.indexOf(part.month) + 1) : month;
    return `${part.year?.replace(' ', '') ?? year}-${named}-${twoDigits(part.day ?? day)}`;
  }
  const shift = shiftIn(said);
  if (!shift?.timed || shift.by % DAY_MINUTES !== 0) return undefined;
  return new Date(Date.parse(held) + shift.by * 60_000).toJSON()?.slice(0, 10);
}

function adjustAmount(said: Said, held: number, isMoney: boolean): number | undefined {
  const { minor, added } = said.language.dictation.corrections.minorUnits.exec(spokenLine(said))?.groups ?? {};
  if (isMoney && minor && held >= 1 && (added || !Number.isInteger(held)))
    return Number(`${Math.trunc(held)}.${twoDigits(minor)}`);
  const shift = shiftIn(said);
  const amount = shift && !shift.timed ? Number((held + shift.by).toFixed(6)) : undefined;
  return amount !== undefined && amount >= Math.min(held, 0) ? amount : undefined;
}

/** A date, a time or an amount as a correction of one part leaves it, or a change by some amount. */
function adjusted(said: Said, held: Json, type: SlotType['type']): Json | undefined {
  if (typeof held === 'number') return adjustAmount(said, held, type === 'money');
  if (typeof held !== 'string') return undefined;
  return type === 'time' ? adjustTime(said, held) : adjustDate(said, held);
}

/** Longer than any correction, which keeps the patterns' work small. */
const MAX_CHARACTERS = 300;
const MEASURED: SlotType['type'][] = ['date', 'time', 'number', 'money'];

/** What follows "no, it's" or "yes, but". */
function correctionIn(text: string, language: Said['language']): Said {
  const said = saidOf(text, language);
  const [lead] = matchesOf(said, language.dictation.beforeCorrection);
  return lead ? saidFrom(said, lead.to) : said;
}

/** The two sides of "five, not nine" or "not nine, five". */
function sidesOf({ words, language }: Said): { right: Span; wrong: Span } | undefined {
  const [not, comma, to] = [words.indexOf(language.dictation.digits.not), words.indexOf(','), words.length];
  if (not > 0) return { right: { from: 0, to: not }, wrong: { from: not + 1, to } };
  return not === 0 && comma > 0 ? { wrong: { from: 1, to: comma }, right: { from: comma + 1, to } } : undefined;
}

/** The characters that are all of a stretch, but for small words. */
function charactersIn(said: Said, span: Span, withLetters: boolean): string | undefined {
  const { common, dictation } = said.language;
  const part = only(said, span);
  const run = characterRuns(part, withLetters).findLast((one) => !one.every(isVague) || one.length === 1);
  if (!run) return undefined;
  const { from } = spanOf(run);
  const article =
    run.length > 1 && common.articles.has(said.words[from] ?? '') && asWritten(said, from) === said.words[from];
  const isSmall = (word: string) => !isWord(word) || (isStopWord(said, word) && !dictation.contrasts.has(word));
  return without(part, spanOf(run)).words.every(isSmall) ? textOf(article ? run.slice(1) : run) : undefined;
}

/** "The last digit is five", "it starts with D", "five, not nine". */
function amendCharacters(said: Said, held: string, type: SlotType['type']): string | undefined {
  const withLetters = type === 'code';
  const sides = sidesOf(said);
  const [position] = search(said.words, said.language.dictation.digits.position);
  if (position) {
    const { end, last, area, place = '1' } = position.groups;
    const given = charactersIn(said, { from: position.span.to, to: sides?.right.to ?? said.words.length }, withLetters);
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
  const [right, wrong] = (sides ? [sides.right, sides.wrong] : []).map((side) => {
    const kept = only(said, side).words.flatMap((word, at) => (isWord(word) && !isStopWord(said, word) ? at : []));
    const characters = charactersIn(said, side, true);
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
  const [first, second] = word?.parts ?? [];
  const { at, score } = nearestWord(parts, first ?? '');
  const alone = word && !second && !said.words.slice(word.span.to).some(isWord);
  if (first && alone && score >= SPELLS && score < 1) return parts.with(at, first).join(' ');
  const hints = spansIn(hintsIn(said));
  const onlyHints = without(said, ...hints).words.every(
    (word) => !isWord(word) || isStopWord(said, word) || parts.some((one) => one.toLowerCase() === word),
  );
  return letters ? parts.join(' ') : hints.length > 0 && onlyHints ? withHints(said, held) : undefined;
}

/** "D I N A" for the part before the at sign, "at gmail dot com" for the part after it. */
function amendEmail(said: Said, held: string): string | undefined {
  const letters = spellingIn(said);
  return letters ? respelled(held, letters.toLowerCase()) : withDomain(said, held);
}

/** A code with each letter as its word, which cannot be mistaken. */
function spelledOut({ language }: Said, code: string): string {
  const alphabet = [...language.dictation.spelling.alphabet];
  return [...code.toLowerCase()].map((one) => alphabet.find(([, letter]) => letter === one)?.[0] ?? one).join(' ');
}

function amended(said: Said, held: Json, { type }: SlotType): Json | undefined {
  if (type === 'address') return swapWord(said, addressOf(held));
  if (typeof held !== 'string') return undefined;
  if (type === 'name') return amendName(said, held) ?? swapWord(said, held);
  if (type === 'email') return amendEmail(said, held) ?? swapWord(said, held)?.toString().toLowerCase();
  return isDictated(type) ? amendCharacters(said, held, type) : undefined;
}

/** Words at a read-back that correct a part of the value, as the whole value that they leave. */
export function readAmendment(listen: Listening, expect: SlotExpectation, text: string): Meaning | undefined {
  const { held, asked } = expect;
  if (held === undefined || held === null || text.length > MAX_CHARACTERS) return undefined;
  const said = correctionIn(text, languageOf(listen.language));
  const read = (entry: string) => readEntry(listen, expect, `${entry} `);
  const { type } = asked.shape;
  const why = { rung: 'amendment' };
  const taken = (value: Json): Meaning => ({ kind: 'values', values: { [asked.slot]: value }, why });
  if (MEASURED.includes(type)) {
    const value = adjusted(said, held, type);
    // It is read again, since it must still be within the slot's limits.
    const meaning = value === undefined ? undefined : type === 'time' ? taken(value) : read(String(value));
    if (meaning?.kind === 'values' && meaning.values[asked.slot] !== held) return { ...meaning, unsure: true, why };
    // The 20 of "20 less" is never the value.
    if (!isShift(said)) return undefined;
    return meaning?.kind === 'invalid' ? meaning : { kind: 'answer', yes: false, why };
  }
  const value = amended(said, held, asked.shape);
  const given = value === undefined ? undefined : taken(value);
  // Characters are read again, since they must still fit the slot.
  const checked = typeof value === 'string' && isDictated(type);
  const meaning = checked
    ? read(type === 'code' ? spelledOut(said, value) : value)
    : (given ?? (type === 'address' ? read(said.text) : undefined));
  if (meaning?.kind !== 'values')
    return meaning?.kind === 'partial' || meaning?.kind === 'invalid' ? meaning : undefined;
  const changed = canonicalJson(meaning.values[asked.slot]) !== canonicalJson(held);
  return changed || given ? { ...meaning, unsure: true, why } : undefined;
}

type Values = Record<string, Json>;

const CHANGE = { rung: 'change' };
/** Stands for the asked slot at a review, where each value must announce itself. */
const NO_SLOT: SlotQuestion = { slot: '', label: '', shape: { type: 'enum', values: [] }, sensitive: false };

/** A text or a yes cannot be told from a remark on it, and a secret is taken only at its own question. */
const mayChange = ({ asked: { shape, sensitive } }: FormSlot): boolean =>
  !sensitive && shape.type !== 'text' && shape.type !== 'yes_no';

/** The slots that the words name, each with the place of its label's last word. */
function labelsIn({ words, language }: Said, slots: FormSlot[]): { slot: FormSlot; at: number }[] {
  const labels = slots.map(({ asked }) => wordsOf(`${asked.label} ${asked.slot}`, language));
  const isOwn = (word: string) =>
    word.length > 1 &&
    word !== language.grammar.vagueLabel &&
    !language.common.functionWords.has(word) &&
    labels.filter((label) => label.includes(word)).length === 1;
  return slots.flatMap((slot, index) => {
    const at = words.findLastIndex((word) => labels[index]?.includes(word) && isOwn(word));
    return at < 0 ? [] : { slot, at };
  });
}

function textAfter({ text, tokens, language }: Said, label: number): string {
  const rest = saidOf(text.slice(tokens[label]?.to), language);
  const [link] = matchesOf(rest, language.dictation.corrections.afterLabel);
  return saidFrom(rest, link?.to ?? 0).text;
}

/** What some words make of one slot, if they are known to be about it. With `whole`, they may replace all of it. */
function valueFor(listen: Listening, { asked, held }: FormSlot, text: string, whole: boolean): Values {
  const expect = { kind: 'slot' as const, asked, others: [], held };
  const amended = readAmendment(listen, expect, text);
  const meaning = amended ?? (whole ? readEntry(listen, expect, `${text} `) : undefined);
  if (meaning?.kind !== 'values' || meaning.why.rung === 'unexplained') return {};
  // Nearly any remark passes for a doubtful name, or for one of a single word.
  const remark = asked.shape.type === 'name' && (meaning.unsure || !String(meaning.values[asked.slot]).includes(' '));
  return remark && !amended ? {} : meaning.values;
}

function announced(listen: Listening, said: Said, asked: SlotQuestion, slots: FormSlot[]) {
  const others = slots.map((slot) => slot.asked);
  const values: Values = {};
  for (const [question, reading] of readSlots(said, asked, others, { ...listen, keyed: false }))
    if (question !== asked && 'value' in reading && !reading.unexplained) values[question.slot] = reading.value;
  return values;
}

function changed(values: Values, slots: FormSlot[]): Values {
  const isNew = ({ asked: { slot }, held }: FormSlot) =>
    Object.hasOwn(values, slot) && canonicalJson(values[slot] ?? null) !== canonicalJson(held);
  const names = slots.filter((slot) => mayChange(slot) && isNew(slot)).map(({ asked }) => asked.slot);
  return Object.fromEntries(names.map((slot) => [slot, values[slot] ?? null]));
}

const meaningOf = (values: Values): Meaning | undefined =>
  Object.keys(values).length > 0 ? { kind: 'values', values, unsure: true, why: CHANGE } : undefined;

/** At a review, words with no label change the one slot that they could be about. */
function readUnlabelled(listen: Listening, said: Said, form: FormSlot[]): Meaning | undefined {
  if (said.language.dictation.corrections.ordinal.test(spokenLine(said))) return undefined;
  const open = form.filter(mayChange);
  const each = (read: (slot: FormSlot) => Values) =>
    open.map((slot) => changed(read(slot), form)).filter((values) => Object.keys(values).length > 0);
  const mended = each((slot) => valueFor(listen, slot, said.text, false));
  if (mended.length === 1) return meaningOf(mended[0] ?? {});
  const together = meaningOf(changed(announced(listen, said, NO_SLOT, form), form));
  if (together && mended.length === 0) return together;
  const [only, second] = each((slot) => valueFor(listen, slot, said.text, true));
  const isSecret = (slot: FormSlot) =>
    slot.asked.sensitive && slot.asked.slot in valueFor(listen, slot, said.text, true);
  // Whatever came before it, a new value is no yes.
  return second || mended.length > 1 || (only && form.some(isSecret))
    ? { kind: 'answer', yes: false, why: CHANGE }
    : meaningOf(only ?? {});
}

function changesIn(listen: Listening, text: string, own: Meaning): Meaning | undefined {
  const { expect } = listen;
  const form = 'form' in expect ? expect.form : undefined;
  if (!form) return undefined;
  const read = expect.kind === 'yes_no' && expect.otherwise.kind === 'slot' ? expect.otherwise.asked : undefined;
  if (read?.shape.type === 'text') return undefined;
  const others = form.filter(({ asked }) => asked.slot !== read?.slot);
  const said = correctionIn(text, languageOf(listen.language));
  const [label, another] = labelsIn(said, form);
  const labelled = label && !another && others.includes(label.slot) ? label : undefined;
  const values = changed(announced(listen, said, read ?? NO_SLOT, others), others);
  if (labelled && Object.keys(values).every((slot) => slot === labelled.slot.asked.slot)) {
    const given = {
      ...valueFor(listen, labelled.slot, textAfter(said, labelled.at), true),
      ...valueFor(listen, labelled.slot, said.text, false),
    };
    const meaning = meaningOf(changed({ ...values, ...given }, others));
    if (meaning) return meaning;
  }
  if (!read && label) return meaningOf(values);
  // "Two" picks the second slot, where they have keys.
  if (!read) return own.kind === 'option' ? undefined : readUnlabelled(listen, said, form);
  return meaningOf(values) && meaningOf({ ...(own.kind === 'values' && own.values), ...values });
}

/**
 * New values for a form's slots, given at its review or at the read-back of another slot. `own` is what the words mean
 * for the question itself.
 */
export function readChanges(listen: Listening, text: string, own: Meaning): Meaning | undefined {
  if (!('form' in listen.expect) || text.length > MAX_CHARACTERS) return undefined;
  const said = saidOf(text, languageOf(listen.language));
  // "Friday is fine, but make it four."
  const rider = matchesOf(said, said.language.dictation.corrections.rider).at(-1);
  const rest = rider && text.slice(said.tokens[rider.to]?.from);
  return changesIn(listen, text, own) ?? (rest ? changesIn(listen, rest, own) : undefined);
}

/** "Three on Thursday", at the question for a time, changes a day that was given as Friday. A time does the same. */
export function withPartner(listen: Listening, text: string, own: Meaning): Meaning {
  const { expect, language, timezone, now } = listen;
  if (expect.kind !== 'slot' || !expect.partner || own.kind !== 'values') return own;
  const { asked, held } = expect.partner;
  // A weekday is in the week of the day that was given.
  const monday = asked.shape.type === 'date' ? isoDate(weekdayInWeek(dayOf(String(held)), 1, 0)) : '';
  const mentioned = monday > localTime(now, timezone).date ? { from: monday } : undefined;
  const said = saidOf(text, languageOf(language));
  const reading = readSlots(said, expect.asked, [asked], { ...listen, keyed: false, mentioned }).get(asked);
  if (!reading || !('value' in reading) || reading.unexplained || reading.value === held) return own;
  return { ...own, values: { ...own.values, [asked.slot]: reading.value } };
}
