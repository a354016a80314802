import { isCode } from '../../values/code.js';
import type { Country } from '../../values/countries.js';
import { asWritten, isAttached, isLetter, isNumeral, isWord, quote, type Span, spanOf } from '../language/words.js';
import { firstSpoken, isSpokenAt, isStopWord, isStopWordAt, type Said, wordsOf } from '../said.js';
import { type Characters, characterRuns, isDigits, isVague, textOf } from './characters.js';
import { fitted } from './code.js';
import { capitalise } from './name.js';

/** One part of an address as it is stored, and the words that gave it. */
export interface Found extends Span {
  text: string;
}

/** The longest name of a street, before its kind. */
const MAX_STREET_WORDS = 5;
const MAX_PLACE_WORDS = 5;
/** A building, a floor and a room. */
const MAX_UNITS = 3;

const regionNames = new WeakMap<object, { code: string; name: string[] }[]>();

const typeAt = ({ words, language }: Said, at: number) => language.dictation.address.streetTypes.get(words[at] ?? '');
const hasStreetType = (said: Said, from: number, to = said.words.length): boolean =>
  said.words.some((_word, at) => at >= from && at < to && typeAt(said, at) !== undefined);

/** The last characters that have one of the country's forms. A house number of five digits has a street after it. */
export function postalCodeIn(said: Said, { postalCodes = [] }: Country, expected: boolean): Found | undefined {
  const { unitTypes } = said.language.dictation.address;
  const withLetters = postalCodes.some((form) => /[AX]/.test(form));
  for (const whole of characterRuns(said, withLetters).reverse()) {
    const run = whole.slice(0, whole.findLastIndex(({ heard }) => heard !== 'word' || withLetters) + 1);
    const afterUnit = unitTypes.has(said.words[spanOf(run).from - 1] ?? '');
    const starts = run.flatMap((one, at) => {
      const begins = withLetters || afterUnit || one.text.length > 3 || run.slice(0, at).every(isVague);
      return at === 0 ? (afterUnit && !withLetters ? [] : [at]) : begins ? [at] : [];
    });
    const ends = withLetters && run.at(-1)?.heard === 'word' ? [run.length, run.length - 1] : [run.length];
    for (const part of starts.flatMap((start) => ends.map((end) => run.slice(start, end)))) {
      const { from, to } = spanOf(part);
      const next = said.words[to] ?? '';
      const leadsStreet =
        isWord(next) &&
        !isStopWord(said, next) &&
        (hasStreetType(said, to) || (!expected && !isSpokenAt(said, from - 1)));
      const text = leadsStreet && !withLetters ? undefined : inForm(said, part, postalCodes);
      if (text) return { text, from, to };
    }
  }
  return undefined;
}

/** The characters in the form that they fit with the least doubt. */
function inForm(said: Said, run: Characters[], forms: string[]): string | undefined {
  const fitting = forms.flatMap((form) => {
    const pattern = form.replace(/[ -]/, '');
    const shape = { type: 'code', pattern, minLength: pattern.length, maxLength: pattern.length } as const;
    const { text } = fitted(said, run, shape);
    const mark = form.search(/[ -]/);
    const written = mark < 0 ? text : text.slice(0, mark) + form[mark] + text.slice(mark);
    return isCode(shape, text) ? [{ written, asHeard: text === textOf(run) }] : [];
  });
  return (fitting.find(({ asHeard }) => asHeard) ?? fitting[0])?.written;
}

/** The digits and single letters from a place on, up to a comma: "4 B". */
export function identifierAt(said: Said, from: number): Characters[] {
  const run = characterRuns(said, true)
    .flat()
    .filter((one) => one.from >= from);
  const stop = run.findIndex((one, at) => {
    const start = run[at - 1]?.to ?? from;
    const follows = one.from === start || (one.from === start + 1 && said.words[start] === '-');
    const letters =
      !isDigits(one) &&
      (one.text.length > 1 ? !isAttached(said, one.to) : one.heard === 'word' && !isLetter(said.words[one.from]));
    return !follows || letters || (isDigits(one) && one.heard === 'word');
  });
  return stop < 0 ? run : run.slice(0, stop);
}

/** "Apartment 4 B", "suite two hundred" and "third floor". */
export function unitsIn(said: Said): Found[] {
  const { unitTypes, unitLinks, bareUnits, plainUnit, ordinal } = said.language.dictation.address;
  const kinds = said.words.flatMap((word, from) => {
    const type =
      unitTypes.get(word) ?? (bareUnits.has(word) && hasStreetType(said, from - 2, from) ? plainUnit : undefined);
    return type && !unitTypes.has(said.words[from - 1] ?? '') ? [{ type, from }] : [];
  });
  return kinds.slice(0, MAX_UNITS).flatMap(({ type, from }): Found[] => {
    const start = said.words.findIndex((next, at) => at > from && !unitLinks.has(next));
    let id = start < 0 ? [] : identifierAt(said, start);
    // In "flat two ten High Street" the last number is the house's.
    const { to } = spanOf(id);
    const streetFollows = isWord(said.words[to] ?? '') && !hasStreetType(said, 0, from) && hasStreetType(said, to);
    if (streetFollows && isNumeral(id.at(-1)?.text) && !said.words.slice(to).some(isNumeral)) id = id.slice(0, -1);
    const level = /^(\d+)th$/.exec(said.words[from - 1] ?? '')?.[1];
    if (level && (id.length === 0 || start > from + 1))
      return [{ text: `${ordinal(Number(level))} ${type}`, from: from - 1, to: from + 1 }];
    return id.length > 0 ? [{ text: `${type} ${textOf(id)}`, from, to: spanOf(id).to }] : [];
  });
}

