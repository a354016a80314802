import type { InputBody } from '../input.js';
import type { Meaning } from '../listening.js';
import { maskText, maskValues } from '../sealed.js';
import { rememberWords } from '../talk/conversation.js';
import { hearTalk } from '../talk/inputs.js';
import { isTalking } from '../talk/plan.js';
import { urgentIn } from '../urgent.js';
import { type AskingState, askAgain, clarify, fail, isLastAttempt, type Reply, SILENCE } from './asking.js';
import { chooseQuestion, hearChoose } from './choose.js';
import { failInCollect, hearCollect } from './collect.js';
import { takeInterrupt } from './interrupts.js';
import { isAsking, questionInForce, skipAhead } from './travel.js';
import type { Move, Turn } from './turn.js';
import { hearInDoubt, keepForLater, raiseDoubt, takeUrgent } from './urgent.js';
import { isOutranked } from './urgent-handling.js';

type CallerInput = Extract<InputBody, { type: 'dtmf' | 'transcript' }>;

function masked(meaning: Meaning): Meaning {
  if (meaning.kind === 'values') return { ...meaning, values: maskValues(meaning.values) };
  if (meaning.kind !== 'partial') return meaning;
  return { ...meaning, entry: maskText(meaning.entry), ...(meaning.held && { held: maskValues(meaning.held) }) };
}

function record(turn: Turn, input: CallerInput): void {
  const common = { meaning: masked(input.meaning), causal_visit_id: input.began };
  if (input.type === 'dtmf') {
    turn.emit({ type: 'key_pressed', key: input.key, ...common });
    return;
  }
  const { text, alternatives = [], confidence = null, source, startedAt, endedAt } = input;
  turn.emit({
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

function ignore(turn: Turn, reason: string, { key, text }: Reply): undefined {
  turn.emit({ type: 'input_ignored', reason, heard: key ?? text ?? '' });
}

export function hear(turn: Turn, input: CallerInput): Move | undefined {
  const { state, visit } = turn;
  const { meaning } = input;
  const reply: Reply =
    input.type === 'dtmf' ? { meaning, key: input.key } : { meaning, text: input.text, startedAt: input.startedAt };
  record(turn, input);
  if (state.phase !== 'live') return ignore(turn, state.outcome === null ? 'not_started' : 'call_over', reply);
  const urgent = state.stage.after === 'leave' ? undefined : urgentIn(state.stage.listen, meaning);
  if (urgent === undefined && !visit.doubt) {
    if (state.outcome !== null) return ignore(turn, 'call_over', reply);
    if (state.speaking && !state.stage.bargeIn) return ignore(turn, 'no_barge_in', reply);
  }
  Object.assign(state, { lastHeardSeq: state.seq, unattendedVisits: 0, errorsInARow: 0 });
  if (visit.doubt) return hearInDoubt(turn, visit.doubt, reply);
  rememberWords(turn, reply.text ?? '');
  if (urgent === undefined) return respond(turn, reply);
  const otherwise = input.type === 'transcript' ? input.otherwise : undefined;
  if (meaning.kind !== 'interrupt') return raiseDoubt(turn, urgent, reply, otherwise);
  return isOutranked(turn, urgent)
    ? keepForLater(turn, urgent, reply, input.began === visit.id ? otherwise : undefined)
    : takeUrgent(turn, urgent, meaning.why, otherwise);
}

/** Acts on an input that the stage in force admits. */
export function respond(turn: Turn, reply: Reply): Move | undefined {
  const { here } = turn;
  const { meaning } = reply;
  if (meaning.kind === 'interrupt')
    return takeInterrupt(turn, meaning.name, meaning.why) ?? ignore(turn, 'interrupt_off', reply);
  if (isAsking(here)) return answer(turn, here, reply);
  if (here?.kind !== 'say') return ignore(turn, 'working', reply);
  if (meaning.kind === 'check_in') return ignore(turn, 'check_in', reply);

  if (!skipAhead(turn, here)) return ignore(turn, 'nothing_listening', reply);
  const reached = turn.here;
  // The caller has not heard the question yet, so words that answer nothing are no failed attempt.
  if (!isAsking(reached) || meaning.kind === 'no_match') return undefined;
  return answer(turn, reached, reply);
}

export function answer(turn: Turn, state: AskingState, reply: Reply): Move | undefined {
  if (state.kind === 'collect' && isTalking(state)) return hearTalk(turn, state, reply);
  if (reply.meaning.kind === 'check_in') return askAgain(turn, state, questionInForce(turn, state), 'check_in');
  // A Collect decides what its last attempt comes to, since an optional slot is passed over.
  const last = state.kind === 'collect' && turn.visit.clarified && isLastAttempt(turn, state);
  if (reply.meaning.kind === 'clarify' && !last)
    return clarify(turn, state, questionInForce(turn, state), reply.meaning);
  return state.kind === 'choose' ? hearChoose(turn, state, reply) : hearCollect(turn, state, reply);
}

export function silence(turn: Turn, state: AskingState): Move | undefined {
  return state.kind === 'choose'
    ? fail(turn, state, chooseQuestion(turn, state), SILENCE)
    : failInCollect(turn, state, SILENCE);
}

/** What the caller could not hear is not theirs to confirm. It is said again, and must be heard out. */
export function unheard(turn: Turn, state: AskingState): Move | undefined {
  const failure = { reason: 'no_input', apology: '' } as const;
  const move =
    state.kind === 'collect' && !isTalking(state)
      ? failInCollect(turn, state, failure)
      : fail(turn, state, questionInForce(turn, state), failure);
  const { stage } = turn.state;
  if (!move && stage.listen.expect.kind === 'yes_no') turn.state.stage = { ...stage, bargeIn: false };
  return move;
}
