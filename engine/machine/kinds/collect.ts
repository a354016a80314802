import { MAX_ASKS } from '../../call/limits.js';
import type { Meaning } from '../../call/listening.js';
import type { Reply } from '../../call/state.js';
import { canonicalJson, type Json, own } from '../../json.js';
import type { CollectState, Field } from '../../plan/plan.js';
import { builtIn, givenText, type Speakable } from '../../wording/speakable.js';
import {
  type Asked,
  askAgain,
  clarify,
  type Failure,
  fail,
  giveUp,
  isLastAttempt,
  MISS,
  progress,
  put,
  REFUSAL,
  resetAttempts,
} from '../asking.js';
import { takeInterrupt } from '../interrupts.js';
import type { Kind } from '../kind.js';
import { follow } from '../routes.js';
import type { Next, Transition } from '../transition.js';
import {
  dateOvertaken,
  emptyIfFresh,
  type FormQuestion,
  fieldOf,
  formQuestion,
  isEmpty,
  nextQuestion,
} from './form.js';

/** How long a caller may pause between keys, or between the parts of a number. */
const ENTRY_PAUSE_MS = 3000;
/** And after "hold on": time enough to turn a card over. */
const STALL_MS = 10_000;
/** Changes in one visit. Each is asked for by the caller, so this only stops a line that says "no" for ever. */
const MAX_CORRECTIONS = 8;

const CORRECTED: Failure = { reason: 'refused', apology: [] };

export const COLLECT: Kind<CollectState> = {
  enter(transition, state) {
    emptyIfFresh(transition, state);
    return advance(transition, state);
  },
  hear: hearCollect,
  question: collectQuestion,
  fail: failInCollect,
};

type Sensed<Name> = Extract<Meaning, { kind: Name }>;

/** The question in force, without any half-made entry. */
function currentQuestion({ visit: { question } }: Transition): FormQuestion {
  if (!question || question.about === 'option' || question.about === 'guess' || question.about === 'open')
    return { about: 'review' };
  return question.about === 'slot' ? { ...question, entry: undefined } : question;
}

function collectQuestion(transition: Transition, state: CollectState): Asked {
  return formQuestion(transition, state, currentQuestion(transition));
}

function advance(transition: Transition, state: CollectState): Next {
  const question = nextQuestion(transition, state);
  return question
    ? put(transition, state, formQuestion(transition, state, question))
    : follow(transition, state.next, 'next');
}

function skip(transition: Transition, state: CollectState, { slot }: Field): Next {
  forget(transition, slot);
  transition.visit.skipped = [...transition.visit.skipped, slot];
  resetAttempts(transition);
  return advance(transition, state);
}

function forget(transition: Transition, slot: string): void {
  transition.write(slot, null, 'caller');
  transition.visit.unconfirmed = transition.visit.unconfirmed.filter((name) => name !== slot);
}

/** An optional slot is passed over where a required one would end the attempt. */
function retry(transition: Transition, state: CollectState, question: FormQuestion, failure: Failure): Next {
  const field = fieldOf(state, currentQuestion(transition));
  const unanswered = failure.reason === 'no_input' && question.about === 'slot' && !question.part;
  if (field && !field.required && (unanswered || isLastAttempt(transition, state)))
    return skip(transition, state, field);
  return fail(transition, state, formQuestion(transition, state, question), failure);
}

function failInCollect(transition: Transition, state: CollectState, failure: Failure): Next {
  return retry(transition, state, currentQuestion(transition), failure);
}

/** Why the author's `valid` refuses a value, if it does. A sealed value was tried by the gateway. */
function objection(transition: Transition, { slot, valid, sensitive }: Field, value: Json): Speakable[] | undefined {
  const tried = transition.trying(slot, value);
  if (!valid || sensitive || transition.guard(valid.if, tried)) return undefined;
  return transition.speak(valid.otherwise, tried);
}

function reject(transition: Transition, { slot, valid }: Field, reason: Speakable[]): Failure {
  forget(transition, slot);
  const apology = reason.length > 0 ? reason : valid ? transition.speak(valid.otherwise) : [builtIn('invalid')];
  return { reason: 'invalid', apology };
}

function store(transition: Transition, field: Field, value: Json, unsure: boolean): void {
  transition.write(field.slot, value, 'caller');
  const others = transition.visit.unconfirmed.filter((slot) => slot !== field.slot);
  if (field.confirm !== false || unsure) transition.visit.unconfirmed = [field.slot, ...others];
}

