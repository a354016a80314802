import type { Said } from '../../../understanding/said.js';
import { DENOMINATORS, isNumeral } from './number-words.js';

/** A number without its sign or unit. `next` is the place of the word after it. */
export interface Figure {
  value: number;
  next: number;
  unsure?: boolean;
  /** "Twelve fifty" as a price: 12.5. */
  split?: number;
}

const SCALES = new Map(
  Object.entries({
    dozen: 12,
    dozens: 12,
    thousand: 1e3,
    grand: 1e3,
    k: 1e3,
    lakh: 1e5,
    lakhs: 1e5,
    million: 1e6,
    millions: 1e6,
    mil: 1e6,
    m: 1e6,
    crore: 1e7,
    crores: 1e7,
    billion: 1e9,
    bn: 1e9,
    trillion: 1e12,
  }),
);
const REPEATS = new Map(Object.entries({ double: 2, triple: 3 }));
const MARKS = new Map(Object.entries({ '.': 'point', ',': 'comma', '/': 'over', '-': 'minus' }));

/** The words, with each mark that is part of a written number spelled out: "-1,250.5", "3/4", "$.50", keyed "12*5". */
export function withMarksAsWords({ words, tokens }: Said): string[] {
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

const sourceOf = ({ text, tokens }: Said, at: number): string =>
  text.slice(tokens[at]?.from, tokens[at]?.to).toLowerCase();

/** The scale that a numeral was said with: a million for "three million". */
function scaleOf(said: Said, at: number): number | undefined {
  const last = /[a-z]+$/.exec(sourceOf(said, at))?.[0] ?? '';
  return last === 'hundred' ? 100 : SCALES.get(last);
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

function wholeAt(said: Said, words: string[], at: number): Figure | undefined {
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
  if (
    Number(words[restAt]) < (scaleOf(said, at) ?? 0) &&
    /^\d/.test(sourceOf(said, restAt)) &&
    !fractionAt(words, restAt)
  )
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

function decimalAt(said: Said, words: string[], at: number): Figure | undefined {
  const whole = wholeAt(said, words, at);
  const pointAt = whole?.next ?? at;
  const { groups, next } = digitsAt(words, pointAt + 1);
  if (words[pointAt] !== 'point' || groups.length === 0) return whole;
  return { value: (whole?.value ?? 0) + Number(`0.${groups.join('')}`), next, unsure: whole?.unsure };
}

/** A scale after a number. After a fraction, "a million" has become a numeral already. */
function scaleAt(said: Said, words: string[], from: number, afterFraction: boolean): Figure | undefined {
  let at = from;
  if (afterFraction) while (at < from + 2 && /^(of|a)$/.test(words[at] ?? '')) at++;
  const word = words[at] ?? '';
  const value = SCALES.get(word) ?? (afterFraction && scaleOf(said, at) === Number(word) ? Number(word) : undefined);
  // "10m" may be minutes or metres.
  return value ? { value, next: at + 1, unsure: word === 'm' } : undefined;
}

function headAt(said: Said, words: string[], at: number): (Figure & { part?: true }) | undefined {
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
export function figureAt(said: Said, words: string[], at: number): Figure | undefined {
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
