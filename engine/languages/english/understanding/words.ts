import { MONTHS } from '../../../time/written-time.js';
import type { Objection, Rule } from '../../../understanding/language/findings.js';
import { wordMap, wordSet } from '../../../understanding/language/words.js';

/** One group of alternatives. Each argument may hold several, with `|` between them. */
export const either = (...alternatives: string[]): string => `(?:${alternatives.join('|')})`;

/** One group of alternatives, from words with spaces between them. */
export const anyWord = (words: string): string => either(...words.trim().split(/\s+/));

/** A pattern that finds each of its alternatives, as whole words, in words joined by single spaces. */
export const anyOf = (...alternatives: string[]): RegExp =>
  new RegExp(`(?<![^ ])${either(...alternatives)}(?![^ ])`, 'g');

/** A rule that finds each of some phrases, with the slots and questions that it holds for. */
export const rule = <Scope extends Partial<Rule & { objection: Objection }>>(scope: Scope, ...phrases: string[]) => ({
  ...scope,
  pattern: anyOf(...phrases),
});

const WHOLE_CONTRACTIONS = wordMap(`
  can't|cant: cannot, won't: will not, ain't|isnt: is not, let's: let us, o'clock: oclock,
  dont: do not, doesnt: does not, didnt: did not, wasnt: was not, wouldnt: would not, dunno: do not know,
  im: i am, ive: i have, thats: that is, whats: what is,
  wanna: want to, gonna: going to, gotta: got to, gimme: give me, lemme: let me,
  ok: okay, &: and, %: percent, −: -`);
const ENDINGS = wordMap("n't: not, 'm: am, 're: are, 've: have, 'll: will, 'd: would");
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

export const HESITATIONS = wordSet('um umm uh uhh uhm er erm ah eh hm hmm mm');

/** Skipped inside a phrase, so that "pay my bill" holds "pay bill". */
export const ARTICLES = wordSet('a an the my our your some');

/** Grammar: these words say nothing about a topic. */
export const FUNCTION_WORDS = wordSet(`
  a an the my our your some any this that these those it its i me myself we us you he she him her his they them their
  am is are was were be been being do does did have has had will would can could shall should may might must
  to of for on in at by with from about into as and or but so if then than there here just please`);

/** What callers put around a choice. Leaving these unexplained casts no doubt on a match. */
const CARRIER_WORDS = wordSet(`
  want wanted need needed like love prefer wish choose pick select take try go going get got give put send bring let
  tell hear listen know see check talk speak ask asking call calling looking interested wondering hoping think guess
  said say meant mean press pressed option number choice menu item one ones thing stuff section department
  information info question questions something regarding more latest current today now again first next up out through
  what which how help thanks thank kindly maybe perhaps probably really actually definitely instead rather also too
  yes yeah yep okay alright right sure well oh hi hello hey sorry no wait good great fine sounds make scratch`);

export const isFiller = (word: string): boolean =>
  FUNCTION_WORDS.has(word) || CARRIER_WORDS.has(word) || HESITATIONS.has(word);

/** Manners that may surround a whole utterance without changing it. */
export const COURTESIES = wordSet('please thanks okay oh well just now sorry hey');

/** What follows a head count. */
export const PEOPLE = either(
  '(?:of (?:us|them)|people|persons?|ppl|pax|guests?|adults?|grown ups|folks|heads|individuals)',
  anyWord(
    'diners? passengers? travell?ers? attendees? visitors? participants? players? members? guys ladies gentlemen',
  ),
);
export const GROUP = anyWord('party group family team total');
/** What any business books, sells or sends. None of these says which value is meant. */
export const SERVICE = anyWord(`
  bookings? reservations? appointments? tables? rooms? seats? seating spots? slots? places? spaces? tickets? visits?
  sessions? orders? delivery pickup collection callback (?<=a\\s)call stay trip payment account dinner lunch breakfast brunch`);
export const DURATION_UNIT =
  '(?:seconds?|secs?|minutes?|mins?|hours?|hrs?|days?|nights?|weeks?|fortnights?|months?|years?|yrs?)';
export const PART_OF_DAY = '(?:morning|afternoon|evening|night)';
export const GREETING = 'good (?:morning|afternoon|evening)';

export const WEEKDAY_NAMES = 'sunday monday tuesday wednesday thursday friday saturday'.split(' ');
export const MONTH_NAMES = MONTHS.map((name) => name.toLowerCase());

const MONTH_WORDS = new Map([
  ...MONTH_NAMES.flatMap((name, index) => [name, name.slice(0, 3)].map((word) => [word, index + 1] as const)),
  ['sept', 9],
]);

export const MONTH = either(...MONTH_WORDS.keys());
/** "Sun", "sat" and "wed" are words too, so they are days only alone or before a date. */
export const WEEKDAY = either(
  ...WEEKDAY_NAMES,
  'mon|tues?|weds|thu|thurs?|fri',
  String.raw`(?:sun|sat|wed)(?= (?:[,.] )?(?:\d|;|the |${MONTH} ))|(?<=^|(?:next|this|last|on) )(?:sun|sat|wed)$`,
);
export const TOMORROW = '(?:tomorrow|tomorow|tommorr?ow|tmrw?)';

export const monthOf = (word: string | undefined): number | undefined => MONTH_WORDS.get(word ?? '');
/** From 0 for Sunday. */
export const weekdayNamed = (word: string): number =>
  WEEKDAY_NAMES.findIndex((name) => name.startsWith(word.slice(0, 3)));

export const UNIT = new RegExp(`^${DURATION_UNIT}$`);
