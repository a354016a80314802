import type { Quantity } from '../../../understanding/language/findings.js';
import {
  isNumeral,
  isWord,
  matchesOf,
  phraseAt,
  search,
  type Words,
  whole,
} from '../../../understanding/language/words.js';
import { DIGIT_HOMOPHONES, type Figure, figureAt, withMarksAsWords } from './numbers.js';
import { subjectOf } from './subjects.js';
import { anyOf, GROUP, isFiller, PEOPLE, UNIT } from './words.js';

const DOLLARS = 'USD CAD AUD NZD SGD HKD JMD TTD BSD BBD BZD FJD NAD TWD XCD';
const PESOS = 'MXN PHP ARS CLP COP DOP UYU';
const POUNDS = 'GBP EGP GIP';

/** Each name, and the currencies that go by it. */
const NAMES = Object.entries({
  '(?:us|u s|u \\. s \\.|american) dollars?|usd': 'USD',
  'canadian(?: dollars?)?|cad': 'CAD',
  '(?:australian|aussie)(?: dollars?)?|aud': 'AUD',
  'new zealand dollars?|nzd': 'NZD',
  'dollars?|bucks?': DOLLARS,
  '\\$': `${DOLLARS} ${PESOS}`,
  '(?:british )?pounds?(?: sterling)?|quid|sterling|gbp|£': POUNDS,
  'euros?|eur|€': 'EUR',
  '(?:mexican )?pesos?|mxn': PESOS,
  'rupees?|inr|₹': 'INR PKR LKR NPR',
  'yen|jpy': 'JPY',
  'yuan|renminbi|rmb|cny': 'CNY',
  '¥': 'JPY CNY',
  '(?:swiss )?francs?|chf': 'CHF XAF XOF',
  'kron(?:a|e|er|or)': 'SEK NOK DKK ISK',
  'rand|zar': 'ZAR',
  naira: 'NGN',
  'shillings?': 'KES UGX TZS',
  'dirhams?': 'AED MAD',
  'shekels?': 'ILS',
  'ro?ubles?': 'RUB',
  'reais|brl': 'BRL',
  'bitcoins?': 'BTC',
}).map(([name, codes]) => ({ pattern: new RegExp(`^${anyOf(name).source}`), currencies: codes.split(' ') }));

const BEFORE_AMOUNT = /^(?:[$£€¥₹]|usd|cad|aud|nzd|gbp|eur|inr|jpy|chf|mxn)$/;
const LONGEST_NAME = 5;

/** Cents belong to many currencies, and pence to one family. */
const currenciesOfMinorUnit = (word = ''): string[] | undefined =>
  /^(?:pence|p)$/.test(word) ? POUNDS.split(' ') : undefined;

const isMinorUnit = (word = ''): boolean => /^(?:cents?|pence|pennies|penny|p|paise|centavos?|¢)$/.test(word);

/** The currency that is named at `at`. Only signs and codes may stand `before` an amount. */
function currencyAt(words: string[], at: number, before = false) {
  const word = words[at] ?? '';
  if (before ? !BEFORE_AMOUNT.test(word) : /^\d*$/.test(word)) return undefined;
  const line = words.slice(at, at + LONGEST_NAME).join(' ');
  // In "$5 $6" the second sign belongs to the second amount.
  if (!before && /^[$£€¥₹] \d/.test(line)) return undefined;
  for (const { pattern, currencies } of NAMES) {
    const name = pattern.exec(line)?.[0];
    if (name) return { currencies, next: at + name.split(' ').length };
  }
  return undefined;
}

const HOUR = 60;
const DAY = 24 * HOUR;
const YEAR = 365 * DAY;
/** Each unit by its first letters. */
const MINUTES_IN = { s: 1 / 60, mi: 1, h: HOUR, d: DAY, n: DAY, w: 7 * DAY, f: 14 * DAY, mo: YEAR / 12, y: YEAR };

const minutesIn = (word = ''): number | undefined =>
  UNIT.test(word) ? Object.entries(MINUTES_IN).find(([start]) => word.startsWith(start))?.[1] : undefined;

export function unitAsked(topic: string[]): number | 'any' | undefined {
  // "How many guests for the two nights?" asks for no length of time.
  if (/\bhow many\b/.test(topic.join(' ')) && subjectOf(topic) !== 'time') return undefined;
  const named = minutesIn(topic.find((word) => word.endsWith('s') && UNIT.test(word)));
  if (named) return named;
  if (topic.some((word) => word === 'old' || word === 'age')) return YEAR;
  return topic.some((word) => /^(long|duration|length)$/.test(word)) ? 'any' : undefined;
}

