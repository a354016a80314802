/** A word, a number or a punctuation mark, in lower case and without accents. */
export interface Token {
  word: string;
  /** Where it stands in the caller's text. Both halves of a contraction share a place. */
  from: number;
  to: number;
}

/** Tokens `[from, to)` of an utterance. */
export interface Span {
  from: number;
  to: number;
}

const PIECE = /\d+(?:st|nd|rd|th)\b|\d+|[\p{L}\p{M}]+(?:['’][\p{L}\p{M}]+)*|[,.;:!?/@+#*$£€&_–—-]/giu;
const BREAKS = new Set([',', '.', ';', '!', '?', '—', '–']);

const WHOLE_CONTRACTIONS = new Map(
  Object.entries({
    "can't": 'cannot',
    cant: 'cannot',
    "won't": 'will not',
    "ain't": 'is not',
    "let's": 'let us',
    "o'clock": 'oclock',
    dont: 'do not',
    doesnt: 'does not',
    didnt: 'did not',
    isnt: 'is not',
    wasnt: 'was not',
    wouldnt: 'would not',
    im: 'i am',
    ive: 'i have',
    thats: 'that is',
    whats: 'what is',
    wanna: 'want to',
    gonna: 'going to',
    gotta: 'got to',
    gimme: 'give me',
    lemme: 'let me',
    dunno: 'do not know',
    ok: 'okay',
    '&': 'and',
  }),
);
const ENDINGS = new Map(
  Object.entries({ "n't": 'not', "'m": 'am', "'re": 'are', "'ve": 'have', "'ll": 'will', "'d": 'would' }),
);
const TAKES_IS = /^(it|that|what|there|here|who|how|where|when|he|she|name|number|email|everything)$/;

function expand(piece: string): string[] {
  const whole = WHOLE_CONTRACTIONS.get(piece);
  if (whole) return whole.split(' ');
  if (!piece.includes("'")) return [piece];
  const [, head, ending] = /^(.+?)(n't|'m|'re|'ve|'ll|'d|'s)$/.exec(piece) ?? [];
  if (!head || !ending) return [piece.replaceAll("'", '')];
  const tail = ENDINGS.get(ending) ?? (TAKES_IS.test(head) ? 'is' : undefined);
  return tail ? [head, tail] : [head];
}

export function tokenise(text: string): Token[] {
  const tokens: Token[] = [];
  for (const { 0: piece, index: from } of text.matchAll(PIECE)) {
    const lower = piece.toLowerCase();
    const plain = /^[ -~]*$/.test(lower) ? lower : lower.normalize('NFKD').replace(/\p{M}/gu, '').replaceAll('’', "'");
    for (const word of expand(plain)) if (word) tokens.push({ word, from, to: from + piece.length });
  }
  return tokens;
}

export const isWord = (word: string): boolean => /^[\p{L}\d]/u.test(word);
export const isBreak = (word: string): boolean => BREAKS.has(word);

/** The words of a text, without its punctuation. */
export const wordsOf = (text: string): string[] =>
  tokenise(text)
    .map(({ word }) => word)
    .filter(isWord);

/** A set of words, written with spaces between them. */
export const wordSet = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));
