import type { Choice, Why } from '../call/listening.js';
import type { Thresholds } from '../plan/plan.js';
import type { Term } from './language/findings.js';
import { type Span, within } from './language/words.js';
import {
  type Context,
  doubtAbout,
  findMentions,
  findNearPhrases,
  isBackground,
  isExplained,
  type Mention,
  type Near,
  namingOf,
  SAME_SOUND,
} from './mentions.js';
import { DEFAULT_THRESHOLDS, isItem, knowsWord, type Menu, rankByExamples, stemLine, termsIn } from './menu.js';

/** One choice if `sure`. Otherwise those to ask about, or none. */
export interface Match {
  choices: Choice[];
  sure: boolean;
  why: Why;
  /** The words that point to the choice, where some do. */
  mention?: Mention;
}

interface PickRules extends Context {
  /** Whether a spoken number may stand for a key. */
  keys: boolean;
  thresholds?: Thresholds;
}

/** A caller cannot hold more than this in a "which one?". */
const MAX_CANDIDATES = 3;
/** A phrase among up to three times this many words that nothing explains is still worth a question. */
const STRAY_WORDS = 2;
/** Sound-alikes are sought only in short answers: a long sentence always has a word that sounds like something. */
const MAX_SOUNDED_WORDS = 3;
/** The runner-up must score under this share of the winner, or the two are close. */
const CLOSE_SHARE = 0.8;
/** The same, when the caller led with a word that only the runner-up has, among so few examples that each word counts. */
const RIVAL_SHARE = 0.5;

/** Small words alone ("what can I ask") are taken only when they are nearly one choice's example. */
const FILLER_ACCEPT = 0.5;

const distinct = (choices: Choice[]): Choice[] => [...new Set(choices)];

function picked(rung: string, scored: { choice: Choice; score: number }[], count: number, sure: boolean): Match {
  const best = scored.slice(0, MAX_CANDIDATES);
  const scores = best.map(({ choice, score }) => ({ name: choice.name, score: Math.round(score * 1000) / 1000 }));
  const choices = best.slice(0, count).map(({ choice }) => choice);
  return { choices, sure: sure && count === 1, why: { rung, scores } };
}

function among(rung: string, choices: Choice[], sure: boolean, score = 1): Match {
  const scored = distinct(choices).map((choice) => ({ choice, score }));
  return picked(rung, scored, scored.length, sure);
}

/** The whole utterance, manners aside, is a name, an alias or an example. */
export function pickExact(terms: Term[], menu: Menu): Match | undefined {
  const bare = terms.filter(({ word }) => !menu.language.common.courtesies.has(word));
  const exact = menu.exact.get(stemLine(terms)) ?? menu.exact.get(stemLine(bare));
  if (!exact) return undefined;
  // "Cancelled" has the stem of "cancel".
  const [mention] = findMentions(bare, menu, false).filter(({ from, to }) => to - from === bare.length);
  const past = mention && doubtAbout(bare, mention.choice, mention, { menu, kind: 'option' }) === 'past';
  return among(past ? 'past' : 'exact', exact, !past);
}

/** What is left once refusals and self-corrections have had their effect. */
interface Wanted {
  terms: Term[];
  mentions: Mention[];
  refused: Choice[];
  doubtful: boolean;
}

function wantedIn(all: Term[], { menu, keys }: PickRules): Wanted {
  const { findRefusals, findCorrection, isDoubtfulNo, takesBack } = menu.language.menus;
  const named = findMentions(all, menu, keys);
  const dropped = findRefusals(all, named);
  const refused = named.filter(({ from }) => within(from, dropped)).map(({ choice }) => choice);
  const standing = named.filter(({ from }) => !within(from, dropped));
  const doubtful = standing.some((mention, index) => isDoubtfulNo(all, mention, index > 0));
  const correction = doubtful ? undefined : findCorrection(all, standing, dropped);
  if (correction !== undefined) dropped.push({ from: 0, to: correction + 1 });

  // What follows a dropped stretch is no part of the clause before it.
  const terms = all.flatMap((term, at) =>
    within(at, dropped) ? [] : within(at - 1, dropped) ? { ...term, opensClause: true } : term,
  );
  const kept = standing.filter(({ from, choice }) => !within(from, dropped) && !refused.includes(choice));
  const shift = (at: number) => all.slice(0, at).filter((_term, before) => !within(before, dropped)).length;
  const mentions = kept.map((mention) => ({ ...mention, from: shift(mention.from), to: shift(mention.to) }));
  // "Cancel, but not today" refuses something that is no choice, and so limits the request.
  const limited = dropped.some(
    ({ from, to }) =>
      kept.some((mention) => mention.to <= from) &&
      !named.some((mention) => within(mention.from, [{ from, to }])) &&
      menu.language.menus.limits(all, from),
  );
  const takenBack = kept.length > 0 && takesBack(all.slice(kept.at(-1)?.to));
  return { terms, mentions, refused, doubtful: doubtful || takenBack || limited };
}