const IDIOMS: [RegExp, number, unsure?: true][] = [
  [anyOf('none|nobody|nothing|no 1(?= else|$)'), 0],
  [anyOf('(?:just|only) (?:me|myself)(?! and)|(?:by )?myself(?! and)|a single|once'), 1],
  [anyOf('twice|both(?: of us)?|a pair'), 2],
  [
    anyOf('(?:me|myself) and my (?:wife|husband|partner|friend)|my (?:wife|husband|partner|friend) and (?:i|me)'),
    2,
    true,
  ],
];
const SPEAKERS = /\b(?:me|myself|us|i)\b/;
/** "The other one" and "one of them" count nothing. */
const PRONOUN = anyOf(
  '(?<=(?:(?<!(?:just|only) )the|that|this|which|other|wrong|right|last|next|same|no|any|each|every|not have|\\dth) )1(?! (?:point|comma|over|\\d))',
);
const HEADS = new RegExp(`^${PEOPLE}(?= |$)`);
const LEADS_HEADS = /\b(?:(?:party|group|family|team) of|(?:table|room) for|we are)$/;
/** "Three full days" are three days. */
const WHOLE = /^(?:full|whole|straight|consecutive|calendar)$/;
const LEADS_COUNT = new RegExp(`\\b(?:for(?: just| only)?|${GROUP} of|we are|there (?:are|will be))$`);

/** The cents after a currency's name: "a dollar fifty", "twelve pounds and five pence", "a dollar and a half". */
function minorPart(words: string[], at: number): Figure | undefined {
  const from = /^(and|,)$/.test(words[at] ?? '') ? at + 1 : at;
  if (from > at && words[from] === 'a' && words[from + 1] === 'half') return { value: 0.5, next: from + 2 };
  const padded = /^(oh|0)$/.test(words[from] ?? '') && /^\d$/.test(words[from + 1] ?? '');
  const end = from + (padded ? 2 : 1);
  const digits = words[end - 1] ?? '';
  if (!/^\d\d?$/.test(digits)) return undefined;
  if (isMinorUnit(words[end])) return { value: Number(digits) / 100, next: end + 1 };
  if (words[at] === ',' || currencyAt(words, end)) return undefined;
  // "Five dollars five" may be five cents or fifty.
  return { value: Number(digits) / 100, next: end, unsure: digits.length === 1 && !padded };
}

function quantityAt(said: Words, words: string[], from: number): Quantity | undefined {
  const signed = (at: number) => Number(/^(minus|negative)$/.test(words[at] ?? ''));
  const symbol = currencyAt(words, from + signed(from), true);
  const start = symbol ? symbol.next + signed(symbol.next) : from + signed(from);
  const sign = signed(from) || (symbol && signed(symbol.next)) ? -1 : 1;
  const single =
    /^an?$/.test(words[start] ?? '') && (currencyAt(words, start + 1) || UNIT.test(words[start + 1] ?? ''));
  const figure: Figure | undefined = single ? { value: 1, next: start + 1 } : figureAt(said, words, start);
  if (!figure) return undefined;
  let { value, next, unsure, split } = figure;
  const named = currencyAt(words, value < 1 && words[next] === 'a' ? next + 1 : next);
  // In "twenty and fifty cents" the larger unit goes unsaid.
  const minor = Number.isInteger(value) ? minorPart(words, named?.next ?? next) : undefined;
  const cents = !named && isMinorUnit(words[next]);
  if (minor && (named || isMinorUnit(words[minor.next - 1]))) {
    [value, next, unsure, split] = [value + minor.value, minor.next, unsure || minor.unsure, undefined];
  } else if (named) [next, split] = [named.next, undefined];
  else if (cents) [value, next, split] = [split ?? value / 100, next + 1, undefined];

  // A lone "half" is half of something that went unsaid.
  unsure ||= next === from + 1 && /^(half|quarter)$/.test(words[from] ?? '');
  unsure ||= from === 1 && words[0] === '-';
  if (WHOLE.test(words[next] ?? '') && UNIT.test(words[next + 1] ?? '')) next++;
  const minutes = minutesIn(words[next]);
  const noun = HEADS.exec(words.slice(next, next + 2).join(' '))?.[0];
  const lead = words.slice(Math.max(0, from - 3), from).join(' ');
  const money = Boolean(named ?? symbol) || isMinorUnit(words[next - 1]);
  const follower = words[next] ?? '';
  const currencies = (named ?? symbol)?.currencies ?? currenciesOfMinorUnit(words[next - 1]);
  return {
    value: sign * value,
    span: { from, to: next + (noun?.split(' ').length ?? 0) + (minutes ? (words[next + 1] === 'old' ? 2 : 1) : 0) },
    unsure,
    ...(split !== undefined && { split: sign * split }),
    currencies,
    money,
    minutes,
    heads: noun ?? (!minutes && !money && LEADS_HEADS.test(lead) ? 'people' : undefined),
    counts: LEADS_COUNT.test(lead) || noun !== undefined || (/^[a-z]+$/.test(follower) && !isFiller(follower)),
  };
}