function takeValues(transition: Transition, state: CollectState, asked: Field, meaning: Sensed<'values'>): Next {
  const value = own(meaning.values, asked.slot);
  const rereading = currentQuestion(transition).about === 'read_back';
  const same = rereading && canonicalJson(value) === canonicalJson(transition.slot(asked.slot));
  if (rereading && (value === undefined || same) && Object.keys(meaning.values).some((slot) => slot !== asked.slot))
    return takeChanges(transition, state, meaning.values);
  if (same) return meaning.unsure ? failInCollect(transition, state, CORRECTED) : answer(transition, state, true);

  const extras = state.fields.filter((field) => field !== asked).reverse();
  const stored = extras.filter((field) => {
    const extra = own(meaning.values, field.slot) ?? null;
    if (extra === null) return false;
    const replaces = !isEmpty(transition, field);
    const reason = objection(transition, field, extra);
    if (reason === undefined) store(transition, field, extra, rereading || replaces);
    // The caller no longer wants the old value, even if the new one will not do.
    else if (replaces) {
      forget(transition, field.slot);
      transition.lead = reason;
    }
    return reason === undefined;
  });
  if (value === null && !asked.required) return skip(transition, state, asked);
  if (value === undefined || value === null)
    return stored.length > 0 ? advance(transition, state) : failInCollect(transition, state, MISS);
  // "I heard yes" would not say to what, so the question itself is put again.
  if (meaning.unsure && asked.shape.type === 'yes_no' && !rereading && typeof asked.confirm !== 'string') {
    const apology = [builtIn('toBeSure')];
    if (transition.visit.clarified) return failInCollect(transition, state, { reason: 'invalid', apology });
    return clarify(transition, state, collectQuestion(transition, state), { reply: '' }, apology);
  }
  const reason = objection(transition, asked, value);
  if (reason !== undefined) {
    const interrupt = meaning.orInterrupt && takeInterrupt(transition, meaning.orInterrupt, meaning.why);
    return (
      interrupt || retry(transition, state, { about: 'slot', slot: asked.slot }, reject(transition, asked, reason))
    );
  }
  store(transition, asked, value, rereading || meaning.unsure === true);
  const overtaken = dateOvertaken(transition, state, asked)?.slot;
  if (overtaken) transition.visit.unconfirmed = [...new Set([...transition.visit.unconfirmed, overtaken])];
  if (rereading) return readCorrection(transition, state, asked);
  if (!transition.visit.unconfirmed.includes(asked.slot)) progress(transition);
  return advance(transition, state);
}

/** A correction uses up an attempt, but is read back even if it was the last. An address has many parts to correct. */
function readCorrection(transition: Transition, state: CollectState, { shape }: Field): Next {
  const { visit } = transition;
  const free = shape.type === 'address' || (isLastAttempt(transition, state) && visit.misses < state.attempts);
  if (!free || ++visit.corrections > MAX_CORRECTIONS) return failInCollect(transition, state, CORRECTED);
  if (shape.type !== 'address') visit.misses = state.attempts;
  return put(transition, state, collectQuestion(transition, state));
}

/** Waits for the rest of an entry, or asks for the next part of a value. */
function takePartial(transition: Transition, state: CollectState, field: Field, partial: Sensed<'partial'>): Next {
  const { slot, endSilenceMs = 0 } = field;
  const { entry, stalled, held, ask } = partial;
  const { visit } = transition;
  const before = visit.question?.about === 'slot' ? visit.question : undefined;
  // Starting a new entry at a read-back replaces the value that was being read back.
  forget(transition, slot);
  if (held !== undefined && ask !== undefined) {
    const question: FormQuestion = { about: 'slot', slot, part: { held, ask } };
    const nothingNew = canonicalJson(held) === canonicalJson(before?.part?.held);
    if (nothingNew || ++visit.asks > MAX_ASKS)
      return retry(transition, state, question, { reason: 'invalid', apology: [] });
    Object.assign(visit, { misses: 0, silences: 0 });
    return put(transition, state, formQuestion(transition, state, question));
  }
  // Words that add nothing keep the entry, but a television must not keep it for ever.
  if (entry === before?.entry && ++visit.asks > MAX_ASKS) return failInCollect(transition, state, MISS);
  const asked = formQuestion(transition, state, { about: 'slot', slot, entry, part: before?.part });
  const afterMs = Math.max(endSilenceMs, ENTRY_PAUSE_MS, stalled ? STALL_MS : 0);
  return put(transition, state, asked, [], { name: 'entry', afterMs });
}

