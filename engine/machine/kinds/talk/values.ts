import { distance } from 'fastest-levenshtein';
import { isSupportedCountry, parsePhoneNumberFromString } from 'libphonenumber-js/min';
import { reachable, successorsIn } from '../../../analysis/edges.js';
import {
  canonicalJson,
  isJsonObject,
  type Json,
  type JsonObject,
  mapStrings,
  memoize,
  valueAt,
} from '../../../json.js';
import type { Field, Plan } from '../../../plan/plan.js';
import { fieldsOf, isTalking, type TalkingCollect } from '../../../plan/talk.js';
import { maskText } from '../../../sealed.js';
import { DAY_MS, localTime } from '../../../time/local-time.js';
import { dayOf } from '../../../time/written-time.js';
import { addressOf, missingParts } from '../../../values/address.js';
import { isCode } from '../../../values/code.js';
import { regionOf } from '../../../values/countries.js';
import { speakName } from '../../../wording/values.js';
import { onlyReads } from '../../jobs.js';
import type { Transition } from '../../transition.js';
import { tellTalker } from './memory.js';

/** As much as a caller can say in one turn. */
const MAX_VALUE_CHARS = 2000;
/** What models write when they mean that nothing was said. A real "no" is not among them. */
const NOT_A_VALUE = /^(none|null|nil|undefined|unknown|n\/a|not (given|provided|specified|mentioned|stated))\.?$/i;
const AROUND_TODAY = ['yesterday', 'today', 'tomorrow'];
/** A year below this is two digits that nobody expanded. */
const FIRST_YEAR = 1900;

const allFields = memoize((plan: Plan) => Object.values(plan.states).flatMap(fieldsOf));
const withoutEntity = (slot: string): string => slot.slice(slot.indexOf(':') + 1);

/** The state's own slots. Where the plan allows, also those that its rules require, and filled ones, which may be corrected. */
export function writableFields(transition: Transition, state: TalkingCollect): Field[] {
  const { plan } = transition;
  if (!plan.talk?.directorFillsOtherSlots) return state.fields;
  const required = state.next.flatMap(({ requires = [] }) => requires);
  const fields = new Map(state.fields.map((field) => [field.slot, field]));
  for (const field of allFields(plan)) {
    // Asked for a child's name, a model must have no way to write it over the caller's.
    if (state.fields.some(({ slot }) => withoutEntity(slot) === withoutEntity(field.slot))) continue;
    const wanted = required.includes(field.slot) || transition.slot(field.slot) !== null;
    if (wanted && !fields.has(field.slot)) fields.set(field.slot, field);
  }
  return [...fields.values()];
}

/**
 * Whether a tool has written the slot's value to a backend, and none that would write a new one lies ahead. A change
 * would then reach only what the caller is told. A tool that has run counts as ahead only if the call is leaving for it.
 */
function isPastChanging({ plan, conversation, visit }: Transition, slot: string, leavingFor?: string): boolean {
  const { tried } = conversation;
  const writes = (tool: string) =>
    !onlyReads(plan.tools[tool]) &&
    plan.stepTools?.[tool]?.reads.some(([root, member = slot]) => root === 'slots' && member === slot);
  if (plan.slots[slot]?.invalidates?.length || !Object.keys(tried).some((tool) => tried[tool] && writes(tool)))
    return false;
  const ahead = [...reachable([leavingFor ?? visit.state], successorsIn(plan, plan.interrupts))];
  const steps = ahead.flatMap((name) => (isTalking(plan.states[name]) ? plan.states[name].talk.steps : []));
  return !steps.some(({ tool }) => writes(tool) && (leavingFor !== undefined || !tried[tool]));
}