const CHILD = '(?:kids?|child|children|baby|babies|infants?|toddlers?)';
const WITH_SPEAKER = /\b(?:me|myself|i) (?:and|plus|\+)$/;
const AND_SPEAKER = /^(?:[a-z]+ )?(?:and|plus|\+|besides) (?:me|myself)\b/;

/** "Me and three friends" is four, and "two adults and a child" three. Neither is certain. */
function withCompany(found: Quantity[], words: string[]): Quantity[] {
  const [first, second] = found;
  if (!first || first.money || first.minutes) return found;
  const { from, to } = first.span;
  const between = words.slice(to, second?.span.from).join(' ');
  const joined = found.length === 2 && /^(?:,|and|plus|with|)$/.test(between);
  if (joined && second && new RegExp(`^${CHILD}$`).test(words[second.span.to] ?? ''))
    return [{ ...first, value: first.value + second.value, unsure: true, span: { from, to: second.span.to + 1 } }];
  const oneMore =
    WITH_SPEAKER.test(words.slice(0, from).join(' ')) ||
    AND_SPEAKER.test(between) ||
    new RegExp(`^(?:and|plus|with) an? ${CHILD}\\b`).test(between);
  return oneMore && !second ? [{ ...first, value: first.value + 1, unsure: true }] : found;
}

/** "A hundred plus fifty" and "three days plus one" are sums, which are read back. */
function summed(found: Quantity[], words: string[]): Quantity[] | undefined {
  const [first, second, third] = found;
  if (!first || !second || third) return undefined;
  if (!/^(?:plus|\+)(?: another)?$/.test(words.slice(first.span.to, second.span.from).join(' '))) return undefined;
  const alike = (second.minutes ?? first.minutes) === first.minutes && (first.money || !second.money || !first.heads);
  const bare = !/^[a-z]/.test(words[second.span.to] ?? '') || isFiller(words[second.span.to] ?? '');
  if (!alike || !bare || first.split || second.split) return undefined;
  const span = { from: first.span.from, to: second.span.to };
  const [money, currencies] = [first.money || second.money, first.currencies ?? second.currencies];
  return [{ ...first, value: first.value + second.value, money, currencies, unsure: true, span }];
}

function inWords(said: Words): Quantity[] {
  for (const [pattern, value, unsure] of IDIOMS) {
    const [span] = matchesOf(said, pattern);
    if (!span) continue;
    return [{ value, span, unsure, heads: SPEAKERS.test(phraseAt(said.words, span)) ? 'people' : undefined }];
  }
  // The whole answer counts, with what others have taken: "for tomorrow" is not four.
  const [word = '', ...others] = said.tokens
    .map((token) => token.word)
    .filter((one) => isWord(one) && one !== 'please');
  const digit =
    others.length === 0 && word !== 'oh' && said.words.includes(word) ? DIGIT_HOMOPHONES.get(word) : undefined;
  return digit ? [{ value: Number(digit), span: whole(said) }] : [];
}

/** Every number in an answer, with its sign, scale and unit, in the order said. */
export function findQuantities(said: Words, { apart } = { apart: false }): Quantity[] {
  const words = withMarksAsWords(said);
  for (const { span } of search(words, PRONOUN))
    if (!/\d/.test(said.text.charAt(said.tokens[span.from]?.from ?? 0))) words[span.from] = ';';
  const found: Quantity[] = [];
  for (let at = 0; at < words.length; at++) {
    const quantity = quantityAt(said, words, at);
    if (!quantity) continue;
    found.push(quantity);
    at = quantity.span.to - 1;
  }
  if (apart) return found;
  return found.length > 0 || words.some(isNumeral)
    ? (summed(found, words) ?? withCompany(found, words))
    : inWords(said);
}
