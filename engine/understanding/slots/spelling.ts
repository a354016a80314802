const lettered = (words: string): [string, string][] => words.split(' ').map((word) => [word, word.charAt(0)]);

const RADIO_ALPHABET = new Map(
  lettered(
    'alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima mike november oscar papa ' +
      'quebec romeo sierra tango uniform victor whiskey whisky xray yankee zulu',
  ),
);
const LETTER_NAMES = new Map([
  ...lettered('ay bee be dee gee jay kay oh pee tee tea vee zed zee'),
  ...Object.entries({ see: 'c', sea: 'c', eff: 'f', aitch: 'h', eye: 'i', el: 'l', em: 'm', en: 'n', cue: 'q' }),
  ...Object.entries({ queue: 'q', are: 'r', ar: 'r', ess: 's', you: 'u', ex: 'x', why: 'y' }),
]);
/** Fewer than this in a row are initials or ordinary words: "Mike Lima" is a name. */
const LEAST_SPELLED = 3;

export interface Piece {
  text: string;
  spelled: boolean;
  /** The index of its first word. */
  at: number;
}

const isLetter = (word: string | undefined): boolean => /^[a-z]$/.test(word ?? '');
const letterOf = (word = ''): string | undefined =>
  isLetter(word) ? word : (RADIO_ALPHABET.get(word) ?? LETTER_NAMES.get(word));

/** The letters that start at `at`, and how many words they took: "double r" and "m as in Mary" too. */
function lettersAt(words: string[], at: number): [letters: string, length: number] | undefined {
  const doubled = words[at] === 'double' ? letterOf(words[at + 1]) : undefined;
  if (doubled) return words[at + 1] === 'you' ? ['w', 2] : [doubled + doubled, 2];
  const letter = letterOf(words[at]);
  if (!letter) return undefined;
  const link = words[at + 1] === 'as' && words[at + 2] === 'in' ? 2 : /^(for|like)$/.test(words[at + 1] ?? '') ? 1 : 0;
  const example = link ? words[at + link + 1] : undefined;
  // The example word is heard better than the letter.
  return example ? [example.charAt(0), link + 2] : [letter, 1];
}

/** Joins each run of spelled letters into one piece. Other words pass through. */
export function joinSpelling(words: string[]): Piece[] {
  const pieces: Piece[] = [];
  for (let at = 0; at < words.length; ) {
    let [text, end] = ['', at];
    let joiner: string | undefined;
    for (let next = at; next < words.length; ) {
      const found = lettersAt(words, next);
      if (!found) break;
      text += found[0];
      end = next + found[1];
      const after = /^[-.,]$/.exec(words[end] ?? '')?.[0] ?? '';
      // A change of punctuation starts another word: "J-O-H-N S-M-I-T-H".
      if (text.length >= LEAST_SPELLED && after !== joiner) break;
      joiner = after;
      next = after ? end + 1 : end;
    }
    const explained = end - at > text.length * 2;
    const spelled =
      text.length >= LEAST_SPELLED ||
      explained ||
      (text.length === 2 && isLetter(words[at]) && isLetter(words[at + 1]));
    pieces.push({ text: spelled ? text : (words[at] ?? ''), spelled, at });
    at = spelled ? end : at + 1;
  }
  return pieces;
}
