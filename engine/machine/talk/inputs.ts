import type { JobResult } from '../../call/job.js';
import { MAX_ASKS } from '../../call/limits.js';
import type { TimerName } from '../../call/stage.js';
import { isTalking, type TalkingCollect, type TalkState } from '../../plan/talk.js';
import { askAgain, fail, missOf, put, type Reply, SILENCE } from '../asking.js';
import type { Move, Transition } from '../transition.js';
import {
  conversationOf,
  exchangeOf,
  rememberWords,
  tellTalker,
  updateConversation,
  updateExchange,
} from './conversation.js';
import { proceed } from './course.js';
import { takeValues } from './director.js';
import { isHandlerDue } from './handlers.js';
import { awaitCut, sayHoldLine, talkQuestion } from './stages.js';
import { coerce } from './values.js';

/** How long a caller may pause between keys. */
const KEY_PAUSE_MS = 2500;
const MAX_KEYS = 32;
const REFUSING_WORDS = /\b(no|nope|nah|not|wrong|incorrect|correct|right|that|it|is|s|isn|t|sorry|quite)\b/gi;
const OVERDUE: JobResult = { status: 'unknown', message: 'No result came before the deadline.', code: 'deadline' };

/** "No, that's wrong" says nothing more, where "no, Tuesday" may hold the right value. */
const isBareRefusal = (text: string): boolean => !/[\p{L}\p{N}]/u.test(text.replace(REFUSING_WORDS, ''));

export function isBusy(transition: Transition): boolean {
  const { awaits, leaving, cutIn } = exchangeOf(transition);
  return awaits !== undefined || leaving !== undefined || cutIn || transition.visit.doubt !== undefined;
}

export function hearTalk(transition: Transition, state: TalkingCollect, reply: Reply): Move | undefined {
  const { meaning, text, key, startedAt = transition.state.now } = reply;
  const { toReadBack, askedAt = Infinity } = exchangeOf(transition);
  const [unread] = toReadBack;
  // A "yes" that waited through a verdict is not a yes to whatever was asked after it.
  const inAnswer = startedAt >= askedAt;
  updateExchange(transition, { inAnswer });
  if (unread && meaning.kind === 'answer' && !isBusy(transition)) {
    if (inAnswer) return answerReadBack(transition, state, meaning.yes, text);
    if (meaning.yes)
      return void transition.emit({ type: 'input_ignored', reason: 'before_question', heard: text ?? '' });
  }
  if (isBusy(transition) && !text)
    return void transition.emit({ type: 'input_ignored', reason: 'working', heard: key ?? '' });
  if (key !== undefined && !unread) return press(transition, state, key);
  // A cough or "hold on" does not end what is being keyed.
  if (
    exchangeOf(transition).keys &&
    ['no_match', 'check_in'].includes(meaning.kind) &&
    ++transition.visit.asks <= MAX_ASKS
  )
    return awaitKeys(transition, state);
  if (!text) return fail(transition, state, talkQuestion(transition, state), missOf(reply));
  // "Hello?" after a reprompt is a check that the line is alive. At any other time it is part of the conversation.
  if (meaning.kind === 'check_in' && transition.visit.silences > 0)
    return askAgain(transition, state, talkQuestion(transition, state), 'check_in');
  return takeWords(transition, state);
}

/** The words are in the conversation already. If they cut a reply short, the models must first know how much was heard. */
function takeWords(transition: Transition, state: TalkingCollect): Move | undefined {
  Object.assign(transition.visit, { misses: 0, silences: 0, asks: 0 });
  updateConversation(transition, { unjudged: transition.state.lastHeardSeq });
  updateExchange(transition, { keys: '' });
  if (exchangeOf(transition).cutIn) return undefined;
  if (!transition.state.speaking) return proceed(transition, state);
  updateExchange(transition, { cutIn: true });
  return awaitCut(transition);
}

function answerReadBack(transition: Transition, state: TalkingCollect, yes: boolean, text = ''): Move | undefined {
  const [unread, ...toReadBack] = exchangeOf(transition).toReadBack;
  if (!unread) return undefined;
  transition.emit({ type: 'confirmation', about: unread.slot, yes });
  Object.assign(transition.visit, { misses: 0, silences: 0, asks: 0 });
  updateExchange(transition, { toReadBack, replied: false, ...(!yes && { chosenExit: undefined }) });
  if (yes) transition.write(unread.slot, unread.value, 'caller');
  else if (!isBareRefusal(text)) return takeWords(transition, state);
  else
    tellTalker(
      transition,
      `The caller said that the value read back for "${unread.slot}" was wrong. Ask for it again.`,
    );
  return proceed(transition, state);
}

