import type { JobResult } from '../job.js';
import { MAX_JOBS } from '../limits.js';
import { put } from '../machine/asking.js';
import { apologise } from '../machine/ending.js';
import { takeInterrupt } from '../machine/interrupts.js';
import { startJob } from '../machine/jobs.js';
import { endDetour } from '../machine/routes.js';
import type { Move, Turn } from '../machine/turn.js';
import { PHRASES } from '../phrases.js';
import { conversationOf, exchangeOf, updateConversation, updateExchange } from './conversation.js';
import { directorRequest, isInDetour, readVerdict, takeValues } from './director.js';
import { chosenExit, exitByCondition, exitOnYes, isNewMove, leave, recordVerdict, takeFailurePath } from './exits.js';
import { beginHandler } from './handlers.js';
import type { TalkingCollect, TalkState } from './plan.js';
import { awaitJob, farewell, reply, replyDegraded, talkQuestion } from './stages.js';
import { runSteps, settleStep } from './tools.js';

const FAILURES_ALLOWED = 2;
const NO_DIRECTOR: JobResult = { status: 'not_started', message: 'No model is configured for the Director.' };

export function enterTalk(turn: Turn, state: TalkState, resumed: boolean): Move | undefined {
  if (state.kind === 'collect' && state.fresh && !resumed)
    for (const { slot } of state.fields) turn.write(slot, null, 'fresh');
  updateExchange(turn, { resumed, steps: state.talk.steps });
  return proceed(turn, state);
}

const hasUnjudgedWords = (turn: Turn) => conversationOf(turn).unjudged === turn.state.lastHeardSeq;

/** Does whatever is due next. Everything that an open conversation waits for comes back here. */
export function proceed(turn: Turn, state: TalkState): Move | undefined {
  const { awaits, result, leaving } = exchangeOf(turn);
  if (leaving) return leaving;
  if (awaits) {
    const job = turn.state.jobs.find(({ id }) => id === turn.visit.awaitedJob);
    if (job && !result) return awaitJob(turn, job);
    updateExchange(turn, { awaits: undefined, result: undefined });
    if (result && awaits === 'verdict' && state.kind === 'collect') return settleVerdict(turn, state, result);
    const stop = result && settleStep(turn, state, result);
    if (stop) return stop.move;
  }
  if (state.kind === 'collect' && exchangeOf(turn).toReadBack.length > 0) {
    if (hasUnjudgedWords(turn)) return judge(turn, state);
    updateExchange(turn, { askedAt: turn.state.now });
    return put(turn, state, talkQuestion(turn, state));
  }
  do {
    const stop = runSteps(turn, state);
    if (stop) return stop.move;
  } while (beginHandler(turn));
  return state.kind === 'end' ? farewell(turn, state) : decide(turn, state);
}

function decide(turn: Turn, state: TalkingCollect): Move | undefined {
  const { turns, replied, lingered } = exchangeOf(turn);
  const { auto, maxTurns } = state.talk;
  // A Playbook's detour lasts for one turn of the caller's, unless they ask for it again.
  if (isInDetour(turn) && turns > lingered) return endDetour(turn);
  const judged = chosenExit(turn, state);
  if (judged) return leave(turn, state, judged, 'director');
  const conditional = exitByCondition(turn, state);
  if (conditional) return leave(turn, state, conditional, 'next');
  if (auto && exchangeOf(turn).steps.length === 0 && isNewMove(turn, auto.to)) return leave(turn, state, auto, 'next');
  if (turns >= maxTurns) return takeFailurePath(turn, state, 'turn_budget');
  if (hasUnjudgedWords(turn)) return judge(turn, state);
  return replied ? put(turn, state, talkQuestion(turn, state), []) : reply(turn, state);
}

/** Starts a turn. Under a soft gate the Talker answers at once, unless the last verdict failed. */
function judge(turn: Turn, state: TalkingCollect): Move | undefined {
  const { messages, failures } = conversationOf(turn);
  const { turns, toReadBack, inAnswer } = exchangeOf(turn);
  updateConversation(turn, { unjudged: undefined });
  updateExchange(turn, {
    turns: turns + 1,
    replied: false,
    toReadBack: turns >= state.talk.maxTurns ? [] : toReadBack,
  });
  const words = messages.findLast(({ role }) => role === 'user')?.text ?? '';
  const agreed =
    inAnswer && toReadBack.length === 0 && turn.state.detours.length === 0 && exitOnYes(turn, state, words);
  if (agreed) return leave(turn, state, agreed, 'director');
  if (turns >= state.talk.maxTurns) return takeFailurePath(turn, state, 'turn_budget');
  if (turn.state.jobCount >= MAX_JOBS) return apologise(turn, 'limit_reached', PHRASES.mustEnd);
  const { director } = state.models;
  if (!director || !turn.plan.talk) return settleVerdict(turn, state, NO_DIRECTOR);
  const request = directorRequest(turn, state, director);
  if (!request) return decide(turn, state);
  const job = startJob(turn, { kind: 'verdict', request }, turn.plan.talk.verdictDeadlineMs);
  updateExchange(turn, { awaits: 'verdict' });
  turn.visit.awaitedJob = job.id;
  const atOnce = state.talk.gate === 'soft' && failures === 0 && toReadBack.length === 0;
  return atOnce ? reply(turn, state, 'continue') : awaitJob(turn, job);
}

function settleVerdict(turn: Turn, state: TalkingCollect, result: JobResult): Move | undefined {
  const verdict = readVerdict(turn, state, result);
  if (typeof verdict === 'string') {
    const failures = conversationOf(turn).failures + 1;
    updateConversation(turn, { failures });
    turn.emit({ type: 'warning', code: 'model_degraded', message: verdict });
    if (failures >= FAILURES_ALLOWED) return takeFailurePath(turn, state, 'director_failed');
    if (exchangeOf(turn).turns >= state.talk.maxTurns) return takeFailurePath(turn, state, 'turn_budget');
    return hasUnjudgedWords(turn) ? judge(turn, state) : replyDegraded(turn, state);
  }
  updateConversation(turn, { failures: 0 });
  takeValues(turn, state, verdict.slots);
  const interrupt = turn.plan.interrupts.find(({ name }) => name === verdict.interrupt);
  if (interrupt && interrupt.to !== state.name) return takeInterrupt(turn, interrupt.name, { rung: 'director' });
  if (interrupt) {
    updateExchange(turn, { lingered: exchangeOf(turn).turns });
    return proceed(turn, state);
  }
  if (verdict.advance === undefined) recordVerdict(turn, state, 'director', undefined);
  updateExchange(turn, { chosenExit: verdict.advance });
  // What the Talker said under a soft gate did not know of these.
  if (conversationOf(turn).notes.length > 0) updateExchange(turn, { replied: false });
  return proceed(turn, state);
}
