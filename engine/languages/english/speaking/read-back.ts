import type { Json } from '../../../json.js';
import type { SlotType } from '../../../plan/plan.js';
import { forReadBack, hasSealed } from '../../../sealed.js';
import { speakValue } from './values.js';

const MARKS: Record<string, string> = { "'": 'apostrophe', '’': 'apostrophe', '-': 'hyphen' };
const EMAIL_MARKS: Record<string, string> = { ...MARKS, '-': 'dash', '.': 'dot', _: 'underscore', '+': 'plus' };
const ALPHABET =
  'Alpha Bravo Charlie Delta Echo Foxtrot Golf Hotel India Juliet Kilo Lima Mike November Oscar Papa Quebec Romeo Sierra Tango Uniform Victor Whiskey X-ray Yankee Zulu'.split(
    ' ',
  );

const spell = (word: string, marks: Record<string, string>): string =>
  [...word].map((character) => marks[character] ?? character.toUpperCase()).join(' ');

/** A value as it is said to be confirmed. What sounds the same in several spellings is spelled out. */
export function speakReadBack(shape: SlotType | undefined, value: Json, language: string): string {
  const spoken = speakValue(shape, value, language);
  if (typeof value !== 'string') return spoken;
  if (hasSealed(value)) return forReadBack(value);
  switch (shape?.type) {
    case 'name': {
      const words = value.normalize().match(/[\p{L}\p{M}'’-]+/gu) ?? [];
      return `${spoken}, spelled ${words.map((word) => spell(word, MARKS)).join(', ')}`;
    }
    case 'email': {
      const [local = '', domain = ''] = value.split('@');
      return `${spell(local, EMAIL_MARKS)}, ${speakValue(shape, `@${domain}`, language).trim()}`;
    }
    case 'code': {
      // On a phone line B, D and P are all but the same.
      const words = [...value.toUpperCase()].map(
        (character) => ALPHABET.find((word) => word[0] === character) ?? character,
      );
      return /[a-z]/i.test(value) ? `${spoken}, that's ${words.join(', ')}` : spoken;
    }
    default:
      return spoken;
  }
}
