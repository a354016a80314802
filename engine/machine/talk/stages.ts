import type { Job } from '../../call/job.js';
import type { Sentence, Stage, TalkerRequest } from '../../call/stage.js';
import type { Json } from '../../json.js';
import { speakReadBack } from '../../languages/english/speaking/read-back.js';
import { askFor, closed, PHRASES } from '../../languages/english/speaking/sentences.js';
import type { Field } from '../../plan/plan.js';
import type { TalkingCollect, TalkState } from '../../plan/talk.js';
import { splitSentences } from '../../wording/sentences.js';
import { type Asked, put } from '../asking.js';
import { endCall } from '../ending.js';
import { sentencesOf, type Transition } from '../transition.js';
import { conversationOf, exchangeOf, updateConversation, updateExchange } from './conversation.js';
import { writableFields } from './director.js';
import { talkerPrompt } from './talker.js';
import { choicesOf } from './values.js';

/** How long a caller waits for a verdict, or for the Talker's first words, before the filler is said. */
const BARRIER_MS = 1500;
/** A caller who hears nothing for four seconds thinks that the line is dead, and ending their turn takes one. */
export const LONGEST_QUIET_MS = 3000;
/** With the filler said meanwhile, this leaves no longer silence than the one above. */
const TALKER_TIMEOUT_MS = 4500;
/** The line reports a cut at once; this only bounds the wait. */
const CUT_REPORT_MS = 250;
/** Labels that make a natural "What is your ...?". `can_talk_now` does not. */
const ASKABLE = /^\S+$|\b(name|number|date|time|address|code)$/;

const OPEN = { kind: 'open' } as const;
const quietMs = (transition: Transition) => transition.state.now - conversationOf(transition).quietSince;

function setStage(transition: Transition, stage: Pick<Stage, 'speech' | 'after'> & Partial<Stage>): undefined {
  return transition.setStage({ bargeIn: true, listen: transition.listenFor(OPEN), ...stage });
}

