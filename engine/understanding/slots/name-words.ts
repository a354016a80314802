import { isWord, type Span } from '../tokens.js';
import { isSpokenAt } from './dictated.js';
import type { Said } from './reading.js';
import {
  asWritten,
  isAttached,
  isLetter,
  joinSpelling,
  matchesOf,
  nearestWord,
  type Piece,
  SPELLS,
} from './spelling.js';

/** More than this is a sentence, and more than the second is worth a read-back. */
const MAX_WORDS = 6;
const USUAL_WORDS = 4;
/** Letters this like a word may or may not be its spelling. */
const MAY_SPELL = 0.3;
/** More letters than this in one word may be two names with no break between them. */
const USUAL_LETTERS = 9;

export interface NameWords {
  parts: string[];
  span: Span;
  unsure: boolean;
  /** Every word is an ordinary one, written as such: "very tired". */
  ordinary: boolean;
  /** Every word is in the dictionary, and the sentence goes straight on: "mark it down". */
  runsOn: boolean;
}

const raise = (word: string): string => word.replace(/(^|['’-])\p{L}/gu, (start) => start.toUpperCase());

/** Mixed case is the writer's own choice, and so are capitals for initials or a numeral. */
export function capitalise(word: string): string {
  const plain =
    word === word.toLowerCase() || (word === word.toUpperCase() && !/^([^AEIOUY]{2}|I{2,3}|IV)$/.test(word));
  return plain ? raise(word.toLowerCase()) : word;
}

/** Letters replace the word that they spell ("Dana Mar, M A R R"), or else add to the name. True if in doubt. */
export function respell(parts: string[], letters: string, linked: boolean): boolean {
  const bare = (text: string) =>
    text
      .toLowerCase()
      .normalize('NFKD')
      .replace(/[^\p{L}]/gu, '');
  const [first = ''] = parts;
  if (parts.length > 0 && bare(parts.join('')) === bare(letters) && (parts.length > 1 || !/['-]/.test(letters)))
    return false;
  const { at, score } = nearestWord(parts, letters);
  if (parts.length > 1 && score < 1 && letters.length > first.length + 1 && bare(letters).startsWith(bare(first))) {
    const rest = parts.slice(1);
    const unsure = respell(rest, letters.slice(first.length), true);
    parts.splice(1, parts.length, ...rest);
    return unsure;
  }
  const halves = parts.findIndex(
    (part) => part.includes('-') && !letters.includes('-') && nearestWord(part.split('-'), letters).score > score,
  );
  const word = raise(letters);
  // "Marrington, M A R" spells only its start.
  if (
    bare(parts[at] ?? '').startsWith(bare(letters)) &&
    bare(parts[at] ?? '').length > letters.length + 1 &&
    halves < 0
  )
    return true;
  if (halves >= 0) {
    const pieces = parts[halves]?.split('-') ?? [];
    parts[halves] = pieces.with(nearestWord(pieces, letters).at, word).join('-');
  } else if (at < 0 || (score < SPELLS && !linked)) {
    parts.push(word);
    return (
      score >= MAY_SPELL ||
      letters.split('-').some(({ length }) => length > USUAL_LETTERS) ||
      !/[aeiouy]/i.test(letters)
    );
  } else if (bare(parts[at] ?? '') !== bare(letters) || /['-]/.test(letters)) parts[at] = word;
  return score < SPELLS && halves < 0;
}

/** A capital in the middle of a sentence is the recogniser's word that this is a name. */
function isCapitalised(said: Said, at: number): boolean {
  return /^\p{Lu}.*\p{Ll}/u.test(asWritten(said, at)) && at > 0 && !/^[.?!]$/.test(said.words[at - 1] ?? '');
}

/** "Do", "An" and "Oh" are names too, at either end of one. */
function isStopWordName(said: Said, at: number, first: boolean): boolean {
  const { name, stopWords, isKnownWord } = said.language.dictation;
  const [word = '', next = ''] = said.words.slice(at);
  if (isLetter(word)) return next === '.' || (!first && asWritten(said, at) !== word && isCapitalised(said, at + 1));
  if (!name.wordNames.has(word)) return false;
  if (!first) return isWord(said.words[at - 1] ?? '') && (isCapitalised(said, at) || !isWord(next));
  if (isCapitalised(said, at)) return true;
  return /^\p{L}/u.test(next) && !stopWords.has(next) && !isKnownWord(next);
}

/** Whether the sentence goes straight on at a place, with something other than what follows a name. */
function goesOn(said: Said, at: number): boolean {
  const { name, digits } = said.language.dictation;
  return isSpokenAt(said, at) && said.words[at] !== digits.and && !name.named.test(said.words.slice(at).join(' '));
}

/** A name as far as it has been read. */
interface Gathered {
  parts: string[];
  /** Where its words stand, leaving out spelled ones and particles. */
  places: number[];
  to: number;
  unsure: boolean;
}

function isOrdinary({ words, language }: Said, at: number): boolean {
  const word = words[at] ?? '';
  return language.dictation.isKnownWord(word) && !language.dictation.name.wordNames.has(word) && !isLetter(word);
}

/** Adds a word to a name, after `glue` if a hyphen or an apostrophe came first. False if the name has ended. */
function addWord(said: Said, at: number, name: Gathered, glue: string): boolean {
  const { words, tokens, text, language } = said;
  const {
    spelling,
    stopWords,
    name: { particles },
  } = language.dictation;
  const { parts } = name;
  const [word = '', written] = [words[at], asWritten(said, at)];
  const contraction = tokens[at + 1]?.from === tokens[at]?.from;
  if (!/^\p{L}/u.test(word) || contraction) return false;
  if (glue) parts.push(`${parts.pop()}${glue}${capitalise(written)}`);
  else if (at > 0 && particles.has(written) && isWord(words[at + 1] ?? '')) {
    parts.push(text === text.toLowerCase() ? capitalise(written) : written);
    return true;
  } else {
    const stop = stopWords.has(word) && !(isLetter(word) && spelling.marks.has(words[at + 1] ?? ''));
    const capital = isCapitalised(said, at);
    const afterCapital = name.places.some((earlier) => isCapitalised(said, earlier));
    const paused = parts.length > 0 && !isWord(words[at - 1] ?? '');
    if (stop && !isStopWordName(said, at, parts.length === 0)) return false;
    if (isOrdinary(said, at) && !capital && (paused || afterCapital)) return false;
    // A word may be a stray one if it lacks the others' capital, or follows a whole name after a comma.
    const uneven = capital
      ? name.places.some((one) => asWritten(said, one) === words[one])
      : afterCapital && written === word;
    const appended = parts.length > 1 && words[at - 1] === ',' && isWord(words[at - 3] ?? '') && word.length > 2;
    name.unsure ||= (stop && !capital && !isLetter(word)) || uneven || appended;
    parts.push(capitalise(written));
  }
  name.places.push(at);
  return true;
}

/** Two letters ahead of a surname are initials, and no spelling. */
function areInitials({ language }: Said, { text }: Piece, next: Piece | undefined): boolean {
  const { stopWords, spelling } = language.dictation;
  const surname = next?.spelled === false ? next.text : '';
  return text.length === 2 && /^\p{L}{2}/u.test(surname) && !stopWords.has(surname) && !spelling.marks.has(surname);
}

function gather(said: Said, from: number): Gathered {
  const { spelling } = said.language.dictation;
  const links = matchesOf(said, spelling.link);
  const pieces = joinSpelling(said, from, spelling.marks);
  const name: Gathered = { parts: [], places: [], to: from, unsure: false };
  const { parts } = name;
  let [linked, glue] = [false, ''];
  for (const [index, piece] of pieces.entries()) {
    const { text, from: at, spelled } = piece;
    const mark = text === '-' && isAttached(said, at) ? text : spelling.marks.get(text)?.trim();
    if (!spelled && links.some((link) => at >= link.from && at < link.to)) linked = true;
    else if (!spelled && mark !== undefined && parts.length > 0) glue = mark;
    else if (spelled || !(/^[,.:-]$/.test(text) || said.language.common.hesitations.has(text))) {
      if (!spelled) {
        if (linked || !addWord(said, at, name, glue)) break;
      } else if (!linked && areInitials(said, piece, pieces[index + 1])) parts.push(...text.toUpperCase());
      else if (glue) parts.push(`${parts.pop()}${glue}${raise(text)}`);
      else name.unsure = respell(parts, text, linked) || name.unsure;
      [name.to, linked, glue] = [piece.to, false, ''];
    }
  }
  // "Bond, James Bond" is one name.
  if (parts.length > 2 && parts[0] === parts.at(-1)) parts.shift();
  return name;
}

/** The name that starts at `from`, spelled or not, and how far its words bear it out. */
export function nameAt(said: Said, from: number): NameWords | undefined {
  const { words, language } = said;
  const { stopWords, isKnownWord, isCommonWord } = language.dictation;
  const { parts, places, to, unsure } = gather(said, from);
  const spelled = to > (places.at(-1) ?? -1) + 1;
  const [lead = -1, second = 0] = places;
  // At the start of a sentence a capital says nothing, but a rare word before a surname is a name.
  const rareFirstName = places.length === 2 && !isCommonWord(words[lead] ?? '') && isCapitalised(said, second);
  const doubts = places.filter(
    (at) => isOrdinary(said, at) && !isCapitalised(said, at) && !(at === lead && rareFirstName),
  );
  if (parts.length === 0 || parts.length > MAX_WORDS || (doubts.length > 1 && places.length > 2)) return undefined;

  const known = (at: number) => isKnownWord(words[at] ?? '') || stopWords.has(words[at] ?? '');
  const trailing = !spelled && goesOn(said, to) && known(to - 1) && !isCapitalised(said, to - 1);
  const allOrdinary = !spelled && places.every((at) => isOrdinary(said, at));
  const onlyInitials = parts.every((part) => part.length === 1);
  const mixed = doubts.length > 0 && !(spelled && places.length <= 2);
  return {
    parts,
    span: { from, to },
    unsure: unsure || trailing || allOrdinary || onlyInitials || mixed || parts.length > USUAL_WORDS,
    ordinary: allOrdinary && doubts.length === places.length,
    runsOn: trailing && places.every(known),
  };
}