/** Of several mentions, those that may be the request: "I booked last week and I need to cancel my booking". */
function requestsAmong({ terms, mentions }: Wanted, rules: PickRules): Mention[] {
  if (mentions.length < 2) return mentions;
  const { alters } = rules.menu.language.menus;
  const left = mentions.filter(
    (one) =>
      !mentions.some((verb) => verb.to <= one.from && alters(terms, verb, one)) &&
      !isBackground(doubtAbout(terms, one.choice, one, rules)),
  );
  return left.length > 0 ? left : mentions;
}

const straysIn = (terms: Term[], explained: Span[]): Term[] =>
  terms.filter(({ filler }, at) => !filler && !within(at, explained));

/** "Re schedule" is one word that the recogniser cut in two, and so does not say "schedule". */
const joins = ({ score, from, to }: Near, part: Span): boolean => score === 1 && from < part.from && to >= part.to;

function byPhrase(wanted: Wanted, rules: PickRules, similar: Match): Match | undefined {
  const { terms } = wanted;
  const { menu } = rules;
  const mentions = requestsAmong(wanted, rules);
  const [first] = mentions;
  if (!first) return undefined;
  const named = distinct(mentions.map(({ choice }) => choice));
  const strays = straysIn(terms, wanted.mentions);
  if (strays.length === 1 && findNearPhrases(terms.slice(0, first.to), menu).some((near) => joins(near, first)))
    return undefined;
  const rung = mentions.some(({ by }) => by === 'phrase') ? 'phrase' : first.by;
  const score = 1 / (1 + strays.length / (2 * STRAY_WORDS));
  const [likely] = similar.choices;
  const taught = named.every((choice) => menu.examples.taught.has(choice));
  const unknown = strays.filter((term) => !named.some((choice) => knowsWord(menu.examples, choice, term)));
  const explained = mentions.find((mention) => isExplained(terms, mention, rules));
  const { isAsking, isRequesting, isVerbOfAction } = menu.language.menus;
  const asks = first.from === 0 ? isVerbOfAction(terms, 0) : isAsking(terms) || isRequesting(terms);
  if (strays.length > 0 && similar.sure && likely && named.includes(likely))
    return {
      ...similar,
      // A few examples cannot vouch for a mere statement with words that they do not have.
      sure: taught || unknown.length === 0 || explained !== undefined || (rules.kind === 'option' && asks),
      ...(named.length === 1 && { why: { ...similar.why, rung } }),
      mention: mentions.find(({ choice }) => choice === likely),
    };
  // Where there are examples, they judge a sentence better than one word in it can.
  if (taught && strays.length > 0 && likely)
    return { ...similar, choices: distinct([...similar.choices, ...named]).slice(0, MAX_CANDIDATES), sure: false };

  const foreign = unknown.length > STRAY_WORDS && !terms.some(({ filler }) => filler);
  if (foreign || (unknown.length > (taught ? STRAY_WORDS : 3 * STRAY_WORDS) && (taught || !explained)))
    return undefined;
  // "Stop news" names one choice, and as a whole sounds like another.
  const near =
    !explained && unknown.length > 0 && strays.length < MAX_SOUNDED_WORDS ? findNearPhrases(terms, menu) : [];
  const rivals = near
    .filter(({ from, to }) => unknown.some((term) => terms.slice(from, to).includes(term)))
    .map(({ choice }) => choice);
  const candidates = distinct([...named, ...rivals, ...(similar.sure && strays.length > 0 ? similar.choices : [])]);
  const byAlias = mentions.some(({ choice }) => choice.aliases.length > 0);
  const sure = explained !== undefined && !(taught && !byAlias && unknown.length > 0);
  return { ...among(rung, candidates, sure, score), mention: explained ?? first };
}

