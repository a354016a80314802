import type { Input } from '../../engine/call/input.js';
import type { JobResult } from '../../engine/call/job.js';
import type { Meaning, Target } from '../../engine/call/listening.js';
import type { CallState } from '../../engine/call/state.js';
import type { TraceEvent } from '../../engine/call/trace.js';
import { canonicalJson, type JsonObject } from '../../engine/json.js';
import { MASK } from '../../engine/sealed.js';
import type { Action } from '../../simulator/steps.js';
import type { Timed } from '../../simulator/types.js';
import { ofType, stateOf } from '../debugger/timeline.js';
import { pickOf, regrettedPicks } from '../quality/measure.js';

/** One input, with the state that it met and what came of it. */
export interface Moment {
  input: Input;
  before: CallState;
  events: TraceEvent[];
}

export interface Attempt {
  seq: number;
  /** Absent when the words or keys were masked. */
  action?: Action;
  meaning?: Meaning;
  /** From the end of the question to the start of the answer. */
  thinkMs: number;
  /** It began just after the timeout, over the reprompt: the caller was still thinking. */
  late: boolean;
  /** What the slots held when it began. */
  slots: JsonObject;
  /** In open conversation: what the Director made of it, and whether that filled a slot. */
  verdict?: Timed<JobResult>;
  gaveValue?: boolean;
}

/** One question, and all that a caller did about it. */
export interface Goal {
  /** Such as `option:menu`, `slot:zip`, or `open:welcome` for a whole visit to an open conversation. */
  question: string;
  state: string;
  visit: string;
  attempts: Attempt[];
  /** What they turned out to want, from what they went on to accept: `option:NAME`, or `value:JSON`. */
  wanted?: string;
  /** What they said no to, or backed out of. */
  refused: string[];
  /** The state that their choice led to. */
  ledTo?: string;
  /** In open conversation: the values that they gave, and whether their turns ran out. */
  values: JsonObject;
  cutOff?: boolean;
}

/** An answer that starts later than this after a reprompt began may be an answer to the reprompt. */
const LATE_ANSWER_MS = 3000;
/** A caller who has given no value in this many turns is getting nowhere. */
const STALLED_TURNS = 3;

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
  if (!reached)
    return expect.kind === 'open' ? { visit: before.visit.id, question: `open:${before.visit.state}` } : undefined;
  if (ofType(events, 'transition_committed')[0]?.cause.startsWith('interrupt:')) return undefined;
  const about = expect.kind === 'open' ? 'open' : 'option';
  return {
    visit: reached.visit_id,
    question: expect.kind === 'slot' ? `slot:${expect.asked.slot}` : `${about}:${reached.to}`,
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
    const picked = pickOf(event);
    if (picked === undefined || !goal.question.startsWith('option:')) continue;
    if (regretted.has(input.seq)) goal.refused.push(`option:${picked}`);
    else Object.assign(goal, { wanted: `option:${picked}`, ledTo: event.to });
  }
}

/** The verdicts that a call asked for, each with the answer that it got and the input that led to it. */
export function verdictsIn(moments: Moment[]) {
  return moments.flatMap(({ input, before }) => {
    const job = input.type === 'result' ? before.jobs.find(({ id }) => id === input.job) : undefined;
    if (input.type !== 'result' || job?.kind !== 'verdict') return [];
    const askedSeq = moments.find((moment) => moment.before.jobs.some(({ id }) => id === job.id))?.before.seq ?? 0;
    return [{ job, askedSeq, result: { ...input.result, tookMs: input.at - job.startedAt } }];
  });
}

/** In open conversation a turn's results come with later inputs, so they are matched to it afterwards. */
function noteConversations(goals: Goal[], moments: Moment[]): void {
  const attempts = goals.flatMap((goal) => goal.attempts).sort((a, b) => a.seq - b.seq);
  for (const { job, askedSeq, result } of verdictsIn(moments)) {
    const attempt = attempts.findLast(({ seq }) => seq <= askedSeq);
    if (attempt && job.request.role === 'director') attempt.verdict = result;
  }
  const open = new Map(goals.filter(isOpen).map((goal) => [goal.visit, goal]));
  for (const event of moments.flatMap(({ events }) => events)) {
    const goal = open.get(event.type === 'transition_committed' ? (event.from_visit_id ?? '') : event.visit_id);
    if (!goal) continue;
    if (event.type === 'gave_up' && event.reason === 'turn_budget') goal.cutOff = true;
    if (event.type === 'transition_committed' && isByRule(event)) goal.ledTo = event.to;
    if (event.type !== 'slot_write' || !['director', 'caller'].includes(event.writer)) continue;
    goal.values[event.slot] = event.new;
    const attempt = goal.attempts.findLast(({ seq }) => seq <= event.seq);
    if (attempt) attempt.gaveValue = true;
  }
}

