import type { Doubt } from '../call-state.js';
import type { Meaning, Why } from '../listening.js';
import { didYouMean, PHRASES } from '../phrases.js';
import type { Sentence } from '../stage.js';
import { hearsUrgent, urgentIn } from '../urgent.js';
import type { Reply } from './asking.js';
import { respond } from './hearing.js';
import { takeInterrupt } from './interrupts.js';
import { labelOf } from './menu.js';
import { settle } from './results.js';
import { isAsking, questionInForce } from './travel.js';
import { type Move, sentencesOf, type Turn } from './turn.js';
import { isOutranked } from './urgent-handling.js';

/** A prompt that says "no chest pain" on a line that echoes would otherwise be asked about for ever. */
const MAX_DOUBTS = 3;
const ANSWER_MS = 5000;

/** The `text` slot that is being dictated, and the words for it. */
function dictation({ here, visit: { question } }: Turn, meaning: Meaning | undefined) {
  if (here?.kind !== 'collect' || question?.about !== 'slot' || meaning?.kind !== 'values') return undefined;
  const field = here.fields.find(({ slot, shape }) => slot === question.slot && shape.type === 'text');
  const words = field && meaning.values[field.slot];
  return field && !field.sensitive && typeof words === 'string' ? { slot: field.slot, words } : undefined;
}

/** `otherwise` is what the same words would have meant with no urgent interrupt. */
export function takeUrgent(turn: Turn, name: string, why: Why, otherwise: Meaning | undefined): Move | undefined {
  const dictated = dictation(turn, otherwise);
  if (dictated) {
    turn.write(dictated.slot, dictated.words, 'caller');
    // The caller was cut short, so a call that comes back reads the words to them.
    if (turn.plan.interrupts.some((interrupt) => interrupt.name === name && interrupt.resume))
      turn.visit.unconfirmed = [dictated.slot, ...turn.visit.unconfirmed];
  }
  turn.state.outcome = null;
  return takeInterrupt(turn, name, why);
}

/** Keeps an outranked interrupt for its turn. Words that answer the higher one's question still do. */
export function keepForLater(turn: Turn, name: string, heard: Reply, otherwise?: Meaning): Move | undefined {
  const { state, visit } = turn;
  if (!state.outranked.includes(name)) state.outranked = [...state.outranked, name];
  turn.emit({ type: 'input_ignored', reason: 'outranked', heard: heard.key ?? heard.text ?? '' });
  if (visit.doubt) return resume(turn, visit.doubt);
  return otherwise && isAnswer(turn, otherwise) ? respond(turn, { ...heard, meaning: otherwise }) : undefined;
}

/** Takes the highest interrupt that was kept for later, if its turn has come. */
export function takeOutranked(turn: Turn): Move | undefined {
  const { plan, state, visit } = turn;
  const name = plan.interrupts.find((one) => state.outranked.includes(one.name))?.name;
  if (name === undefined || state.phase !== 'live' || visit.doubt || turn.skipping || turn.rehearsal) return undefined;
  const open = state.stage.after !== 'leave' && hearsUrgent(state.stage.listen);
  return open && !isOutranked(turn, name) ? takeUrgent(turn, name, { rung: 'urgent' }, undefined) : undefined;
}

/** Whether words that held a denial are an answer too. "No chest pain" is a message, but no name, and no "no". */
function isAnswer({ state }: Turn, meaning: Meaning): boolean {
  const { expect } = state.stage.listen;
  if (meaning.kind === 'values') return expect.kind === 'slot' && expect.asked.shape.type !== 'name';
  return expect.kind !== 'yes_no' && ['words', 'option', 'unsure'].includes(meaning.kind);
}

/** Sets the stage aside to ask whether the caller meant an urgent interrupt. */
export function raiseDoubt(turn: Turn, name: string, heard: Reply, otherwise: Meaning | undefined): Move | undefined {
  const { state, visit } = turn;
  const { stage, speaking } = state;
  const closed = state.outcome !== null || (speaking && !stage.bargeIn);
  const reply = otherwise && !closed && isAnswer(turn, otherwise) ? { ...heard, meaning: otherwise } : undefined;
  if (++visit.doubts > MAX_DOUBTS) return reply && respond(turn, reply);
  return ask(turn, { name, stage, speaking, reply, asked: 0 });
}

function ask(turn: Turn, doubt: Doubt): undefined {
  const { listen, sensitive } = doubt.stage;
  const interrupt = listen.interrupts.find(({ name }) => name === doubt.name);
  turn.setStage({
    speech: sentencesOf(interrupt ? didYouMean(labelOf(interrupt)) : '', doubt.asked > 0 ? PHRASES.yesOrNoKeys : ''),
    bargeIn: true,
    listen: { ...listen, expect: { kind: 'yes_no', otherwise: { kind: 'nothing' } } },
    after: 'listen',
    timer: { name: 'no_input', afterMs: ANSWER_MS },
    ...(sensitive && { sensitive }),
  });
  turn.visit.doubt = { ...doubt, asked: doubt.asked + 1 };
}

export function hearInDoubt(turn: Turn, doubt: Doubt, reply: Reply): Move | undefined {
  const { meaning } = reply;
  const urgent = urgentIn(doubt.stage.listen, meaning);
  const take = (name: string, why: Why) =>
    isOutranked(turn, name) ? keepForLater(turn, name, reply) : takeUrgent(turn, name, why, doubt.reply?.meaning);
  if (urgent !== undefined && meaning.kind === 'interrupt') return take(urgent, meaning.why);
  if (urgent !== undefined && urgent !== doubt.name) return ask(turn, { ...doubt, name: urgent });
  // "No, no chest pain."
  if (meaning.kind === 'answer' || meaning.why.rung === 'urgent_negated') {
    const yes = meaning.kind === 'answer' && meaning.yes;
    turn.emit({ type: 'confirmation', about: doubt.name, yes });
    return yes ? take(doubt.name, { rung: 'confirmed' }) : resume(turn, doubt);
  }
  const interrupts = meaning.kind === 'interrupt' && doubt.stage.bargeIn && !doubt.reply && !doubt.result;
  if (!interrupts) return unanswered(turn, doubt);
  resume(turn, doubt);
  return respond(turn, reply);
}

/** The caller denied it or was hardly heard, so with no yes at the second asking the call goes on. */
export const unanswered = (turn: Turn, doubt: Doubt): Move | undefined =>
  doubt.asked < 2 ? ask(turn, doubt) : resume(turn, doubt);

/** What tells the caller where they were, once the stage's own speech has been heard. */
function reminder(turn: Turn, { stage }: Doubt): Sentence[] {
  const { here } = turn;
  if (stage.after === 'wait') return [];
  if (stage.after !== 'listen' || !isAsking(here)) return stage.speech;
  return stage.timer?.name === 'entry' ? sentencesOf(PHRASES.goOn) : questionInForce(turn, here).prompt;
}

/** Puts the stage back, then deals with what had to wait: a job's result, and the words that raised the doubt. */
export function resume(turn: Turn, doubt: Doubt): Move | undefined {
  const { stage, speaking, reply, result } = doubt;
  turn.setStage(speaking ? stage : { ...stage, talk: undefined, speech: reminder(turn, doubt) });
  const restored = turn.state.stage;
  if (reply || result) turn.state.speaking = false;
  const move = result && settle(turn, result);
  const next = move ?? (reply && turn.state.outcome === null ? respond(turn, reply) : undefined);
  if (!next && turn.state.stage === restored) turn.state.speaking = restored.speech.length > 0 || !!restored.talk;
  return next;
}
