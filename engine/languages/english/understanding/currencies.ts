import { anyOf } from './patterns.js';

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
export const currenciesOfMinorUnit = (word = ''): string[] | undefined =>
  /^(?:pence|p)$/.test(word) ? POUNDS.split(' ') : undefined;

export const isMinorUnit = (word = ''): boolean => /^(?:cents?|pence|pennies|penny|p|paise|centavos?|¢)$/.test(word);

/** The currency that is named at `at`. Only signs and codes may stand `before` an amount. */
export function currencyAt(words: string[], at: number, before = false) {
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
