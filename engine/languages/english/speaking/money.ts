import { grouped, parseAmount } from '../../../values/figures.js';

/** Amounts of money in words, so that captions, traces and every voice agree on what is said. */

type Names = Record<string, string>;
type Noun = [one: string, many: string];
interface Currency {
  major: Noun;
  /** Absent where prices are in whole units. */
  minor?: Noun;
}

const CENT: Noun = ['cent', 'cents'];
const DOLLAR: Currency = { major: ['dollar', 'dollars'], minor: CENT };
const CURRENCIES = new Map<string, Currency>([
  ...['USD', 'CAD', 'AUD', 'NZD', 'SGD', 'HKD'].map((code): [string, Currency] => [code, DOLLAR]),
  ['GBP', { major: ['pound', 'pounds'], minor: ['penny', 'pence'] }],
  ['EUR', { major: ['euro', 'euros'], minor: CENT }],
  ['INR', { major: ['rupee', 'rupees'], minor: ['paisa', 'paise'] }],
  ['ZAR', { major: ['rand', 'rand'], minor: CENT }],
  ['MXN', { major: ['peso', 'pesos'], minor: ['centavo', 'centavos'] }],
  ['PHP', { major: ['peso', 'pesos'], minor: ['centavo', 'centavos'] }],
  ['NGN', { major: ['naira', 'naira'], minor: ['kobo', 'kobo'] }],
  ['JPY', { major: ['yen', 'yen'] }],
]);
const SIGNS: Names = { $: 'USD', '£': 'GBP', '€': 'EUR', '₹': 'INR', '¥': 'JPY', '₱': 'PHP', '₦': 'NGN' };
const KINDS_OF_DOLLAR: Names = {
  US: 'US',
  C: 'Canadian',
  CA: 'Canadian',
  A: 'Australian',
  AU: 'Australian',
  NZ: 'New Zealand',
  HK: 'Hong Kong',
  S: 'Singapore',
};
const SCALES: Names = { k: 'thousand', m: 'million', b: 'billion', bn: 'billion' };

const counted = (count: number, [one, many]: Noun): string => `${grouped(String(count))} ${count === 1 ? one : many}`;
/** Without the tail that binary fractions leave, which would round 1.005 down. */
const hundredths = (amount: number): number => Number((amount * 100).toPrecision(15));

function inWords(amount: number, { major, minor }: Currency): string {
  const exact = hundredths(Math.abs(amount));
  // A rate such as $0.005 a minute would be another price if it were rounded.
  const isRate = exact < 100 && Number.isInteger(hundredths(exact));
  const cents = isRate ? exact : Math.round(exact);
  const sign = amount < 0 && cents > 0 ? 'minus ' : '';
  if (!minor) return sign + counted(cents / 100, major);
  const [whole, rest] = [Math.floor(cents / 100), cents % 100];
  if (rest === 0) return sign + counted(whole, major);
  return sign + (whole === 0 ? '' : `${counted(whole, major)} and `) + counted(rest, minor);
}

/** 12.5 in USD as "12 dollars and 50 cents". `currency` is an ISO 4217 code. */
export function speakMoney(amount: number, currency: string): string {
  const letters = [...currency].join(' ');
  return inWords(amount, CURRENCIES.get(currency) ?? { major: [letters, letters] });
}

const SIGN = `[${Object.keys(SIGNS).join('')}]`;
const FIGURE = String.raw`(?:\d{1,18}(?:[.,]\d{1,18}){0,6}|\.\d{1,18})(?:e[+-]\d{1,3})?`;
const SCALE = String.raw`(?: (?:thousand|million|billion|trillion)|[kK]|[mM]|B|bn)\b`;
const nouns = (pick: (currency: Currency) => string[]) =>
  [...new Set([...CURRENCIES.values()].flatMap(pick))].join('|');
const MAJOR = nouns(({ major }) => major);
const UNIT = nouns(({ major, minor = [] }) => [...major, ...minor]);
const CODE = [...CURRENCIES.keys()].join('|');

const HAS_MONEY = new RegExp(`${SIGN}|\\d (?:${UNIT}) (?:${MAJOR})\\b`);
/** An author may write the sign or the unit beside a money slot, which says its own. */
const SIGN_BEFORE_WORDS = new RegExp(`${SIGN} ?(?=(?:minus )?\\d[\\d,]{0,24} (?:${UNIT})\\b)`, 'g');
const UNIT_AFTER_WORDS = new RegExp(`(?<=\\d (?:${UNIT})) (?:${MAJOR})\\b`, 'g');
const SIGN_AFTER = new RegExp(`(?<![\\w.,]|${SIGN})(${FIGURE}) ?€(?! ?[\\d-])`, 'g');
const RANGE = new RegExp(`(${SIGN})(${FIGURE})(${SCALE})?(?: ?[-–] ?\\1|[-–])(${FIGURE})(${SCALE})?(?![\\w%-])`, 'g');
const AMOUNT = new RegExp(
  [
    String.raw`(?<article>\b[Aa]n? )?(?:(?<!\w)(?<before>[-−]))?`,
    `(?:(?<!\\w)(?<kind>${Object.keys(KINDS_OF_DOLLAR).join('|')})(?=\\$)|(?<![A-Z]))`,
    `(?<sign>${SIGN}) ?(?<after>[-−])?(?<figure>${FIGURE})(?<scale>${SCALE})?(?: (?:${MAJOR}|(?<code>${CODE}))\\b)?`,
  ].join(''),
  'g',
);

function amountInWords(parts: Record<string, string | undefined>): string | undefined {
  const { article = '', before, kind = '', sign = '', after, figure = '', scale, code } = parts;
  const size = parseAmount(figure);
  const currency = CURRENCIES.get(code ?? SIGNS[sign] ?? '');
  if (size === undefined || !currency) return undefined;
  const amount = Boolean(before) === Boolean(after) ? size : -size;
  const whose = KINDS_OF_DOLLAR[kind || (currency === DOLLAR && code?.slice(0, 2)) || ''];
  const [one = '', many = ''] = currency.major.map((noun) => (whose ? `${whose} ${noun}` : noun));
  // "A $5 fee" is "a 5 dollar fee".
  const major: Noun = [one, article && (scale || Number.isInteger(size)) ? one : many];
  if (!scale) return article + inWords(amount, { ...currency, major });
  const times = SCALES[scale.toLowerCase()] ?? scale.trim();
  return `${article}${amount < 0 ? 'minus ' : ''}${grouped(String(size))} ${times} ${major[1]}`;
}

/** Rewrites each number that has a currency sign: "$-40.25" as "minus 40 dollars and 25 cents". */
export function speakAmounts(text: string): string {
  if (!HAS_MONEY.test(text)) return text;
  return text
    .replace(SIGN_BEFORE_WORDS, '')
    .replace(UNIT_AFTER_WORDS, '')
    .replace(SIGN_AFTER, '€$1')
    .replace(RANGE, (_whole, sign, from, fromScale, to, toScale = '') => {
      const sharesScale = Number(from) < Number(to);
      return `${sign}${from}${fromScale ?? (sharesScale ? toScale : '')} to ${sign}${to}${toScale}`;
    })
    .replace(AMOUNT, (whole, ...found) => amountInWords(found.at(-1)) ?? whole);
}
