import type { JobResult } from '../job.js';
import { MAX_ASKS } from '../limits.js';
import { askAgain, fail, missOf, put, type Reply, SILENCE } from '../machine/asking.js';
import type { Move, Turn } from '../machine/turn.js';
import type { TimerName } from '../stage.js';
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
import { isTalking, type TalkingCollect, type TalkState } from './plan.js';
import { awaitCut, sayHoldLine, talkQuestion } from './stages.js';
import { coerce, store } from './values.js';

/** How long a caller may pause between keys. */
const KEY_PAUSE_MS = 2500;
const MAX_KEYS = 32;
const REFUSING_WORDS = /\b(no|nope|nah|not|wrong|incorrect|correct|right|that|it|is|s|isn|t|sorry|quite)\b/gi;
const OVERDUE: JobResult = { status: 'unknown', message: 'No result came before the deadline.', code: 'deadline' };

/** "No, that's wrong" says nothing more, where "no, Tuesday" may hold the right value. */
const isBareRefusal = (text: string): boolean => !/[\p{L}\p{N}]/u.test(text.replace(REFUSING_WORDS, ''));

export function isBusy(turn: Turn): boolean {
  const { awaits, leaving, cutIn } = exchangeOf(turn);
  return awaits !== undefined || leaving !== undefined || cutIn || turn.visit.doubt !== undefined;
}

export function hearTalk(turn: Turn, state: TalkingCollect, reply: Reply): Move | undefined {
  const { meaning, text, key, startedAt = turn.state.now } = reply;
  const { toReadBack, askedAt = Infinity } = exchangeOf(turn);
  const [unread] = toReadBack;
  // A "yes" that waited through a verdict is not a yes to whatever was asked after it.
  const inAnswer = startedAt >= askedAt;
  updateExchange(turn, { inAnswer });
  if (unread && meaning.kind === 'answer' && !isBusy(turn)) {
    if (inAnswer) return answerReadBack(turn, state, meaning.yes, text);
    if (meaning.yes) return void turn.emit({ type: 'input_ignored', reason: 'before_question', heard: text ?? '' });
  }
  if (isBusy(turn) && !text) return void turn.emit({ type: 'input_ignored', reason: 'working', heard: key ?? '' });
  if (key !== undefined && !unread) return press(turn, state, key);
  // A cough or "hold on" does not end what is being keyed.
  if (exchangeOf(turn).keys && ['no_match', 'check_in'].includes(meaning.kind) && ++turn.visit.asks <= MAX_ASKS)
    return awaitKeys(turn, state);
  if (!text) return fail(turn, state, talkQuestion(turn, state), missOf(reply));
  // "Hello?" after a reprompt is a check that the line is alive. At any other time it is part of the conversation.
  if (meaning.kind === 'check_in' && turn.visit.silences > 0)
    return askAgain(turn, state, talkQuestion(turn, state), 'check_in');
  return takeWords(turn, state);
}

/** The words are in the conversation already. If they cut a reply short, the models must first know how much was heard. */
function takeWords(turn: Turn, state: TalkingCollect): Move | undefined {
  Object.assign(turn.visit, { misses: 0, silences: 0, asks: 0 });
  updateConversation(turn, { unjudged: turn.state.lastHeardSeq });
  updateExchange(turn, { keys: '' });
  if (exchangeOf(turn).cutIn) return undefined;
  if (!turn.state.speaking) return proceed(turn, state);
  updateExchange(turn, { cutIn: true });
  return awaitCut(turn);
}

function answerReadBack(turn: Turn, state: TalkingCollect, yes: boolean, text = ''): Move | undefined {
  const [unread, ...toReadBack] = exchangeOf(turn).toReadBack;
  if (!unread) return undefined;
  turn.emit({ type: 'confirmation', about: unread.slot, yes });
  Object.assign(turn.visit, { misses: 0, silences: 0, asks: 0 });
  updateExchange(turn, { toReadBack, replied: false, ...(!yes && { chosenExit: undefined }) });
  if (yes) store(turn, unread.slot, unread.value, 'caller');
  else if (!isBareRefusal(text)) return takeWords(turn, state);
  else tellTalker(turn, `The caller said that the value read back for "${unread.slot}" was wrong. Ask for it again.`);
  return proceed(turn, state);
}