/** "The heater one": every telling word said is part of a choice's name. */
function byDescription(terms: Term[], menu: Menu, refused: Choice[]): Match | undefined {
  const telling = straysIn(terms, []).filter(({ word }) => !menu.language.menus.pronouns.has(word));
  const hits = new Map<Choice, number>();
  for (const { stem } of telling)
    for (const choice of menu.byStem.get(stem) ?? []) hits.set(choice, (hits.get(choice) ?? 0) + 1);
  for (const choice of refused) hits.delete(choice);
  const most = Math.max(0, ...hits.values());
  const best = [...hits].filter(([, count]) => count === most).map(([choice]) => choice);
  if (most === 0 || telling.length - most > 1) return undefined;
  // "At two" and "two people" describe no label that merely has a 2 in it.
  const counted = telling.filter(({ stem }) => menu.byStem.has(stem)).every(({ word }) => /^\d\d?$/.test(word));
  if (counted && telling.some((term) => !menu.language.menus.numberAt(terms, terms.indexOf(term)))) return undefined;
  // An item's label is long and is meant to be cut short. Half of an author's alias may be its opposite.
  const sure = most === telling.length && best.every(isItem);
  if (most < telling.length && best.every((choice) => menu.examples.taught.has(choice))) return undefined;
  const [choice] = best;
  const places = telling.map((term) => terms.indexOf(term));
  const span = { from: Math.min(...places), to: Math.max(...places) + 1 };
  const pick = among('description', best, sure, most / telling.length);
  return choice && sure ? { ...pick, mention: { ...span, choice, by: 'phrase' } } : pick;
}

function bySound(terms: Term[], menu: Menu, refused: Choice[]): Match | undefined {
  if (straysIn(terms, []).length > MAX_SOUNDED_WORDS) return undefined;
  const all = findNearPhrases(terms, menu);
  const near = all.filter(
    (one) =>
      !refused.includes(one.choice) && straysIn(terms, [one]).length <= 1 && !all.some((other) => joins(other, one)),
  );
  const [best] = near;
  if (!best) return undefined;
  const close = near.filter(({ score }) => score >= best.score - (1 - SAME_SOUND));
  const alone = straysIn(terms, [best]).length === 0;
  if (!alone && menu.examples.taught.has(best.choice)) return undefined;
  const written = terms.slice(best.from, best.to).map(({ word }) => word);
  const pick = picked('sound_alike', near, close.length, best.score >= SAME_SOUND && alone);
  return { ...pick, mention: { ...best, by: 'phrase', written } };
}

/** Whether the first telling word that either choice has is only the rival's: "an appointment for my tires". */
function leadsWith(terms: Term[], rival: Choice, winner: Choice, { examples, language }: Menu): boolean {
  const has = (choice: Choice) => (term: Term) => knowsWord(examples, choice, term);
  const telling = terms.filter(
    ({ filler, word }) => !filler && !language.menus.weakWords.has(word) && !/^\d/.test(word),
  );
  const first = telling.find((term) => has(rival)(term) || has(winner)(term));
  return first !== undefined && !has(winner)(first);
}

function byExamples(terms: Term[], menu: Menu, refused: Choice[], thresholds: Thresholds | undefined): Match {
  const ranked = rankByExamples(menu.examples, terms).filter(({ choice }) => !refused.includes(choice));
  const { accept, confirm } = { ...DEFAULT_THRESHOLDS, ...thresholds };
  const top = ranked[0]?.score ?? 0;
  const close = ranked.filter(({ score }) => score >= Math.min(confirm, accept) && score >= top * CLOSE_SHARE);
  // "Can you tell me" is like every example, and says nothing.
  const [winner, rival] = ranked;
  const tells = (term: Term) =>
    !menu.language.common.functionWords.has(term.word) && (!term.filler || top >= FILLER_ACCEPT);
  const telling =
    winner !== undefined && terms.some((term) => tells(term) && knowsWord(menu.examples, winner.choice, term));
  const contested = (rival?.score ?? 0) >= top * CLOSE_SHARE;
  const mayClaim = rival && !menu.examples.taught.has(rival.choice) && rival.score >= top * RIVAL_SHARE;
  const claimed = winner && mayClaim && leadsWith(terms, rival.choice, winner.choice, menu);
  const sure = top >= accept && !contested && !claimed && telling;
  return picked(close.length > 0 ? 'examples' : 'none', ranked, close.length, sure);
}

