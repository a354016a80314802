import type { Term } from '../../../understanding/language/findings.js';
import { type Span, within, wordSet } from '../../../understanding/language/words.js';
import { explains, mismatches } from './mismatch.js';
import { DIGIT_HOMOPHONES, DIGIT_WORDS, ORDINAL_WORDS } from './numbers.js';
import { ALTERING, doubtsIn, isAsking, isRequesting, isVerbOfAction, stem, TIME_WORDS } from './requests.js';
import { isFiller } from './words.js';

const REFUSERS = wordSet('not never except forget skip besides neither nor enough');
const TWO_WORD_REFUSERS = wordSet(
  'instead_of rather_than other_than anything_but everything_but no_more no_need no_longer done_with tired_of',
);
/** "Do not want" refuses what follows. "Did not get" complains about it, which is a reason to go there. */
const WANTING = wordSet(
  'want need like care interested mean ask asking say looking calling wish choose pick give send transfer put tell',
);
const COMPLAINING = wordSet('get got know see have hear think sure');
const CORRECTORS = wordSet('no sorry actually wait rather mean meant scratch correction nope');
const NEW_CLAUSE = wordSet('but i just only give instead thanks thank else so because');

/** Where a refusal that starts at `at` begins to name what it refuses. */
function refusalAt(terms: Term[], at: number): number | undefined {
  const [word, next] = [terms[at]?.word ?? '', terms[at + 1]];
  if (!next || next.opensClause) return undefined;
  if (TWO_WORD_REFUSERS.has(`${word}_${next.word}`)) return at + 2;
  // "Why not", "or not", "if you don't mind".
  if (word === 'not' && (/^(why|or)$/.test(terms[at - 1]?.word ?? '') || next.word === 'mind')) return undefined;
  // "My order never arrived".
  if (word === 'never' && at > 0 && terms[at - 1]?.filler === false) return undefined;
  if (word === 'enough' && at > 1) return undefined;
  if (word === 'forget' && terms[at - 1]?.word === 'i') return undefined;
  return REFUSERS.has(word) ? at + 1 : undefined;
}

/**
 * The stretches that say what the caller does not want, each to the end of its clause. `named` are the places where
 * choices are named: a "not" inside one is part of its name.
 */
function findRefusals(terms: Term[], named: Span[]): Span[] {
  const spans: Span[] = [];
  for (let from = 0; from < terms.length; from++) {
    const start = refusalAt(terms, from);
    if (start === undefined || within(from, named)) continue;
    let to = start;
    while (to < terms.length && !terms[to]?.opensClause && !(to > start && NEW_CLAUSE.has(terms[to]?.word ?? ''))) to++;
    const inside = named.filter((span) => span.from >= start && span.from < to);
    const lead = terms.slice(start, inside[0]?.from ?? start + 2).map(({ word }) => word);
    const wanting = lead.some((word) => WANTING.has(word));
    const afterVerb = /^(is|are|was|were|did|does|has|have|will|could)$/.test(terms[from - 1]?.word ?? '');
    const direct =
      inside.length > 0
        ? lead.every((word) => isFiller(word) && !COMPLAINING.has(word))
        : !afterVerb && terms[from - 1]?.word !== 'do' && !COMPLAINING.has(lead[0] ?? '');
    if (!wanting && !direct) continue;
    // Recognisers drop commas: in "not news the weather" only the first is refused, unless "or" joins them.
    const wanted = inside.find(
      (span, index) =>
        index > 0 && span.from >= (inside[0]?.to ?? 0) && !/^(or|nor|and)$/.test(terms[span.from - 1]?.word ?? ''),
    );
    spans.push({ from, to: wanted?.from ?? to });
    from = (wanted?.from ?? to) - 1;
  }
  return spans;
}

/** "Sorry to bother you" and "wait for it" take nothing back. */
const isApology = (terms: Term[], at: number): boolean =>
  /^(sorry|wait)$/.test(terms[at]?.word ?? '') &&
  /^(to|for|about|if)$/.test(terms[at + 1]?.word ?? '') &&
  !terms[at + 1]?.opensClause;

/**
 * The place of the last "no, wait", "sorry" or "I mean" whose sequel replaces what came before. `standing` are the
 * places where a choice is named and not refused.
 */
