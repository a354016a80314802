import type { Ahead, Expectation, Meaning } from '../call/listening.js';
import { canonicalJson, type Json } from '../json.js';
import { languageOf } from '../languages/understanding.js';
import { withKeys } from '../plan/enum-keys.js';
import type { SlotType } from '../plan/plan.js';
import { isWord, matchesOf, overlap, quote, spokenLine } from './language/words.js';
import { type Listening, type Said, saidOf } from './said.js';
import { takesKeys } from './slots/address.js';
import { characterRuns, isDictated, isVague, textOf } from './slots/characters.js';
import { readSlots } from './slots/read-slot.js';
import type { Reading } from './slots/reading.js';

export type SlotExpectation = Extract<Expectation, { kind: 'slot' }>;

/** Longer than any number or date, so a stuck key ends the entry. */
const MAX_KEYS = 64;
/** Longer than a spelled-out email address, so an entry cannot grow without end. */
const MAX_ENTRY_CHARACTERS = 400;
const KEYED_TYPES = ['digits', 'code', 'phone', 'number', 'money', 'date', 'time'];
/** Ends an entry whose last words were no part of it. */
const DOUBT = '…';

/** An entry of keys has only keys in it. One with words ends in a space, so that more can follow. */
const isKeyed = (entry: string): boolean => /^[\d*]+$/.test(entry);

const withDoubt = (entry: string): string => (entry.endsWith(DOUBT) ? entry : entry + DOUBT);

function entryOf({ entry = '' }: SlotExpectation): { entry: string; doubted: boolean } {
  const doubted = entry.endsWith(DOUBT);
  return { entry: doubted ? entry.slice(0, -1) : entry, doubted };
}

/** What was dictated ahead of a stall: "four four one, hang on". The "five" of "give me five" is too little. */
function dictatedBefore(said: Said, { span }: Reading, { type }: SlotType): string | undefined {
  const enough = said.words.slice(span.from, span.to).join('').length > 2;
  const isStall = matchesOf(said, said.language.grammar.stalls).some((stall) => overlap(stall, span));
  return isDictated(type) && enough && !isStall ? `${quote(said, span)} ` : undefined;
}

/** With `final`, nothing more is coming. */
export function readEntry(
  listen: Listening,
  expect: SlotExpectation,
  entry: string,
  { final = true } = {},
): Meaning | undefined {
  const { asked, others, held, mentioned } = expect;
  const keyed = isKeyed(entry);

  const said = saidOf(entry, languageOf(listen.language));
  const readings = readSlots(said, asked, keyed ? [] : others, { ...listen, keyed, held, mentioned });
  const reading = readings.get(asked);
  const values: Record<string, Json> = {};
  // A doubtful value that nobody asked for is left for its own question.
  for (const [question, one] of readings)
    if ('value' in one && (question === asked || !one.unsure)) values[question.slot] = one.value;

  const why = { rung: keyed ? 'key' : reading?.unexplained ? 'unexplained' : asked.shape.type };
  if (reading && 'objection' in reading) {
    const { objection: rung, reply } = reading;
    if (reply) return { kind: 'clarify', ...reply, why: { rung } };
    const begun = final ? undefined : dictatedBefore(said, reading, asked.shape);
    return begun
      ? { kind: 'partial', entry: withDoubt(begun), stalled: true, why: { rung } }
      : { kind: 'check_in', why: { rung } };
  }
  const alone = Object.keys(values).every((slot) => slot === asked.slot);
  const room = entry.length < (keyed ? MAX_KEYS : MAX_ENTRY_CHARACTERS);
  const done = final || matchesOf(said, said.language.dictation.signOff).length > 0;
  if (reading?.unfinished && alone && room && !done)
    return { kind: 'partial', entry: keyed ? entry : `${entry.trimEnd()} `, why };
  if (reading?.held !== undefined && 'reason' in reading)
    return { kind: 'partial', entry: '', held: reading.held, ask: reading.reason, why };
  if (reading && 'reason' in reading && (alone || !reading.unfinished))
    return { kind: 'invalid', slot: asked.slot, reason: reading.reason, why };
  if (Object.keys(values).length === 0) return undefined;
  return { kind: 'values', values, ...(reading && 'unsure' in reading && reading.unsure && { unsure: true }), why };
}

