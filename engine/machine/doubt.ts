import type { Meaning, Why } from '../call/listening.js';
import type { Doubt, Reply } from '../call/state.js';
import { urgentIn } from '../call/urgent.js';
import { builtIn, type Speakable } from '../wording/speakable.js';
import { isOutranked, takeUrgent } from './interrupts.js';
import { labelOf } from './kinds/menu.js';
import { questionInForce, respond, settle } from './states.js';
import type { Next, Transition } from './transition.js';

/** A prompt that says "no chest pain" on a line that echoes would otherwise be asked about for ever. */
const MAX_DOUBTS = 3;
const ANSWER_MS = 5000;

/** Keeps an outranked interrupt for its turn. Words that answer the higher one's question still do. */
export function keepForLater(transition: Transition, name: string, heard: Reply, otherwise?: Meaning): Next {
  const { state, visit } = transition;
  if (!state.outranked.includes(name)) state.outranked = [...state.outranked, name];
  transition.ignore('outranked', heard);
  if (visit.doubt) return resume(transition, visit.doubt);
  return otherwise && isAnswer(transition, otherwise)
    ? respond(transition, { ...heard, meaning: otherwise })
    : undefined;
}

/** Whether words that held a denial are an answer too. "No chest pain" is a message, but no name, and no "no". */
function isAnswer({ state }: Transition, meaning: Meaning): boolean {
  const { expect } = state.stage.listen;
  if (meaning.kind === 'values') return expect.kind === 'slot' && expect.asked.shape.type !== 'name';
  return expect.kind !== 'yes_no' && ['words', 'option', 'unsure'].includes(meaning.kind);
}

/** Sets the stage aside to ask whether the caller meant an urgent interrupt. */
export function raiseDoubt(transition: Transition, name: string, heard: Reply, otherwise?: Meaning): Next {
  const { state, visit } = transition;
  const { stage, speaking } = state;
  const closed = state.outcome !== null || (speaking && !stage.bargeIn);
  const reply = otherwise && !closed && isAnswer(transition, otherwise) ? { ...heard, meaning: otherwise } : undefined;
  if (++visit.doubts > MAX_DOUBTS) return reply && respond(transition, reply);
  return ask(transition, { name, stage, speaking, reply, asked: 0 });
}

function ask(transition: Transition, doubt: Doubt): undefined {
  const { listen, sensitive } = doubt.stage;
  const interrupt = listen.interrupts.find(({ name }) => name === doubt.name);
  transition.setStage({
    speech: [
      ...(interrupt ? [builtIn('didYouMean', { label: labelOf(interrupt) })] : []),
      ...(doubt.asked > 0 ? [builtIn('yesOrNoKeys')] : []),
    ],
    bargeIn: true,
    listen: { ...listen, expect: { kind: 'yes_no', otherwise: { kind: 'nothing' } } },
    after: 'listen',
    timer: { name: 'no_input', afterMs: ANSWER_MS },
    ...(sensitive && { sensitive }),
  });
  transition.visit.doubt = { ...doubt, asked: doubt.asked + 1 };
}

export function hearInDoubt(transition: Transition, doubt: Doubt, reply: Reply): Next {
  const { meaning } = reply;
  const urgent = urgentIn(doubt.stage.listen, meaning);
  const take = (name: string, why: Why) =>
    isOutranked(transition, name)
      ? keepForLater(transition, name, reply)
      : takeUrgent(transition, name, why, doubt.reply?.meaning);
  if (urgent !== undefined && meaning.kind === 'interrupt') return take(urgent, meaning.why);
  if (urgent !== undefined && urgent !== doubt.name) return ask(transition, { ...doubt, name: urgent });
  // "No, no chest pain."
  if (meaning.kind === 'answer' || meaning.why.rung === 'urgent_negated') {
    const yes = meaning.kind === 'answer' && meaning.yes;
    transition.emit({ type: 'confirmation', about: doubt.name, yes });
    return yes ? take(doubt.name, { rung: 'confirmed' }) : resume(transition, doubt);
  }
  const interrupts = meaning.kind === 'interrupt' && doubt.stage.bargeIn && !doubt.reply && !doubt.result;
  if (!interrupts) return unanswered(transition, doubt);
  resume(transition, doubt);
  return respond(transition, reply);
}

/** The caller denied it or was hardly heard, so with no yes at the second asking the call goes on. */
export const unanswered = (transition: Transition, doubt: Doubt): Next =>
  doubt.asked < 2 ? ask(transition, doubt) : resume(transition, doubt);

/** What tells the caller where they were, once the stage's own speech has been heard. */
function reminder(transition: Transition, { stage }: Doubt): Speakable[] {
  if (stage.after === 'wait') return [];
  if (stage.after !== 'listen') return stage.speech;
  return stage.timer?.name === 'entry' ? [builtIn('goOn')] : (questionInForce(transition)?.prompt ?? stage.speech);
}

/** Puts the stage back, then deals with what had to wait: a job's result, and the words that raised the doubt. */
export function resume(transition: Transition, doubt: Doubt): Next {
  const { stage, speaking, reply, result } = doubt;
  transition.setStage(speaking ? stage : { ...stage, talk: undefined, speech: reminder(transition, doubt) });
  const restored = transition.state.stage;
  if (reply || result) transition.state.speaking = false;
  const move = result && settle(transition, result);
  const next = move ?? (reply && transition.state.outcome === null ? respond(transition, reply) : undefined);
  if (!next && transition.state.stage === restored)
    transition.state.speaking = restored.speech.length > 0 || !!restored.talk;
  return next;
}
