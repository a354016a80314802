import type { Job } from '../job.js';
import type { Json } from '../json.js';
import { type Asked, put } from '../machine/asking.js';
import { endCall } from '../machine/ending.js';
import { sentencesOf, type Turn } from '../machine/turn.js';
import { askFor, closed, PHRASES } from '../phrases.js';
import type { Field } from '../plan.js';
import { speakReadBack } from '../read-back.js';
import { splitSentences } from '../sentences.js';
import type { Sentence, Stage, TalkerRequest } from '../stage.js';
import { conversationOf, exchangeOf, updateConversation, updateExchange } from './conversation.js';
import { writableFields } from './director.js';
import type { TalkingCollect, TalkState } from './plan.js';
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
/** Labels that make a natural "What is your ...?". A Playbook's `can_talk_now` does not. */
const ASKABLE = /^\S+$|\b(name|number|date|time|address|code)$/;

const OPEN = { kind: 'open' } as const;
const quietMs = (turn: Turn) => turn.state.now - conversationOf(turn).quietSince;

function setStage(turn: Turn, stage: Pick<Stage, 'speech' | 'after'> & Partial<Stage>): undefined {
  return turn.setStage({ bargeIn: true, listen: turn.listenFor(OPEN), ...stage });
}

/** The state's fixed line, unless it would claim the success of work that failed or has not run. */
export function verbatimOf(turn: Turn, { talk: { verbatim } }: TalkState): Sentence[] {
  const { pipelineFailed, steps } = exchangeOf(turn);
  const mindsTheResult = /\{%|\bresults\b/.test(verbatim?.text ?? '');
  return (pipelineFailed || steps.length > 0) && !mindsTheResult ? [] : turn.speak(verbatim);
}

export const sayVerbatim = (turn: Turn, speech: Sentence[]): undefined => setStage(turn, { speech, after: 'continue' });

export const awaitCut = (turn: Turn): undefined =>
  setStage(turn, { speech: [], after: 'wait', deadlineAt: turn.state.now + CUT_REPORT_MS });

/** The wait is counted from when the line fell silent, so a run of quick jobs cannot add up to dead air. */
export function awaitJob(turn: Turn, job: Job, speech: Sentence[] = []): undefined {
  const { holdAfterMs = LONGEST_QUIET_MS } = turn.plan.talk ?? {};
  const patienceMs = turn.visit.holds === 0 ? BARRIER_MS : holdAfterMs;
  turn.visit.awaitedJob = job.id;
  turn.skipping = false;
  return setStage(turn, {
    speech,
    after: 'wait',
    timer: { name: 'hold', afterMs: speech.length > 0 ? holdAfterMs : Math.max(0, patienceMs - quietMs(turn)) },
    deadlineAt: job.deadlineAt,
    holdsWords: true,
  });
}

/** The filler, then the hold line, then that and a stock line by turns. */
export function sayHoldLine(turn: Turn, job: Job): undefined {
  const { filler = PHRASES.hold, holdLine = PHRASES.stillWorking } = turn.plan.talk ?? {};
  const holds = turn.visit.holds++;
  return awaitJob(turn, job, sentencesOf(holds === 0 ? filler : holds % 2 === 1 ? holdLine : PHRASES.thanksForWaiting));
}

export const fixedQuestion = ({ ask, label, required, shape }: Field): Field['ask'] =>
  ask ?? (required && shape.type !== 'yes_no' && ASKABLE.test(label) ? { text: askFor(label) } : undefined);

/** What is said when the Talker cannot be: the first open question, else a line that invites the caller to go on. */
function fixedReply(turn: Turn, state: TalkingCollect): Sentence[] {
  const question = state.fields
    .filter(({ slot }) => turn.slot(slot) === null)
    .map(fixedQuestion)
    .find(Boolean);
  if (question) return turn.speak(question);
  if (exchangeOf(turn).turns > 0) return sentencesOf(PHRASES.sayAgain);
  return sentencesOf(turn.state.lastHeardSeq === 0 ? PHRASES.howCanIHelp : PHRASES.goOn);
}

function talkerRequest(turn: Turn, state: TalkState, fallback: Sentence[]): TalkerRequest | undefined {
  const model = state.models.talker;
  if (!model || state.talk.strict) return undefined;
  const afterMs = Math.max(0, Math.min(BARRIER_MS, LONGEST_QUIET_MS - quietMs(turn)));
  const filler = { afterMs, speech: sentencesOf(turn.plan.talk?.filler ?? PHRASES.hold) };
  return {
    model,
    ...talkerPrompt(turn, state),
    neverSay: state.talk.neverSay,
    filler,
    fallback,
    timeoutMs: TALKER_TIMEOUT_MS,
  };
}

/** The fixed line if there is one, else the Talker, else the fallback. Notes are for one reply, so they are used up. */
function wording(turn: Turn, state: TalkState, fallback: Sentence[]): Pick<Stage, 'speech' | 'talk'> {
  const verbatim = verbatimOf(turn, state);
  const talk = verbatim.length > 0 ? undefined : talkerRequest(turn, state, fallback);
  updateExchange(turn, { replied: true, askedAt: turn.state.now, saidVerbatim: verbatim.length > 0 });
  updateConversation(turn, { notes: [] });
  turn.visit.holds = 0;
  return talk ? { speech: [], talk } : { speech: verbatim.length > 0 ? verbatim : fallback };
}

export function reply(turn: Turn, state: TalkingCollect, after: 'listen' | 'continue' = 'listen'): undefined {
  turn.visit.question = { about: 'open' };
  const timer = after === 'listen' && { timer: { name: 'no_input' as const, afterMs: state.noInputAfterMs } };
  return setStage(turn, { ...wording(turn, state, fixedReply(turn, state)), after, bargeIn: state.bargeIn, ...timer });
}

/** After a failed verdict the Talker is not asked at all, which is the one sure way to have it claim nothing. */
export function replyDegraded(turn: Turn, state: TalkingCollect): undefined {
  updateExchange(turn, { replied: true });
  turn.visit.holds = 0;
  return put(turn, state, talkQuestion(turn, state), sentencesOf(PHRASES.missedThat));
}

export function farewell(turn: Turn, state: TalkState & { kind: 'end' }): undefined {
  const { speech, talk } = wording(turn, state, sentencesOf(PHRASES.goodbye));
  endCall(turn, state.outcome, speech);
  if (talk) turn.setStage({ ...turn.state.stage, talk });
}

function readBack(turn: Turn, field: Field, value: Json): Asked {
  const { slot, shape, label, confirm } = field;
  const named = choicesOf(turn, field)?.find(({ id }) => String(id) === String(value))?.name ?? value;
  const lines =
    typeof confirm === 'string'
      ? [turn.words(confirm, { value, slots: { ...turn.state.slots, [slot]: value } })]
      : [closed(`For the ${label}, I have ${speakReadBack(shape, named, turn.plan.language)}`), PHRASES.isThatRight];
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
export function talkQuestion(turn: Turn, state: TalkingCollect): Asked {
  const { toReadBack, enteredAt } = exchangeOf(turn);
  const [unread] = toReadBack;
  const field = unread && writableFields(turn, state).find(({ slot }) => slot === unread.slot);
  if (field) return readBack(turn, field, unread.value);
  const reprompts = new Set(state.reprompts.flatMap(({ text }) => splitSentences(text)));
  const replies = conversationOf(turn)
    .messages.filter(({ role, at }) => role === 'assistant' && at >= enteredAt)
    .map(({ text }) => sentencesOf(text).filter(({ text }) => !STOCK_SENTENCES.has(text) && !reprompts.has(text)));
  const prompt = replies.findLast((sentences) => sentences.length > 0) ?? fixedReply(turn, state);
  return { question: { about: 'open' }, expect: OPEN, prompt, help: prompt.slice(-1), reprompts: 'replace' };
}
