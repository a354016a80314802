import type { JobResult } from '../../../call/job.js';
import { MAX_ASKS, MAX_JOBS } from '../../../call/limits.js';
import type { Reply } from '../../../call/state.js';
import type { SlotType } from '../../../plan/plan.js';
import { isTalking, type TalkingCollect, type TalkState } from '../../../plan/talk.js';
import { askAgain, type Failure, fail, missOf, put, resetAttempts, SILENCE, WRONG_KEY } from '../../asking.js';
import { apologise } from '../../ending.js';
import { takeInterrupt } from '../../interrupts.js';
import { nextHoldLine, OVERDUE, startJob } from '../../jobs.js';
import type { Kind } from '../../kind.js';
import { endDetour } from '../../routes.js';
import type { Next, Transition } from '../../transition.js';
import { emptyIfFresh } from '../form.js';
import { directorRequest, isInDetour, judgedExits, readVerdict } from './director.js';
import { chosenExit, exitByCondition, exitOnYes, isNewMove, leave, recordExit, takeFailurePath } from './exits.js';
import { isHandlerDue } from './handlers.js';
import { rememberWords, tellTalker, waitingLines } from './memory.js';
import { awaitCut, awaitJob, farewell, replyDegraded, sayReply, talkQuestion } from './stages.js';
import { runSteps, settleStep } from './steps.js';
import { coerce, takeValues } from './values.js';

const FAILURES_ALLOWED = 2;
const NO_DIRECTOR = 'No model is configured for the Director. Name one as "models.director" in riff.yaml.';
/** How long a caller may pause between keys. */
const KEY_PAUSE_MS = 2500;
const MAX_KEYS = 32;
const REFUSING_WORDS = /\b(no|nope|nah|not|wrong|incorrect|correct|right|that|it|is|s|isn|t|sorry|quite)\b/gi;

/** An End that the Talker words, or that has tools to run first. */
export const FAREWELL: Kind<TalkState> = {
  enter(transition, state) {
    if (state.kind === 'collect') emptyIfFresh(transition, state);
    transition.steps.due = state.talk.steps;
    return proceed(transition, state);
  },
  played,
  settle: settleInTalk,
  timeout(transition, state, timer) {
    const { awaitedJob, exchange, plan } = transition;
    const { filler, holdLine } = waitingLines(plan);
    if (exchange.cutIn) return played(transition, state, false);
    if (timer === 'hold')
      return awaitedJob && awaitJob(transition, awaitedJob, nextHoldLine(transition, filler, holdLine));
    if (timer === 'deadline') return awaitedJob && settleInTalk(transition, state, OVERDUE);
    if (state.kind === 'end') return undefined;
    return timer === 'entry' ? takeKeys(transition, state) : failInTalk(transition, state, SILENCE);
  },
};

/** A Collect that is an open conversation. */
export const TALK: Kind<TalkingCollect> = {
  ...FAREWELL,
  hear: hearTalk,
  question: talkQuestion,
  fail: failInTalk,
  repeat: (transition, state) =>
    isBusy(transition) ? undefined : askAgain(transition, state, talkQuestion(transition, state), 'repeat'),
};

function failInTalk(transition: Transition, state: TalkingCollect, failure: Failure): Next {
  return fail(transition, state, talkQuestion(transition, state), failure);
}

function isBusy({ visit, exchange, steps }: Transition): boolean {
  return Boolean(visit.awaitedJob || visit.result || visit.doubt || steps.sent || exchange.leaving || exchange.cutIn);
}

/** A result that comes while something is being said waits for the end of it, so that no sentence is cut. */
function settleInTalk(transition: Transition, state: TalkState, result: JobResult): Next {
  Object.assign(transition.visit, { awaitedJob: undefined, result });
  return transition.state.speaking || transition.exchange.cutIn ? undefined : proceed(transition, state);
}

function played(transition: Transition, state: TalkState, finished: boolean): Next {
  const { visit, exchange } = transition;
  const { after } = transition.state.stage;
  const waiting = after === 'continue' || visit.result || (after === 'listen' && isHandlerDue(transition));
  if (!exchange.cutIn && !(finished && waiting)) return undefined;
  exchange.cutIn = false;
  return proceed(transition, state);
}

/** An event from outside. Its handler runs as soon as nothing is being said or waited for. */
export function takeEvent(transition: Transition, name: string): Next {
  const { state, here, conversation, exchange } = transition;
  conversation.events = [...conversation.events, name];
  if (state.speaking || isBusy(transition)) return undefined;
  conversation.quietSince = state.now;
  return isTalking(here) && exchange.toReadBack.length === 0 ? proceed(transition, here) : undefined;
}

/** "No, that's wrong" says nothing more, where "no, Tuesday" may hold the right value. */
const isBareRefusal = (text: string): boolean => !/[\p{L}\p{N}]/u.test(text.replace(REFUSING_WORDS, ''));

