import type { Term } from '../../../understanding/menu.js';
import { type Span, within, wordSet } from '../../../understanding/tokens.js';
import { isFiller } from './common-words.js';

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
export function findRefusals(terms: Term[], named: Span[]): Span[] {
  const spans: Span[] = [];
  for (let from = 0; from < terms.length; from++) {
    const start = refusalAt(terms, from);
    if (start === undefined || named.some((span) => span.from <= from && from < span.to)) continue;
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
export function findCorrection(terms: Term[], standing: Span[], refused: Span[]): number | undefined {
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
export function limits(terms: Term[], at: number): boolean {
  const start = terms.findLastIndex(({ opensClause, word }, before) => before <= at && (opensClause || word === 'but'));
  const clause = terms.slice(Math.max(0, start)).map(({ word }) => word);
  return /^(?:but|just|only|not|except)\b|\b(?:is|was) not\b|\b(?:to|sure|yet)$/.test(clause.join(' ')) || start < 0;
}

/** "News, no." takes it back without saying what instead. */
export const takesBack = (sequel: Term[]): boolean =>
  /\b(no|not|nope|never mind|no wait|scratch that)( thank(s| you))?$/.test(sequel.map(({ word }) => word).join(' '));

/** "No news" may be "no, news" or its opposite. After another choice ("weather no news") it corrects. */
export function isDoubtfulNo(terms: Term[], mention: Span, follows: boolean): boolean {
  const [no, first] = [terms[mention.from - 1], terms[mention.from]];
  if (no?.word === 'without') return true;
  if (no?.word !== 'no' || !first || first.opensClause || first.article || /^\d/.test(first.word)) return false;
  // "I have no internet" complains.
  if (/^(have|got)$/.test(terms[mention.from - 2]?.word ?? '') && mention.to === terms.length) return false;
  return !follows || no.opensClause;
}