/** The state's fixed line, unless it would claim the success of work that failed or has not run. */
export function verbatimOf(transition: Transition, { talk: { verbatim } }: TalkState): Sentence[] {
  const { pipelineFailed, steps } = exchangeOf(transition);
  const mindsTheResult = /\{%|\bresults\b/.test(verbatim?.text ?? '');
  return (pipelineFailed || steps.length > 0) && !mindsTheResult ? [] : transition.speak(verbatim);
}

export const sayVerbatim = (transition: Transition, speech: Sentence[]): undefined =>
  setStage(transition, { speech, after: 'continue' });

export const awaitCut = (transition: Transition): undefined =>
  setStage(transition, { speech: [], after: 'wait', deadlineAt: transition.state.now + CUT_REPORT_MS });

/** The wait is counted from when the line fell silent, so a run of quick jobs cannot add up to dead air. */
export function awaitJob(transition: Transition, job: Job, speech: Sentence[] = []): undefined {
  const { holdAfterMs = LONGEST_QUIET_MS } = transition.plan.talk ?? {};
  const patienceMs = transition.visit.holds === 0 ? BARRIER_MS : holdAfterMs;
  transition.visit.awaitedJob = job.id;
  transition.skipping = false;
  return setStage(transition, {
    speech,
    after: 'wait',
    timer: { name: 'hold', afterMs: speech.length > 0 ? holdAfterMs : Math.max(0, patienceMs - quietMs(transition)) },
    deadlineAt: job.deadlineAt,
    holdsWords: true,
  });
}

/** The filler, then the hold line, then that and a stock line by turns. */
export function sayHoldLine(transition: Transition, job: Job): undefined {
  const { filler = PHRASES.hold, holdLine = PHRASES.stillWorking } = transition.plan.talk ?? {};
  const holds = transition.visit.holds++;
  return awaitJob(
    transition,
    job,
    sentencesOf(holds === 0 ? filler : holds % 2 === 1 ? holdLine : PHRASES.thanksForWaiting),
  );
}

export const fixedQuestion = ({ ask, label, required, shape }: Field): Field['ask'] =>
  ask ?? (required && shape.type !== 'yes_no' && ASKABLE.test(label) ? { text: askFor(label) } : undefined);

/** What is said when the Talker cannot be: the first open question, else a line that invites the caller to go on. */
function fixedReply(transition: Transition, state: TalkingCollect): Sentence[] {
  const question = state.fields
    .filter(({ slot }) => transition.slot(slot) === null)
    .map(fixedQuestion)
    .find(Boolean);
  if (question) return transition.speak(question);
  if (exchangeOf(transition).turns > 0) return sentencesOf(PHRASES.sayAgain);
  return sentencesOf(transition.state.lastHeardSeq === 0 ? PHRASES.howCanIHelp : PHRASES.goOn);
}

function talkerRequest(transition: Transition, state: TalkState, fallback: Sentence[]): TalkerRequest | undefined {
  const model = state.models.talker;
  if (!model || state.talk.strict) return undefined;
  const afterMs = Math.max(0, Math.min(BARRIER_MS, LONGEST_QUIET_MS - quietMs(transition)));
  const filler = { afterMs, speech: sentencesOf(transition.plan.talk?.filler ?? PHRASES.hold) };
  return {
    model,
    ...talkerPrompt(transition, state),
    neverSay: state.talk.neverSay,
    filler,
    fallback,
    timeoutMs: TALKER_TIMEOUT_MS,
  };
}

/** The fixed line if there is one, else the Talker, else the fallback. Notes are for one reply, so they are used up. */
function wording(transition: Transition, state: TalkState, fallback: Sentence[]): Pick<Stage, 'speech' | 'talk'> {
  const verbatim = verbatimOf(transition, state);
  const talk = verbatim.length > 0 ? undefined : talkerRequest(transition, state, fallback);
  updateExchange(transition, { replied: true, askedAt: transition.state.now, saidVerbatim: verbatim.length > 0 });
  updateConversation(transition, { notes: [] });
  transition.visit.holds = 0;
  return talk ? { speech: [], talk } : { speech: verbatim.length > 0 ? verbatim : fallback };
}

export function reply(
  transition: Transition,
  state: TalkingCollect,
  after: 'listen' | 'continue' = 'listen',
): undefined {
  transition.visit.question = { about: 'open' };
  const timer = after === 'listen' && { timer: { name: 'no_input' as const, afterMs: state.noInputAfterMs } };
  return setStage(transition, {
    ...wording(transition, state, fixedReply(transition, state)),
    after,
    bargeIn: state.bargeIn,
    ...timer,
  });
}

/** After a failed verdict the Talker is not asked at all, which is the one sure way to have it claim nothing. */
export function replyDegraded(transition: Transition, state: TalkingCollect): undefined {
  updateExchange(transition, { replied: true });
  transition.visit.holds = 0;
  return put(transition, state, talkQuestion(transition, state), sentencesOf(PHRASES.missedThat));
}

export function farewell(transition: Transition, state: TalkState & { kind: 'end' }): undefined {
  const { speech, talk } = wording(transition, state, sentencesOf(PHRASES.goodbye));
  endCall(transition, state.outcome, speech);
  if (talk) transition.setStage({ ...transition.state.stage, talk });
}

function readBack(transition: Transition, field: Field, value: Json): Asked {
  const { slot, shape, label, confirm } = field;
  const named = choicesOf(transition, field)?.find(({ id }) => String(id) === String(value))?.name ?? value;
  const lines =
    typeof confirm === 'string'
      ? [transition.words(confirm, { value, slots: { ...transition.state.slots, [slot]: value } })]
      : [
          closed(`For the ${label}, I have ${speakReadBack(shape, named, transition.plan.language)}`),
          PHRASES.isThatRight,
        ];
  const prompt = sentencesOf(...lines);
  return {
    question: { about: 'read_back', slot },
    expect: { kind: 'yes_no', otherwise: OPEN },
    prompt,
    help: [...prompt, ...sentencesOf(PHRASES.yesOrNoKeys)],
    reprompts: 'none',
  };
}

const STOCK_SENTENCES = new Set(
  [PHRASES.noInput, PHRASES.noMatch, PHRASES.checkIn, PHRASES.missedThat].flatMap(splitSentences),
);

/** The question in force, for putting it again: a read-back, or else the last reply as it was heard. */
export function talkQuestion(transition: Transition, state: TalkingCollect): Asked {
  const { toReadBack, enteredAt } = exchangeOf(transition);
  const [unread] = toReadBack;
  const field = unread && writableFields(transition, state).find(({ slot }) => slot === unread.slot);
  if (field) return readBack(transition, field, unread.value);
  const reprompts = new Set(state.reprompts.flatMap(({ text }) => splitSentences(text)));
  const replies = conversationOf(transition)
    .messages.filter(({ role, at }) => role === 'assistant' && at >= enteredAt)
    .map(({ text }) => sentencesOf(text).filter(({ text }) => !STOCK_SENTENCES.has(text) && !reprompts.has(text)));
  const prompt = replies.findLast((sentences) => sentences.length > 0) ?? fixedReply(transition, state);
  return { question: { about: 'open' }, expect: OPEN, prompt, help: prompt.slice(-1), reprompts: 'replace' };
}
