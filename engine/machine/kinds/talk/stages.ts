import type { Job } from '../../../call/job.js';
import type { Stage, TalkerRequest } from '../../../call/stage.js';
import type { Json } from '../../../json.js';
import { speakingOf } from '../../../languages/speaking.js';
import type { Field } from '../../../plan/plan.js';
import type { TalkingCollect, TalkState } from '../../../plan/talk.js';
import { builtIn, type Speakable } from '../../../wording/speakable.js';
import { type Asked, followUp, promptFor, put } from '../../asking.js';
import { endCall } from '../../ending.js';
import { waitForJob } from '../../jobs.js';
import type { Transition } from '../../transition.js';
import { waitingLines } from './memory.js';
import { talkerPrompt } from './talker.js';
import { choicesOf, writableFields } from './values.js';

/** How long a caller waits for a verdict, or for the Talker's first words, before the filler is said. */
const BARRIER_MS = 1500;
/** A caller who hears nothing for four seconds thinks that the line is dead, and ending their turn takes one. */
export const LONGEST_QUIET_MS = 3000;
/** With the filler said meanwhile, this leaves no longer silence than the one above. */
const TALKER_TIMEOUT_MS = 4500;
/** The line reports a cut at once; this only bounds the wait. */
const CUT_REPORT_MS = 250;

const OPEN = { kind: 'open' } as const;
const quietMs = (transition: Transition) => transition.state.now - transition.conversation.quietSince;

function setStage(transition: Transition, stage: Pick<Stage, 'speech' | 'after'> & Partial<Stage>): undefined {
  return transition.setStage({ bargeIn: true, listen: transition.listenFor(OPEN), ...stage });
}

/** The state's fixed line, unless it would claim the success of work that failed or has not run. */
export function verbatimOf(transition: Transition, { talk: { verbatim } }: TalkState): Speakable[] {
  const { failed, due } = transition.steps;
  const mindsTheResult = /\{%|\bresults\b/.test(verbatim?.text ?? '');
  return (failed || due.length > 0) && !mindsTheResult ? [] : transition.speak(verbatim);
}

export const sayVerbatim = (transition: Transition, speech: Speakable[]): undefined =>
  setStage(transition, { speech, after: 'continue' });

export const awaitCut = (transition: Transition): undefined =>
  setStage(transition, { speech: [], after: 'wait', deadlineAt: transition.state.now + CUT_REPORT_MS });

/** The wait is counted from when the line fell silent, so a run of quick jobs cannot add up to dead air. */
export function awaitJob(transition: Transition, job: Job, speech: Speakable[] = []): undefined {
  const { holdAfterMs = LONGEST_QUIET_MS } = transition.plan.talk ?? {};
  const patienceMs = transition.visit.holds === 0 ? BARRIER_MS : holdAfterMs;
  const afterMs = speech.length > 0 ? holdAfterMs : Math.max(0, patienceMs - quietMs(transition));
  return waitForJob(transition, job, speech, OPEN, afterMs);
}

/** Whether the built-in question suits a field that has no `ask`. */
export const isAskable = ({ label, required, shape }: Field, language: string): boolean =>
  required && shape.type !== 'yes_no' && speakingOf(language).canAskFor(label);

/** What is said when the Talker cannot be: the first open question, else a line that invites the caller to go on. */
function fixedReply(transition: Transition, state: TalkingCollect): Speakable[] {
  const field = transition
    .emptyAmong(state.fields)
    .find((each) => each.ask || isAskable(each, transition.plan.language));
  if (field) return promptFor(transition, field);
  if (transition.exchange.turns > 0) return [builtIn('sayAgain')];
  return [builtIn(transition.state.lastHeardSeq === 0 ? 'howCanIHelp' : 'goOn')];
}

function talkerRequest(transition: Transition, state: TalkState, fallback: Speakable[]): TalkerRequest | undefined {
  const model = state.models.talker;
  if (!model || state.talk.strict) return undefined;
  const afterMs = Math.max(0, Math.min(BARRIER_MS, LONGEST_QUIET_MS - quietMs(transition)));
  const filler = { afterMs, speech: waitingLines(transition.plan).filler };
  const { neverSay } = state.talk;
  return { model, ...talkerPrompt(transition, state), neverSay, filler, fallback, timeoutMs: TALKER_TIMEOUT_MS };
}

/** The fixed line if there is one, else the Talker, else the fallback. Notes are for one reply, so they are used up. */
function wording(transition: Transition, state: TalkState, fallback: Speakable[]): Pick<Stage, 'speech' | 'talk'> {
  const verbatim = verbatimOf(transition, state);
  const talk = verbatim.length > 0 ? undefined : talkerRequest(transition, state, fallback);
  Object.assign(transition.exchange, {
    replied: true,
    askedAt: transition.state.now,
    saidVerbatim: verbatim.length > 0,
  });
  transition.conversation.notes = [];
  transition.visit.holds = 0;
  return talk ? { speech: [], talk } : { speech: verbatim.length > 0 ? verbatim : fallback };
}

export function sayReply(transition: Transition, state: TalkingCollect, after: 'listen' | 'continue'): undefined {
  transition.visit.question = { about: 'open' };
  const timer = after === 'listen' && { timer: { name: 'no_input' as const, afterMs: state.noInputAfterMs } };
  const words = wording(transition, state, fixedReply(transition, state));
  return setStage(transition, { ...words, after, bargeIn: state.bargeIn, ...timer });
}

/** After a failed verdict the Talker is not asked at all, which is the one sure way to have it claim nothing. */
export function replyDegraded(transition: Transition, state: TalkingCollect): undefined {
  transition.exchange.replied = true;
  transition.visit.holds = 0;
  return put(transition, state, talkQuestion(transition, state), [builtIn('missedThat')]);
}

export function farewell(transition: Transition, state: TalkState & { kind: 'end' }): undefined {
  const { speech, talk } = wording(transition, state, [builtIn('goodbye')]);
  endCall(transition, state.outcome, speech);
  if (talk) transition.setStage({ ...transition.state.stage, talk });
}

function readBack(transition: Transition, field: Field, value: Json): Asked {
  const { slot, shape, label, confirm } = field;
  const named = choicesOf(transition, field)?.find(({ id }) => String(id) === String(value))?.name ?? value;
  const prompt =
    typeof confirm === 'string'
      ? transition.speak(confirm, transition.trying(slot, value))
      : [builtIn('labelledReadBack', { label, value: { shape, value: named, spelled: true } }), builtIn('isThatRight')];
  return followUp({ about: 'read_back', slot }, { kind: 'yes_no', otherwise: OPEN }, prompt, [builtIn('yesOrNoKeys')]);
}

/** The question in force, for putting it again: a read-back, or else the last reply as it was heard. */
export function talkQuestion(transition: Transition, state: TalkingCollect): Asked {
  const [unread] = transition.exchange.toReadBack;
  const field = unread && writableFields(transition, state).find(({ slot }) => slot === unread.slot);
  if (field) return readBack(transition, field, unread.value);
  const { lastReply } = transition.conversation;
  const saidHere = lastReply && lastReply.at >= transition.visit.enteredAt;
  const prompt = saidHere ? lastReply.sentences.map((text) => ({ text })) : fixedReply(transition, state);
  return { question: { about: 'open' }, expect: OPEN, prompt, help: prompt.slice(-1), reprompts: 'replace' };
}
