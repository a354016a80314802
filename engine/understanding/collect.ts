import { withKeys } from '../enum-keys.js';
import type { Json } from '../json.js';
import type { Expectation, Listen, Meaning } from '../listening.js';
import { languageOf } from './language/language.js';
import { saidOf } from './said.js';
import { readSlots } from './slots/read-slot.js';

export type SlotExpectation = Extract<Expectation, { kind: 'slot' }>;

/** Longer than any number or date, so a stuck key ends the entry. */
const MAX_KEYS = 64;
/** Longer than a spelled-out email address, so an entry cannot grow without end. */
const MAX_ENTRY_CHARACTERS = 400;
const KEYED_TYPES = ['digits', 'phone', 'number', 'date', 'time'];

/** An entry of keys has only keys in it. One with words ends in a space, so that more can follow. */
const isKeyed = (entry: string): boolean => /^[\d*]+$/.test(entry);

interface Attempt {
  entry: string;
  /** Nothing more is coming. */
  final: boolean;
}

export function readEntry(
  listen: Listen,
  { asked, others }: SlotExpectation,
  { entry, final }: Attempt,
  now: number,
): Meaning | undefined {
  const keyed = isKeyed(entry);
  const setting = { language: listen.language, timezone: listen.timezone, now, keyed };
  const readings = readSlots(saidOf(entry, languageOf(listen.language)), asked, keyed ? [] : others, setting);
  const reading = readings.get(asked);
  const values: Record<string, Json> = {};
  // A doubtful value that nobody asked for is left for its own question.
  for (const [question, one] of readings)
    if ('value' in one && (question === asked || !one.unsure)) values[question.slot] = one.value;

  const why = { rung: keyed ? 'key' : asked.shape.type };
  if (reading && 'objection' in reading) {
    const { objection: rung, reply } = reading;
    return reply ? { kind: 'clarify', ...reply, why: { rung } } : { kind: 'check_in', why: { rung } };
  }
  const alone = Object.keys(values).every((slot) => slot === asked.slot);
  const room = entry.length < (keyed ? MAX_KEYS : MAX_ENTRY_CHARACTERS);
  if (reading?.unfinished && alone && room && !final)
    return { kind: 'partial', entry: keyed ? entry : `${entry.trimEnd()} `, why };
  if (reading && 'reason' in reading && (alone || !reading.unfinished))
    return { kind: 'invalid', slot: asked.slot, reason: reading.reason, why };
  if (Object.keys(values).length === 0) return undefined;
  return { kind: 'values', values, ...(reading && 'unsure' in reading && reading.unsure && { unsure: true }), why };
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
  const entry = expect.entry ?? '';
  if (!KEYED_TYPES.includes(shape.type) || (!entry && !/^\d$/.test(key))) return undefined;
  if (key === '*' && shape.type !== 'number') return { kind: 'invalid', slot, reason: "Let's start again.", why };
  const attempt = { entry: /^[\d*]$/.test(key) ? entry + key : entry, final: key === '#' };
  return readEntry(listen, expect, attempt, now) ?? { kind: 'no_match', why };
}
