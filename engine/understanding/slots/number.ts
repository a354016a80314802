import { isFiller } from '../language/english/common-words.js';
import { DIGIT_HOMOPHONES } from '../language/english/number-words.js';
import { isWord, type Span } from '../tokens.js';
import { attempts, type Reading, type Said, type Setting, search, whole } from './reading.js';

/** Longer numerals lose digits as floating point. */
const MAX_DIGITS = 15;

const NUMBER = new RegExp(
  [
    String.raw`(?<sign>(?:minus|negative|(?<!\w )-) )?(?:[$£€] )?`,
    String.raw`(?<!\w|\b(?:the|that|this|other|wrong|right|last|no|any|have|\d+th) (?=1\b(?! [.,] \d)))(?<whole>\d{1,3}(?: , \d{3}\b)+|\d+(?: (?:oh|\d+)\b)*|(?=point \d))(?!th|\d)`,
    String.raw`(?: ?(?:point|dot|[.*]) (?<decimals>(?:oh|\d+)(?: (?:oh|\d+))*)\b`,
    '| (?<half>and a half)',
    String.raw`| (?:dollars?|pounds?|euros?|bucks) (?:and )?(?<cents>\d\d?)\b(?: (?:cents?|pence))?`,
    String.raw`| (?<small>cents?|pence)\b)?(?: (?<scale>thousand|grand|k|million|dozen)\b)?`,
  ].join(''),
  'g',
);
const SCALES = new Map(Object.entries({ thousand: 1e3, grand: 1e3, k: 1e3, million: 1e6, dozen: 12 }));
const IDIOMS: [RegExp, number][] = [
  [/\b(none|nobody|nothing)\b/g, 0],
  [/\b((just|only) (me|myself)|a single|once)\b/g, 1],
  [/\b(a couple|a pair|twice|both)\b/g, 2],
  [/\bhalf a dozen\b/g, 6],
  [/\ba dozen\b/g, 12],
];

interface Found {
  value: number;
  span: Span;
  unsure?: boolean;
}

const joined = (digits: string): string => digits.replaceAll('oh', '0').replace(/\D/g, '');

function numerals(said: Said): Found[] {
  return search(said.words, NUMBER).map(({ groups, span }) => {
    const { sign, whole = '', decimals, half, cents, small, scale } = groups;
    const fraction = half ? '5' : (cents?.padStart(2, '0') ?? joined(decimals ?? '0'));
    const size = (Number(`${joined(whole) || 0}.${fraction}`) * (SCALES.get(scale ?? '') ?? 1)) / (small ? 100 : 1);
    // "Twelve fifty" may be 1250 or 12.50. Digits said one by one are plain.
    const unsure = /\d \d\d|\d\d \d/.test(whole);
    return { value: Number((sign ? -size : size).toPrecision(MAX_DIGITS)), span, unsure };
  });
}

function inWords(said: Said): Found[] {
  for (const [pattern, value] of IDIOMS) {
    const span = search(said.words, pattern)[0]?.span;
    if (span) return [{ value, span }];
  }
  const [word = '', ...others] = said.words.filter((one) => isWord(one) && one !== 'please');
  const digit = others.length === 0 && word !== 'oh' ? DIGIT_HOMOPHONES.get(word) : undefined;
  return digit ? [{ value: Number(digit), span: whole(said) }] : [];
}

/** "For four" and "four people" count something; a bare numeral in an answer to another question may not. */
function counts({ words }: Said, { from, to }: Span): boolean {
  const next = words[to] ?? '';
  return /^(for|of)$/.test(words[from - 1] ?? '') || next === 'of' || (/^[a-z]+$/.test(next) && !isFiller(next));
}

export function readNumber(
  said: Said,
  { min, max }: { min?: number; max?: number },
  setting: Setting,
): Reading | undefined {
  let found =
    attempts(said)
      .map(numerals)
      .findLast((some) => some.length > 0) ?? [];
  if (!setting.asked) found = found.filter(({ span }) => counts(said, span));
  else if (found.length === 0) found = inWords(said);
  const [first] = found;
  if (!first || (!setting.asked && found.length > 1)) return undefined;

  const { value, span } = first;
  // Nothing but # or a pause shows that a keyed number is whole: 1 may be the start of 12.
  const common = { span, unfinished: setting.keyed };
  if (Math.abs(value) >= 10 ** MAX_DIGITS) return { reason: 'That number is too large.', span };
  if (value < (min ?? value) || value > (max ?? value)) {
    const range =
      min === undefined ? `at most ${max}` : max === undefined ? `at least ${min}` : `between ${min} and ${max}`;
    return { reason: `The number must be ${range}.`, ...common };
  }
  return { value, unsure: first.unsure, ...common };
}
