import type { JobResult } from '../../call/job.js';
import { MAX_JOBS } from '../../call/limits.js';
import type { TalkingCollect, TalkState } from '../../plan/talk.js';
import { put } from '../asking.js';
import { apologise } from '../ending.js';
import { takeInterrupt } from '../interrupts.js';
import { startJob } from '../jobs.js';
import { endDetour } from '../routes.js';
import type { Move, Transition } from '../transition.js';
import { conversationOf, exchangeOf, updateConversation, updateExchange } from './conversation.js';
import { directorRequest, isInDetour, readVerdict, takeValues } from './director.js';
import { chosenExit, exitByCondition, exitOnYes, isNewMove, leave, recordVerdict, takeFailurePath } from './exits.js';
import { beginHandler } from './handlers.js';
import { awaitJob, farewell, reply, replyDegraded, talkQuestion } from './stages.js';
import { runSteps, settleStep } from './tools.js';

const FAILURES_ALLOWED = 2;
const NO_DIRECTOR: JobResult = { status: 'not_started', message: 'No model is configured for the Director.' };

export function enterTalk(transition: Transition, state: TalkState, resumed: boolean): Move | undefined {
  if (state.kind === 'collect' && state.fresh && !resumed)
    for (const { slot } of state.fields) transition.write(slot, null, 'fresh');
  updateExchange(transition, { resumed, steps: state.talk.steps });
  return proceed(transition, state);
}

const hasUnjudgedWords = (transition: Transition) =>
  conversationOf(transition).unjudged === transition.state.lastHeardSeq;

/** Does whatever is due next. Everything that an open conversation waits for comes back here. */
export function proceed(transition: Transition, state: TalkState): Move | undefined {
  const { awaits, result, leaving } = exchangeOf(transition);
  if (leaving) return leaving;
  if (awaits) {
    const job = transition.state.jobs.find(({ id }) => id === transition.visit.awaitedJob);
    if (job && !result) return awaitJob(transition, job);
    updateExchange(transition, { awaits: undefined, result: undefined });
    if (result && awaits === 'verdict' && state.kind === 'collect') return settleVerdict(transition, state, result);
    const stop = result && settleStep(transition, state, result);
    if (stop) return stop.move;
  }
  if (state.kind === 'collect' && exchangeOf(transition).toReadBack.length > 0) {
    if (hasUnjudgedWords(transition)) return judge(transition, state);
    updateExchange(transition, { askedAt: transition.state.now });
    return put(transition, state, talkQuestion(transition, state));
  }
  do {
    const stop = runSteps(transition, state);
    if (stop) return stop.move;
  } while (beginHandler(transition));
  return state.kind === 'end' ? farewell(transition, state) : decide(transition, state);
}

function decide(transition: Transition, state: TalkingCollect): Move | undefined {
  const { turns, replied, lingered } = exchangeOf(transition);
  const { auto, maxTurns } = state.talk;
  // Such a detour lasts for one turn of the caller's, unless they ask for it again.
  if (isInDetour(transition) && turns > lingered) return endDetour(transition);
  const judged = chosenExit(transition, state);
  if (judged) return leave(transition, state, judged, 'director');
  const conditional = exitByCondition(transition, state);
  if (conditional) return leave(transition, state, conditional, 'next');
  if (auto && exchangeOf(transition).steps.length === 0 && isNewMove(transition, auto.to))
    return leave(transition, state, auto, 'next');
  if (turns >= maxTurns) return takeFailurePath(transition, state, 'turn_budget');
  if (hasUnjudgedWords(transition)) return judge(transition, state);
  return replied ? put(transition, state, talkQuestion(transition, state), []) : reply(transition, state);
}

/** Starts a turn. Under a soft gate the Talker answers at once, unless the last verdict failed. */
function judge(transition: Transition, state: TalkingCollect): Move | undefined {
  const { messages, failures } = conversationOf(transition);
  const { turns, toReadBack, inAnswer } = exchangeOf(transition);
  updateConversation(transition, { unjudged: undefined });
  updateExchange(transition, {
    turns: turns + 1,
    replied: false,
    toReadBack: turns >= state.talk.maxTurns ? [] : toReadBack,
  });
  const words = messages.findLast(({ role }) => role === 'user')?.text ?? '';
  const agreed =
    inAnswer && toReadBack.length === 0 && transition.state.detours.length === 0 && exitOnYes(transition, state, words);
  if (agreed) return leave(transition, state, agreed, 'director');
  if (turns >= state.talk.maxTurns) return takeFailurePath(transition, state, 'turn_budget');
  if (transition.state.jobCount >= MAX_JOBS) return apologise(transition, 'job_limit', 'mustEnd');
  const { director } = state.models;
  if (!director || !transition.plan.talk) return settleVerdict(transition, state, NO_DIRECTOR);
  const request = directorRequest(transition, state, director);
  if (!request) return decide(transition, state);
  const job = startJob(transition, { kind: 'verdict', request }, transition.plan.talk.verdictDeadlineMs);
  updateExchange(transition, { awaits: 'verdict' });
  transition.visit.awaitedJob = job.id;
  const atOnce = state.talk.gate === 'soft' && failures === 0 && toReadBack.length === 0;
  return atOnce ? reply(transition, state, 'continue') : awaitJob(transition, job);
}

function settleVerdict(transition: Transition, state: TalkingCollect, result: JobResult): Move | undefined {
  const verdict = readVerdict(transition, state, result);
  if (typeof verdict === 'string') {
    const failures = conversationOf(transition).failures + 1;
    updateConversation(transition, { failures });
    transition.emit({ type: 'warning', code: 'model_degraded', message: verdict });
    if (failures >= FAILURES_ALLOWED) return takeFailurePath(transition, state, 'director_failed');
    if (exchangeOf(transition).turns >= state.talk.maxTurns) return takeFailurePath(transition, state, 'turn_budget');
    return hasUnjudgedWords(transition) ? judge(transition, state) : replyDegraded(transition, state);
  }
  updateConversation(transition, { failures: 0 });
  takeValues(transition, state, verdict.slots);
  const interrupt = transition.plan.interrupts.find(({ name }) => name === verdict.interrupt);
  if (interrupt && interrupt.to !== state.name) return takeInterrupt(transition, interrupt.name, { rung: 'director' });
  if (interrupt) {
    updateExchange(transition, { lingered: exchangeOf(transition).turns });
    return proceed(transition, state);
  }
  if (verdict.advance === undefined) recordVerdict(transition, state, 'director', undefined);
  updateExchange(transition, { chosenExit: verdict.advance });
  // What the Talker said under a soft gate did not know of these.
  if (conversationOf(transition).notes.length > 0) updateExchange(transition, { replied: false });
  return proceed(transition, state);
}