/** Stores each value that fits its slot. One that needs a read-back waits for the caller's yes. */
export function takeValues(
  transition: Transition,
  state: TalkingCollect,
  values: JsonObject,
  leavingFor?: string,
): void {
  for (const field of writableFields(transition, state)) {
    const { slot, label, valid, confirm } = field;
    const given =
      valueAt(values, [slot]) ?? (state.fields.includes(field) ? valueAt(values, [withoutEntity(slot)]) : undefined);
    if (given === undefined || isBlank(given, field)) continue;
    const value = coerce(transition, field, given);
    const held = transition.slot(slot);
    if (held !== null && (given === held || value === held)) continue;
    if (value === undefined) {
      transition.warn(
        'verdict_refused',
        `The Director's value for "${slot}" is no valid ${field.shape.type}. It was dropped.`,
      );
      tellTalker(transition, noteOnMisfit(field, given, transition.plan.language));
      continue;
    }
    if (!state.fields.includes(field) && isPastChanging(transition, slot, leavingFor)) {
      transition.warn(
        'verdict_refused',
        `"${slot}" was not changed: a tool has sent it, and none would send a new value.`,
      );
      tellTalker(
        transition,
        `The ${label} has already been sent and cannot be changed here. Say that it stays as it was.`,
      );
      continue;
    }
    const tried = transition.trying(slot, value);
    if (valid && !transition.guard(valid.if, tried)) {
      const reason = maskText(transition.words(valid.otherwise, tried));
      tellTalker(transition, `Ask for the ${label} again, and tell the caller: ${reason}`);
    } else if (confirm === false) transition.write(slot, value, 'director');
    else if (held === null || !isHeardAgain(held, value, field)) {
      const others = transition.exchange.toReadBack.filter((each) => each.slot !== slot);
      transition.exchange.toReadBack = [...others, { slot, value }];
    }
  }
}

function noteOnMisfit({ shape, label }: Field, given: Json, language: string): string {
  const missing = shape.type === 'address' && isJsonObject(given) ? missingParts(addressOf(given), language) : [];
  if (missing.length === 0) return `The ${label} that the caller gave cannot be used. Ask for it again.`;
  const parts = missing.map(speakName).join(', ');
  return `The ${label} is not complete. Ask for its ${parts.replace(/, (?!.*, )/, ' and ')}.`;
}

/** Whether a model's answer for a slot is no answer at all. */
function isBlank(given: Json, { shape, extraction }: Field): boolean {
  if (typeof given !== 'string') return given === null;
  if (shape.type === 'enum' && shape.values.some(({ name }) => name === given)) return false;
  return given.trim() === '' ? !extraction?.allowEmpty : NOT_A_VALUE.test(given.trim());
}

/** The items that a `resolve_from` slot may name. */
export function choicesOf(transition: Transition, { extraction }: Field): { id: Json; name: Json }[] | undefined {
  if (!extraction?.among) return undefined;
  const { result, list, name, id } = extraction.among;
  const data = valueAt(transition.state.results, [result, 'data']);
  const items = Array.isArray(data) ? data : valueAt(data, list.split('.'));
  return (Array.isArray(items) ? items : [])
    .map((each) => ({ id: valueAt(each, [id]) ?? null, name: valueAt(each, [name]) ?? null }))
    .filter((choice) => choice.id !== null);
}

/** A model's answer as a value of the slot's type, or undefined if it is not one. */
export function coerce(transition: Transition, field: Field, answer: Json): Json | undefined {
  if (JSON.stringify(answer).length > MAX_VALUE_CHARS) return undefined;
  // Without its brackets, nothing that a model writes can pass for a sealed value.
  const given = mapStrings(answer, (text) => text.replace(/[⟦⟧]/g, '').trim().toWellFormed());
  const json = field.extraction?.json;
  if (json === 'array') return Array.isArray(given) ? given : [given];
  if (json === 'object') return isJsonObject(given) ? given : undefined;
  if (field.shape.type === 'address') return addressIn(given, transition.plan.language);
  if (typeof given === 'object') return undefined;
  const text = String(given);
  const choices = choicesOf(transition, field);
  const chosen = choices?.find(({ id }) => String(id) === text) ?? choices?.find(({ name }) => name === text);
  // The id keeps the type that the list gave it, so that a template finds its item again.
  if (choices) return chosen && (field.shape.type === 'number' ? Number(chosen.id) : chosen.id);
  return fromText(transition, field, text);
}

function addressIn(given: Json, language: string): Json | undefined {
  const address = addressOf(mapStrings(given, (text) => (NOT_A_VALUE.test(text) ? null : text)));
  return missingParts(address, language).length === 0 ? address : undefined;
}

