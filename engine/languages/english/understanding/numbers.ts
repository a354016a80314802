import { isNumeral, type Token, type Words, wordMap } from '../../../understanding/language/words.js';

const table = (words: string, first: number, step: number): [string, number][] =>
  words.split(' ').map((word, index) => [word, first + index * step]);

export const DIGIT_WORDS = 'zero one two three four five six seven eight nine'.split(' ');
export const ORDINAL_WORDS = 'first second third fourth fifth sixth seventh eighth ninth'.split(' ');

const CARDINALS = new Map([
  ...table(DIGIT_WORDS.join(' '), 0, 1),
  ...table('ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen', 10, 1),
  ...table('twenty thirty forty fifty sixty seventy eighty ninety', 20, 10),
  ...Object.entries({ nought: 0, naught: 0, niner: 9 }),
]);
export const ORDINALS = new Map([
  ...table(ORDINAL_WORDS.join(' '), 1, 1),
  ...table('tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth', 10, 1),
  ...table('twentieth thirtieth', 20, 10),
]);
const SCALES = new Map(Object.entries({ thousand: 1e3, million: 1e6, billion: 1e9, trillion: 1e12 }));

const DENOMINATORS = new Map([
  ...Object.entries({ half: 2, halves: 2, quarter: 4, quarters: 4, hundredth: 100, hundredths: 100, thousandths: 1e3 }),
  ...table('thirds fourths fifths sixths sevenths eighths ninths tenths', 3, 1),
  ['sixteenths', 16],
]);

/** What recognisers write for a digit said alone. */
export const DIGIT_HOMOPHONES = wordMap('oh|o: 0, won: 1, to|too: 2, tree: 3, for|fore: 4, ate: 8');

interface Read {
  value: number;
  next: number;
  ordinal?: boolean;
}

function belowHundred(words: string[], at: number): Read | undefined {
  const word = words[at] ?? '';
  const ordinal = ORDINALS.get(word);
  if (ordinal) return { value: ordinal, next: at + 1, ordinal: true };
  const value = CARDINALS.get(word);
  if (value === undefined) return undefined;
  if (value >= 20) {
    const unitAt = words[at + 1] === '-' ? at + 2 : at + 1;
    const unitWord = words[unitAt] ?? '';
    const unit = CARDINALS.get(unitWord) ?? ORDINALS.get(unitWord);
    if (unit && unit < 10) return { value: value + unit, next: unitAt + 1, ordinal: ORDINALS.has(unitWord) };
  }
  return { value, next: at + 1 };
}

/** "Eight hundred five five five" is 800 555: a lone digit that more digits follow starts a new number. */
function remainder(words: string[], at: number, read: (words: string[], at: number) => Read | undefined) {
  const joined = words[at] === 'and';
  const rest = read(words, joined ? at + 1 : at);
  if (!rest?.value) return undefined;
  const after = words[rest.next] ?? '';
  const dictated = !joined && rest.value < 10 && (CARDINALS.has(after) || after === 'oh');
  // In "a hundred and three quarters" the three counts quarters.
  return dictated || (joined && DENOMINATORS.has(after)) ? undefined : rest;
}

function belowThousand(words: string[], at: number): Read | undefined {
  const word = words[at] ?? '';
  const scaled = words[at + 1] === 'hundred' || SCALES.has(words[at + 1] ?? '');
  let head = belowHundred(words, at);
  if (scaled && /^(a|\d{1,3})$/.test(word)) head = { value: word === 'a' ? 1 : Number(word), next: at + 1 };
  if (word === 'hundred') head = { value: 1, next: at };
  if (!head || head.ordinal || words[head.next] !== 'hundred') return head;
  const rest = remainder(words, head.next + 1, belowHundred);
  return { ...(rest ?? { next: head.next + 1 }), value: head.value * 100 + (rest?.value ?? 0) };
}

function readNumber(words: string[], at: number): Read | undefined {
  const head = belowThousand(words, at);
  const scale = head && !head.ordinal ? SCALES.get(words[head.next] ?? '') : undefined;
  if (!head || !scale) return head;
  const rest = remainder(words, head.next + 1, readNumber);
  if (!rest || rest.value >= scale) return { value: head.value * scale, next: head.next + 1 };
  return { ...rest, value: head.value * scale + rest.value };
}

/** In "1.5 million" and "one point two five million" the scale belongs to the whole number, not to its last digits. */
function endsNumber(tokens: Token[], at: number): boolean {
  const [mark, digits] = [tokens[at - 1], tokens[at]];
  if (/^[.,]$/.test(mark?.word ?? '')) return mark?.to === digits?.from && isNumeral(digits?.word);
  return tokens.slice(0, at).findLast(({ word }) => !CARDINALS.has(word) && word !== 'oh')?.word === 'point';
}

