import type { Token } from '../../../understanding/tokens.js';

const table = (words: string, first: number, step: number): [string, number][] =>
  words.split(' ').map((word, index) => [word, first + index * step]);

export const DIGIT_WORDS = 'zero one two three four five six seven eight nine'.split(' ');
export const ORDINAL_WORDS = 'first second third fourth fifth sixth seventh eighth ninth'.split(' ');

const CARDINALS = new Map([
  ...table(DIGIT_WORDS.join(' '), 0, 1),
  ...table('ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen', 10, 1),
  ...table('twenty thirty forty fifty sixty seventy eighty ninety', 20, 10),
  ['nought', 0],
  ['naught', 0],
  ['niner', 9],
]);
export const ORDINALS = new Map([
  ...table(ORDINAL_WORDS.join(' '), 1, 1),
  ...table('tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth', 10, 1),
  ...table('twentieth thirtieth', 20, 10),
]);
const SCALES = new Map([
  ['thousand', 1e3],
  ['million', 1e6],
  ['billion', 1e9],
  ['trillion', 1e12],
]);

export const DENOMINATORS = new Map([
  ...Object.entries({ half: 2, halves: 2, quarter: 4, quarters: 4, hundredth: 100, hundredths: 100, thousandths: 1e3 }),
  ...'thirds fourths fifths sixths sevenths eighths ninths tenths'
    .split(' ')
    .map((word, at) => [word, at + 3] as const),
  ['sixteenths', 16],
]);

/** What recognisers write for a digit said alone. */
export const DIGIT_HOMOPHONES = new Map(
  Object.entries({ oh: '0', o: '0', won: '1', to: '2', too: '2', tree: '3', for: '4', fore: '4', ate: '8' }),
);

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

export const isNumeral = (word: string | undefined): boolean => /^\d+$/.test(word ?? '');