/** Undefined when the slot has no use for the key, which may then be an interrupt's. */
export function readKey(listen: Listening, expect: SlotExpectation, key: string): Meaning | undefined {
  const { slot, shape, optional } = expect.asked;
  const why = { rung: 'key' };
  if (key === '#' && optional && !expect.entry) return { kind: 'values', values: { [slot]: null }, why };
  if (shape.type === 'yes_no')
    return key === '1' || key === '2' ? { kind: 'values', values: { [slot]: key === '1' }, why } : undefined;
  if (shape.type === 'enum') {
    const value = withKeys(shape.values).find((one) => one.key === key);
    return value && { kind: 'values', values: { [slot]: value.name }, why };
  }
  const { entry } = entryOf(expect);
  const { startAgain, digits } = languageOf(listen.language).dictation;
  const interrupts = !entry && listen.interrupts.some((one) => one.key === key);
  const isPoint = key === '*' && (shape.type === 'number' || shape.type === 'money');
  const begins = /^\d$/.test(key) || (isPoint && shape.type === 'money' && !interrupts);
  const takesDigits =
    shape.type === 'address' ? takesKeys(expect.held, listen.language) : KEYED_TYPES.includes(shape.type);
  if (!takesDigits || (!entry && !begins)) return undefined;
  if (!entry && shape.type === 'code' && shape.pattern?.startsWith('A'))
    return interrupts ? undefined : { kind: 'invalid', slot, reason: digits.replies.sayLetters, why };
  if (key === '*' && !isPoint) return { kind: 'invalid', slot, reason: startAgain, why };
  // A keyed digit is no sound-alike of a letter.
  if (shape.type === 'code' && key !== '#' && isKeyed(entry) && shape.pattern?.[entry.length] === 'A')
    return { kind: 'invalid', slot, reason: digits.replies.sayLetters, why };
  const keys = /^[\d*]$/.test(key) ? entry + key : entry;
  const meaning = readEntry(listen, expect, keys, { final: key === '#' }) ?? { kind: 'no_match', why };
  // Only a pause can tell whether an interrupt's key was pressed alone.
  if (!interrupts || meaning.kind === 'partial') return meaning;
  return meaning.kind === 'values'
    ? { ...meaning, orInterrupt: listen.interrupts.find((one) => one.key === key)?.name }
    : { kind: 'partial', entry: key, why };
}

/** Starts an entry that is to be read back whatever is added to it, since its order is in doubt. */
const READ_BACK = '¿';

function toReadBack(meaning: Meaning): Meaning {
  if (meaning.kind === 'values') return { ...meaning, unsure: true };
  return meaning.kind === 'partial' && meaning.entry
    ? { ...meaning, entry: READ_BACK + meaning.entry.replace(READ_BACK, '') }
    : meaning;
}

/** Reads an input without the mark of an entry that is to be read back, and carries the mark on. */
export function keepingReadBack(listen: Listening, read: (listen: Listening) => Meaning): Meaning {
  const { expect } = listen;
  if (expect.kind !== 'slot' || !expect.entry?.startsWith(READ_BACK)) return read(listen);
  return toReadBack(read({ ...listen, expect: { ...expect, entry: expect.entry.slice(READ_BACK.length) } }));
}

/** An entry that the caller has stopped adding to. It is read back if their last words were no part of it. */
function endEntry(listen: Listening, expect: SlotExpectation): Meaning | undefined {
  const { entry, doubted } = entryOf(expect);
  const meaning = readEntry(listen, expect, entry);
  return doubted && meaning?.kind === 'values' ? { ...meaning, unsure: true } : meaning;
}

/** A pause ends an entry. An interrupt's key, pressed alone, is that interrupt unless it is a value. */
export function readPause(listen: Listening, expect: SlotExpectation): Meaning | undefined {
  const { entry } = entryOf(expect);
  const ended = entry ? endEntry(listen, expect) : undefined;
  const name = listen.interrupts.find(({ key }) => key === entry)?.name;
  if (name === undefined) return ended;
  return ended?.kind === 'values' ? { ...ended, orInterrupt: name } : { kind: 'interrupt', name, why: { rung: 'key' } };
}

/** A correction that could be longer, but is a value already, is not waited for: it will be read back anyway. */
export function asItStands(listen: Listening, expect: Expectation, meaning: Meaning): Meaning {
  if (meaning.kind !== 'partial' || expect.kind !== 'slot' || !meaning.entry) return meaning;
  const ended = endEntry(listen, { ...expect, entry: meaning.entry });
  return ended?.kind === 'values' ? ended : meaning;
}