/** A state or province by its abbreviation, written or spelled. */
function abbreviationAt(said: Said, from: number): Found {
  const letters = /^[a-z](?: \.)? [a-z](?: \.)?(?: [a-z])?(?= |$)/.exec(
    said.words.slice(from, from + 5).join(' '),
  )?.[0];
  if (letters) return { text: letters.replace(/[ .]/g, '').toUpperCase(), from, to: from + letters.split(' ').length };
  return { text: asWritten(said, from).toUpperCase(), from, to: from + 1 };
}

/** The last state or province that is not part of a longer name, as in "Kansas City" or "12 Washington Street". */
export function regionIn(said: Said, { regions }: Country, expected: boolean): Found | undefined {
  const { words, language } = said;
  const { stopWords, isKnownWord, address } = language.dictation;
  if (!regions) return undefined;
  const names =
    regionNames.get(regions) ?? [...regions].map(([code, name]) => ({ code, name: wordsOf(name, language) }));
  regionNames.set(regions, names);
  const found = words.flatMap((word, from): Found[] => {
    if (!isWord(word)) return [];
    const named = names.find(({ name }) => name[0] === word && name.every((part, at) => words[from + at] === part));
    if (named) return [{ text: named.code, from, to: from + named.name.length }];
    const short = abbreviationAt(said, from);
    if (!regions.has(short.text)) return [];
    // "Ct" may be a court, and "in" and "me" are words.
    const streetWord = typeAt(said, from) ?? address.directions.get(word);
    if (streetWord && !expected && !hasStreetType(said, 0, from - 1)) return [];
    const capitals = asWritten(said, from) === short.text && said.text !== said.text.toUpperCase() && from > 0;
    const beforePostalCode =
      from > 0 && !typeAt(said, from - 1) && words[short.to] === ';' && isNumeral(said.tokens[short.to]?.word);
    const alone = expected && firstSpoken(said, (at) => at !== from) < 0 && !language.dictation.openers.has(word);
    const isPlainWord = short.to === from + 1 && (stopWords.has(word) || isKnownWord(word));
    return !isPlainWord || capitals || beforePostalCode || alone ? [short] : [];
  });
  return found
    .filter(({ from, to }) => {
      const [previous = '', next = ''] = [words[from - 1], words[to]];
      const inside = found.some((other) => other.from < from && other.to >= to);
      const goesOn = /^\p{L}/u.test(next) && !stopWords.has(next) && !address.regionWords.has(next);
      return !inside && !goesOn && !address.prefixes.has(previous) && !(isNumeral(previous) && !expected);
    })
    .map((one) => (address.regionWords.has(words[one.to] ?? '') ? { ...one, to: one.to + 1 } : one))
    .at(-1);
}

/** The words of a street's or a town's name as they are stored. */
function writePlace(said: Said, { from, to }: Span, types: Set<number> = new Set()): string {
  const { prefixes, links, directions, ordinal } = said.language.dictation.address;
  return said.words
    .slice(from, to)
    .map((word, index) => {
      const at = from + index;
      if (!isWord(word)) return word === '-' ? word : '';
      if (types.has(at)) return ` ${typeAt(said, at)}`;
      // "E Street" is not East.
      const direction = types.has(at + 1) && word.length === 1 ? undefined : types.size > 0 && directions.get(word);
      const level = /^(\d+)th$/.exec(word)?.[1];
      const plain = level ? ordinal(Number(level)) : isNumeral(word) ? word : capitalise(asWritten(said, at));
      return ` ${direction || (at < to - 1 && prefixes.get(word)) || (index > 0 && links.has(word) ? word : plain)}`;
    })
    .join('')
    .replaceAll('- ', '-')
    .trim();
}

/** Where a name that starts at `from` ends: at a mark, or at a stop word that no more of the name follows. */
function placeEnd(said: Said, from: number, linked: boolean): number {
  const { words, language } = said;
  const { stopWords, address } = language.dictation;
  let to = from;
  for (let at = from; at < words.length && at < from + MAX_PLACE_WORDS + 2; at++) {
    const word = words[at] ?? '';
    const abbreviates = word === '.' && address.prefixes.has(words[at - 1] ?? '');
    const joins = abbreviates || (word === '-' && isAttached(said, at)) || (linked && address.links.has(word));
    if (at > from && joins) continue;
    if (!/^\p{L}/u.test(word) || stopWords.has(word) || language.common.hesitations.has(word)) break;
    to = at + 1;
  }
  return to;
}

