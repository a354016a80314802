import { canonicalJson, type Json } from '../json.js';
import { MAX_ASKS } from '../limits.js';
import type { Meaning } from '../listening.js';
import { PHRASES } from '../phrases.js';
import type { CollectState, Field } from '../plan.js';
import {
  type Asked,
  clarify,
  type Failure,
  fail,
  giveUp,
  isLastAttempt,
  progress,
  put,
  REFUSAL,
  type Reply,
} from './asking.js';
import { dateOvertaken, type FormQuestion, formQuestion, isEmpty, nextQuestion } from './form.js';
import { takeInterrupt } from './interrupts.js';
import { follow } from './routes.js';
import { type Move, sentencesOf, type Turn } from './turn.js';

/** How long a caller may pause between keys, or between the parts of a number. */
const ENTRY_PAUSE_MS = 3000;
/** And after "hold on": time enough to turn a card over. */
const STALL_MS = 10_000;
/** Changes in one visit. Each is asked for by the caller, so this only stops a line that says "no" for ever. */
const MAX_CORRECTIONS = 8;

/** The question in force, without any half-made entry. */
function currentQuestion({ visit: { question } }: Turn): FormQuestion {
  if (!question || question.about === 'option' || question.about === 'guess' || question.about === 'open')
    return { about: 'review' };
  return question.about === 'slot'
    ? { about: 'slot', slot: question.slot, ...(question.part && { part: question.part }) }
    : question;
}

export const collectQuestion = (turn: Turn, state: CollectState): Asked =>
  formQuestion(turn, state, currentQuestion(turn));

function fieldAsked(turn: Turn, state: CollectState): Field | undefined {
  const question = currentQuestion(turn);
  return 'slot' in question ? state.fields.find(({ slot }) => slot === question.slot) : undefined;
}

function advance(turn: Turn, state: CollectState): Move | undefined {
  const question = nextQuestion(turn, state);
  return question ? put(turn, state, formQuestion(turn, state, question)) : follow(turn, state.next, 'next');
}

export function enterCollect(turn: Turn, state: CollectState, resuming: boolean): Move | undefined {
  if (state.fresh && !resuming) for (const { slot } of state.fields) turn.write(slot, null, 'fresh');
  return advance(turn, state);
}

function skip(turn: Turn, state: CollectState, { slot }: Field): Move | undefined {
  forget(turn, slot);
  turn.visit.skipped = [...turn.visit.skipped, slot];
  Object.assign(turn.visit, { misses: 0, silences: 0, asks: 0 });
  return advance(turn, state);
}

function forget(turn: Turn, slot: string): void {
  turn.write(slot, null, 'caller');
  turn.visit.unconfirmed = turn.visit.unconfirmed.filter((name) => name !== slot);
}

/** An optional slot is passed over where a required one would end the attempt. */
function retry(turn: Turn, state: CollectState, question: FormQuestion, failure: Failure): Move | undefined {
  const field = fieldAsked(turn, state);
  const unanswered = failure.reason === 'no_input' && question.about === 'slot' && !question.part;
  if (field && !field.required && (unanswered || isLastAttempt(turn, state))) return skip(turn, state, field);
  return fail(turn, state, formQuestion(turn, state, question), failure);
}

export const failInCollect = (turn: Turn, state: CollectState, failure: Failure): Move | undefined =>
  retry(turn, state, currentQuestion(turn), failure);

/** Why the author's `valid` refuses a value, if it does. A sealed value was tried by the gateway. */
function objection(turn: Turn, { slot, valid, sensitive }: Field, value: Json): string | undefined {
  const tried = { value, slots: { ...turn.state.slots, [slot]: value } };
  return !valid || sensitive || turn.guard(valid.if, tried) ? undefined : turn.words(valid.otherwise, tried);
}

function reject(turn: Turn, state: CollectState, field: Field, reason: string, again?: FormQuestion): Move | undefined {
  forget(turn, field.slot);
  const apology = reason || (field.valid ? turn.words(field.valid.otherwise) : PHRASES.invalid);
  return retry(turn, state, again ?? { about: 'slot', slot: field.slot }, { reason: 'invalid', apology });
}

function store(turn: Turn, field: Field, value: Json, unsure: boolean): void {
  turn.write(field.slot, value, 'caller');
  const others = turn.visit.unconfirmed.filter((slot) => slot !== field.slot);
  if (field.confirm !== false || unsure) turn.visit.unconfirmed = [field.slot, ...others];
}