const outcomeOf = (meaning: Meaning | undefined): string =>
  canonicalJson(meaning?.kind === 'values' ? meaning.values : meaning?.kind === 'invalid' ? meaning.reason : null);

/** Words that follow an unfinished entry. `afresh` is what they mean by themselves. Undefined if they add nothing. */
export function continueEntry(
  listen: Listening,
  expect: SlotExpectation,
  said: Said,
  afresh?: Meaning,
): Meaning | undefined {
  const { finished, restart, startAgain } = said.language.dictation;
  const { slot, shape } = expect.asked;
  const { entry, doubted } = entryOf(expect);
  const read = (text: string, final = false) => readEntry(listen, expect, text, { final });
  const line = spokenLine(said);
  if (finished.test(line)) return read(entry, true);
  if (restart.test(line)) return { kind: 'invalid', slot, reason: startAgain, why: { rung: 'restart' } };
  if (afresh?.kind === 'check_in') return afresh;
  if (afresh?.kind === 'clarify') return isKeyed(entry) ? undefined : afresh;

  const whole = `${entry} ${said.text} `;
  if (!afresh) {
    // Half a date or an email address may grow by a word and still be no value.
    const grows =
      (shape.type === 'date' || shape.type === 'email') &&
      !said.words.every((word) => !isWord(word) || said.language.common.hesitations.has(word));
    if (isKeyed(entry) || (!grows && outcomeOf(read(whole, true)) === outcomeOf(read(entry, true)))) return undefined;
  }
  const continued = read(whole);
  // A caller who stops half way often starts again from the top. With no fixed length, only a read-back can tell.
  if (continued?.kind === 'invalid' && afresh?.kind === 'values') return afresh;
  const anyLength = 'minLength' in shape && shape.minLength < shape.maxLength;
  if (!doubted || !anyLength) return continued;
  if (continued?.kind === 'partial') return { ...continued, entry: withDoubt(continued.entry) };
  return continued?.kind === 'values' ? { ...continued, unsure: true } : continued;
}

/** Dictated words that were recognised after the keys that followed them. Undefined if they dictate nothing. */
export function readAhead(listen: Listening, text: string, { keys, overlaps }: Ahead): Meaning | undefined {
  const { expect } = listen;
  if (expect.kind !== 'slot' || text.length > MAX_ENTRY_CHARACTERS) return undefined;
  const { type } = expect.asked.shape;
  const { entry, doubted } = entryOf(expect);
  const tail = new RegExp(String.raw`(?:[\d*] *){${keys}}$`).exec(entry);
  const runs = characterRuns(saidOf(text, languageOf(listen.language)), type === 'code');
  const spoken = textOf(runs.filter((run) => !run.every(isVague)).flat());
  if (!tail || !spoken) return undefined;
  const keyed = tail[0].replaceAll(' ', '');
  // The caller may have keyed what they had just said, and a spoken amount has no digits to add to.
  const follows = /^(digits|phone|code|date)$/.test(type) && !keyed.startsWith(spoken) && !spoken.startsWith(keyed);
  const whole = `${entry.slice(0, tail.index)} ${text} ${keyed} `;
  const meaning = follows ? readEntry(listen, expect, whole, { final: false }) : undefined;
  if (meaning?.kind === 'values' || meaning?.kind === 'partial')
    return doubted || overlaps ? toReadBack(meaning) : meaning;
  return toReadBack({ kind: 'partial', entry, why: { rung: 'ahead' } });
}

/** A stall, a filler or a stray word in the middle of an entry leaves the entry as it was. */
export function keepEntry(expect: SlotExpectation, said: Said, meaning: Meaning): Meaning {
  const { entry } = expect;
  const { why } = meaning;
  if (!entry) return meaning;
  if (meaning.kind === 'check_in') return { kind: 'partial', entry: withDoubt(entry), stalled: true, why };
  if (meaning.kind !== 'no_match' && meaning.kind !== 'unsure') return meaning;
  const { hesitations, courtesies } = said.language.common;
  const filler = said.words.every((word) => !isWord(word) || hesitations.has(word) || courtesies.has(word));
  return { kind: 'partial', entry: filler ? entry : withDoubt(entry), why };
}
