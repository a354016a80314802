import type { Listen } from '../engine/call/listening.js';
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

function valuesFor(shape: SlotType, language: string): Step[] {
  switch (shape.type) {
    case 'yes_no':
      return [say('yes'), say('no')];
    case 'enum':
      return shape.values.flatMap((value) => waysToPick(value).slice(-1));
    case 'digits':
      return [
        press(
          '1234567890'.repeat(shape.minLength).slice(0, shape.minLength) +
            (shape.maxLength > shape.minLength ? '#' : ''),
        ),
      ];
    case 'code':
      return [say(sayCode(shape, sampleCode(shape)))];
    case 'address':
      return [say(writeAddress(sampleAddress(language)))];
    case 'number':
    case 'money':
      return [say(String(shape.min ?? Math.min(shape.max ?? 2, 2)))];
    case 'phone':
      return [say('two oh two five five five oh one four two')];
    case 'date':
      return [say(shape.range === 'future' ? 'tomorrow' : 'March third 1984')];
    case 'time':
      return [say('three thirty pm')];
    case 'name':
      return [say('Pat Example')];
    case 'email':
      return [say('pat at example dot com')];
    case 'text':
      return [say('this is a simulated answer')];
  }
}

/** Synthetic answers to a question that is not a menu: one for each way that it could go. */
export function sampleAnswers({ expect, language }: Listen): Step[] {
  if (expect.kind === 'slot') return valuesFor(expect.asked.shape, language);
  if (expect.kind === 'yes_no') return valuesFor({ type: 'yes_no' }, language);
  return expect.kind === 'open' ? valuesFor({ type: 'text' }, language) : [];
}

export const optionsOf = ({ expect }: Listen): Phrasing[] => (expect.kind === 'option' ? expect.options : []);
