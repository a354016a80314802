import type { AudioDone, Input, Notice } from '../input.js';
import { PHRASES } from '../phrases.js';
import { maskText } from '../sealed.js';
import { rememberSpeech } from '../talk/conversation.js';
import { talkAudioDone, talkTimeout } from '../talk/inputs.js';
import { isTalking } from '../talk/plan.js';
import { obey } from './commands.js';
import { apologise, lineGone } from './ending.js';
import { answer, hear, silence, unheard } from './hearing.js';
import { sayHold } from './jobs.js';
import { answeredBy, attach, beep, begin } from './opening.js';
import { settle, takeResult } from './results.js';
import { follow } from './routes.js';
import { isAsking, travel } from './travel.js';
import type { Move, Turn } from './turn.js';
import { resume, unanswered } from './urgent.js';

const isUnderWay = ({ state }: Turn): boolean => state.phase !== 'over' && state.outcome === null;
/** Also while an End's own tools run, which is after the outcome has been fixed. */
const isHeldOpen = (turn: Turn): boolean =>
  isUnderWay(turn) || (turn.state.phase !== 'over' && turn.state.stage.after === 'wait');

export function apply(turn: Turn, input: Input): Move | undefined {
  switch (input.type) {
    case 'attach':
      return attach(turn, input.transport);
    case 'dtmf':
    case 'transcript':
      return hear(turn, input);
    case 'audio_done':
      return audioDone(turn, input);
    case 'timeout':
      return timeout(turn, input);
    case 'result':
      return takeResult(turn, input.job, input.result);
    case 'answered_by':
      return answeredBy(turn, input.by);
    case 'beep':
      return beep(turn);
    case 'command':
      return obey(turn, input.command);
    case 'fault':
      turn.emit({ type: 'error', message: input.message });
      return isUnderWay(turn) ? apologise(turn, 'error', PHRASES.trouble) : undefined;
    case 'hangup':
      // A message that said "no chest pain" must not be lost because its caller did not stay to be asked.
      if (turn.visit.doubt?.reply && turn.state.phase === 'live') travel(turn, resume(turn, turn.visit.doubt));
      return lineGone(turn, input);
    case 'notice':
      return notice(turn, input);
  }
}

function audioDone(turn: Turn, { stage, how, played }: AudioDone): Move | undefined {
  const { state, here } = turn;
  const stale = stage !== state.stage.id || state.phase === 'over';
  const clips = played.map(({ text, startedAt, playedMs, lengthMs, source }) => {
    return { text: maskText(text), started_at: startedAt, played_ms: playedMs, length_ms: lengthMs, source };
  });
  turn.emit({ type: 'audio_done', stage_id: stage, how, played: clips, stale });
  if (how === 'timer')
    turn.emit({
      type: 'warning',
      code: 'acknowledgement_missing',
      message: 'The far end never reported the end of the audio.',
    });
  rememberSpeech(turn, played);
  const finished = !stale && how !== 'cut';
  if (finished) state.speaking = false;
  if (turn.visit.doubt) return undefined;
  const unconfirmable = finished && how === 'failed' && state.stage.listen.expect.kind === 'yes_no';
  if (unconfirmable && isAsking(here) && isUnderWay(turn)) return unheard(turn, here);
  if (isTalking(here) && isHeldOpen(turn)) return talkAudioDone(turn, here, finished);
  if (!finished) return undefined;
  return here?.kind === 'say' && state.stage.after === 'continue' ? follow(turn, here.next, 'next') : undefined;
}

function timeout(turn: Turn, { stage, timer, meaning }: Extract<Input, { type: 'timeout' }>): Move | undefined {
  const { state, here } = turn;
  const { doubt } = turn.visit;
  const running = timer === 'deadline' ? state.stage.deadlineAt !== undefined : state.stage.timer?.name === timer;
  const stale = stage !== state.stage.id || !running || !(isHeldOpen(turn) || doubt);
  turn.emit({ type: 'timeout', stage_id: stage, timer, stale });
  if (stale) return undefined;
  if (doubt) return unanswered(turn, doubt);
  if (state.phase === 'detecting') return begin(turn);
  if (isTalking(here)) return talkTimeout(turn, here, timer);
  if (timer === 'hold') return sayHold(turn);
  if (timer === 'deadline')
    return settle(turn, { status: 'unknown', message: 'No result came before the deadline.', code: 'deadline' });
  if (!isAsking(here)) return undefined;
  return meaning ? answer(turn, here, { meaning }) : silence(turn, here);
}

function notice(turn: Turn, input: Notice): undefined {
  if (input.about === 'model') turn.emit({ type: 'model_called', ...input.use });
  else if (input.about === 'ignored') turn.emit({ type: 'input_ignored', reason: input.reason, heard: input.heard });
  else if (input.about === 'warning') turn.emit({ type: 'warning', code: input.code, message: input.message });
  else turn.emit({ type: 'gap', reason: input.reason });
}