/** Number words become numerals: "twenty seventh" is `27th`, "nineteen eighty-four" is `19` `84`. */
export function withNumerals(tokens: Token[]): Token[] {
  const words = tokens.map(({ word }) => word);
  const result: Token[] = [];
  let next = 0;
  for (const [at, token] of tokens.entries()) {
    if (at < next) continue;
    const scaled = readNumber(words, at);
    const read = scaled && scaled.value >= 1000 && endsNumber(tokens, at) ? belowHundred(words, at) : scaled;
    next = read?.next ?? at + 1;
    const word = read ? `${read.value}${read.ordinal ? 'th' : ''}` : token.word.replace(/^(\d+)(st|nd|rd)$/, '$1th');
    result.push({ word, from: token.from, to: tokens[next - 1]?.to ?? token.to });
  }
  return result;
}

/** A number without its sign or unit. `next` is the place of the word after it. */
export interface Figure {
  value: number;
  next: number;
  unsure?: boolean;
  /** "Twelve fifty" as a price: 12.5. */
  split?: number;
}

/** What may follow a figure, besides the scales of number words. */
const MULTIPLIERS = new Map([
  ...SCALES,
  ...Object.entries({ dozen: 12, dozens: 12, lakh: 1e5, lakhs: 1e5, crore: 1e7, crores: 1e7 }),
  ...Object.entries({ grand: 1e3, k: 1e3, millions: 1e6, mil: 1e6, m: 1e6, bn: 1e9 }),
]);
const REPEATS = new Map(Object.entries({ double: 2, triple: 3 }));
const MARKS = new Map(Object.entries({ '.': 'point', ',': 'comma', '/': 'over', '-': 'minus' }));

/** The words, with each mark that is part of a written number spelled out: "-1,250.5", "3/4", "$.50", keyed "12*5". */
export function withMarksAsWords({ words, tokens }: Words): string[] {
  return words.map((word, at) => {
    const [before, mark, after] = [tokens[at - 1], tokens[at], tokens[at + 1]];
    if (word === 'dot' || (word === '*' && mark?.to === after?.from)) return 'point';
    const name = MARKS.get(word);
    if (!name || mark?.to !== after?.from || !/^[\d$£€.]/.test(after?.word ?? '')) return word;
    const follows = before?.to === mark?.from ? (before?.word ?? '') : '';
    if (word === '-') return /^[$£€]?$/.test(follows) && !isNumeral(before?.word) ? name : word;
    if (!isNumeral(after?.word)) return word;
    return isNumeral(follows) || (word === '.' && /^[$£€-]?$/.test(follows)) ? name : word;
  });
}

const sourceOf = ({ text, tokens }: Words, at: number): string =>
  text.slice(tokens[at]?.from, tokens[at]?.to).toLowerCase();

/** The scale that a numeral was said with: a million for "three million". */
function scaleOf(said: Words, at: number): number | undefined {
  const last = /[a-z]+$/.exec(sourceOf(said, at))?.[0] ?? '';
  return last === 'hundred' ? 100 : MULTIPLIERS.get(last);
}

function fractionAt(words: string[], at: number): Figure | undefined {
  const word = words[at] ?? '';
  const [, top, bottom] = /^(\d+)⁄(\d+)$/.exec(word) ?? [];
  if (top) return { value: Number(top) / Number(bottom), next: at + 1 };
  if (word === 'half' || word === 'quarter') return { value: 1 / (DENOMINATORS.get(word) ?? 1), next: at + 1 };
  const count = word === 'a' || word === 'an' ? 1 : isNumeral(word) ? Number(word) : undefined;
  if (count === undefined) return undefined;
  if (words[at + 1] === 'over' && Number(words[at + 2]) > 0)
    return { value: count / Number(words[at + 2]), next: at + 3, unsure: count >= Number(words[at + 2]) };
  const nameAt = words[at + 1] === '-' ? at + 2 : at + 1;
  const name = words[nameAt] ?? '';
  // "One second" is no fraction.
  const ordinal = count === 1 && name !== '2th' ? /^([1-9]\d*)th$/.exec(name)?.[1] : undefined;
  const parts = DENOMINATORS.get(name) ?? Number(ordinal);
  return parts > 1 ? { value: count / parts, next: nameAt + 1, unsure: count >= parts } : undefined;
}

/** Digits said one after another, up to a fraction that may follow them. */
function digitsAt(words: string[], from: number): { groups: string[]; next: number } {
  const groups: string[] = [];
  let next = from;
  for (; ; next++) {
    const times = REPEATS.get(words[next] ?? '');
    const word = words[times ? next + 1 : next] ?? '';
    const digits = /^(oh|o)$/.test(word) && (groups.length > 0 || words[from - 1] === 'point') ? '0' : word;
    if (!isNumeral(digits) || (groups.length > 0 && fractionAt(words, next))) return { groups, next };
    groups.push(...Array<string>(times ?? 1).fill(digits));
    if (times) next++;
  }
}

