import { isWord, type Span } from '../tokens.js';
import { isSpokenAt, lastAttempts } from './dictated.js';
import { type NameWords, nameAt } from './name-words.js';
import { only, type Reading, type Said, type Setting, search, without } from './reading.js';
import { joinSpelling, matchesOf, nearestWord, SPELLS } from './spelling.js';

interface Found extends Pick<NameWords, 'parts' | 'span' | 'unsure'> {
  also: Span[];
}

export const NAME_PARTS = ['first', 'middle', 'last'] as const;
export type NamePart = (typeof NAME_PARTS)[number];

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
export function labelledParts(said: Said): Map<NamePart, Found> {
  const labels = search(said.words, said.language.dictation.name.part);
  const parts = new Map<NamePart, Found>();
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

function labelledName(said: Said): Found | undefined {
  const parts = labelledParts(said);
  const [first, ...rest] = NAME_PARTS.flatMap((part) => parts.get(part) ?? []);
  if (!first) return undefined;
  const all = [first, ...rest];
  const unanswered =
    search(said.words, said.language.dictation.name.part).length > all.filter(({ also }) => also.length > 0).length;
  return {
    // "Kim Lee, last name L E E" has the last name twice.
    parts: [...new Set(all.flatMap((one) => one.parts))],
    span: first.span,
    also: [...rest.map(({ span }) => span), ...all.flatMap(({ also }) => also)],
    unsure:
      unanswered ||
      all.some(({ unsure }) => unsure) ||
      (rest.length > 0 && first.also.length === 0 && first.parts.length > 1),
  };
}

/** The name after a cue or, if one was asked for, at the start. One that leaves no doubt comes first. */
function plainName(said: Said, asked: boolean): Found | undefined {
  const { naming, answering } = said.language.dictation.name;
  const bare = { groups: {} as Record<string, string | undefined>, span: { from: 0, to: 0 } };
  const cues = [...search(said.words, naming).reverse(), ...(asked ? [bare, ...search(said.words, answering)] : [])];
  const found = cues.flatMap((cue) => {
    const name = nameFrom(said, cue.span.to);
    // "I am tired" names nobody, but "my name is River" does, and "River" alone may.
    const alone =
      cue === bare &&
      name &&
      name.span.to - name.span.from === name.parts.length &&
      !said.words.slice(0, name.span.from).includes(';');
    const mayBeOrdinary = cue.groups.certain !== undefined || (alone && name.parts.length <= 2);
    return name && !name.runsOn && (mayBeOrdinary || !name.ordinary) ? { ...name, also: [cue.span] } : [];
  });
  return found.find(({ unsure }) => !unsure) ?? found[0];
}

/** A name that nobody asked for, after a cue that may lead to anything. It must be a full one, with no everyday word. */
function offeredName(said: Said): Found | undefined {
  const { name, isKnownWord } = said.language.dictation;
  const isName = (word: string) => !name.staffTitles.has(word) && (!isKnownWord(word) || name.wordNames.has(word));
  return search(said.words, name.offering).flatMap(({ span: cue }) => {
    const found = nameFrom(said, cue.to);
    const full = found && !found.unsure && found.parts.length > 1;
    return full && said.words.slice(found.span.from, found.span.to).every(isName) ? { ...found, also: [cue] } : [];
  })[0];
}

/** "Dana Marr, sorry, Barr": one word replaces the part that it is said to be or sounds like, or else the last. */
function mended(said: Said, before: string[], { parts, span }: Found): string[] {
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
      if (apostrophe)
        return /['’]/.test(text)
          ? text
          : text.replace(
              /\b([OD]) ?(\p{L})(?=\S+$)/u,
              (_all, head: string, next: string) => `${head}'${next.toUpperCase()}`,
            );
      if (dropped) return edit(`(?<=\\S)${letter}`, '');
      if (single) return edit(letter + letter, letter);
      if (double) return lower.includes(letter + letter) ? text : edit(`(?<=\\S)${letter}`, letter + letter);
      const alike = spelledAlike.get(letter)?.find((written) => lower.includes(written));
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
