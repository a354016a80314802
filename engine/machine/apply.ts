import type { AudioDone, Input, Notice } from '../call/input.js';
import { isTalking } from '../plan/talk.js';
import { maskText } from '../sealed.js';
import { obey } from './commands.js';
import { apologise, lineGone } from './ending.js';
import { answer, hear, silence, unheard } from './hearing.js';
import { sayHold } from './jobs.js';
import { answeredBy, attach, beep, begin } from './opening.js';
import { settle, takeResult } from './results.js';
import { follow } from './routes.js';
import { rememberSpeech } from './talk/conversation.js';
import { talkAudioDone, talkTimeout } from './talk/inputs.js';
import type { Move, Transition } from './transition.js';
import { isAsking, travel } from './travel.js';
import { resume, unanswered } from './urgent.js';

const isUnderWay = ({ state }: Transition): boolean => state.phase !== 'over' && state.outcome === null;
/** Also while an End's own tools run, which is after the outcome has been fixed. */
const isHeldOpen = (transition: Transition): boolean =>
  isUnderWay(transition) || (transition.state.phase !== 'over' && transition.state.stage.after === 'wait');

export function apply(transition: Transition, input: Input): Move | undefined {
  switch (input.type) {
    case 'attach':
      return attach(transition, input.transport);
    case 'dtmf':
    case 'transcript':
      return hear(transition, input);
    case 'audio_done':
      return audioDone(transition, input);
    case 'timeout':
      return timeout(transition, input);
    case 'result':
      return takeResult(transition, input.job, input.result);
    case 'answered_by':
      return answeredBy(transition, input.by);
    case 'beep':
      return beep(transition);
    case 'command':
      return obey(transition, input.command);
    case 'fault':
      transition.emit({ type: 'error', message: input.message });
      return isUnderWay(transition) ? apologise(transition, 'fault', 'trouble', input.message) : undefined;
    case 'hangup':
      // A message that said "no chest pain" must not be lost because its caller did not stay to be asked.
      if (transition.visit.doubt?.reply && transition.state.phase === 'live')
        travel(transition, resume(transition, transition.visit.doubt));
      return lineGone(transition, input);
    case 'notice':
      return notice(transition, input);
  }
}

function audioDone(transition: Transition, { stage, how, played }: AudioDone): Move | undefined {
  const { state, here } = transition;
  const stale = stage !== state.stage.id || state.phase === 'over';
  const clips = played.map(({ text, startedAt, playedMs, lengthMs, source }) => {
    return { text: maskText(text), started_at: startedAt, played_ms: playedMs, length_ms: lengthMs, source };
  });
  transition.emit({ type: 'audio_done', stage_id: stage, how, played: clips, stale });
  if (how === 'timer')
    transition.emit({
      type: 'warning',
      code: 'acknowledgement_missing',
      message: 'The far end never reported the end of the audio.',
    });
  rememberSpeech(transition, played);
  const finished = !stale && how !== 'cut';
  if (finished) state.speaking = false;
  if (transition.visit.doubt) return undefined;
  const unconfirmable = finished && how === 'failed' && state.stage.listen.expect.kind === 'yes_no';
  if (unconfirmable && isAsking(here) && isUnderWay(transition)) return unheard(transition, here);
  if (isTalking(here) && isHeldOpen(transition)) return talkAudioDone(transition, here, finished);
  if (!finished) return undefined;
  return here?.kind === 'say' && state.stage.after === 'continue' ? follow(transition, here.next, 'next') : undefined;
}

function timeout(
  transition: Transition,
  { stage, timer, meaning }: Extract<Input, { type: 'timeout' }>,
): Move | undefined {
  const { state, here } = transition;
  const { doubt } = transition.visit;
  const running = timer === 'deadline' ? state.stage.deadlineAt !== undefined : state.stage.timer?.name === timer;
  const stale = stage !== state.stage.id || !running || !(isHeldOpen(transition) || doubt);
  transition.emit({ type: 'timeout', stage_id: stage, timer, stale });
  if (stale) return undefined;
  if (doubt) return unanswered(transition, doubt);
  if (state.phase === 'detecting') return begin(transition);
  if (isTalking(here)) return talkTimeout(transition, here, timer);
  if (timer === 'hold') return sayHold(transition);
  if (timer === 'deadline')
    return settle(transition, { status: 'unknown', message: 'No result came before the deadline.', code: 'deadline' });
  if (!isAsking(here)) return undefined;
  return meaning ? answer(transition, here, { meaning }) : silence(transition, here);
}

function notice(transition: Transition, input: Notice): undefined {
  if (input.about === 'model') transition.emit({ type: 'model_called', ...input.use });
  else if (input.about === 'ignored')
    transition.emit({ type: 'input_ignored', reason: input.reason, heard: input.heard });
  else if (input.about === 'warning') transition.emit({ type: 'warning', code: input.code, message: input.message });
  else transition.emit({ type: 'gap', reason: input.reason });
}
