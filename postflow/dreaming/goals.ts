import type { Input } from '../../engine/call/input.js';
import type { Meaning, Target } from '../../engine/call/listening.js';
import type { CallState } from '../../engine/call/state.js';
import { canonicalJson } from '../../engine/json.js';
import { MASK } from '../../engine/sealed.js';
import type { Action } from '../../simulator/steps.js';
import { ofType } from '../debugger/timeline.js';
import { regrettedPicks, stateOf } from '../quality/measure.js';
import type { Moment } from './recorded-calls.js';

export interface Attempt {
  seq: number;
  /** Absent when the words or keys were masked. */
  action?: Action;
  meaning?: Meaning;
  /** From the end of the question to the start of the answer. */
  thinkMs: number;
  /** It began just after the timeout, over the reprompt: the caller was still thinking. */
  late: boolean;
}

/** One question, and all that a caller did about it. */
export interface Goal {
  /** Such as `option:menu` or `slot:zip`. */
  question: string;
  state: string;
  attempts: Attempt[];
  /** What they turned out to want, from what they went on to accept: `option:NAME`, or `value:JSON`. */
  wanted?: string;
  /** What they said no to, or backed out of. */
  refused: string[];
  /** The state that their choice led to. */
  ledTo?: string;
}

/** An answer that starts later than this after a reprompt began may be an answer to the reprompt. */
const LATE_ANSWER_MS = 3000;

export const labelOf = ({ kind, name }: Target): string => `${kind}:${name}`;

/** "Did you mean?" and "which one?" belong to the menu's question. */
export function questionIn({ visit: { question, state } }: CallState): string {
  if (question?.about === 'guess' || question?.about === 'option') return `option:${state}`;
  return question && 'slot' in question
    ? `${question.about}:${question.slot}`
    : `${question?.about ?? 'open'}:${state}`;
}

function actionOf(input: Input): Action | undefined {
  if (input.type === 'dtmf') return input.key === MASK ? undefined : { kind: 'press', keys: input.key };
  if (input.type !== 'transcript') return { kind: 'silence' };
  const { text, alternatives, confidence } = input;
  return text === MASK ? undefined : { kind: 'say', text, alternatives, confidence };
}

/** The question that an input answered. Words over a Say go to the question after it. */
function askedOf({ before, events }: Moment): { visit: string; question: string } | undefined {
  if (before.stage.after === 'listen') return { visit: before.visit.id, question: questionIn(before) };
  const reached = ofType(events, 'transition_committed').find(({ kind }) => kind === 'choose' || kind === 'collect');
  const { expect } = before.stage.listen;
  if (!reached || ofType(events, 'transition_committed')[0]?.cause.startsWith('interrupt:')) return undefined;
  return {
    visit: reached.visit_id,
    question: expect.kind === 'slot' ? `slot:${expect.asked.slot}` : `option:${reached.to}`,
  };
}

function noteResults(goal: Goal, { before, events, input }: Moment, regretted: Set<number>): void {
  const { question } = before.visit;
  for (const event of events) {
    if (event.type === 'confirmation' && !event.yes && question?.about === 'guess')
      goal.refused.push(labelOf(question.guess));
    if (event.type === 'slot_write' && event.writer === 'caller' && goal.question === `slot:${event.slot}`)
      goal.wanted = `value:${canonicalJson(event.new)}`;
    if (event.type !== 'transition_committed' || stateOf(event.from_visit_id ?? '') !== goal.state) continue;
    const picked = /^(?:option|item):(.*)$/.exec(event.cause)?.[1];
    if (picked === undefined || !goal.question.startsWith('option:')) continue;
    if (regretted.has(input.seq)) goal.refused.push(`option:${picked}`);
    else Object.assign(goal, { wanted: `option:${picked}`, ledTo: event.to });
  }
}

/** What a caller tried at each question, in order. After a wrong route, the next try at that menu is the same goal. */
export function goalsOf(moments: Moment[]): Goal[] {
  const regretted = regrettedPicks(moments.flatMap(({ events }) => events));
  const goals: Goal[] = [];
  let [visit, listeningSince] = ['', 0];
  let timedOut: { at: number; since: number } | undefined;
  for (const moment of moments) {
    const { input, before, events } = moment;
    const fresh = 'stage' in input && input.stage === before.stage.id;
    if (input.type === 'audio_done' && fresh) listeningSince = input.at;
    const waited = input.type === 'timeout' && fresh && (input.timer === 'no_input' || input.timer === 'entry');
    const acted =
      (input.type === 'dtmf' || input.type === 'transcript') && ofType(events, 'input_ignored').length === 0;
    const asked = waited || acted ? askedOf(moment) : undefined;
    let goal = goals.at(-1);
    if (asked) {
      const again =
        goal?.question === asked.question &&
        (visit === asked.visit || (!goal.wanted && goal.attempts.some(({ seq }) => regretted.has(seq))));
      if (!goal || !again) {
        goal = { question: asked.question, state: stateOf(asked.visit), attempts: [], refused: [] };
        goals.push(goal);
      }
      const began = input.type === 'transcript' ? input.startedAt : input.at;
      const missed =
        again && acted && before.speaking && timedOut && began - timedOut.at <= LATE_ANSWER_MS ? timedOut : undefined;
      if (missed) goal.attempts.pop();
      const thinkMs = missed
        ? began - missed.since
        : before.speaking || waited
          ? 0
          : Math.max(0, began - listeningSince);
      const meaning = 'meaning' in input ? input.meaning : undefined;
      // A yes or no to a guess follows from what was wanted, and a different flow may guess differently.
      if (before.visit.question?.about !== 'guess' || meaning?.kind !== 'answer') {
        goal.attempts.push({ seq: input.seq, action: actionOf(input), meaning, thinkMs, late: missed !== undefined });
      }
      timedOut = waited && !meaning ? { at: input.at, since: listeningSince } : undefined;
      [visit, listeningSince] = [asked.visit, input.at];
    }
    if (goal) noteResults(goal, moment, regretted);
  }
  return goals;
}
