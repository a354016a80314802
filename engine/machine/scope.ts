import type { CallState } from '../call/state.js';
import { filled, type Json, type JsonObject, mapValues, own, valueAt } from '../json.js';
import { speakingOf } from '../languages/speaking.js';
import type { ContentSource, Expression, Plan, SlotType } from '../plan/plan.js';
import { parsePython } from '../python/parse.js';
import { dateIn, hasWordsToSay, printPlain, timeIn } from '../templates/filters.js';
import { inspectExpression } from '../templates/inspect.js';
import { evaluate, type RenderOptions, type Scope } from '../templates/render.js';
import { isOpen, localTime } from '../time/local-time.js';
import { addressOf, isAddress, writeAddress } from '../values/address.js';
import type { SpokenValue } from '../wording/speakable.js';
import { speakValue } from '../wording/values.js';

/** A content source's text and age, unless it has none or that is too old. */
function freshContent({ content, now }: CallState, name: string, { maxAgeMs }: ContentSource) {
  const held = own(content, name);
  return held && now - held.fetchedAt <= maxAgeMs ? { text: held.text, ageMs: now - held.fetchedAt } : undefined;
}

/** What conditions and templates see. `extra` adds names such as `item`, or replaces one. */
export function scopeOf(plan: Plan, state: CallState, extra: Scope = {}): Scope {
  return {
    slots: state.slots,
    config: state.config,
    get results() {
      return withDefaults(plan, state.results, null);
    },
    get errors() {
      return withDefaults(plan, state.errors, null);
    },
    get visits() {
      return withDefaults(plan, state.visits, 0);
    },
    get content() {
      return mapValues(plan.content, (source, name) => freshContent(state, name, source)?.text ?? source.unavailable);
    },
    get content_age() {
      const fresh = mapValues(plan.content, (source, name) => freshContent(state, name, source));
      return mapValues(fresh, (held) => (held ? speakingOf(plan.language).age(held.ageMs) : null));
    },
    get views() {
      return viewsOf(plan, state);
    },
    get call() {
      const { id, from, to, direction, answeredBy } = state.call;
      const { iso, date } = localTime(state.now, plan.timezone);
      const open = plan.hours ? isOpen(plan.hours, plan.timezone, state.now) : true;
      return { id, from, to, direction, now: iso, today: date, open, answered_by: answeredBy };
    },
    ...extra,
  };
}

export const viewsOf = ({ views = {} }: Plan, { slots, results }: CallState): JsonObject =>
  filled(mapValues(views, (view) => parsePython(view).run({ slots, results, env: null })));

/** What speech and guidance see. */
export function textScopeOf(plan: Plan, state: CallState, extra: Scope = {}): Scope {
  const { names, omitsEmptySlots } = plan.templates ?? {};
  const scope = scopeOf(plan, state, { ...(omitsEmptySlots && { slots: filled(state.slots) }), ...extra });
  if (names) for (const name of Object.keys(scope)) if (!names.includes(name)) Reflect.deleteProperty(scope, name);
  return scope;
}

/** A condition's value, and the value at each path that it names. */
type Tried = { value: Json; reads: [path: string[], value: Json][] };

const CONDITION_LANGUAGES = {
  jinja(plan: Plan, state: CallState, condition: Expression, extra?: Scope): Tried {
    const scope = scopeOf(plan, state, extra);
    const at = ([root = '', ...members]: string[]) =>
      evaluate(`root${members.map((member) => `[${JSON.stringify(member)}]`).join('')}`, { root: scope[root] });
    const value = evaluate(condition, scope, localeOf(plan));
    return { value, reads: inspectExpression(condition).paths.map((path) => [path, at(path)]) };
  },
  python(plan: Plan, { slots, results, conversation }: CallState, condition: Expression): Tried {
    const { env, pipelineOk } = conversation ?? {};
    const pipeline = { ok: pipelineOk === true, failed: pipelineOk === false };
    const scope = { slots, results, env: { ...plan.env, ...env }, pipeline };
    const { run, paths } = parsePython(condition);
    return { value: run(scope), reads: paths.map((path) => [path, valueAt(scope, path) ?? null]) };
  },
};

export const tryCondition = (plan: Plan, state: CallState, condition: Expression, extra?: Scope): Tried =>
  CONDITION_LANGUAGES[plan.conditionLanguage ?? 'jinja'](plan, state, condition, extra);

/** A state not yet reached has no result (`none`) and 0 visits. */
function withDefaults<T>(plan: Plan, values: Record<string, T>, empty: null | 0): Record<string, T | null | 0> {
  const named = Object.values(plan.states).filter((state) => empty === 0 || state.kind === 'do');
  return { ...Object.fromEntries(named.map(({ name }) => [name, empty])), ...values };
}

function shapeAt(plan: Plan, path: string[] | undefined): SlotType | undefined {
  const [holder, slot = '', part] = path?.length === 3 ? path : [];
  if (holder === 'slots' && part === 'postal_code' && plan.slots[slot]?.shape?.type === 'address')
    return { type: 'code', minLength: 1, maxLength: Infinity };
  const [root, name = ''] = path?.length === 2 ? path : [];
  if (root === 'call') return name === 'from' || name === 'to' ? { type: 'phone' } : undefined;
  return root === 'slots' ? plan.slots[name]?.shape : undefined;
}

/** What filters must know of the flow. Within text, an address is printed as on an envelope. */
export const localeOf = (plan: Plan): RenderOptions => ({
  language: plan.language,
  timezone: plan.timezone,
  print: (value) => (isAddress(value) ? writeAddress(addressOf(value)) : printPlain(value)),
  currencyAt(path) {
    const shape = shapeAt(plan, path);
    return shape?.type === 'money' ? shape.currency : undefined;
  },
});

/** A date or time slot that `set` or a call's inputs filled may hold an instant, or no date at all. */
export function spokenValueAt(plan: Plan, value: Json, path: string[] | undefined): SpokenValue {
  const shape = shapeAt(plan, path);
  const text = typeof value !== 'object' && hasWordsToSay(value) && String(value);
  if (text && shape?.type === 'date') return { shape, value: dateIn(text, plan) };
  if (text && shape?.type === 'time') return { shape, value: timeIn(text, plan) };
  return { value, ...(shape && { shape }) };
}

/** Prints each value as a person would say it. */
export const asSpeech = (plan: Plan): RenderOptions => ({
  ...localeOf(plan),
  print(written, path) {
    const { shape, value } = spokenValueAt(plan, written, path);
    return speakValue(shape, value, plan.language);
  },
});
