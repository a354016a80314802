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

/** The words of a name that starts at `from`, spelled or not. */
export function nameAt(said: Said, from: number): NameWords | undefined {
  const { words, language } = said;
  const { name, spelling, stopWords, isKnownWord, isCommonWord } = language.dictation;
  const links = matchesOf(said, spelling.link);
  const pieces = joinSpelling(said, from, spelling.marks);
  const parts: string[] = [];
  const unspelled: number[] = [];
  let [to, unsure, linked, glue] = [from, false, false, ''];
  const isOrdinary = (at: number) =>
    isKnownWord(words[at] ?? '') && !name.wordNames.has(words[at] ?? '') && !isLetter(words[at]);
  const add = (word: string) => parts.push(glue && parts.length > 0 ? `${parts.pop()}${glue}${word}` : word);
  const areInitials = ({ text }: Piece, next: Piece | undefined) =>
    text.length === 2 &&
    !linked &&
    next?.spelled === false &&
    /^\p{L}{2}/u.test(next.text) &&
    !stopWords.has(next.text) &&
    !spelling.marks.has(next.text);

  for (const [index, piece] of pieces.entries()) {
    const { text: word, from: at } = piece;
    const mark = word === '-' && isAttached(said, at) ? word : spelling.marks.get(word)?.trim();
    if (piece.spelled) {
      if (areInitials(piece, pieces[index + 1])) parts.push(...word.toUpperCase());
      else if (glue) add(raise(word));
      else unsure = respell(parts, word, linked) || unsure;
    } else if (links.some((link) => at >= link.from && at < link.to)) {
      linked = true;
      continue;
    } else if (mark !== undefined && parts.length > 0) {
      glue = mark;
      continue;
    } else if (/^[,.:-]$/.test(word) || language.common.hesitations.has(word)) continue;
    else {
      const written = asWritten(said, at);
      if (linked || !/^\p{L}/u.test(word) || said.tokens[at + 1]?.from === said.tokens[at]?.from) break;
      const stop = stopWords.has(word) && !glue && !(isLetter(word) && spelling.marks.has(words[at + 1] ?? ''));
      if (stop && !isStopWordName(said, at, parts.length === 0)) break;
      const capital = isCapitalised(said, at);
      const afterCapital = unspelled.some((earlier) => isCapitalised(said, earlier));
      const particle = at > 0 && name.particles.has(written) && isWord(words[at + 1] ?? '');
      const paused = parts.length > 0 && !glue && !isWord(words[at - 1] ?? '');
      if (isOrdinary(at) && !capital && !particle && !glue && (paused || afterCapital)) break;
      unsure ||= (stop && !capital && !isLetter(word)) || (afterCapital && written === word && !particle && !glue);
      add(particle && said.text !== said.text.toLowerCase() ? written : capitalise(written));
      if (!particle) unspelled.push(at);
    }
    [to, linked, glue] = [piece.to, false, ''];
  }
  if (parts.length === 0 || parts.length > MAX_WORDS) return undefined;

  // "Bond, James Bond" is one name.
  if (parts.length > 2 && parts[0] === parts.at(-1)) parts.shift();
  const spelled = to > (unspelled.at(-1) ?? -1) + 1;
  const [lead = -1, second] = unspelled;
  // At the start of a sentence a capital says nothing, but a rare word before a surname is a name.
  const rareFirstName = unspelled.length === 2 && !isCommonWord(words[lead] ?? '') && isCapitalised(said, second ?? 0);
  const doubts = unspelled.filter(
    (at) => isOrdinary(at) && !isCapitalised(said, at) && !(at === lead && rareFirstName),
  );
  if (doubts.length > 1 && unspelled.length > 2) return undefined;
  const known = (at: number) => isKnownWord(words[at] ?? '') || stopWords.has(words[at] ?? '');
  const trailing = !spelled && goesOn(said, to) && known(to - 1) && !isCapitalised(said, to - 1);
  const allOrdinary = !spelled && unspelled.every(isOrdinary);
  const tooFew = parts.every((part) => part.length === 1);
  const mixed = doubts.length > 0 && !(spelled && unspelled.length <= 2);
  return {
    parts,
    span: { from, to },
    unsure: unsure || trailing || allOrdinary || tooFew || mixed || parts.length > USUAL_WORDS,
    ordinary: allOrdinary && doubts.length === unspelled.length,
    runsOn: trailing && unspelled.every(known),
  };
}
