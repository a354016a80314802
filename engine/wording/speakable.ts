import { canonicalJson, hashOf, type Json } from '../json.js';
import type { SlotType } from '../plan/plan.js';
import { maskText } from '../sealed.js';
import type { FilledName, FixedName } from './speaking.js';

/** With `spelled`, what sounds the same in several spellings is spelled out, as in a read-back. */
export type SpokenValue = { value: Json; shape?: SlotType; spelled?: boolean };

export type BuiltInSentence = { name: FixedName | FilledName; label?: string; key?: string; value?: SpokenValue };

/** Words that are not Riff's to choose: an author's, or some that an input recorded. A value is said at each `VALUE_MARK`. */
export type GivenText = { text: string; values?: SpokenValue[]; file?: string };

/** What `step` asks to be said. It holds none of a language pack's words, so rewording changes no state. */
export type Speakable = BuiltInSentence | GivenText;

export const VALUE_MARK = '\uE000';
/** The label of the choice that leads to a list's next page. */
export const MORE_LABEL = '#more';

export const builtIn = (name: BuiltInSentence['name'], values?: Omit<BuiltInSentence, 'name'>): BuiltInSentence => ({
  name,
  ...values,
});

export const hasWords = (text: string): boolean => /[\p{L}\p{N}\uFFFC]/u.test(text);

export const givenText = (text: string): Speakable[] => (hasWords(text) ? [{ text }] : []);

/** Tells one thing that can be said from another, however a pack words it. Sealed values do not count. */
export function idOf(speakable: Speakable): string {
  const isFixed = 'name' in speakable && speakable.label === undefined && !speakable.value;
  return isFixed ? speakable.name : hashOf(maskText(canonicalJson(speakable)));
}