function hearTalk(transition: Transition, state: TalkingCollect, reply: Reply): Next {
  const { visit, exchange } = transition;
  const { meaning, text, key, startedAt = transition.state.now } = reply;
  const [unread] = exchange.toReadBack;
  // A "yes" that waited through a verdict is not a yes to whatever was asked after it.
  exchange.inAnswer = startedAt >= (exchange.askedAt ?? Infinity);
  if (unread && meaning.kind === 'answer' && !isBusy(transition)) {
    if (exchange.inAnswer) return answerReadBack(transition, state, meaning.yes, text);
    if (meaning.yes) return transition.ignore('before_question', { text });
  }
  if (isBusy(transition) && !text) return transition.ignore('working', reply);
  if (key !== undefined && !unread) return press(transition, state, key);
  // A cough or "hold on" does not end what is being keyed.
  if (exchange.keys && ['no_match', 'check_in'].includes(meaning.kind) && ++visit.asks <= MAX_ASKS)
    return awaitKeys(transition, state);
  if (!text) return failInTalk(transition, state, missOf(reply));
  // "Hello?" after a reprompt is a check that the line is alive. At any other time it is part of the conversation.
  if (meaning.kind === 'check_in' && visit.silences > 0)
    return askAgain(transition, state, talkQuestion(transition, state), 'check_in');
  return takeWords(transition, state);
}

/** The words are in the conversation already. If they cut a reply short, the models must first know how much was heard. */
function takeWords(transition: Transition, state: TalkingCollect): Next {
  const { conversation, exchange } = transition;
  resetAttempts(transition);
  conversation.unjudged = transition.state.lastHeardSeq;
  exchange.keys = '';
  if (exchange.cutIn) return undefined;
  exchange.cutIn = transition.state.speaking;
  return exchange.cutIn ? awaitCut(transition) : proceed(transition, state);
}

function answerReadBack(transition: Transition, state: TalkingCollect, yes: boolean, text = ''): Next {
  const [unread, ...toReadBack] = transition.exchange.toReadBack;
  if (!unread) return undefined;
  transition.emit({ type: 'confirmation', about: unread.slot, yes });
  resetAttempts(transition);
  Object.assign(transition.exchange, { toReadBack, replied: false }, !yes && { chosenExit: undefined });
  const note = `The caller said that the value read back for "${unread.slot}" was wrong. Ask for it again.`;
  if (yes) transition.write(unread.slot, unread.value, 'caller');
  else if (isBareRefusal(text)) tellTalker(transition, note);
  else return takeWords(transition, state);
  return proceed(transition, state);
}

function press(transition: Transition, state: TalkingCollect, key: string): Next {
  const { exchange } = transition;
  if (key !== '#') exchange.keys += key;
  const shape = transition.emptyAmong(state.fields)[0]?.shape;
  const full = exchange.keys.length >= (shape && 'maxLength' in shape ? shape.maxLength : MAX_KEYS);
  return key === '#' || full ? takeKeys(transition, state) : awaitKeys(transition, state);
}

const awaitKeys = (transition: Transition, state: TalkingCollect): undefined =>
  put(transition, state, talkQuestion(transition, state), [], { name: 'entry', afterMs: KEY_PAUSE_MS });

/** Keys that fit the first empty slot fill it with no model. Any others go to the Director as words. */
function takeKeys(transition: Transition, state: TalkingCollect): Next {
  const { exchange } = transition;
  const { keys } = exchange;
  if (keys === '') return failInTalk(transition, state, WRONG_KEY);
  rememberWords(transition, `(The caller keyed ${keys}.)`);
  const [field] = transition.emptyAmong(state.fields);
  const keyed = field && keyedValue(field.shape, keys);
  if (!field || keyed === undefined || coerce(transition, field, keyed) === undefined)
    return takeWords(transition, state);
  resetAttempts(transition);
  Object.assign(exchange, { keys: '', turns: exchange.turns + 1, replied: false });
  takeValues(transition, state, { [field.slot]: keyed });
  return proceed(transition, state);
}

function keyedValue(shape: SlotType, keys: string): string | undefined {
  if (shape.type === 'enum') return shape.values.find(({ key }) => key === keys)?.name;
  if (shape.type === 'yes_no') return { 1: 'yes', 2: 'no' }[keys];
  if (shape.type === 'money') return keys.replace('*', '.');
  return ['digits', 'code', 'number', 'phone'].includes(shape.type) ? keys : undefined;
}

const hasUnjudgedWords = ({ conversation, state }: Transition) => conversation.unjudged === state.lastHeardSeq;

