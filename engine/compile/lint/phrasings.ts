import type { Phrasing } from '../../plan/plan.js';
import { soundOf } from '../../understanding/language/sound-alike.js';
import { soundsAlike, wordsOf } from '../../understanding/said.js';
import { quote } from '../problem.js';
import type { Spot } from '../source/spot.js';

interface Entry {
  phrasing: Phrasing & { if?: string };
  spot: Spot;
}

interface Phrase {
  text: string;
  entry: Entry;
  spot: Spot;
}

/** Up to this many phrases every pair is compared. Past it only those with the same consonants are, in linear time. */
const PAIRED_PHRASES = 60;
const DIGIT_WORDS = ['zero', 'one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine'];

/** Checks that the choices of one question can be told apart. */
export function checkPhrasings(entries: Entry[]): void {
  const keys = new Map<string, Entry>();
  const said = new Map<string, Phrase>();
  for (const entry of entries) {
    const { name, key } = entry.phrasing;
    const first = key === undefined ? undefined : keys.get(key);
    if (first) {
      const message = `"${first.phrasing.name}" and "${name}" both have the key ${key}. Give one of them another key.`;
      reportClash(first, entry, entry.spot.at('key'), 'key-clash', message);
    } else if (key !== undefined) keys.set(key, entry);
  }
  for (const phrase of entries.flatMap(phrasesOf)) {
    const words = wordsOf(phrase.text).join(' ');
    const first =
      said.get(words)?.entry ?? keys.get(DIGIT_WORDS.includes(words) ? `${DIGIT_WORDS.indexOf(words)}` : words);
    if (first && first !== phrase.entry) {
      const names = `"${first.phrasing.name}" and "${phrase.entry.phrasing.name}"`;
      const message = `${quote(phrase.text)} would pick both ${names}. Keep it for one of them.`;
      if (said.has(words)) reportClash(first, phrase.entry, phrase.spot, 'alias-clash', message);
      else phrase.spot.warn('alias-clash', message);
    } else if (words !== '' && !said.has(words)) said.set(words, phrase);
  }
  for (const group of comparable([...said.values()])) warnOfSoundAlikes(group);
}

function phrasesOf(entry: Entry): Phrase[] {
  const { phrasing, spot } = entry;
  const aliases = phrasing.aliases.map((text, index) => ({ text, entry, spot: spot.at('aliases').at(index) }));
  return [{ text: phrasing.name, entry, spot }, ...aliases];
}

/** Two options with different conditions may never be offered together. */
function reportClash(first: Entry, second: Entry, spot: Spot, rule: string, message: string): void {
  const [one, other] = [first.phrasing.if, second.phrasing.if];
  if (one === other) spot.error(rule, message);
  else if (one === undefined || other === undefined) spot.warn(rule, message);
}

function comparable(phrases: Phrase[]): Phrase[][] {
  if (phrases.length <= PAIRED_PHRASES) return [phrases];
  const groups = new Map<string, Phrase[]>();
  for (const phrase of phrases) {
    const { codes, letters } = soundOf(wordsOf(phrase.text));
    const group = groups.get(codes[0] ?? letters) ?? [];
    if (group.length < PAIRED_PHRASES) group.push(phrase);
    groups.set(codes[0] ?? letters, group);
  }
  return [...groups.values()];
}

function warnOfSoundAlikes(phrases: Phrase[]): void {
  for (const [index, { text, entry, spot }] of phrases.entries()) {
    const other = phrases.slice(0, index).find((before) => before.entry !== entry && soundsAlike(before.text, text));
    if (!other) continue;
    const pair = `${quote(text)} sounds like ${quote(other.text)}, which picks "${other.entry.phrasing.name}"`;
    spot.warn('sound-alike', `${pair}, so callers will often be asked which they meant. Choose a more distinct word.`);
  }
}