function press(transition: Transition, state: TalkingCollect, key: string): Move | undefined {
  const keys = exchangeOf(transition).keys + (key === '#' ? '' : key);
  const shape = state.fields.find(({ slot }) => transition.slot(slot) === null)?.shape;
  updateExchange(transition, { keys });
  if (key === '#' || keys.length >= (shape && 'maxLength' in shape ? shape.maxLength : MAX_KEYS))
    return takeKeys(transition, state);
  return awaitKeys(transition, state);
}

const awaitKeys = (transition: Transition, state: TalkingCollect): undefined =>
  put(transition, state, talkQuestion(transition, state), [], { name: 'entry', afterMs: KEY_PAUSE_MS });

/** Keys that fit the first empty slot fill it with no model. Any others go to the Director as words. */
function takeKeys(transition: Transition, state: TalkingCollect): Move | undefined {
  const { keys, turns } = exchangeOf(transition);
  updateExchange(transition, { keys: '' });
  if (keys === '')
    return fail(
      transition,
      state,
      talkQuestion(transition, state),
      missOf({ meaning: { kind: 'no_match', why: { rung: 'key' } } }),
    );
  rememberWords(transition, `(The caller keyed ${keys}.)`);
  const field = state.fields.find(({ slot }) => transition.slot(slot) === null);
  const shape = field?.shape;
  const keyed = {
    enum: shape?.type === 'enum' ? shape.values.find(({ key }) => key === keys)?.name : undefined,
    yes_no: { 1: 'yes', 2: 'no' }[keys],
    digits: keys,
    code: keys,
    number: keys,
    money: keys.replace('*', '.'),
    phone: keys,
  }[String(shape?.type)];
  if (!field || keyed === undefined || coerce(transition, field, keyed) === undefined)
    return takeWords(transition, state);
  Object.assign(transition.visit, { misses: 0, silences: 0, asks: 0 });
  updateExchange(transition, { turns: turns + 1, replied: false });
  takeValues(transition, state, { [field.slot]: keyed });
  return proceed(transition, state);
}

/** A result that comes while something is being said waits for the end of it, so that no sentence is cut. */
export function settleTalk(transition: Transition, state: TalkState, result: JobResult): Move | undefined {
  transition.visit.awaitedJob = undefined;
  updateExchange(transition, { result });
  return transition.state.speaking || exchangeOf(transition).cutIn ? undefined : proceed(transition, state);
}

/** `finished`: the speech of the stage in force was played out, rather than cut. */
export function talkAudioDone(transition: Transition, state: TalkState, finished: boolean): Move | undefined {
  const { cutIn, result } = exchangeOf(transition);
  updateExchange(transition, { cutIn: false });
  const { after } = transition.state.stage;
  const eventWaits = after === 'listen' && isHandlerDue(transition);
  return cutIn || (finished && (after === 'continue' || result || eventWaits)) ? proceed(transition, state) : undefined;
}

export function talkTimeout(transition: Transition, state: TalkState, timer: TimerName): Move | undefined {
  if (exchangeOf(transition).cutIn) return talkAudioDone(transition, state, false);
  const job = transition.state.jobs.find(({ id }) => id === transition.visit.awaitedJob);
  if (timer === 'hold') return job && sayHoldLine(transition, job);
  if (timer === 'deadline') return job && settleTalk(transition, state, OVERDUE);
  if (state.kind === 'end') return undefined;
  return timer === 'entry'
    ? takeKeys(transition, state)
    : fail(transition, state, talkQuestion(transition, state), SILENCE);
}

/** An event from outside, for the plan's handlers. Its pipeline runs as soon as nothing is being said or waited for. */
export function takeEvent(transition: Transition, name: string): Move | undefined {
  const { events } = conversationOf(transition);
  updateConversation(transition, {
    events: [...events, name],
    ...(!transition.state.speaking && !isBusy(transition) && { quietSince: transition.state.now }),
  });
  const { here } = transition;
  const idle = !transition.state.speaking && !isBusy(transition) && exchangeOf(transition).toReadBack.length === 0;
  return isTalking(here) && idle ? proceed(transition, here) : undefined;
}
