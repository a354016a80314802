import type { InputBody } from '../input.js';
import type { Meaning } from '../listening.js';
import { maskText, maskValues } from '../sealed.js';
import { rememberWords } from '../talk/conversation.js';
import { hearTalk } from '../talk/inputs.js';
import { isTalking } from '../talk/plan.js';
import { type AskingState, askAgain, clarify, fail, isLastAttempt, type Reply, SILENCE } from './asking.js';
import { chooseQuestion, hearChoose } from './choose.js';
import { failInCollect, hearCollect } from './collect.js';
import { takeInterrupt } from './interrupts.js';
import { isAsking, questionInForce, skipAhead } from './travel.js';
import type { Move, Turn } from './turn.js';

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

export function hear(turn: Turn, input: CallerInput): Move | undefined {
  const { state, here } = turn;
  const { meaning } = input;
  const reply: Reply =
    input.type === 'dtmf' ? { meaning, key: input.key } : { meaning, text: input.text, startedAt: input.startedAt };
  const ignore = (reason: string): undefined => {
    turn.emit({ type: 'input_ignored', reason, heard: input.type === 'dtmf' ? input.key : input.text });
  };
  record(turn, input);
  if (state.phase !== 'live' || state.outcome !== null)
    return ignore(state.outcome === null ? 'not_started' : 'call_over');
  if (state.speaking && !state.stage.bargeIn) return ignore('no_barge_in');
  Object.assign(state, { lastHeardSeq: state.seq, unattendedVisits: 0, errorsInARow: 0 });
  rememberWords(turn, reply.text ?? '');

  if (meaning.kind === 'interrupt') return takeInterrupt(turn, meaning.name, meaning.why) ?? ignore('interrupt_off');
  if (isAsking(here)) return answer(turn, here, reply);
  if (here?.kind !== 'say') return ignore('working');
  if (meaning.kind === 'check_in') return ignore('check_in');

  if (!skipAhead(turn, here)) return ignore('nothing_listening');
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