export const isOpen = ({ question }: { question: string }): boolean => question.startsWith('open:');
export const isByRule = ({ cause }: { cause: string }): boolean => cause === 'next' || cause === 'director';
export const turnsIn = ({ attempts }: Goal): Attempt[] => attempts.filter(({ action }) => action?.kind !== 'silence');

/** A caller's pace in open conversation. Undefined if by the end they had stopped giving values. */
export function turnsPerValue(goal: Goal): number | undefined {
  const turns = turnsIn(goal);
  const giving = turns.filter(({ gaveValue }) => gaveValue);
  return turns.slice(-STALLED_TURNS).some(({ gaveValue }) => gaveValue)
    ? Math.ceil(turns.length / giving.length)
    : undefined;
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
    // A conversation goes on after a read-back.
    const resumed =
      asked && goals.find((one) => isOpen(one) && one.visit === asked.visit && one.question === asked.question);
    let goal = resumed ?? goals.at(-1);
    if (asked) {
      const again =
        goal?.question === asked.question &&
        (visit === asked.visit ||
          goal === resumed ||
          (!goal.wanted && goal.attempts.some(({ seq }) => regretted.has(seq))));
      if (!goal || !again) {
        goal = { ...asked, state: stateOf(asked.visit), attempts: [], refused: [], values: {} };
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
        const late = missed !== undefined;
        goal.attempts.push({ seq: input.seq, action: actionOf(input), meaning, thinkMs, late, slots: before.slots });
      }
      timedOut = waited && !meaning ? { at: input.at, since: listeningSince } : undefined;
      [visit, listeningSince] = [asked.visit, input.at];
    }
    if (goal) noteResults(goal, moment, regretted);
  }
  noteConversations(goals, moments);
  return goals;
}

/** What things cost a caller, in turns. A wrong route is worse than a question, and a question beats a miss. */
export const COST = {
  /** A model found the option after a wait. */
  model: 0.5,
  rightQuestion: 1,
  /** Hearing a reprompt, and answering again. */
  miss: 2,
  wrongQuestion: 3,
  wrongRoute: 6,
  /** Never getting what they called for. */
  unserved: 6,
  silentSecond: 0.1,
};

function labelsOf(meaning: Meaning, question: string): string[] {
  if (meaning.kind === 'option' || meaning.kind === 'interrupt') return [labelOf(meaning)];
  if (meaning.kind === 'unsure') return meaning.candidates.map(labelOf);
  return meaning.kind === 'values' ? [`value:${canonicalJson(meaning.values[question.slice('slot:'.length)])}`] : [];
}

/** What taking an attempt to mean this would have cost. Undefined if the recording does not show what was wanted. */
export function costOf(meaning: Meaning, attempt: Attempt, goal: Goal, hasFallback: boolean): number | undefined {
  const labels = labelsOf(meaning, goal.question);
  const wanted = attempt.meaning?.kind === 'interrupt' ? labelOf(attempt.meaning) : goal.wanted;
  // With a fallback, a last attempt that matched nothing and still led somewhere was settled by the model.
  if (labels.length === 0) return hasFallback && wanted && attempt === goal.attempts.at(-1) ? COST.model : COST.miss;
  if (wanted === undefined && !labels.every((label) => goal.refused.includes(label))) return undefined;
  const right = wanted !== undefined && labels.includes(wanted);
  const asks = meaning.kind === 'unsure' || (meaning.kind === 'values' && meaning.unsure);
  if (asks) return right ? COST.rightQuestion : COST.wrongQuestion;
  return right ? 0 : COST.wrongRoute;
}
