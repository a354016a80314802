import type { Why } from '../listening.js';
import type { Thresholds } from '../plan.js';
import { COURTESIES, FUNCTION_WORDS, isFiller } from './language/english/common-words.js';
import { findMentions, type Mention } from './mentions.js';
import { type Choice, isItem, type Menu, stemLine, type Term } from './menu.js';
import { findNearPhrases, SAME_SOUND } from './near-phrases.js';
import { findCorrections, findRefusals, isDoubtfulNo } from './refusals.js';
import { DEFAULT_THRESHOLDS, knowsWord, rankByExamples } from './similarity.js';
import type { Span } from './tokens.js';

/** One choice if `sure`. Otherwise those to ask about, or none. */
export interface Pick {
  choices: Choice[];
  sure: boolean;
  why: Why;
}

export interface PickRules {
  /** Whether a spoken number may stand for a key. */
  keys: boolean;
  thresholds?: Thresholds;
}

/** A caller cannot hold more than this in a "which one?". */
const MAX_CANDIDATES = 3;
/** A phrase is taken from a sentence with up to this many words that nothing explains, and asked about up to twice that. */
const STRAY_WORDS = 2;
/** Sound-alikes are sought only in short answers: a long sentence always has a word that sounds like something. */
const MAX_SOUNDED_WORDS = 3;
/** The runner-up must score under this share of the winner, or the two are close. */
const CLOSE_SHARE = 0.8;

/** Small words alone ("what can I ask") are taken only when they are nearly one choice's example. */
const FILLER_ACCEPT = 0.5;

const distinct = (choices: Choice[]): Choice[] => [...new Set(choices)];
const within = (at: number, spans: Span[]): boolean => spans.some(({ from, to }) => from <= at && at < to);

function picked(rung: string, scored: { choice: Choice; score: number }[], count: number, sure: boolean): Pick {
  const best = scored.slice(0, MAX_CANDIDATES);
  const scores = best.map(({ choice, score }) => ({ name: choice.name, score: Math.round(score * 1000) / 1000 }));
  return {
    choices: best.slice(0, count).map(({ choice }) => choice),
    sure: sure && count === 1,
    why: { rung, scores },
  };
}

function among(rung: string, choices: Choice[], sure: boolean, score = 1): Pick {
  const scored = distinct(choices).map((choice) => ({ choice, score }));
  return picked(rung, scored, scored.length, sure);
}

/** The whole utterance, manners aside, is a name, an alias or an example. */
export function pickExact(terms: Term[], menu: Menu): Pick | undefined {
  const exact =
    menu.exact.get(stemLine(terms)) ?? menu.exact.get(stemLine(terms.filter(({ word }) => !COURTESIES.has(word))));
  return exact && among('exact', exact, true);
}

/** What is left once refusals and self-corrections have had their effect. */
interface Wanted {
  terms: Term[];
  mentions: Mention[];
  refused: Choice[];
  doubtful: boolean;
}

function wantedIn(all: Term[], menu: Menu, keys: boolean): Wanted {
  const named = findMentions(all, menu, keys);
  const dropped = findRefusals(all, named);
  const refused = named.filter(({ from }) => within(from, dropped)).map(({ choice }) => choice);
  const standing = named.filter(({ from }) => !within(from, dropped));
  const correction = findCorrections(all, named).findLast(
    (at) =>
      standing.some(({ to }) => to <= at) &&
      all.some(
        ({ word }, later) => later > at && !within(later, dropped) && (!isFiller(word) || within(later, standing)),
      ),
  );
  const doubtful = standing.some((mention, index) => isDoubtfulNo(all, mention, index > 0));
  // "Billing, I have no card" is no correction: a "no" corrects only on the way to another choice.
  const corrects =
    correction !== undefined &&
    !doubtful &&
    (standing.some(({ from }) => from > correction) ||
      all[correction]?.word !== 'no' ||
      all[correction + 1]?.opensClause);
  if (corrects) dropped.push({ from: 0, to: correction + 1 });

  const terms = all.filter((_term, at) => !within(at, dropped));
  const kept = standing.filter(({ from, choice }) => !within(from, dropped) && !refused.includes(choice));
  const shift = (at: number) => all.slice(0, at).filter((_term, before) => !within(before, dropped)).length;
  const mentions = kept.map((mention) => ({ ...mention, from: shift(mention.from), to: shift(mention.to) }));
  // "News, no." takes it back without saying what instead.
  const takenBack =
    kept.length > 0 &&
    /\b(no|not|nope|never mind|no wait|scratch that)( thank(s| you))?$/.test(
      all
        .slice(kept.at(-1)?.to)
        .map(({ word }) => word)
        .join(' '),
    );
  return { terms, mentions, refused, doubtful: doubtful || takenBack };
}

const straysIn = (terms: Term[], explained: Span[]): Term[] =>
  terms.filter(({ word }, at) => !isFiller(word) && !within(at, explained));