function takeValues(
  turn: Turn,
  state: CollectState,
  asked: Field,
  meaning: Meaning & { kind: 'values' },
): Move | undefined {
  const given = (field: Field) => (Object.hasOwn(meaning.values, field.slot) ? meaning.values[field.slot] : undefined);
  const value = given(asked);
  const rereading = currentQuestion(turn).about === 'read_back';
  const same = rereading && canonicalJson(value) === canonicalJson(turn.slot(asked.slot));
  if (rereading && (value === undefined || same) && Object.keys(meaning.values).some((slot) => slot !== asked.slot))
    return takeChanges(turn, state, meaning.values);
  if (same) return meaning.unsure ? failInCollect(turn, state, CORRECTED) : answer(turn, state, true);

  const extras = state.fields.filter((field) => field !== asked).reverse();
  const stored = extras.filter((field) => {
    const extra = given(field) ?? null;
    if (extra === null) return false;
    const replaces = !isEmpty(turn, field);
    const reason = objection(turn, field, extra);
    if (reason === undefined) store(turn, field, extra, rereading || replaces);
    // The caller no longer wants the old value, even if the new one will not do.
    else if (replaces) {
      forget(turn, field.slot);
      turn.lead = sentencesOf(reason);
    }
    return reason === undefined;
  });
  if (value === null && !asked.required) return skip(turn, state, asked);
  if (value === undefined || value === null) {
    return stored.length > 0 ? advance(turn, state) : retry(turn, state, currentQuestion(turn), MISS);
  }
  // "I heard yes" would not say to what, so the question itself is put again.
  if (meaning.unsure && asked.shape.type === 'yes_no' && !rereading && typeof asked.confirm !== 'string')
    return turn.visit.clarified
      ? failInCollect(turn, state, { reason: 'invalid', apology: PHRASES.toBeSure })
      : clarify(turn, state, collectQuestion(turn, state), {
          kind: 'clarify',
          reply: PHRASES.toBeSure,
          why: meaning.why,
        });
  const reason = objection(turn, asked, value);
  if (reason !== undefined) {
    const interrupt = meaning.orInterrupt && takeInterrupt(turn, meaning.orInterrupt, meaning.why);
    return interrupt || reject(turn, state, asked, reason);
  }
  store(turn, asked, value, rereading || meaning.unsure === true);
  const overtaken = dateOvertaken(turn, state, asked)?.slot;
  if (overtaken) turn.visit.unconfirmed = [...new Set([...turn.visit.unconfirmed, overtaken])];
  if (rereading) return readCorrection(turn, state, asked);
  if (!turn.visit.unconfirmed.includes(asked.slot)) progress(turn);
  return advance(turn, state);
}

const MISS: Failure = { reason: 'no_match', apology: PHRASES.noMatch };
const CORRECTED: Failure = { reason: 'refused', apology: '' };

/** A correction uses up an attempt, but is read back even if it was the last. An address has many parts to correct. */
function readCorrection(turn: Turn, state: CollectState, { shape }: Field): Move | undefined {
  const { visit } = turn;
  const free = shape.type === 'address' || (isLastAttempt(turn, state) && visit.misses < state.attempts);
  if (!free || ++visit.corrections > MAX_CORRECTIONS) return failInCollect(turn, state, CORRECTED);
  if (shape.type !== 'address') visit.misses = state.attempts;
  return put(turn, state, collectQuestion(turn, state));
}

/** Waits for the rest of an entry, or asks for the next part of a value. */
function takePartial(
  turn: Turn,
  state: CollectState,
  { slot, endSilenceMs = 0 }: Field,
  { entry, stalled, held, ask }: Meaning & { kind: 'partial' },
): Move | undefined {
  const { visit } = turn;
  const before = visit.question?.about === 'slot' ? visit.question : undefined;
  // Starting a new entry at a read-back replaces the value that was being read back.
  forget(turn, slot);
  if (held !== undefined && ask !== undefined) {
    const question: FormQuestion = { about: 'slot', slot, part: { held, ask } };
    const nothingNew = canonicalJson(held) === canonicalJson(before?.part?.held);
    if (nothingNew || ++visit.asks > MAX_ASKS) return retry(turn, state, question, { reason: 'invalid', apology: '' });
    Object.assign(visit, { misses: 0, silences: 0 });
    return put(turn, state, formQuestion(turn, state, question));
  }
  // Words that add nothing keep the entry, but a television must not keep it for ever.
  if (entry === before?.entry && ++visit.asks > MAX_ASKS) return failInCollect(turn, state, MISS);
  const asked = formQuestion(turn, state, { about: 'slot', slot, entry, ...(before?.part && { part: before.part }) });
  const afterMs = Math.max(endSilenceMs, ENTRY_PAUSE_MS, stalled ? STALL_MS : 0);
  return put(turn, state, asked, [], { name: 'entry', afterMs });
}