function fromText({ plan, state }: Transition, { shape, extraction }: Field, text: string): Json | undefined {
  const joined = text.replace(/[\s-]/g, '').toUpperCase();
  switch (shape.type) {
    case 'text':
    case 'name':
      return text;
    case 'yes_no':
      return /^(1|true|yes)$/i.test(text) ? true : /^(0|false|no)$/i.test(text) ? false : undefined;
    case 'number':
    case 'money': {
      const form = shape.type === 'money' ? /^-?\d+(\.\d\d?)?$/ : /^-?\d+(\.\d+)?$/;
      const number = form.test(text) ? Number(text) : Number.NaN;
      const fits = number >= (shape.min ?? -Number.MAX_VALUE) && number <= (shape.max ?? Number.MAX_VALUE);
      return fits && (extraction?.json !== 'integer' || Number.isInteger(number)) ? number : undefined;
    }
    case 'digits':
      return /^\d+$/.test(joined) && joined.length >= shape.minLength && joined.length <= shape.maxLength
        ? joined
        : undefined;
    case 'code':
      return isCode(shape, joined) ? joined : undefined;
    case 'address':
      return undefined;
    case 'phone': {
      const region = regionOf(plan.language);
      const phone = parsePhoneNumberFromString(text, isSupportedCountry(region) ? region : undefined);
      return phone?.isPossible() ? phone.number : undefined;
    }
    case 'email':
      return /^[^\s@]+@[^\s@.]+(\.[^\s@.]+)+$/.test(text) ? text.toLowerCase() : undefined;
    case 'enum':
      return (
        shape.values.find(({ name }) => name === text) ?? shape.values.find(({ name }) => folded(name) === folded(text))
      )?.name;
    case 'time':
      return timeOf(text);
    case 'date': {
      const today = localTime(state.now, plan.timezone).date;
      const date = dateOf(text.toLowerCase(), today, extraction?.dayFirst);
      const outOfRange = date && (shape.range === 'future' ? date < today : shape.range === 'past' && date > today);
      return outOfRange ? undefined : date;
    }
  }
}

const folded = (text: string): string => text.toLowerCase().replace(/[\s_-]+/g, ' ');

function timeOf(text: string): string | undefined {
  const [, hours, minutes = '00', half] = /^(\d\d?)(?::([0-5]\d)(?::\d\d)?)?\s*(?:([ap])\.?m\.?)?$/i.exec(text) ?? [];
  const written = Number(hours);
  if (!(written <= (half ? 12 : 23))) return undefined;
  const hour = half ? (written % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : written;
  return `${String(hour).padStart(2, '0')}:${minutes}`;
}

function dateOf(text: string, today: string, dayFirst = false): string | undefined {
  const days = AROUND_TODAY.indexOf(text) - 1;
  if (days >= -1) return new Date(Date.parse(today) + days * DAY_MS).toISOString().slice(0, 10);
  const forms = [
    /^(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)(?:$|[t ])/,
    /^(?<day>\d\d?)(?:st|nd|rd|th)? (?<month>[a-z]{3})[a-z]*,? (?<year>\d{4})$/,
    /^(?<month>[a-z]{3})[a-z]* (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})$/,
    ...(dayFirst ? [/^(?<day>\d\d?)\/(?<month>\d\d?)\/(?<year>\d{4})$/] : []),
  ];
  const parts = forms.map((form) => form.exec(text)?.groups).find(Boolean);
  const day = Number(parts?.year) >= FIRST_YEAR ? dayOf({ ...parts }) : undefined;
  return day === undefined ? undefined : localTime(day, 'UTC').date;
}

/** The same value, or words so close that a recogniser has merely heard them differently. One digit is a change. */
function isHeardAgain(held: Json, heard: Json, { shape }: Field): boolean {
  if (canonicalJson(held) === canonicalJson(heard)) return true;
  if (typeof held !== 'string' || typeof heard !== 'string' || /\d/.test(held + heard)) return false;
  const isWords = shape.type === 'text' || shape.type === 'name';
  return isWords && distance(folded(held), folded(heard)) <= Math.floor(held.length / 5);
}
