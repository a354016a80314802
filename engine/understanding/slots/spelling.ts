import { closeness, likeness, soundOf } from '../language/sound-alike.js';
import { asWritten, isLetter, isWord, matchesOf, type Span, without } from '../language/words.js';
import type { Said } from '../said.js';

/** Fewer than this in a row are initials or ordinary words: "Mike Lima" is a name. */
const LEAST_SPELLED = 3;
/** Longer than any name. */
const MOST_SPELLED = 64;
/** Enough for the longest link to an example, and the example. */
const EXAMPLE_WORDS = 7;

interface Letters {
  /** Lower case, unless announced as capitals. */
  letters: string;
  to: number;
  /** Given with an example or announced, so certainly letters. */
  explicit: boolean;
  /** The example begins with another letter. */
  doubtful?: boolean;
}

function bareLetterAt({ words, language }: Said, at: number): Letters | undefined {
  const { alphabet, letterNames } = language.dictation.spelling;
  const word = words[at] ?? '';
  const second = words[at + 1] === '-' ? at + 2 : at + 1;
  const ofTwoWords = letterNames.get(`${word} ${words[second]}`);
  if (ofTwoWords) return { letters: ofTwoWords, to: second + 1, explicit: false };
  const letters = isLetter(word) ? word : (alphabet.get(word) ?? letterNames.get(word));
  return letters === undefined ? undefined : { letters, to: at + 1, explicit: false };
}

function withExample(said: Said, letter: Letters): Letters {
  const { spelling, stopWords } = said.language.dictation;
  const link = spelling.example.exec(said.words.slice(letter.to, letter.to + EXAMPLE_WORDS).join(' '));
  const at = letter.to + (link ? link[0].trim().split(' ').length : 0);
  const word = said.words[at] ?? '';
  const initial = asWritten(said, at).charAt(0).toLowerCase();
  const named = bareLetterAt(said, at);
  const agrees = initial === letter.letters;
  if (!isWord(word) || !isLetter(initial) || (isLetter(word) && named?.to === at + 1)) return letter;
  // "B for boy" and "B, boy" need the two to agree, since "B four delta" and "B please" sound much the same.
  const loose = !link || link.groups?.loose !== undefined;
  if (loose && (!agrees || /^\d/.test(word) || stopWords.has(word))) return letter;
  if (!link && (!isLetter(said.words[at - 1]) || !spelling.alphabet.has(word) || said.words[at - 1] === 'a'))
    return letter;
  // The example word is heard better than the letter.
  return { letters: initial, to: named?.to ?? at + 1, explicit: true, doubtful: !agrees };
}

/** The letters that start at a word: "m", "em", "Mike", "capital M", "double m" or "M as in Mary". */
export function lettersAt(said: Said, at: number): Letters | undefined {
  const { spelling, digits } = said.language.dictation;
  const word = said.words[at] ?? '';
  const bare = bareLetterAt(said, at);
  if (bare) return withExample(said, bare);
  const [times, capital] = [digits.repeats.get(word), spelling.announcers.get(word)];
  const next = times === undefined && capital === undefined ? undefined : lettersAt(said, at + 1);
  // One letter is doubled at most once, or "double double" would grow without bound.
  if (!next || (times !== undefined && next.letters.length > 1)) return undefined;
  const letters = capital === 'capital' ? next.letters.toUpperCase() : next.letters.repeat(times ?? 1);
  return { ...next, letters, explicit: next.explicit || times === undefined };
}

export interface Piece extends Span {
  text: string;
  spelled: boolean;
}

/** The word that is spelled from `from` on. `marks` are the spoken marks that it may hold. */
function spelledAt(said: Said, from: number, marks: ReadonlyMap<string, string>, letters: (Letters | undefined)[]) {
  const { words } = said;
  let [text, to, explicit] = ['', from, false];
  let joiner: string | undefined;
  for (let next = from; next < words.length && text.length < MOST_SPELLED; ) {
    const mark = text && marks.get(words[next] ?? '')?.trim();
    const start = mark ? next + (words[next + 1] === ',' ? 2 : 1) : next;
    const found = letters[start];
    if (!found) break;
    text += (mark ?? '') + found.letters;
    explicit ||= found.explicit;
    to = found.to;
    const after = /^[-.,]$/.exec(words[to] ?? '')?.[0] ?? '';
    // A change of punctuation starts another word: "J-O-H-N S-M-I-T-H".
    const changed = after !== joiner && !mark && !found.explicit && !marks.has(words[after ? to + 1 : to] ?? '');
    if (changed && (text.length >= LEAST_SPELLED || joiner === '-')) break;
    joiner = after;
    next = after ? to + 1 : to;
  }
  if (!text) return undefined;
  const pair = text.length === 2 && isLetter(words[from]) && isLetter(words[to - 1]) && words[from + 1] !== '.';
  const { ambiguous } = said.language.dictation.spelling;
  // "Why are you" is not Y, R, U.
  const lettered = words.slice(from, to).some((word) => isWord(word) && !ambiguous.has(word));
  return explicit || (lettered && (text.length >= LEAST_SPELLED || pair))
    ? { text, spelled: true, from, to }
    : undefined;
}

/** Joins each run of spelled letters into one piece. Other words pass through. */
export function joinSpelling(said: Said, from = 0, marks: ReadonlyMap<string, string> = new Map()): Piece[] {
  const pieces: Piece[] = [];
  const spellable = without(said, ...matchesOf(said, said.language.dictation.digits.notDictated));
  // A run that proves to be no spelling is tried again from each of its words.
  const letters = said.words.map((_word, at) => (at < from ? undefined : lettersAt(spellable, at)));
  for (let at = from; at < said.words.length; ) {
    const word: Piece = { text: said.words[at] ?? '', spelled: false, from: at, to: at + 1 };
    const piece = spelledAt(spellable, at, marks, letters) ?? word;
    pieces.push(piece);
    at = piece.to;
  }
  return pieces;
}

/** In lower case, with each accent apart from its letter. */
export const decomposed = (text: string): string => text.toLowerCase().normalize('NFKD');

/** At or above this, letters are taken to spell a word that was just said. */
export const SPELLS = 0.45;

/** The word that some letters most likely spell, and how likely, from 0 to 1. */
export function nearestWord(words: string[], letters: string): { at: number; score: number } {
  const plain = (text: string) => decomposed(text).replace(/[^\p{L}\d]/gu, '');
  const spelled = plain(letters);
  const scores = words
    .map(plain)
    .map((word) => Math.max(closeness(word, spelled), likeness(soundOf([word]), soundOf([spelled]))));
  const score = Math.max(0, ...scores);
  return { at: scores.lastIndexOf(score), score };
}