function byPhrase({ terms, mentions, doubtful }: Wanted, menu: Menu, similar: Pick): Pick | undefined {
  const [first] = mentions;
  if (!first) return undefined;
  const named = distinct(mentions.map(({ choice }) => choice));
  const strays = straysIn(terms, mentions);
  const rung = mentions.some(({ by }) => by === 'phrase') ? 'phrase' : first.by;
  const score = 1 / (1 + strays.length / (2 * STRAY_WORDS));
  const [likely] = similar.choices;
  if (strays.length > 0 && similar.sure && likely && named.includes(likely))
    return named.length === 1 ? { ...similar, why: { ...similar.why, rung } } : similar;
  // Where there are examples, they judge a sentence better than one word in it can.
  const taught = named.every((choice) => menu.examples.taught.has(choice));
  if (taught && strays.length > 0 && likely)
    return { ...similar, choices: distinct([...similar.choices, ...named]).slice(0, MAX_CANDIDATES), sure: false };

  const unknown = strays.filter((term) => !named.some((choice) => knowsWord(menu.examples, choice, term)));
  const foreign = unknown.length > STRAY_WORDS && !terms.some(({ word }) => isFiller(word));
  if (foreign || unknown.length > (taught ? STRAY_WORDS : 3 * STRAY_WORDS)) return undefined;
  // "Stop news" names one choice, and as a whole sounds like another.
  const near = unknown.length > 0 && strays.length < MAX_SOUNDED_WORDS ? findNearPhrases(terms, menu) : [];
  const rivals = near
    .filter(({ from, to }) => unknown.some((term) => terms.slice(from, to).includes(term)))
    .map(({ choice }) => choice);
  const candidates = distinct([...named, ...rivals, ...(similar.sure && strays.length > 0 ? similar.choices : [])]);
  const byAlias = mentions.some(({ choice }) => choice.aliases.length > 0);
  return among(rung, candidates, !doubtful && unknown.length <= (taught && !byAlias ? 0 : STRAY_WORDS), score);
}

/** "The heater one": every telling word said is part of a choice's name. */
function byDescription(terms: Term[], menu: Menu, refused: Choice[]): Pick | undefined {
  const telling = straysIn(terms, []).filter(({ word }) => word !== '1');
  const hits = new Map<Choice, number>();
  for (const { stem } of telling)
    for (const choice of menu.byStem.get(stem) ?? []) hits.set(choice, (hits.get(choice) ?? 0) + 1);
  for (const choice of refused) hits.delete(choice);
  const most = Math.max(0, ...hits.values());
  const best = [...hits].filter(([, count]) => count === most).map(([choice]) => choice);
  if (most === 0 || telling.length - most > 1) return undefined;
  // An item's label is long and is meant to be cut short. Half of an author's alias may be its opposite.
  const sure = most === telling.length && best.every(isItem);
  if (most < telling.length && best.every((choice) => menu.examples.taught.has(choice))) return undefined;
  return among('description', best, sure, most / telling.length);
}

function bySound(terms: Term[], menu: Menu, refused: Choice[]): Pick | undefined {
  if (straysIn(terms, []).length > MAX_SOUNDED_WORDS) return undefined;
  const near = findNearPhrases(terms, menu).filter(
    (one) => !refused.includes(one.choice) && straysIn(terms, [one]).length <= 1,
  );
  const [best] = near;
  if (!best) return undefined;
  const close = near.filter(({ score }) => score >= best.score - (1 - SAME_SOUND));
  const alone = straysIn(terms, [best]).length === 0;
  if (!alone && menu.examples.taught.has(best.choice)) return undefined;
  return picked('sound_alike', near, close.length, best.score >= SAME_SOUND && alone);
}

function byExamples(terms: Term[], menu: Menu, refused: Choice[], thresholds: Thresholds | undefined): Pick {
  const ranked = rankByExamples(menu.examples, terms).filter(({ choice }) => !refused.includes(choice));
  const { accept, confirm } = { ...DEFAULT_THRESHOLDS, ...thresholds };
  const top = ranked[0]?.score ?? 0;
  const close = ranked.filter(({ score }) => score >= Math.min(confirm, accept) && score >= top * CLOSE_SHARE);
  // "Can you tell me" is like every example, and says nothing.
  const telling = terms.some(
    (term) =>
      !FUNCTION_WORDS.has(term.word) &&
      ranked[0] &&
      knowsWord(menu.examples, ranked[0].choice, term) &&
      (!isFiller(term.word) || top >= FILLER_ACCEPT),
  );
  const contested = (ranked[1]?.score ?? 0) >= top * CLOSE_SHARE;
  return picked(close.length > 0 ? 'examples' : 'none', ranked, close.length, top >= accept && !contested && telling);
}

/** The rungs below the exact phrase. A sure pick from any rung beats a doubtful one from the rung above it. */
export function pickLoosely(all: Term[], menu: Menu, { keys, thresholds }: PickRules): Pick {
  const wanted = wantedIn(all, menu, keys);
  const { terms, refused } = wanted;
  const similar = byExamples(terms, menu, refused, thresholds);
  const phrase = byPhrase(wanted, menu, similar);
  if (phrase) return wanted.doubtful ? { ...phrase, sure: false } : phrase;
  const [described, sounded] = [byDescription(terms, menu, refused), bySound(terms, menu, refused)];
  // Part of an item's label is a description. Part of a word is more likely a clipped start than half an alias.
  const picks = described?.choices.some(isItem) ? [described, sounded, similar] : [sounded, described, similar];
  const pick =
    picks.find((one) => one?.sure) ?? (similar.choices.length > 0 ? similar : picks.find((one) => one?.choices.length));
  if (pick) return pick;
  if (terms.length === all.length) return similar;
  // Examples may themselves be negative ("I don't want this card"), so the whole is worth a question.
  const whole = byExamples(all, menu, refused, thresholds);
  const negative = whole.choices.filter((choice) =>
    choice.examples.some((example) => /n['’]t\b|\b(not|never|no)\b/i.test(example)),
  );
  return { choices: negative, sure: false, why: negative.length > 0 ? whole.why : { rung: 'negated' } };
}