/** "I need an appointment" is "make an appointment" in other words of asking, however many options have appointments. */
function byRewording(terms: Term[], { choices }: Match, menu: Menu): Match | undefined {
  const { isRequesting, isPlain } = menu.language.menus;
  const core = (some: Term[]) => some.flatMap((term) => (isPlain(term) ? [] : `${term.article} ${term.stem}`)).join();
  const said = core(terms);
  if (!said || !isRequesting(terms)) return undefined;
  const same = choices.filter((choice) => menu.wordings.get(choice)?.some((wording) => core(wording) === said));
  return same.length === 1 ? among('examples', same, true) : undefined;
}

/** A sure pick from any rung beats a doubtful one from the rung above it. */
function bestMatch(wanted: Wanted, rules: PickRules): Match {
  const { terms, refused } = wanted;
  const { menu } = rules;
  const ranked = byExamples(terms, menu, refused, rules.thresholds);
  const similar = (!ranked.sure && byRewording(terms, ranked, menu)) || ranked;
  const phrase = byPhrase(wanted, rules, similar);
  if (phrase) return phrase;
  const [described, sounded] = [byDescription(terms, menu, refused), bySound(terms, menu, refused)];
  // Part of an item's label is a description. Part of a word is more likely a clipped start than half an alias.
  const picks = described?.choices.some(isItem) ? [described, sounded, similar] : [sounded, described, similar];
  const doubtful = similar.choices.length > 0 ? similar : picks.find((one) => one?.choices.length);
  return picks.find((one) => one?.sure) ?? doubtful ?? similar;
}

/** What one request comes to: a choice that is only spoken of is asked about. */
function pickOne(all: Term[], rules: PickRules): Match {
  const { menu } = rules;
  const wanted = wantedIn(all, rules);
  const { terms, refused } = wanted;
  const pick = bestMatch(wanted, rules);
  const [choice] = pick.choices;
  if (choice) {
    const naming = namingOf(terms, choice, pick.mention, rules);
    const doubt = pick.choices.length === 1 ? doubtAbout(terms, choice, pick.mention, rules) : undefined;
    const rung = doubt ?? (pick.sure && menu.language.menus.mismatches(naming) && 'mismatch');
    if (rung) return { ...pick, sure: false, why: { ...pick.why, rung } };
    return wanted.doubtful ? { ...pick, sure: false } : pick;
  }
  if (terms.length === all.length) return pick;
  // Examples may themselves be negative ("I don't want this card"), so the whole is worth a question.
  const whole = byExamples(all, menu, refused, rules.thresholds);
  const negative = whole.choices.filter(({ examples }) =>
    examples.some((example) => menu.language.menus.isNegative(termsIn(example, menu.language))),
  );
  if (negative.length > 0) return { choices: negative, sure: false, why: whole.why };
  const onlyRefuses =
    (refused.length > 0 || whole.sure || byDescription(all, menu, [])) && straysIn(terms, []).length === 0;
  return { choices: [], sure: false, why: { rung: onlyRefuses ? 'refused' : 'negated' } };
}

/** The stretches on either side of each "and" or "or". */
export function sidesOf(terms: Term[], { language }: Menu): Term[][] {
  const joints = [...terms.keys()].filter((at) => language.menus.joiners.has(terms[at]?.word ?? ''));
  const sides = [-1, ...joints].map((joint, index) => terms.slice(joint + 1, joints[index]));
  return joints.length > 0 ? sides.filter((side) => side.length > 0) : [];
}

/** The rungs below the exact phrase. */
export function pickLoosely(terms: Term[], rules: PickRules): Match {
  const pick = pickOne(terms, rules);
  // An example is matched by all of a sentence's words, so the stronger of two requests would hide the other.
  const byExample = pick.choices.length === 1 && pick.choices.some(({ examples }) => examples.length > 0);
  const sides = byExample ? sidesOf(terms, rules.menu).map((side) => pickOne(side, { ...rules, keys: false })) : [];
  const wanted = distinct([...pick.choices, ...sides.filter(({ sure }) => sure).flatMap(({ choices }) => choices)]);
  return wanted.length > pick.choices.length ? among('several', wanted, false) : pick;
}
