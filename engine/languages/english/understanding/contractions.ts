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
    '%': 'percent',
    '−': '-',
  }),
);
const ENDINGS = new Map(
  Object.entries({ "n't": 'not', "'m": 'am', "'re": 'are', "'ve": 'have', "'ll": 'will', "'d": 'would' }),
);
const TAKES_IS = /^(it|that|what|there|here|who|how|where|when|he|she|name|number|email|everything)$/;

/** The words that a piece of text stands for: "don't" is "do not". */
export function expand(piece: string): string[] {
  const whole = WHOLE_CONTRACTIONS.get(piece);
  if (whole) return whole.split(' ');
  if (!piece.includes("'")) return [piece];
  const [, head, ending] = /^(.+?)(n't|'m|'re|'ve|'ll|'d|'s)$/.exec(piece) ?? [];
  if (!head || !ending) return [piece.replaceAll("'", '')];
  const tail = ENDINGS.get(ending) ?? (TAKES_IS.test(head) ? 'is' : undefined);
  return tail ? [head, tail] : [head];
}

export const PIECES =
  /\d+(?:st|nd|rd|th)\b|\d+|[\p{L}\p{M}]+(?:['’][\p{L}\p{M}]+)*|[,.;:!?/@+#*$£€¥₹¢%&_–—−¼-¾⅐-⅞-]/giu;
