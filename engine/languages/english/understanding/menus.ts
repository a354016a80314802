import type { MenuGrammar, Term } from '../../../understanding/menu.js';
import { type Span, within, wordSet } from '../../../understanding/tokens.js';
import { explains } from './leftovers.js';
import { mismatches } from './mismatch.js';
import { DIGIT_HOMOPHONES, DIGIT_WORDS, ORDINAL_WORDS } from './number-words.js';
import { findCorrection, findRefusals, isDoubtfulNo, limits, takesBack } from './refusals.js';
import { ALTERING, TIME_WORDS } from './request-words.js';
import { doubtsIn, isAsking, isRequesting, isVerbOfAction, stem } from './requests.js';

const KEY_NAMES = new Map([
  ['*', ['star']],
  ['#', ['pound', 'hash']],
  ...DIGIT_WORDS.map((word, digit): [string, string[]] => [String(digit), [word]]),
]);
const KEY_WORDS = new Map(Object.entries({ star: '*', asterisk: '*', pound: '#', hash: '#' }));
const KEY_CUES = wordSet('press pressed option number choice');
/** After these, "one" is the digit. After other words it is a pronoun: "that one", "the weather one". */
const BEFORE_DIGIT_ONE =
  wordSet(`press pressed option number choice want take like choose pick select said say with for mean meant
  no not is do try yes yeah okay oh well please actually sorry just me and or but maybe`);
/** After these a number is a time or an amount. */
const BEFORE_AMOUNT = wordSet('at by from in on about around after before until than');

function keyAt(terms: Term[], at: number): string | undefined {
  const term = terms[at];
  if (!term) return undefined;
  const before = term.opensClause ? undefined : terms[at - 1]?.word;
  if (term.word === '1' && before && !BEFORE_DIGIT_ONE.has(before)) return undefined;
  const suggests = /^(how|what)$/.test(terms[at - 2]?.word ?? '');
  if (/^\d+$/.test(term.word)) return BEFORE_AMOUNT.has(before ?? '') && !suggests ? undefined : term.word;
  const alone = terms.every((other) => other === term || other.word === 'please' || KEY_CUES.has(other.word));
  return alone ? (KEY_WORDS.get(term.word) ?? DIGIT_HOMOPHONES.get(term.word)) : undefined;
}

function numberAt(terms: Term[], at: number): ReturnType<MenuGrammar['numberAt']> {
  const [term, next] = [terms[at], terms[at + 1]];
  const counts = next && !next.opensClause && /^(more|questions?|things?|am|pm)$/.test(next.word);
  if (!term || counts) return undefined;
  const key = keyAt(terms, at);
  if (key !== undefined) return { key };
  if (term.word === 'last') return { place: -1 };
  // "Billing first" and "a second" count nothing.
  const uncounted = (term.word === '1th' && at > 0 && !term.article) || term.article === 'a';
  return /^\d+th$/.test(term.word) && !uncounted ? { place: Number.parseInt(term.word, 10) } : undefined;
}

const WAITS = '(?:hold|hang) on|wait|(?:give me |just )?(?:a|1) (?:moment|minute|sec|2th)';
const LOOKS =
  '(?:let me|i (?:need|have) to|i am(?: just)?|i will|while i) (?:just |go |go and )?(?:check|find|look|grab|get|ask|think|see)';
const STALL = new RegExp(
  String.raw`^(?:(?:okay|oh|sorry|yes|yeah|well) )*(?:(?:(?:${WAITS})(?: please)? )+${LOOKS}|(?:let me|i (?:need|have) to|i will) check (?:with|on that)|let me (?:just |go )?(?:check$|find|look for|grab|ask|think)(?! (?:out|about|for) .*V))|\b(?:no wait|hold on|hang on|1 (?:moment|sec|2th)|wait(?: a \w+)?|let me think)(?: please)?$`,
);

function stalls(terms: Term[], named: Span | undefined): boolean {
  const words = terms.flatMap(({ word, article }, at) => [
    ...(article ? [article] : []),
    named && within(at, [named]) ? 'V' : word,
  ]);
  return STALL.test(words.join(' ')) && !/\b(?:cannot|not|to|will|long) wait$/.test(words.join(' '));
}

export const menus: MenuGrammar = {
  stem,
  weakWords: wordSet('when where who why not much many'),
  keyNames: (key) => KEY_NAMES.get(key) ?? [],
  placeNames: (place) => ORDINAL_WORDS.slice(place - 1, place).map((word) => `the ${word} one`),
  numberAt,
  keyCues: KEY_CUES,
  besideNumbers: wordSet('not 1'),
  pronouns: wordSet('1'),
  joiners: wordSet('and or then also plus'),
  alters: (terms, verb, thing) =>
    ALTERING.has(terms[verb.from]?.word ?? '') &&
    terms.slice(verb.to, thing.to).some(({ article, word }) => article || /^(this|that)$/.test(word)) &&
    terms
      .slice(verb.to, thing.to)
      .every(({ word, opensClause }) => !opensClause && !/^(and|or|then|to|but)$/.test(word)),
  findRefusals,
  findCorrection,
  isDoubtfulNo,
  limits,
  takesBack,
  isNegative: (terms) => terms.some(({ word }) => /^(not|cannot|never|no)$/.test(word)),
  stalls,
  isVerbOfAction,
  isPlain: ({ word, filler }) =>
    (filler && !/^(?:out|what|which|how|no)$/.test(word)) || TIME_WORDS.has(word) || /^(?:set|arrange)$/.test(word),
  isAsking,
  isRequesting,
  doubtsIn,
  explains,
  mismatches,
  refused: 'Okay, not that.',
};