function correct(turn: Turn, state: CollectState, slot: string): Move | undefined {
  const { visit } = turn;
  if (++visit.corrections > MAX_CORRECTIONS) return giveUp(turn, state, 'refused');
  forget(turn, slot);
  visit.skipped = visit.skipped.filter((name) => name !== slot);
  visit.declinedOffers = [...visit.declinedOffers, slot];
  progress(turn);
  return advance(turn, state);
}

/** New values, given at a review or at another slot's read-back. Each is heard again before it counts. */
function takeChanges(turn: Turn, state: CollectState, values: Record<string, Json>): Move | undefined {
  const { visit } = turn;
  const { about } = currentQuestion(turn);
  if (about === 'review') turn.emit({ type: 'confirmation', about, yes: false });
  if (++visit.corrections > MAX_CORRECTIONS) return giveUp(turn, state, 'refused');
  for (const field of state.fields.filter(({ slot }) => Object.hasOwn(values, slot)).reverse()) {
    const value = values[field.slot] ?? null;
    const reason = objection(turn, field, value);
    visit.skipped = visit.skipped.filter((slot) => slot !== field.slot);
    // An author's own review may leave the value out.
    if (reason === undefined) store(turn, field, value, state.review !== true);
    else {
      forget(turn, field.slot);
      turn.lead = sentencesOf(reason);
    }
  }
  progress(turn);
  return advance(turn, state);
}

function answer(turn: Turn, state: CollectState, yes: boolean): Move | undefined {
  const question = currentQuestion(turn);
  const field = fieldAsked(turn, state);
  if (question.about === 'slot' || question.about === 'correction') return retry(turn, state, question, MISS);
  if (question.about !== 'offer') turn.emit({ type: 'confirmation', about: field?.slot ?? 'review', yes });

  if (!field) {
    const [only, second] = state.fields;
    progress(turn);
    if (yes) return follow(turn, state.next, 'next');
    return only && !second
      ? correct(turn, state, only.slot)
      : put(turn, state, formQuestion(turn, state, { about: 'correction' }));
  }
  if (question.about === 'offer') {
    turn.visit.declinedOffers = [...turn.visit.declinedOffers, field.slot];
    const reason = yes ? objection(turn, field, question.value) : undefined;
    if (reason !== undefined) turn.lead = sentencesOf(reason);
    else if (yes) turn.write(field.slot, question.value, 'offer');
  } else if (yes) {
    turn.visit.unconfirmed = turn.visit.unconfirmed.filter((slot) => slot !== field.slot);
  } else {
    forget(turn, field.slot);
    return retry(turn, state, { about: 'slot', slot: field.slot }, REFUSAL);
  }
  progress(turn);
  return advance(turn, state);
}

export function hearCollect(turn: Turn, state: CollectState, { meaning }: Reply): Move | undefined {
  const field = fieldAsked(turn, state);
  if (meaning.kind === 'answer') return answer(turn, state, meaning.yes);
  // A key pressed alone is known to be an interrupt's only when the entry's timer fires.
  const interrupt = meaning.kind === 'interrupt' && takeInterrupt(turn, meaning.name, meaning.why);
  if (interrupt) return interrupt;
  if (!field && meaning.kind === 'option' && state.fields.some(({ slot }) => slot === meaning.name)) {
    if (currentQuestion(turn).about === 'review') turn.emit({ type: 'confirmation', about: 'review', yes: false });
    return correct(turn, state, meaning.name);
  }
  if (meaning.kind === 'values')
    return field ? takeValues(turn, state, field, meaning) : takeChanges(turn, state, meaning.values);
  if (field && meaning.kind === 'invalid') {
    const question = currentQuestion(turn);
    return reject(turn, state, field, meaning.reason, question.about === 'slot' ? question : undefined);
  }
  if (field && meaning.kind === 'partial') return takePartial(turn, state, field, meaning);
  if (!field && currentQuestion(turn).about === 'review' && meaning.kind === 'unsure')
    return answer(turn, state, false);
  return retry(turn, state, currentQuestion(turn), MISS);
}