function findCorrection(terms: Term[], standing: Span[], refused: Span[]): number | undefined {
  const at = terms.findLastIndex(
    ({ word }, at) =>
      CORRECTORS.has(word) &&
      !isApology(terms, at) &&
      !within(at, standing) &&
      standing.some(({ to }) => to <= at) &&
      terms.some(({ filler }, later) => later > at && !within(later, refused) && (!filler || within(later, standing))),
  );
  if (at < 0) return undefined;
  // "Billing, I have no card" is no correction: a "no" corrects only on the way to another choice.
  const corrects = standing.some(({ from }) => from > at) || terms[at]?.word !== 'no' || terms[at + 1]?.opensClause;
  return corrects ? at : undefined;
}

/** "I want to cancel, I can't come" gives a reason. "Cancel, but not today" and "cancel, I don't want to" do not. */
function limits(terms: Term[], at: number): boolean {
  const start = terms.findLastIndex(({ opensClause, word }, before) => before <= at && (opensClause || word === 'but'));
  const clause = terms.slice(Math.max(0, start)).map(({ word }) => word);
  return /^(?:but|just|only|not|except)\b|\b(?:is|was) not\b|\b(?:to|sure|yet)$/.test(clause.join(' ')) || start < 0;
}

/** "News, no." takes it back without saying what instead. */
const takesBack = (sequel: Term[]): boolean =>
  /\b(no|not|nope|never mind|no wait|scratch that)( thank(s| you))?$/.test(sequel.map(({ word }) => word).join(' '));

/** "No news" may be "no, news" or its opposite. After another choice ("weather no news") it corrects. */
function isDoubtfulNo(terms: Term[], mention: Span, follows: boolean): boolean {
  const [no, first] = [terms[mention.from - 1], terms[mention.from]];
  if (no?.word === 'without') return true;
  if (no?.word !== 'no' || !first || first.opensClause || first.article || /^\d/.test(first.word)) return false;
  // "I have no internet" complains.
  if (/^(have|got)$/.test(terms[mention.from - 2]?.word ?? '') && mention.to === terms.length) return false;
  return !follows || no.opensClause;
}

const KEY_NAMES: Record<string, string[]> = { '*': ['star'], '#': ['pound', 'hash'] };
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

function numberAt(terms: Term[], at: number): { key: string } | { place: number } | undefined {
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

/** A language's rules for picking from a menu. */
export const menus = {
  stem,
  /** Words that count for little in an example, though they are no fillers. */
  weakWords: wordSet('when where who why not much many'),
  /** How callers say a key, and a place in a list. */
  keyNames: (key: string) => KEY_NAMES[key] ?? DIGIT_WORDS.filter((_word, digit) => String(digit) === key),
  placeNames: (place: number) => ORDINAL_WORDS.slice(place - 1, place).map((word) => `the ${word} one`),
  /** The key or place that a word may stand for. The last place is -1. */
  numberAt,
  /** Words that announce a key: "option", "press". */
  keyCues: KEY_CUES,
  /** Words that may stand beside a key or a place, though they are no fillers. */
  besideNumbers: wordSet('not 1'),
  /** Words that stand for a choice and describe none: "the heater one". */
  pronouns: wordSet('1'),
  /** Words that put a second request beside the first. */
  joiners: wordSet('and or then also plus'),
  /** Whether one choice's name is only what another acts on: "cancel my booking". */
  alters: (terms: Term[], verb: Span, thing: Span) =>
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
  isNegative: (terms: Term[]) => terms.some(({ word }) => /^(not|cannot|never|no)$/.test(word)),
  /** Whether the caller is asking for time, whatever they name on the way: "hold on, let me find my bill". */
  stalls,
  isVerbOfAction,
  /** Whether a word only asks, or says for when. */
  isPlain: ({ word, filler }: Term) =>
    (filler && !/^(?:out|what|which|how|no)$/.test(word)) || TIME_WORDS.has(word) || /^(?:set|arrange)$/.test(word),
  isAsking,
  isRequesting,
  doubtsIn,
  explains,
  mismatches,
  /** The reply to a caller who only says what they do not want. */
  refused: 'Okay, not that.',
};
