import { MAX_ASKS } from '../call/limits.js';
import { type Expectation, type FormSlot, type Sense, slotQuestions } from '../call/listening.js';
import { noWayOn } from '../call/outcomes.js';
import type { Stage } from '../call/stage.js';
import type { Question, Reply, Visit } from '../call/state.js';
import type { ChooseState, CollectState, Field, PlanState } from '../plan/plan.js';
import { builtIn, givenText, type Speakable } from '../wording/speakable.js';
import { apologise } from './ending.js';
import { follow } from './routes.js';
import type { Next, Transition } from './transition.js';

export type AskingState = ChooseState | CollectState;

export const isAsking = (state: PlanState | undefined): state is AskingState =>
  state !== undefined && 'attempts' in state;

/** A question, ready to be put or put again. */
export interface Asked {
  question: Question;
  expect: Expectation;
  prompt: Speakable[];
  /** Words for a caller who has failed twice, leaning toward the keypad. */
  help: Speakable[];
  /** How the author's `reprompts` apply: in place of the prompt, ahead of it, or not at all. */
  reprompts: 'replace' | 'lead' | 'none';
}

/** A question of Riff's own, which the author's reprompts would not suit. */
export function followUp(question: Question, expect: Expectation, prompt: Speakable[], help: Speakable[] = []): Asked {
  return { question, expect, prompt, help: [...prompt, ...help], reprompts: 'none' };
}

export function yesOrNo(question: Question, prompt: Speakable[], otherwise: Expectation, form?: FormSlot[]): Asked {
  return followUp(question, { kind: 'yes_no', otherwise, question: prompt, ...(form && { form }) }, prompt, [
    builtIn('yesOrNoKeys'),
  ]);
}

/** A field's own question, or a stock one. */
export const promptFor = (transition: Transition, { ask, label }: Field): Speakable[] =>
  ask ? transition.speak(ask) : [builtIn('askFor', { label })];

export const isSensitive = (expect: Expectation): boolean => slotQuestions(expect).some(({ sensitive }) => sensitive);

/** A week or a month that the caller named holds through refusals, silences and read-backs. */
function withPeriod(expect: Expectation, visit: Visit): Expectation {
  if (expect.kind === 'yes_no') return { ...expect, otherwise: withPeriod(expect.otherwise, visit) };
  if (expect.kind !== 'slot' || expect.asked.slot !== visit.countedFrom?.slot) return expect;
  return { ...expect, mentioned: { ...expect.mentioned, from: visit.countedFrom.from } };
}

export function put(
  transition: Transition,
  state: AskingState,
  asked: Asked,
  speech = asked.prompt,
  timer?: Stage['timer'],
): undefined {
  transition.visit.question = asked.question;
  transition.visit.awaitedJob = undefined;
  transition.setStage({
    speech,
    bargeIn: state.bargeIn,
    listen: transition.listenFor(withPeriod(asked.expect, transition.visit)),
    after: 'listen',
    timer: timer ?? { name: 'no_input', afterMs: state.noInputAfterMs },
    ...(isSensitive(asked.expect) && { sensitive: true }),
  });
}

export function resetAttempts({ visit }: Transition): void {
  Object.assign(visit, { misses: 0, silences: 0, asks: 0 });
}

/** The caller has been understood, so the next question starts with a clean slate. */
export function progress(transition: Transition): void {
  resetAttempts(transition);
  Object.assign(transition.visit, { clarified: false, countedFrom: undefined });
  transition.state.giveUpsInARow = 0;
}

export function giveUp(transition: Transition, state: AskingState, reason: string): Next {
  transition.emit({ type: 'gave_up', reason });
  if (!state.onGiveUp || ++transition.state.giveUpsInARow > 1)
    return apologise(
      transition,
      reason === 'no_input' ? reason : 'no_usable_answer',
      'gaveUp',
      noWayOn(!!state.onGiveUp),
    );
  return follow(transition, state.onGiveUp, 'on_give_up');
}

export type Failure = { reason: 'no_input' | 'no_match' | 'invalid' | 'refused'; apology: Speakable[] };

export const SILENCE: Failure = { reason: 'no_input', apology: [builtIn('noInput')] };
export const REFUSAL: Failure = { reason: 'refused', apology: [builtIn('refused')] };
export const MISS: Failure = { reason: 'no_match', apology: [builtIn('noMatch')] };
export const WRONG_KEY: Failure = { reason: 'no_match', apology: [builtIn('wrongKey')] };
export const missOf = ({ text }: Reply): Failure => (text === undefined ? WRONG_KEY : MISS);

export const isLastAttempt = ({ visit }: Transition, state: AskingState): boolean =>
  visit.misses + visit.silences + 1 >= state.attempts || visit.asks >= MAX_ASKS;

/** Climbs the reprompt ladder, or gives up at its top. */
export function fail(transition: Transition, state: AskingState, asked: Asked, failure: Failure): Next {
  const { reason, apology } = failure;
  const { visit } = transition;
  if (isLastAttempt(transition, state)) return giveUp(transition, state, reason);
  visit[reason === 'no_input' ? 'silences' : 'misses']++;
  visit.asks++;
  const attempt = visit.misses + visit.silences;
  transition.emit({ type: 'reprompt', reason, attempt });
  const explained = reason === 'invalid' || reason === 'refused';
  const authored = explained || asked.reprompts === 'none' ? undefined : state.reprompts.slice(0, attempt).at(-1);
  if (!authored) return put(transition, state, asked, [...apology, ...(attempt > 1 ? asked.help : asked.prompt)]);
  const prompt = asked.reprompts === 'lead' ? asked.prompt : [];
  return put(transition, state, asked, [...transition.speak(authored), ...prompt]);
}

/** Replies to words that were understood and are no answer. Only the first at a question is free. */
export function clarify(
  transition: Transition,
  state: AskingState,
  inForce: Asked,
  { reply, asks, mentioned }: Omit<Extract<Sense, { kind: 'clarify' }>, 'kind'>,
  apology = reply ? givenText(reply) : [builtIn('invalid')],
): Next {
  const { visit } = transition;
  const { expect } = inForce;
  const asked = mentioned && expect.kind === 'slot' ? { ...inForce, expect: { ...expect, mentioned } } : inForce;
  if (mentioned?.from && expect.kind === 'slot') visit.countedFrom = { slot: expect.asked.slot, from: mentioned.from };

  const again = asks ? { ...asked, prompt: [] } : asked;
  if (visit.clarified || visit.asks >= MAX_ASKS) return fail(transition, state, again, { reason: 'invalid', apology });
  Object.assign(visit, { clarified: true, silences: 0, asks: visit.asks + 1 });
  transition.emit({ type: 'reprompt', reason: 'clarify', attempt: visit.misses });
  return put(transition, state, asked, [...apology, ...again.prompt]);
}

/** Puts the question again at the caller's wish, which is no failure. */
export function askAgain(
  transition: Transition,
  state: AskingState,
  asked: Asked,
  reason: 'check_in' | 'repeat',
): Next {
  if (++transition.visit.asks > MAX_ASKS) return giveUp(transition, state, reason);
  transition.visit.silences = 0;
  transition.emit({ type: 'reprompt', reason, attempt: transition.visit.misses });
  return put(transition, state, asked, [...(reason === 'check_in' ? [builtIn('checkIn')] : []), ...asked.prompt]);
}