function press(turn: Turn, state: TalkingCollect, key: string): Move | undefined {
  const keys = exchangeOf(turn).keys + (key === '#' ? '' : key);
  const shape = state.fields.find(({ slot }) => turn.slot(slot) === null)?.shape;
  updateExchange(turn, { keys });
  if (key === '#' || keys.length >= (shape && 'maxLength' in shape ? shape.maxLength : MAX_KEYS))
    return takeKeys(turn, state);
  return awaitKeys(turn, state);
}

const awaitKeys = (turn: Turn, state: TalkingCollect): undefined =>
  put(turn, state, talkQuestion(turn, state), [], { name: 'entry', afterMs: KEY_PAUSE_MS });

/** Keys that fit the first empty slot fill it with no model. Any others go to the Director as words. */
function takeKeys(turn: Turn, state: TalkingCollect): Move | undefined {
  const { keys, turns } = exchangeOf(turn);
  updateExchange(turn, { keys: '' });
  if (keys === '')
    return fail(
      turn,
      state,
      talkQuestion(turn, state),
      missOf({ meaning: { kind: 'no_match', why: { rung: 'key' } } }),
    );
  rememberWords(turn, `(The caller keyed ${keys}.)`);
  const field = state.fields.find(({ slot }) => turn.slot(slot) === null);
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
  if (!field || keyed === undefined || coerce(turn, field, keyed) === undefined) return takeWords(turn, state);
  Object.assign(turn.visit, { misses: 0, silences: 0, asks: 0 });
  updateExchange(turn, { turns: turns + 1, replied: false });
  takeValues(turn, state, { [field.slot]: keyed });
  return proceed(turn, state);
}

/** A result that comes while something is being said waits for the end of it, so that no sentence is cut. */
export function settleTalk(turn: Turn, state: TalkState, result: JobResult): Move | undefined {
  turn.visit.awaitedJob = undefined;
  updateExchange(turn, { result });
  return turn.state.speaking || exchangeOf(turn).cutIn ? undefined : proceed(turn, state);
}

/** `finished`: the speech of the stage in force was played out, rather than cut. */
export function talkAudioDone(turn: Turn, state: TalkState, finished: boolean): Move | undefined {
  const { cutIn, result } = exchangeOf(turn);
  updateExchange(turn, { cutIn: false });
  const { after } = turn.state.stage;
  const eventWaits = after === 'listen' && isHandlerDue(turn);
  return cutIn || (finished && (after === 'continue' || result || eventWaits)) ? proceed(turn, state) : undefined;
}

export function talkTimeout(turn: Turn, state: TalkState, timer: TimerName): Move | undefined {
  if (exchangeOf(turn).cutIn) return talkAudioDone(turn, state, false);
  const job = turn.state.jobs.find(({ id }) => id === turn.visit.awaitedJob);
  if (timer === 'hold') return job && sayHoldLine(turn, job);
  if (timer === 'deadline') return job && settleTalk(turn, state, OVERDUE);
  if (state.kind === 'end') return undefined;
  return timer === 'entry' ? takeKeys(turn, state) : fail(turn, state, talkQuestion(turn, state), SILENCE);
}

/** An event from outside, for a Playbook's handlers. Its pipeline runs as soon as nothing is being said or waited for. */
export function takeEvent(turn: Turn, name: string): Move | undefined {
  const { events } = conversationOf(turn);
  updateConversation(turn, {
    events: [...events, name],
    ...(!turn.state.speaking && !isBusy(turn) && { quietSince: turn.state.now }),
  });
  const { here } = turn;
  const idle = !turn.state.speaking && !isBusy(turn) && exchangeOf(turn).toReadBack.length === 0;
  return isTalking(here) && idle ? proceed(turn, here) : undefined;
}
