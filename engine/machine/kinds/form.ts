import type { Expectation, FormSlot, SlotQuestion } from '../../call/listening.js';
import type { FormProgress, Question } from '../../call/state.js';
import { withKeys } from '../../plan/enum-keys.js';
import type { CollectState, Field, Phrasing, SlotType } from '../../plan/plan.js';
import { renderValue } from '../../templates/render.js';
import { builtIn, givenText, type Speakable } from '../../wording/speakable.js';
import { speakName } from '../../wording/values.js';
import { type Asked, followUp, promptFor, yesOrNo } from '../asking.js';
import type { Transition } from '../transition.js';

export type FormQuestion = Exclude<Question, { about: 'option' | 'guess' | 'open' }>;

export const isEmpty = (transition: Transition, { slot }: Field): boolean => transition.slot(slot) === null;

export const fieldOf = ({ fields }: CollectState, question: FormQuestion): Field | undefined =>
  fields.find(({ slot }) => 'slot' in question && slot === question.slot);

export function emptyIfFresh(transition: Transition, { fresh, fields }: CollectState): void {
  if (fresh && !transition.visit.resumed) for (const { slot } of fields) transition.write(slot, null, 'fresh');
}

export function formProgress(transition: Transition): FormProgress {
  const { unconfirmed, skipped, declinedOffers } = transition.visit;
  return { unread: unconfirmed.map((slot) => [slot, transition.slot(slot)]), skipped, declinedOffers };
}

/** A slot that the detour filled keeps its new value. */
export function restoreForm(transition: Transition, { unread, skipped, declinedOffers }: FormProgress): void {
  const waiting = unread.filter(([slot]) => transition.slot(slot) === null);
  for (const [slot, value] of waiting) transition.write(slot, value, 'caller');
  Object.assign(transition.visit, { unconfirmed: waiting.map(([slot]) => slot), skipped, declinedOffers });
}

/** What a Collect must ask next, or undefined when it has all it needs. */
export function nextQuestion(transition: Transition, state: CollectState): FormQuestion | undefined {
  const { unconfirmed, skipped, declinedOffers } = transition.visit;
  const [unread] = unconfirmed;
  if (unread !== undefined) return { about: 'read_back', slot: unread };
  const field = state.fields.find((one) => isEmpty(transition, one) && !skipped.includes(one.slot));
  if (!field)
    return state.review && !state.fields.every((each) => isEmpty(transition, each)) ? { about: 'review' } : undefined;
  const { slot, offer } = field;
  const value = offer && !declinedOffers.includes(slot) ? renderValue(offer.value, transition.scope()) : null;
  return value === null || value === '' ? { about: 'slot', slot } : { about: 'offer', slot, value };
}

const isPastDate = ({ shape }: Field): boolean => shape.type === 'date' && shape.range === 'past';

/** The nearest date above a date in its Collect. A day to come does not follow from a past one, such as a birth date. */
function dateBefore(transition: Transition, { fields }: CollectState, field: Field): string | undefined {
  if (field.shape.type !== 'date') return undefined;
  const first = fields.slice(0, fields.indexOf(field)).findLast(({ shape }) => shape.type === 'date');
  const value = first && !first.sensitive && isPastDate(first) === isPastDate(field) && transition.slot(first.slot);
  return typeof value === 'string' && /^\d{4}-\d\d-\d\d$/.test(value) ? value : undefined;
}

/** The next date of the Collect, if it was given ahead of this one and now comes before it. */
export function dateOvertaken(transition: Transition, state: CollectState, field: Field): Field | undefined {
  const next = state.fields.slice(state.fields.indexOf(field) + 1).find(({ shape }) => shape.type === 'date');
  if (field.shape.type !== 'date' || !next || next.sensitive || isPastDate(next) || isEmpty(transition, next))
    return undefined;
  return String(transition.slot(next.slot)) < (dateBefore(transition, state, next) ?? '') ? next : undefined;
}

/** In a Collect of one day and one time, the other of the two, once it is filled. */
function partnerOf(transition: Transition, state: CollectState, field: Field): FormSlot | undefined {
  const pair = state.fields.filter((one) => /^(date|time)$/.test(one.shape.type) && !isPastDate(one));
  const other = pair.length === 2 && pair.includes(field) && pair.find(({ shape }) => shape.type !== field.shape.type);
  if (!other || other.sensitive || field.sensitive || isEmpty(transition, other)) return undefined;
  return { asked: slotQuestion(transition, state, other), held: transition.slot(other.slot) };
}