function correct(transition: Transition, state: CollectState, slot: string): Next {
  const { visit } = transition;
  if (++visit.corrections > MAX_CORRECTIONS) return giveUp(transition, state, 'refused');
  forget(transition, slot);
  visit.skipped = visit.skipped.filter((name) => name !== slot);
  visit.declinedOffers = [...visit.declinedOffers, slot];
  progress(transition);
  return advance(transition, state);
}

/** New values, given at a review or at another slot's read-back. Each is heard again before it counts. */
function takeChanges(transition: Transition, state: CollectState, values: Record<string, Json>): Next {
  const { visit } = transition;
  const { about } = currentQuestion(transition);
  if (about === 'review') transition.emit({ type: 'confirmation', about, yes: false });
  if (++visit.corrections > MAX_CORRECTIONS) return giveUp(transition, state, 'refused');
  for (const field of state.fields.filter(({ slot }) => Object.hasOwn(values, slot)).reverse()) {
    const value = values[field.slot] ?? null;
    const reason = objection(transition, field, value);
    visit.skipped = visit.skipped.filter((slot) => slot !== field.slot);
    // An author's own review may leave the value out.
    if (reason === undefined) store(transition, field, value, state.review !== true);
    else {
      forget(transition, field.slot);
      transition.lead = reason;
    }
  }
  progress(transition);
  return advance(transition, state);
}

function answer(transition: Transition, state: CollectState, yes: boolean): Next {
  const question = currentQuestion(transition);
  const field = fieldOf(state, question);
  if (question.about === 'slot' || question.about === 'correction') return retry(transition, state, question, MISS);
  if (question.about !== 'offer') transition.emit({ type: 'confirmation', about: field?.slot ?? 'review', yes });

  if (!field) {
    const [only, second] = state.fields;
    progress(transition);
    if (yes) return follow(transition, state.next, 'next');
    return only && !second
      ? correct(transition, state, only.slot)
      : put(transition, state, formQuestion(transition, state, { about: 'correction' }));
  }
  if (question.about === 'offer') {
    transition.visit.declinedOffers = [...transition.visit.declinedOffers, field.slot];
    const reason = yes ? objection(transition, field, question.value) : undefined;
    if (reason !== undefined) transition.lead = reason;
    else if (yes) transition.write(field.slot, question.value, 'offer');
  } else if (yes) {
    transition.visit.unconfirmed = transition.visit.unconfirmed.filter((slot) => slot !== field.slot);
  } else {
    forget(transition, field.slot);
    return retry(transition, state, { about: 'slot', slot: field.slot }, REFUSAL);
  }
  progress(transition);
  return advance(transition, state);
}

function hearCollect(transition: Transition, state: CollectState, { meaning }: Reply): Next {
  const question = currentQuestion(transition);
  const field = fieldOf(state, question);
  if (meaning.kind === 'check_in') return askAgain(transition, state, collectQuestion(transition, state), 'check_in');
  // The last attempt is left to `retry`, since an optional slot is passed over.
  if (meaning.kind === 'clarify' && !(transition.visit.clarified && isLastAttempt(transition, state)))
    return clarify(transition, state, collectQuestion(transition, state), meaning);
  if (meaning.kind === 'answer') return answer(transition, state, meaning.yes);
  // A key pressed alone is known to be an interrupt's only when the entry's timer fires.
  const interrupt = meaning.kind === 'interrupt' && takeInterrupt(transition, meaning.name, meaning.why);
  if (interrupt) return interrupt;
  if (!field && meaning.kind === 'option' && state.fields.some(({ slot }) => slot === meaning.name)) {
    if (question.about === 'review') transition.emit({ type: 'confirmation', about: 'review', yes: false });
    return correct(transition, state, meaning.name);
  }
  if (meaning.kind === 'values')
    return field ? takeValues(transition, state, field, meaning) : takeChanges(transition, state, meaning.values);
  if (field && meaning.kind === 'invalid') {
    const again = question.about === 'slot' ? question : ({ about: 'slot', slot: field.slot } as const);
    return retry(transition, state, again, reject(transition, field, givenText(meaning.reason)));
  }
  if (field && meaning.kind === 'partial') return takePartial(transition, state, field, meaning);
  if (question.about === 'review' && meaning.kind === 'unsure') return answer(transition, state, false);
  return failInCollect(transition, state, MISS);
}
