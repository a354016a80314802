import type { Listen } from '../engine/call/listening.js';
import type { Json } from '../engine/json.js';
import type { Phrasing, SlotType } from '../engine/plan/plan.js';
import { sampleAddress, writeAddress } from '../engine/values/address.js';
import { sampleCode, sayCode } from '../engine/values/code.js';
import { speakName } from '../engine/wording/values.js';
import type { Step } from './steps.js';

const say = (text: string): Step => ({ kind: 'say', text });
const press = (keys: string): Step => ({ kind: 'press', keys });

/** The two plainest ways to pick something. A list's item has no name that a caller could say, only a label. */
export function waysToPick({ name, key, aliases }: Phrasing): Step[] {
  const words = name.startsWith('#') ? aliases[0] : speakName(name);
  return [...(key === undefined ? [] : [press(key)]), ...(words ? [say(words)] : [])];
}

/** A made-up value of a slot: as a caller gives it, and as the Director would. */
type Sample = [step: Step, value: Json];

const FIXED_SAMPLES: Partial<Record<SlotType['type'], Sample>> = {
  phone: [say('two oh two five five five oh one four two'), '+12025550142'],
  time: [say('three thirty pm'), '15:30'],
  name: [say('Pat Example'), 'Example'],
  email: [say('pat at example dot com'), 'pat@example.com'],
};

export function samplesOf(shape: SlotType, language: string): Sample[] {
  switch (shape.type) {
    case 'yes_no':
      return [true, false].map((value) => [say(value ? 'yes' : 'no'), value]);
    case 'enum':
      return shape.values.map((value) => [waysToPick(value).at(-1) ?? say(value.name), value.name]);
    case 'digits': {
      const digits = ''.padEnd(shape.minLength, '1234567890');
      return [[press(shape.maxLength > shape.minLength ? `${digits}#` : digits), digits]];
    }
    case 'code':
      return [[say(sayCode(shape, sampleCode(shape))), sampleCode(shape)]];
    case 'address':
      return [[say(writeAddress(sampleAddress(language))), sampleAddress(language)]];
    case 'number':
    case 'money': {
      const value = shape.min ?? Math.min(shape.max ?? 2, 2);
      return [[say(String(value)), value]];
    }
    case 'date': {
      const value = shape.range === 'past' ? '1984-03-03' : 'tomorrow';
      return [[say(shape.range === 'future' ? 'tomorrow' : 'March third 1984'), value]];
    }
    default:
      return [FIXED_SAMPLES[shape.type] ?? [say('this is a simulated answer'), 'Example']];
  }
}

/** Synthetic answers to a question that is not a menu: one for each way that it could go. */
export function sampleAnswers({ expect, language }: Listen): Step[] {
  const stepsFor = (shape: SlotType) => samplesOf(shape, language).map(([step]) => step);
  if (expect.kind === 'slot') return stepsFor(expect.asked.shape);
  if (expect.kind === 'yes_no') return stepsFor({ type: 'yes_no' });
  return expect.kind === 'open' ? stepsFor({ type: 'text' }) : [];
}

export const optionsOf = ({ expect }: Listen): Phrasing[] => (expect.kind === 'option' ? expect.options : []);
