import type { Question, Visit } from '../call-state.js';
import { MAX_ASKS } from '../limits.js';
import type { Expectation, Meaning } from '../listening.js';
import { PHRASES } from '../phrases.js';
import type { ChooseState, CollectState } from '../plan.js';
import type { Sentence, Stage } from '../stage.js';
import { apologise } from './ending.js';
import { follow } from './routes.js';
import { type Move, sentencesOf, type Turn } from './turn.js';

export type AskingState = ChooseState | CollectState;

/** A key or an utterance, and what it was taken to mean. `text` is absent for keys. */
export interface Reply {
  meaning: Meaning;
  text?: string;
  key?: string;
  /** When the words began. */
  startedAt?: number;
}

/** A question, ready to be put or put again. */
export interface Asked {
  question: Question;
  expect: Expectation;
  prompt: Sentence[];
  /** Words for a caller who has failed twice, leaning toward the keypad. */
  help: Sentence[];
  /** How the author's `reprompts` apply: in place of the prompt, ahead of it, or not at all. */
  reprompts: 'replace' | 'lead' | 'none';
}

export function isSensitive(expect: Expectation): boolean {
  if (expect.kind === 'yes_no') return isSensitive(expect.otherwise);
  return expect.kind === 'slot' && [expect.asked, ...expect.others].some(({ sensitive }) => sensitive);
}

/** A week or a month that the caller named holds through refusals, silences and read-backs. */
function withPeriod(expect: Expectation, visit: Visit): Expectation {
  if (expect.kind === 'yes_no') return { ...expect, otherwise: withPeriod(expect.otherwise, visit) };
  if (expect.kind !== 'slot' || expect.asked.slot !== visit.countedFrom?.slot) return expect;
  return { ...expect, mentioned: { ...expect.mentioned, from: visit.countedFrom.from } };
}

export function put(
  turn: Turn,
  state: AskingState,
  asked: Asked,
  speech = asked.prompt,
  timer?: Stage['timer'],
): undefined {
  turn.visit.question = asked.question;
  turn.visit.awaitedJob = undefined;
  turn.setStage({
    speech,
    bargeIn: state.bargeIn,
    listen: turn.listenFor(withPeriod(asked.expect, turn.visit)),
    after: 'listen',
    timer: timer ?? { name: 'no_input', afterMs: state.noInputAfterMs },
    ...(isSensitive(asked.expect) && { sensitive: true }),
  });
}

/** The caller has been understood, so the next question starts with a clean slate. */
export function progress(turn: Turn): void {
  Object.assign(turn.visit, { misses: 0, silences: 0, asks: 0, clarified: false, countedFrom: undefined });
  turn.state.giveUpsInARow = 0;
}

export function giveUp(turn: Turn, state: AskingState, reason: string): Move | undefined {
  turn.emit({ type: 'gave_up', reason });
  if (!state.onGiveUp || ++turn.state.giveUpsInARow > 1) return apologise(turn, 'gave_up', PHRASES.gaveUp);
  return follow(turn, state.onGiveUp, 'on_give_up');
}

export type Failure = { reason: 'no_input' | 'no_match' | 'invalid' | 'refused'; apology: string };

export const SILENCE: Failure = { reason: 'no_input', apology: PHRASES.noInput };
export const REFUSAL: Failure = { reason: 'refused', apology: PHRASES.refused };
export const missOf = ({ text }: Reply): Failure => ({
  reason: 'no_match',
  apology: text === undefined ? PHRASES.wrongKey : PHRASES.noMatch,
});

export const isLastAttempt = ({ visit }: Turn, state: AskingState): boolean =>
  visit.misses + visit.silences + 1 >= state.attempts || visit.asks >= MAX_ASKS;

/** Climbs the reprompt ladder, or gives up at its top. */
export function fail(turn: Turn, state: AskingState, asked: Asked, { reason, apology }: Failure): Move | undefined {
  const { visit } = turn;
  if (isLastAttempt(turn, state)) return giveUp(turn, state, reason);
  visit[reason === 'no_input' ? 'silences' : 'misses']++;
  visit.asks++;
  const attempt = visit.misses + visit.silences;
  turn.emit({ type: 'reprompt', reason, attempt });
  const explained = reason === 'invalid' || reason === 'refused';
  const authored = explained || asked.reprompts === 'none' ? undefined : state.reprompts.slice(0, attempt).at(-1);
  if (authored)
    return put(turn, state, asked, [...turn.speak(authored), ...(asked.reprompts === 'lead' ? asked.prompt : [])]);
  return put(turn, state, asked, [...sentencesOf(apology), ...(attempt > 1 ? asked.help : asked.prompt)]);
}

/** Replies to words that were understood and are no answer. Only the first at a question is free. */
export function clarify(
  turn: Turn,
  state: AskingState,
  inForce: Asked,
  { reply, asks, mentioned }: Extract<Meaning, { kind: 'clarify' }>,
): Move | undefined {
  const { visit } = turn;
  const { expect } = inForce;
  const asked = mentioned && expect.kind === 'slot' ? { ...inForce, expect: { ...expect, mentioned } } : inForce;
  if (mentioned?.from && expect.kind === 'slot') visit.countedFrom = { slot: expect.asked.slot, from: mentioned.from };
  const apology = reply || PHRASES.invalid;
  const again = asks ? { ...asked, prompt: [] } : asked;
  if (visit.clarified || visit.asks >= MAX_ASKS) return fail(turn, state, again, { reason: 'invalid', apology });
  Object.assign(visit, { clarified: true, silences: 0, asks: visit.asks + 1 });
  turn.emit({ type: 'reprompt', reason: 'clarify', attempt: visit.misses });
  return put(turn, state, asked, [...sentencesOf(apology), ...again.prompt]);
}

/** Puts the question again at the caller's wish, which is no failure. */
export function askAgain(
  turn: Turn,
  state: AskingState,
  asked: Asked,
  reason: 'check_in' | 'repeat',
): Move | undefined {
  if (++turn.visit.asks > MAX_ASKS) return giveUp(turn, state, reason);
  turn.visit.silences = 0;
  turn.emit({ type: 'reprompt', reason, attempt: turn.visit.misses });
  return put(turn, state, asked, [...(reason === 'check_in' ? sentencesOf(PHRASES.checkIn) : []), ...asked.prompt]);
}