function slotQuestion(transition: Transition, state: CollectState, field: Field): SlotQuestion {
  const { slot, label, ask, shape, sensitive, endSilenceMs, required, valid } = field;
  const after = dateBefore(transition, state, field);
  const validIf = sensitive ? valid?.if : undefined;
  return { slot, label, ask: ask?.text, shape, sensitive, after, endSilenceMs, optional: !required, validIf };
}

/** How to answer on the keypad, for a caller who has failed twice. */
export function keypadHelp(shape: SlotType): Speakable[] {
  if (['text', 'name', 'email', 'address'].includes(shape.type)) return [];
  if (shape.type === 'enum') {
    const keyed = withKeys(shape.values).filter(({ key }) => key !== undefined);
    return keyed.map(({ name, key }) => builtIn('howToChoose', { label: speakName(name), key }));
  }
  if (shape.type === 'code' && !/^9+$/.test(shape.pattern ?? '')) return [builtIn('spellWithWords')];
  return [builtIn(shape.type === 'money' ? 'keyMoney' : shape.type === 'yes_no' ? 'yesOrNoKeys' : 'keyThenPound')];
}

const correctionChoices = ({ fields }: CollectState, keyed: boolean): Phrasing[] =>
  fields.map(({ slot, label }, index) => ({
    name: slot,
    aliases: [label],
    examples: [],
    ...(keyed && index < 9 && { key: String(index + 1) }),
  }));

const formSlots = (transition: Transition, state: CollectState): FormSlot[] =>
  state.fields.map((field) => ({
    asked: slotQuestion(transition, state, field),
    held: field.sensitive ? null : transition.slot(field.slot),
  }));

function wholeFormQuestion(transition: Transition, state: CollectState, question: FormQuestion): Asked {
  const form = formSlots(transition, state);
  if (question.about === 'correction') {
    const options = correctionChoices(state, true);
    const listed = options.map(({ aliases, key }) => builtIn('howToChoose', { label: aliases.join(), key }));
    return followUp(question, { kind: 'option', options, form }, [builtIn('whichToChange'), ...listed]);
  }
  const lines = state.fields
    .filter((field) => !isEmpty(transition, field))
    .map(({ label, shape, slot, confirm }) =>
      builtIn('reviewLine', { label, value: { shape, value: transition.slot(slot), spelled: confirm === false } }),
    );
  const stock = [builtIn('review'), ...lines, builtIn('isThatRight')];
  const prompt = typeof state.review === 'string' ? transition.speak(state.review) : stock;
  return yesOrNo(question, prompt, { kind: 'option', options: correctionChoices(state, false) }, form);
}

export function formQuestion(transition: Transition, state: CollectState, question: FormQuestion): Asked {
  const field = fieldOf(state, question);
  if (!field) return wholeFormQuestion(transition, state, question);
  const asked = slotQuestion(transition, state, field);
  const held = question.about === 'offer' ? question.value : transition.slot(field.slot);
  const thisSlot = { kind: 'slot', asked, others: [], held } satisfies Expectation;
  if (question.about === 'offer')
    return yesOrNo(question, transition.speak(field.offer?.ask, { value: held }), thisSlot);
  if (question.about === 'read_back') {
    const heard = builtIn('readBack', { value: { shape: field.shape, value: held, spelled: true } });
    const prompt =
      typeof field.confirm === 'string' ? transition.speak(field.confirm) : [heard, builtIn('isThatRight')];
    return yesOrNo(question, prompt, thisSlot, state.fields.length > 1 ? formSlots(transition, state) : undefined);
  }
  const unasked = transition.emptyAmong(state.fields).filter((other) => other !== field);
  const others = unasked.map((other) => slotQuestion(transition, state, other));
  const partner = partnerOf(transition, state, field);
  const { entry, part } = question.about === 'slot' ? question : {};
  if (part) return followUp(question, { ...thisSlot, entry, held: part.held }, givenText(part.ask));
  const prompt = promptFor(transition, field);
  return {
    question,
    expect: { kind: 'slot', asked, others, entry, partner },
    prompt,
    help: [...prompt, ...keypadHelp(field.shape)],
    reprompts: state.fields.length > 1 ? 'lead' : 'replace',
  };
}
