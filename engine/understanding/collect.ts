import type { Expectation, Listen, Meaning } from '../call/listening.js';
import type { Json } from '../json.js';
import { withKeys } from '../plan/enum-keys.js';
import type { SlotType } from '../plan/plan.js';
import { languageOf } from './language/language.js';
import { type Said, saidOf } from './said.js';
import { takesKeys } from './slots/address.js';
import { readSlots } from './slots/read-slot.js';
import type { Reading } from './slots/reading.js';
import { matchesOf } from './slots/spelling.js';

export type SlotExpectation = Extract<Expectation, { kind: 'slot' }>;

/** Longer than any number or date, so a stuck key ends the entry. */
const MAX_KEYS = 64;
/** Longer than a spelled-out email address, so an entry cannot grow without end. */
export const MAX_ENTRY_CHARACTERS = 400;
const KEYED_TYPES = ['digits', 'code', 'phone', 'number', 'money', 'date', 'time'];
/** Ends an entry whose last words were no part of it. */
const DOUBT = '…';

/** An entry of keys has only keys in it. One with words ends in a space, so that more can follow. */
export const isKeyed = (entry: string): boolean => /^[\d*]+$/.test(entry);

export const withDoubt = (entry: string): string => (entry.endsWith(DOUBT) ? entry : entry + DOUBT);

export function entryOf({ entry = '' }: SlotExpectation): { entry: string; doubted: boolean } {
  const doubted = entry.endsWith(DOUBT);
  return { entry: doubted ? entry.slice(0, -1) : entry, doubted };
}

/** What was dictated ahead of a stall: "four four one, hang on". The "five" of "give me five" is too little. */
function dictatedBefore(said: Said, { span: { from, to } }: Reading, { type }: SlotType): string | undefined {
  const dictated = type === 'digits' || type === 'phone' || type === 'code';
  const enough = said.words.slice(from, to).join('').length > 2;
  const isStall = matchesOf(said, said.language.grammar.stalls).some((stall) => stall.from < to && stall.to > from);
  return dictated && enough && !isStall
    ? `${said.text.slice(said.tokens[from]?.from, said.tokens[to - 1]?.to)} `
    : undefined;
}

interface Attempt {
  entry: string;
  /** Nothing more is coming. */
  final: boolean;
}

export function readEntry(
  listen: Listen,
  { asked, others, held, mentioned }: SlotExpectation,
  { entry, final }: Attempt,
  now: number,
): Meaning | undefined {
  const keyed = isKeyed(entry);
  const setting = { language: listen.language, timezone: listen.timezone, now, keyed, held, mentioned };
  const said = saidOf(entry, languageOf(listen.language));
  const readings = readSlots(said, asked, keyed ? [] : others, setting);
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

function takesDigits({ asked: { shape }, held }: SlotExpectation, language: string): boolean {
  return shape.type === 'address' ? takesKeys(held, language) : KEYED_TYPES.includes(shape.type);
}

/** Undefined when the slot has no use for the key, which may then be an interrupt's. */
export function readKey(listen: Listen, expect: SlotExpectation, key: string, now: number): Meaning | undefined {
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
  if (!takesDigits(expect, listen.language) || (!entry && !begins)) return undefined;
  if (!entry && shape.type === 'code' && shape.pattern?.startsWith('A'))
    return interrupts ? undefined : { kind: 'invalid', slot, reason: digits.replies.sayLetters, why };
  if (key === '*' && !isPoint) return { kind: 'invalid', slot, reason: startAgain, why };
  // A keyed digit is no sound-alike of a letter.
  if (shape.type === 'code' && key !== '#' && isKeyed(entry) && shape.pattern?.[entry.length] === 'A')
    return { kind: 'invalid', slot, reason: digits.replies.sayLetters, why };
  const attempt = { entry: /^[\d*]$/.test(key) ? entry + key : entry, final: key === '#' };
  const meaning = readEntry(listen, expect, attempt, now) ?? { kind: 'no_match', why };
  // Only a pause can tell whether an interrupt's key was pressed alone.
  if (!interrupts || meaning.kind === 'partial') return meaning;
  return meaning.kind === 'values'
    ? { ...meaning, orInterrupt: listen.interrupts.find((one) => one.key === key)?.name }
    : { kind: 'partial', entry: key, why };
}
