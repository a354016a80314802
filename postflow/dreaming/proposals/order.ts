import type { ChooseState, Option, Plan } from '../../../engine/plan/plan.js';
import { wordsOf } from '../../../engine/understanding/said.js';
import { speakingMs } from '../../../simulator/voice.js';
import { placeOf } from '../places.js';
import type { RecordedCall } from '../recorded-calls.js';
import type { FlowSource } from '../source.js';
import { mean, sum } from '../statistics.js';
import type { Proposal } from '../types.js';
import { type CallerAttempt, callersIn } from './attempts.js';

/** A smaller saving for the average caller is not worth unsettling the regulars. */
const LEAST_SAVING_MS = 500;
/** "Press 1 for launches" or "for launches, press 1", whole: what joins them stays where it is. */
const OFFER = /\b[\d*#] for [^,.;]+?(?=[,.;]|\s+or\s|$)|\bfor [^,.;]+,? (?:press or say|press|say) [\d*#]/gi;

interface Offer {
  option: Option;
  text: string;
  end: number;
}

/** The options in the order that the prompt reads them out. Empty for a recording or a template. */
function offersIn({ prompt, options }: ChooseState): Offer[] {
  if (prompt.file || /\{[{%]/.test(prompt.text)) return [];
  const offers = [...prompt.text.matchAll(OFFER)].map(({ 0: text, index }) => {
    const option = options.find(({ key }) => key !== undefined && wordsOf(text).includes(key));
    return option && { option, text, end: index + text.length };
  });
  return offers.every((offer) => offer !== undefined) ? offers : [];
}

function msUntilOffered(state: ChooseState, wanted: string | undefined): number {
  const offer = offersIn(state).find(({ option }) => `option:${option.name}` === wanted);
  return speakingMs(state.prompt.text.slice(0, offer?.end));
}

/** How much sooner this caller would have heard the options that they took. */
export function secondsSooner({ goals }: RecordedCall, baseline: Plan, candidate: Plan): number {
  const gains = goals.map(({ state, wanted }) => {
    const [was, now] = [baseline.states[state], candidate.states[state]];
    return was?.kind === 'choose' && now?.kind === 'choose'
      ? msUntilOffered(was, wanted) - msUntilOffered(now, wanted)
      : 0;
  });
  return sum(gains) / 1000;
}

/** Reads out the most wanted options first. Keys stay as they are, for callers who know them. */
export function proposeOrder(source: FlowSource, state: ChooseState, tries: CallerAttempt[]): Proposal[] {
  const offers = offersIn(state);
  const demand = ({ option }: Offer) => callersIn(tries.filter(({ goal }) => goal.wanted === `option:${option.name}`));
  const ranked = offers.toSorted((a, b) => demand(b) - demand(a));
  const [first] = ranked;
  const place = placeOf(source, state, 'choose');
  // Two styles of offer cannot swap places and still make sentences.
  if (!first || !place || new Set(offers.map(({ text }) => /^for/i.test(text))).size > 1) return [];
  const queue = [...ranked];
  const text = state.prompt.text.replace(OFFER, (old) => (queue.shift()?.text ?? old).replace(/^f/i, old.charAt(0)));
  const reordered = { ...state, prompt: { text } };
  const goals = [...new Set(tries.map(({ goal }) => goal))];
  if (
    mean(goals.map(({ wanted }) => msUntilOffered(state, wanted) - msUntilOffered(reordered, wanted))) < LEAST_SAVING_MS
  )
    return [];
  const title = `${state.name}: offer ${ranked.map(({ option }) => option.name).join(', ')} in that order`;
  const reason = `${first.option.name} is the most wanted, by ${demand(first)} of ${callersIn(tries)} callers.`;
  return [{ kind: 'order', title, reason, edits: [{ ...place, op: 'set', value: text }], shadow: false }];
}
