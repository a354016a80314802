import type { Span } from '../language/words.js';
import {
  asWritten,
  type Groups,
  isAttached,
  isLetter,
  isWord,
  matchesOf,
  only,
  search,
  without,
} from '../language/words.js';
import { isSpokenAt, isStopWordAt, lastAttempts, type Said } from '../said.js';
import type { Reading, Setting } from './reading.js';
import { decomposed, joinSpelling, nearestWord, type Piece, SPELLS } from './spelling.js';

/** More than this is a sentence, and more than the second is worth a read-back. */
const MAX_WORDS = 6;
const USUAL_WORDS = 4;
/** Letters this like a word may or may not be its spelling. */
const MAY_SPELL = 0.3;
/** More letters than this in one word may be two names with no break between them. */
const USUAL_LETTERS = 9;

type NameWords = NonNullable<ReturnType<typeof nameAt>>;

const raise = (word: string): string => word.replace(/(^|['’-])\p{L}/gu, (start) => start.toUpperCase());

/** Mixed case is the writer's own choice, and so are capitals for initials or a numeral. */
export function capitalise(word: string): string {
  const plain =
    word === word.toLowerCase() || (word === word.toUpperCase() && !/^([^AEIOUY]{2}|I{2,3}|IV)$/.test(word));
  return plain ? raise(word.toLowerCase()) : word;
}

/** Letters replace the word that they spell ("Dana Mar, M A R R"), or else add to the name. True if in doubt. */
export function respell(parts: string[], letters: string, linked: boolean): boolean {
  const bare = (text: string) => decomposed(text).replace(/[^\p{L}]/gu, '');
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
  const nearest = bare(parts[at] ?? '');
  if (nearest.startsWith(bare(letters)) && nearest.length > letters.length + 1 && halves < 0) return true;
  if (halves >= 0) {
    const pieces = parts[halves]?.split('-') ?? [];
    parts[halves] = pieces.with(nearestWord(pieces, letters).at, word).join('-');
  } else if (at < 0 || (score < SPELLS && !linked)) {
    parts.push(word);
    const overlong = letters.split('-').some(({ length }) => length > USUAL_LETTERS);
    return score >= MAY_SPELL || overlong || !/[aeiouy]/i.test(letters);
  } else if (nearest !== bare(letters) || /['-]/.test(letters)) parts[at] = word;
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

/** Adds a word to a name, after `joiner` if a hyphen or an apostrophe came first. False if the name has ended. */
function addWord(said: Said, at: number, name: Gathered, joiner: string): boolean {
  const { words, tokens, text, language } = said;
  const { spelling, stopWords } = language.dictation;
  const { parts } = name;
  const [word = '', written] = [words[at], asWritten(said, at)];
  const contraction = tokens[at + 1]?.from === tokens[at]?.from;
  if (!/^\p{L}/u.test(word) || contraction) return false;
  if (joiner) parts.push(`${parts.pop()}${joiner}${capitalise(written)}`);
  else if (at > 0 && language.dictation.name.particles.has(written) && isWord(words[at + 1] ?? '')) {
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
  let [linked, joiner] = [false, ''];
  for (const [index, piece] of pieces.entries()) {
    const { text, from: at, spelled } = piece;
    const mark = text === '-' && isAttached(said, at) ? text : spelling.marks.get(text)?.trim();
    if (!spelled && links.some((link) => at >= link.from && at < link.to)) linked = true;
    else if (!spelled && mark !== undefined && parts.length > 0) joiner = mark;
    else if (spelled || !(/^[,.:-]$/.test(text) || said.language.common.hesitations.has(text))) {
      if (!spelled) {
        if (linked || !addWord(said, at, name, joiner)) break;
      } else if (!linked && areInitials(said, piece, pieces[index + 1])) parts.push(...text.toUpperCase());
      else if (joiner) parts.push(`${parts.pop()}${joiner}${raise(text)}`);
      else name.unsure = respell(parts, text, linked) || name.unsure;
      [name.to, linked, joiner] = [piece.to, false, ''];
    }
  }
  // "Bond, James Bond" is one name.
  if (parts.length > 2 && parts[0] === parts.at(-1)) parts.shift();
  return name;
}

/** The name that starts at `from`, spelled or not, and how far its words bear it out. */
export function nameAt(said: Said, from: number) {
  const { words, language } = said;
  const { isKnownWord, isCommonWord } = language.dictation;
  const { parts, places, to, unsure } = gather(said, from);
  const spelled = to > (places.at(-1) ?? -1) + 1;
  const [lead = -1, second = 0] = places;
  // At the start of a sentence a capital says nothing, but a rare word before a surname is a name.
  const rareFirstName = places.length === 2 && !isCommonWord(words[lead] ?? '') && isCapitalised(said, second);
  const doubts = places.filter(
    (at) => isOrdinary(said, at) && !isCapitalised(said, at) && !(at === lead && rareFirstName),
  );
  if (parts.length === 0 || parts.length > MAX_WORDS || (doubts.length > 1 && places.length > 2)) return undefined;

  const known = (at: number) => isKnownWord(words[at] ?? '') || isStopWordAt(said, at);
  const trailing = !spelled && goesOn(said, to) && known(to - 1) && !isCapitalised(said, to - 1);
  const allOrdinary = !spelled && places.every((at) => isOrdinary(said, at));
  const onlyInitials = parts.every((part) => part.length === 1);
  const mixed = doubts.length > 0 && !(spelled && places.length <= 2);
  return {
    parts,
    span: { from, to },
    unsure: unsure || trailing || allOrdinary || onlyInitials || mixed || parts.length > USUAL_WORDS,
    /** Every word is an ordinary one, written as such: "very tired". */
    ordinary: allOrdinary && doubts.length === places.length,
    /** Every word is in the dictionary, and the sentence goes straight on: "mark it down". */
    runsOn: trailing && places.every(known),
  };
}

interface FoundName extends Pick<NameWords, 'parts' | 'span' | 'unsure'> {
  also: Span[];
}

const NAME_PARTS = ['first', 'middle', 'last'] as const;
type NamePart = (typeof NAME_PARTS)[number];

/** The name at or after a place. A "not" ahead of it is passed over, and left for the accounting to find. */
function nameFrom(said: Said, from: number, within = said.words.length): NameWords | undefined {
  const { digits, spelling } = said.language.dictation;
  const start = said.words.findIndex(
    (word, at) =>
      at >= from && ((from > 0 && word === ';') || isSpokenAt(said, at)) && word !== digits.not && word !== digits.and,
  );
  const link = matchesOf(said, spelling.link).find((span) => span.from <= start && span.to > start);
  const found =
    start < 0 || start >= within ? undefined : nameAt(only(said, { from: 0, to: within }), link?.to ?? start);
  return found && link ? { ...found, span: { from: start, to: found.span.to } } : found;
}

/** "Last name Lee, first name Kim", "Kim is my first name" or "Kim, surname Lee", by part. */
export function labelledParts(said: Said): Map<NamePart, FoundName> {
  const labels = search(said.words, said.language.dictation.name.part);
  const parts = new Map<NamePart, FoundName>();
  const starts = [0, ...labels.map(({ span }) => span.to)];
  if (labels.length === 0) return parts;
  const [lead, ...after] = starts.map((from, index) => {
    const found = nameFrom(said, from, labels[index]?.span.from);
    return found?.runsOn || (index === 0 && found?.ordinary) ? undefined : found;
  });
  const namesComeFirst = lead !== undefined && after.at(-1) === undefined;
  for (const [index, { groups, span }] of labels.entries()) {
    const found = namesComeFirst ? [lead, ...after][index] : after[index];
    const part = NAME_PARTS.find((one) => groups[one] !== undefined);
    if (found && part) parts.set(part, { ...found, also: [span] });
  }
  const unlabelled = parts.has('first') ? 'last' : 'first';
  if (lead && !namesComeFirst && parts.size > 0 && !parts.has(unlabelled)) parts.set(unlabelled, { ...lead, also: [] });
  return parts;
}

function labelledName(said: Said): FoundName | undefined {
  const parts = labelledParts(said);
  const [first, ...rest] = NAME_PARTS.flatMap((part) => parts.get(part) ?? []);
  if (!first) return undefined;
  const all = [first, ...rest];
  const spills = rest.length > 0 && first.also.length === 0 && first.parts.length > 1;
  const unanswered =
    search(said.words, said.language.dictation.name.part).length > all.filter(({ also }) => also.length > 0).length;
  return {
    // "Kim Lee, last name L E E" has the last name twice.
    parts: [...new Set(all.flatMap((one) => one.parts))],
    span: first.span,
    also: [...rest.map(({ span }) => span), ...all.flatMap(({ also }) => also)],
    unsure: unanswered || spills || all.some(({ unsure }) => unsure),
  };
}

/** The name after a cue or, if one was asked for, at the start. One that leaves no doubt comes first. */
function plainName(said: Said, asked: boolean): FoundName | undefined {
  const { naming, answering } = said.language.dictation.name;
  const bare = { groups: {} as Groups, span: { from: 0, to: 0 } };
  const cues = [...search(said.words, naming).reverse(), ...(asked ? [bare, ...search(said.words, answering)] : [])];
  const found = cues.flatMap((cue) => {
    const name = nameFrom(said, cue.span.to);
    // "I am tired" names nobody, but "my name is River" does, and "River" alone may.
    const opens = name && cue === bare && !said.words.slice(0, name.span.from).includes(';');
    const alone = opens && name.span.to - name.span.from === name.parts.length;
    const mayBeOrdinary = cue.groups.certain !== undefined || (alone && name.parts.length <= 2);
    return name && !name.runsOn && (mayBeOrdinary || !name.ordinary) ? { ...name, also: [cue.span] } : [];
  });
  return found.find(({ unsure }) => !unsure) ?? found[0];
}

/** A name that nobody asked for, after a cue that may lead to anything. It must be a full one, with no everyday word. */
function offeredName(said: Said): FoundName | undefined {
  const { name, isKnownWord } = said.language.dictation;
  const isName = (word: string) => !name.staffTitles.has(word) && (!isKnownWord(word) || name.wordNames.has(word));
  return search(said.words, name.offering).flatMap(({ span: cue }) => {
    const found = nameFrom(said, cue.to);
    const full = found && !found.unsure && found.parts.length > 1;
    return full && said.words.slice(found.span.from, found.span.to).every(isName) ? { ...found, also: [cue] } : [];
  })[0];
}

/** "Dana Marr, sorry, Barr": one word replaces the part that it is said to be or sounds like, or else the last. */
function mended(said: Said, before: string[], { parts, span }: FoundName): string[] {
  const [word, second] = parts;
  if (!word || second || before.length < 2) return parts;
  const { at, score } = nearestWord(before, word);
  const isFirst = labelledParts(said).get('first')?.span.from === span.from;
  return before.with(isFirst ? 0 : score >= SPELLS ? at : -1, word);
}

/** Remarks on spelling. The "double R" of "M, A, double R" is none. */
export function hintsIn(said: Said): ReturnType<typeof search> {
  const spelled = joinSpelling(said).filter((piece) => piece.spelled);
  return search(said.words, said.language.dictation.name.hint).filter(
    ({ span }) => !spelled.some(({ from, to }) => from < span.from && to > span.from),
  );
}

/** A name as remarks such as "with a K", "two R's" and "no H" would have it. */
export function withHints(said: Said, name: string): string {
  const { spelledAlike } = said.language.dictation.name;
  return hintsIn(said).reduce(
    (text, { groups: { letter = '', double, single, without: dropped, hyphen, apostrophe } }) => {
      const edit = (written: string, wanted: string) =>
        text
          .replace(new RegExp(`^(.*)${written}`, 'i'), (_all, head: string) => head + wanted)
          .replace(/\S+/g, (word) => word.charAt(0).toUpperCase() + word.slice(1));
      const lower = text.toLowerCase();
      if (hyphen) return text.includes('-') ? text : edit(' ', '-');
      const apart = (_all: string, head: string, next: string) => `${head}'${next.toUpperCase()}`;
      if (apostrophe) return /['’]/.test(text) ? text : text.replace(/\b([OD]) ?(\p{L})(?=\S+$)/u, apart);
      if (dropped) return edit(`(?<=\\S)${letter}`, '');
      if (single) return edit(letter + letter, letter);
      if (double) return lower.includes(letter + letter) ? text : edit(`(?<=\\S)${letter}`, letter + letter);
      const alikes = spelledAlike.get(letter)?.split(' ');
      const alike = alikes?.find((written) => lower.includes(written));
      if (alike) return lower.includes(letter) ? text : edit(alike, letter);
      // A silent letter goes at the end of the word that the remark follows.
      return lower.endsWith(letter) || (lower.includes(letter) && text.includes(' ')) ? text : text + letter;
    },
    name,
  );
}

export function readName(whole: Said, { asked }: Setting): Reading | undefined {
  const { asides, named } = whole.language.dictation.name;
  const remarks = [...hintsIn(whole).map(({ span }) => span), ...matchesOf(whole, asides)];
  const [last, before] = lastAttempts(without(whole, ...remarks))
    .flatMap((said) => {
      const found = labelledName(said) ?? plainName(said, asked) ?? (asked ? undefined : offeredName(said));
      return found ? { ...found, said } : [];
    })
    .reverse();
  if (!last) return undefined;
  const { span, also } = last;
  const parts = mended(last.said, before?.parts ?? [], last);
  const next = whole.words.findIndex((word, at) => at >= span.to && isWord(word));
  const tail = next < 0 ? undefined : named.exec(whole.words.slice(next).join(' '))?.[0];
  const heard = parts.join(' ');
  const value = withHints(whole, heard);
  return {
    value,
    unsure: last.unsure || value !== heard || last.parts.length < (before?.parts.length ?? 0),
    span,
    also: [...also, ...remarks, ...(tail ? [{ from: next, to: next + tail.split(' ').length }] : [])],
  };
}
