import type { InputBody } from '../call/input.js';
import type { Meaning } from '../call/listening.js';
import { urgentIn } from '../call/urgent.js';
import { isTalking } from '../plan/talk.js';
import { maskText, maskValues } from '../sealed.js';
import {
  type AskingState,
  askAgain,
  clarify,
  type Failure,
  fail,
  isLastAttempt,
  type Reply,
  SILENCE,
} from './asking.js';
import { chooseQuestion, hearChoose } from './choose.js';
import { failInCollect, hearCollect } from './collect.js';
import { takeInterrupt } from './interrupts.js';
import { rememberWords } from './talk/conversation.js';
import { hearTalk } from './talk/inputs.js';
import type { Move, Transition } from './transition.js';
import { isAsking, questionInForce, skipAhead } from './travel.js';
import { hearInDoubt, keepForLater, raiseDoubt, takeUrgent } from './urgent.js';
import { isOutranked } from './urgent-handling.js';

type CallerInput = Extract<InputBody, { type: 'dtmf' | 'transcript' }>;

function masked(meaning: Meaning): Meaning {
  if (meaning.kind === 'values') return { ...meaning, values: maskValues(meaning.values) };
  if (meaning.kind !== 'partial') return meaning;
  return { ...meaning, entry: maskText(meaning.entry), ...(meaning.held && { held: maskValues(meaning.held) }) };
}

function record(transition: Transition, input: CallerInput): void {
  const common = { meaning: masked(input.meaning), causal_visit_id: input.began };
  if (input.type === 'dtmf') {
    transition.emit({ type: 'key_pressed', key: input.key, ...common });
    return;
  }
  const { text, alternatives = [], confidence = null, source, startedAt, endedAt } = input;
  transition.emit({
    type: 'transcription',
    text,
    alternatives,
    confidence,
    source,
    started_at: startedAt,
    ended_at: endedAt,
    ...common,
  });
}

function ignore(transition: Transition, reason: string, { key, text }: Reply): undefined {
  transition.emit({ type: 'input_ignored', reason, heard: key ?? text ?? '' });
}

export function hear(transition: Transition, input: CallerInput): Move | undefined {
  const { state, visit } = transition;
  const { meaning } = input;
  const reply: Reply =
    input.type === 'dtmf' ? { meaning, key: input.key } : { meaning, text: input.text, startedAt: input.startedAt };
  record(transition, input);
  if (state.phase !== 'live') return ignore(transition, state.outcome === null ? 'not_started' : 'call_over', reply);
  const urgent = state.stage.after === 'leave' ? undefined : urgentIn(state.stage.listen, meaning);
  if (urgent === undefined && !visit.doubt) {
    if (state.outcome !== null) return ignore(transition, 'call_over', reply);
    if (state.speaking && !state.stage.bargeIn) return ignore(transition, 'no_barge_in', reply);
  }
  Object.assign(state, { lastHeardSeq: state.seq, unattendedVisits: 0, errorsInARow: 0 });
  if (visit.doubt) return hearInDoubt(transition, visit.doubt, reply);
  rememberWords(transition, reply.text ?? '');
  if (urgent === undefined) return respond(transition, reply);
  const otherwise = input.type === 'transcript' ? input.otherwise : undefined;
  if (meaning.kind !== 'interrupt') return raiseDoubt(transition, urgent, reply, otherwise);
  return isOutranked(transition, urgent)
    ? keepForLater(transition, urgent, reply, input.began === visit.id ? otherwise : undefined)
    : takeUrgent(transition, urgent, meaning.why, otherwise);
}

/** Acts on an input that the stage in force admits. */
export function respond(transition: Transition, reply: Reply): Move | undefined {
  const { here } = transition;
  const { meaning } = reply;
  if (meaning.kind === 'interrupt')
    return takeInterrupt(transition, meaning.name, meaning.why) ?? ignore(transition, 'interrupt_off', reply);
  if (isAsking(here)) return answer(transition, here, reply);
  if (here?.kind !== 'say') return ignore(transition, 'working', reply);
  if (meaning.kind === 'check_in') return ignore(transition, 'check_in', reply);

  if (!skipAhead(transition, here)) return ignore(transition, 'nothing_listening', reply);
  const reached = transition.here;
  // The caller has not heard the question yet, so words that answer nothing are no failed attempt.
  if (!isAsking(reached) || meaning.kind === 'no_match') return undefined;
  return answer(transition, reached, reply);
}

export function answer(transition: Transition, state: AskingState, reply: Reply): Move | undefined {
  if (state.kind === 'collect' && isTalking(state)) return hearTalk(transition, state, reply);
  if (reply.meaning.kind === 'check_in')
    return askAgain(transition, state, questionInForce(transition, state), 'check_in');
  // A Collect decides what its last attempt comes to, since an optional slot is passed over.
  const last = state.kind === 'collect' && transition.visit.clarified && isLastAttempt(transition, state);
  if (reply.meaning.kind === 'clarify' && !last)
    return clarify(transition, state, questionInForce(transition, state), reply.meaning);
  return state.kind === 'choose' ? hearChoose(transition, state, reply) : hearCollect(transition, state, reply);
}

export function silence(transition: Transition, state: AskingState): Move | undefined {
  return state.kind === 'choose'
    ? fail(transition, state, chooseQuestion(transition, state), SILENCE)
    : failInCollect(transition, state, SILENCE);
}

/** What the caller could not hear is not theirs to confirm. It is said again, and must be heard out. */
export function unheard(transition: Transition, state: AskingState): Move | undefined {
  const failure = { reason: 'no_input', apology: [] } satisfies Failure;
  const move =
    state.kind === 'collect' && !isTalking(state)
      ? failInCollect(transition, state, failure)
      : fail(transition, state, questionInForce(transition, state), failure);
  const { stage } = transition.state;
  if (!move && stage.listen.expect.kind === 'yes_no') transition.state.stage = { ...stage, bargeIn: false };
  return move;
}