function wholeAt(said: Words, words: string[], at: number): Figure | undefined {
  if (!isNumeral(words[at]) && !REPEATS.has(words[at] ?? '')) return undefined;
  if (words[at + 1] === 'comma') {
    const written = /^\d+(?: comma \d+)+/.exec(words.slice(at).join(' '))?.[0] ?? '';
    const next = at + written.split(' ').length;
    if (/^\d{1,3}(?: comma \d{2,3})* comma \d{3}$/.test(written))
      return { value: Number(written.replace(/\D/g, '')), next };
    // Much of the world writes "12,50" for twelve and a half.
    if (/^\d+ comma \d\d$/.test(written)) return { value: Number(written.replace(' comma ', '.')), next, unsure: true };
  }
  // Recognisers mix words and figures: "3 hundred and 21".
  const restAt = words[at + 1] === 'and' ? at + 2 : at + 1;
  const isRest = Number(words[restAt]) < (scaleOf(said, at) ?? 0) && /^\d/.test(sourceOf(said, restAt));
  if (isRest && !fractionAt(words, restAt))
    return { value: Number(words[at]) + Number(words[restAt]), next: restAt + 1 };

  const { groups, next } = digitsAt(words, at);
  const [first, ...rest] = groups;
  if (first === undefined) return undefined;
  const cents = rest.join('');
  // "Twelve fifty" may be 1250 or 12.50, and "four four" a stammer. More digits, one by one, are plain.
  // "Two million five" may be two and a half.
  const clipped = /million (?!and )(?!.*thousand)/.test(sourceOf(said, at));
  const unsure = clipped || groups.length === 2 || (groups.length > 2 && groups.some((digits) => digits.length > 1));
  const split = cents.length === 2 && (rest.length === 1 || rest[0] === '0') && { split: Number(`${first}.${cents}`) };
  return { value: Number(groups.join('')), next, unsure, ...split };
}

function decimalAt(said: Words, words: string[], at: number): Figure | undefined {
  const whole = wholeAt(said, words, at);
  const pointAt = whole?.next ?? at;
  const { groups, next } = digitsAt(words, pointAt + 1);
  if (words[pointAt] !== 'point' || groups.length === 0) return whole;
  return { value: (whole?.value ?? 0) + Number(`0.${groups.join('')}`), next, unsure: whole?.unsure };
}

/** A scale after a number. After a fraction, "a million" has become a numeral already. */
function scaleAt(said: Words, words: string[], from: number, afterFraction: boolean): Figure | undefined {
  let at = from;
  if (afterFraction) while (at < from + 2 && /^(of|a)$/.test(words[at] ?? '')) at++;
  const word = words[at] ?? '';
  const value =
    MULTIPLIERS.get(word) ?? (afterFraction && scaleOf(said, at) === Number(word) ? Number(word) : undefined);
  // "10m" may be minutes or metres.
  return value ? { value, next: at + 1, unsure: word === 'm' } : undefined;
}

function headAt(said: Words, words: string[], at: number): (Figure & { part?: true }) | undefined {
  const fraction = fractionAt(words, at);
  if (fraction) return { ...fraction, part: true };
  const article = Number(words[at] === 'a');
  if (words[at + article] === 'couple') {
    const next = at + article + (words[at + article + 1] === 'of' ? 2 : 1);
    // "A couple of hundred" is a guess.
    return { value: 2, next, part: true, unsure: scaleAt(said, words, next, true) !== undefined };
  }
  if (/^(dozen|grand|thousand|million)$/.test(words[at + article] ?? '')) return { value: 1, next: at + article };
  return decimalAt(said, words, at);
}

/** The number that starts at `at`: "1,674.5 million", "two and a half", "half a dozen", "a million and a quarter". */
export function figureAt(said: Words, words: string[], at: number): Figure | undefined {
  const head = headAt(said, words, at);
  if (!head) return undefined;
  const scale = scaleAt(said, words, head.next, head.part === true);
  // "A hundred and two dozen" may be 124.
  const mixed = scale?.value === 12 && head.value > 100;
  const main = scale
    ? { value: head.value * scale.value, next: scale.next, unsure: head.unsure || scale.unsure || mixed }
    : head;
  const joined = words[main.next] === 'and';
  const extra = fractionAt(words, joined ? main.next + 1 : main.next);
  if (!extra || head.part || (!joined && !/⁄|over/.test(words.slice(main.next, extra.next).join(' ')))) return main;

  // "A hundred and five thousandths" may be 0.105.
  const unsure = main.unsure || extra.unsure || (main.value >= 100 && extra.value < 0.1);
  const spokenScale = scaleOf(said, main.next - 1) ?? 1;
  const unit = scale?.value ?? (spokenScale > 100 ? spokenScale : 1);
  const after = scaleAt(said, words, extra.next, true);
  if (!after) return { value: main.value + extra.value * unit, next: extra.next, unsure };
  const value = unit > after.value ? main.value + extra.value * after.value : (main.value + extra.value) * after.value;
  return { value, next: after.next, unsure };
}