/** Each name of a place among the words that are left. */
export function placesIn(said: Said): Found[] {
  const places: Found[] = [];
  for (let from = 0; from < said.words.length; from++) {
    const to = placeEnd(said, from, true);
    if (to > from) places.push({ text: writePlace(said, { from, to }), from, to });
    from = Math.max(from, to - 1);
  }
  return places;
}

/** The first number that is not a highway's: "one twenty three", "221 B" or "37-12". */
export function houseNumberIn(said: Said): Found | undefined {
  const { numbered, directions } = said.language.dictation.address;
  const [run = []] = characterRuns(said, false).filter((one) => one.some((part) => isDigits(part) && !isVague(part)));
  const start = run.findIndex((one) => isDigits(one) && !isVague(one));
  const isDigit = (one: Characters) => isDigits(one) && one.heard !== 'word' && typeAt(said, one.to) === undefined;
  const stop = run.findIndex((one, at) => at > start && !isDigit(one));
  const digits = run.slice(start, stop < 0 ? undefined : stop);
  const { from, to } = spanOf(digits);
  if (digits.length === 0 || numbered.has(typeAt(said, from - 1) ?? '') || directions.has(said.words[from - 1] ?? ''))
    return undefined;
  const written = quote(said, { from, to });
  const text = /^\d{2,}-\d{2,}$|^\d+ 1\/2$/.test(written) ? written : textOf(digits);
  const letter = said.words[to] ?? '';
  const lettered =
    isLetter(letter) &&
    (isAttached(said, to) || (!directions.has(letter) && letter !== 'i' && typeAt(said, to + 1) === undefined));
  return lettered ? { text: text + letter.toUpperCase(), from, to: to + 1 } : { text, from, to };
}

/** A street whose name starts at `from` and has a kind: "West 42nd Street", "Highway 9" or "Broadway". */
export function streetAt(said: Said, from: number): Found | undefined {
  const { words, language } = said;
  const { address } = language.dictation;
  const { functionWords, articles } = language.common;
  const isSmall = (at: number) => isStopWordAt(said, at) && !isLetter(words[at]);
  const isGrammar = (at: number) =>
    isSmall(at) && functionWords.has(words[at] ?? '') && !address.links.has(words[at] ?? '');
  const breaks = (at: number) =>
    isGrammar(at) ||
    !(isWord(words[at] ?? '') || words[at] === '-' || (words[at] === '.' && (words[at - 1]?.length ?? 0) <= 2));
  let within = from;
  while (within < from + MAX_STREET_WORDS + 2 && !breaks(within)) within++;
  const numberAt = (at: number) =>
    address.numbered.has(typeAt(said, at) ?? '') &&
    (isNumeral(words[at + 1]) || (at === from && isLetter(words[at + 1])));
  const afterNumber = isNumeral(said.tokens[from - 1]?.word);
  const kind = words.findIndex((word, at) => {
    if (at < from || at >= within) return false;
    if (address.wholeStreets.has(word) || numberAt(at)) return true;
    const saint =
      address.prefixes.has(word) &&
      address.directions.has(words[at - 1] ?? '') &&
      hasStreetType(said, at + 1, within + 1);
    const named = !isSmall(at - 1) || (at === from + 1 && articles.has(words[from] ?? '') && afterNumber);
    return at > from && typeAt(said, at) !== undefined && named && !saint;
  });
  if (kind < 0 || (isSmall(from) && !afterNumber)) return undefined;
  let last = kind;
  // "Park Place Drive" goes on, but "Oak Road St Louis" does not.
  const namesTown = (at: number) => address.prefixes.has(words[at] ?? '') && placeEnd(said, at, false) > at + 1;
  while (typeAt(said, last + 1) && !namesTown(last + 1)) last++;
  let to = last + 1;
  if (numberAt(last)) to = isLetter(words[to]) ? to + 1 : spanOf(identifierAt(said, to)).to;
  const next = words[to] === '.' ? to + 1 : to;
  const direction = address.directions.get(words[next] ?? '');
  // "Main Street North Haven" is in North Haven, but no town begins with "NW".
  const startsTown = address.townDirections.has(words[next] ?? '') && placeEnd(said, next + 1, false) > next + 1;
  if (direction && !startsTown) to = next + 1;
  const text = writePlace(said, { from, to }, new Set(typeAt(said, last) ? [last] : [-1]));
  return { text: text.replace(/(?<=\d) (?=\d)/g, ''), from, to };
}

/** A street with no kind, which ends where its words do: "El Camino Real". */
export function plainStreetAt(said: Said, from: number): Found | undefined {
  const ordinal = /^\d+th$/.test(said.words[from] ?? '');
  const to = ordinal ? from + 1 : placeEnd(said, from, typeAt(said, from) !== undefined);
  return to > from ? { text: writePlace(said, { from, to }, new Set([-1])), from, to } : undefined;
}