/** Does whatever is due next. Everything that an open conversation waits for comes back here. */
function proceed(transition: Transition, state: TalkState): Next {
  const { visit, exchange, steps, awaitedJob } = transition;
  if (exchange.leaving) return exchange.leaving;
  if (awaitedJob) return awaitJob(transition, awaitedJob);
  const [{ result }, { sent }] = [visit, steps];
  visit.result = steps.sent = undefined;
  if (result && !sent && state.kind === 'collect') return settleVerdict(transition, state, result);
  const routed = result && settleStep(transition, state, result);
  if (routed) return routed.move;
  if (state.kind === 'collect' && exchange.toReadBack.length > 0) {
    if (hasUnjudgedWords(transition)) return judge(transition, state);
    exchange.askedAt = transition.state.now;
    return put(transition, state, talkQuestion(transition, state));
  }
  const stop = runSteps(transition, state);
  if (stop) return stop.move;
  return state.kind === 'end' ? farewell(transition, state) : decide(transition, state);
}

function decide(transition: Transition, state: TalkingCollect): Next {
  const { turns, replied, lingered } = transition.exchange;
  const { auto, maxTurns } = state.talk;
  // Such a detour lasts for one turn of the caller's, unless they ask for it again.
  if (isInDetour(transition) && turns > lingered) return endDetour(transition);
  const judged = chosenExit(transition, state);
  if (judged) return leave(transition, state, judged, 'director');
  const conditional = exitByCondition(transition, state);
  if (conditional) return leave(transition, state, conditional, 'next');
  if (auto && transition.steps.due.length === 0 && isNewMove(transition, auto.to))
    return leave(transition, state, auto, 'next');
  if (turns >= maxTurns) return takeFailurePath(transition, state, 'turn_budget');
  if (hasUnjudgedWords(transition)) return judge(transition, state);
  return replied ? put(transition, state, talkQuestion(transition, state), []) : sayReply(transition, state, 'listen');
}

/** Starts a turn. Under a soft gate the Talker answers at once, unless the last verdict failed. */
function judge(transition: Transition, state: TalkingCollect): Next {
  const { plan, conversation, exchange } = transition;
  const spent = exchange.turns++ >= state.talk.maxTurns;
  const reading = exchange.toReadBack.length > 0;
  conversation.unjudged = undefined;
  exchange.replied = false;
  if (spent) exchange.toReadBack = [];
  const words = conversation.messages.findLast(({ role }) => role === 'user')?.text ?? '';
  const mayAgree = exchange.inAnswer && !reading && transition.state.detours.length === 0;
  const agreed = mayAgree && exitOnYes(transition, state, words);
  if (agreed) return leave(transition, state, agreed, 'director');
  if (spent) return takeFailurePath(transition, state, 'turn_budget');
  if (transition.state.jobCount >= MAX_JOBS) return apologise(transition, 'job_limit', 'mustEnd');
  const { director } = state.models;
  if (!director || !plan.talk) return settleVerdict(transition, state, { status: 'not_started', message: NO_DIRECTOR });
  const request = directorRequest(transition, state, director);
  if (!request) return decide(transition, state);
  const job = startJob(transition, { kind: 'verdict', request }, plan.talk.verdictDeadlineMs);
  transition.visit.awaitedJob = job.id;
  const atOnce = state.talk.gate === 'soft' && conversation.failures === 0 && !reading;
  return atOnce ? sayReply(transition, state, 'continue') : awaitJob(transition, job);
}

function settleVerdict(transition: Transition, state: TalkingCollect, result: JobResult): Next {
  const { plan, conversation, exchange } = transition;
  const verdict = readVerdict(transition, state, result);
  if (typeof verdict === 'string') {
    transition.warn('model_degraded', verdict);
    if (++conversation.failures >= FAILURES_ALLOWED) return takeFailurePath(transition, state, 'director_failed');
    if (exchange.turns >= state.talk.maxTurns) return takeFailurePath(transition, state, 'turn_budget');
    return hasUnjudgedWords(transition) ? judge(transition, state) : replyDegraded(transition, state);
  }
  conversation.failures = 0;
  const interrupt = plan.interrupts.find(({ name }) => name === verdict.interrupt);
  const leavingFor = interrupt && !interrupt.resume ? interrupt.to : judgedExits(state).get(verdict.advance ?? '')?.to;
  takeValues(transition, state, verdict.slots, leavingFor);
  if (interrupt && interrupt.to !== state.name) return takeInterrupt(transition, interrupt.name, { rung: 'director' });
  if (interrupt) exchange.lingered = exchange.turns;
  else {
    if (verdict.advance === undefined) recordExit(transition, state, 'director');
    exchange.chosenExit = verdict.advance;
    // What the Talker said under a soft gate did not know of these.
    if (conversation.notes.length > 0) exchange.replied = false;
  }
  return proceed(transition, state);
}
