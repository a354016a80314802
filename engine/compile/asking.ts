import type { Asking, ChooseState, CollectState, Field, Option, Route, RuntimeList } from '../plan/plan.js';
import { inspectExpression } from '../templates/inspect.js';
import { isTemplate } from '../templates/render.js';
import type { StateBody } from './draft.js';
import { checkKnowledge } from './lint/conversation.js';
import { checkPhrasings } from './lint/phrasings.js';
import { quote } from './problem.js';
import type { askingSchema, fieldSchema, stateSchemas } from './schema.js';
import { milliseconds, type Scope, withNames } from './scope.js';
import { declareSlot, phrasingOf, shapeOf, slotOf } from './slots.js';
import type { Read } from './source/read.js';
import type { Spot } from './source/spot.js';
import { checkSplitByComma } from './source/traps.js';

export const STOCK_ASKING: Asking = { reprompts: [], noInputAfterMs: 6000, attempts: 3, bargeIn: true };
/** As many choices as a listener keeps in mind. */
const DEFAULT_PAGE_SIZE = 5;
const LIST_KEYS = ['label', 'item_aliases', 'item_prompt', 'into', 'page_size', 'next', 'on_empty'];

type Choose = Read<typeof stateSchemas.choose>;
type Collect = Read<typeof stateSchemas.collect>;

export function buildAsking(scope: Scope, written: Read<typeof askingSchema>, defaults: Asking): Asking {
  const { $ } = written;
  checkSplitByComma($.at('reprompts'));
  return {
    reprompts: written.reprompts?.map((text, n) => scope.prompt(text, $.at('reprompts').at(n))) ?? defaults.reprompts,
    noInputAfterMs: milliseconds(written.no_input_after) ?? defaults.noInputAfterMs,
    attempts: written.attempts ?? defaults.attempts,
    onGiveUp: scope.optionalRoutes(written.on_give_up, $.at('on_give_up')) ?? defaults.onGiveUp,
    bargeIn: written.barge_in ?? defaults.bargeIn,
  };
}

export function buildChoose(scope: Scope, written: Choose, defaults: Asking): StateBody<ChooseState> {
  const { $, fallback, thresholds } = written;
  const entries = [...(written.options ?? [])].map(([name, option]) => {
    const spot = $.at('options').at(name);
    const phrasing: Option = { ...phrasingOf(name, option), ...scope.route(option ?? { $: spot }) };
    return { phrasing, spot };
  });
  // An option called "1" is said as "one", and callers press it too.
  for (const { phrasing } of entries) {
    const isFree = /^\d$/.test(phrasing.name) && !entries.some((other) => other.phrasing.key === phrasing.name);
    if (isFree) phrasing.key ??= phrasing.name;
  }
  checkPhrasings(entries);
  const options = entries.map(({ phrasing }) => phrasing);
  if (!$.has('from')) {
    if (written.options?.size === 0 || !$.has('options')) {
      $.error('missing-key', `${$.name} has nothing to choose from. Give it "options", or "from" for a list.`);
    }
    for (const key of LIST_KEYS.filter((key) => $.has(key))) {
      $.at(key).error('unknown-key', `"${key}" on a Choose goes with "from". Each of its options has its own "to".`);
    }
  }
  if ((thresholds?.confirm ?? 0) > (thresholds?.accept ?? 1)) {
    $.at('thresholds').error('invalid-value', '"confirm" is above "accept", so nothing would be asked. Swap them.');
  }
  return {
    kind: 'choose',
    prompt: scope.prompt(written.choose, $.at('choose')),
    options,
    fallback,
    list: $.has('from') ? buildList(scope, written, options) : undefined,
    thresholds: thresholds && { accept: thresholds.accept, confirm: thresholds.confirm },
    ...buildAsking(scope, written, defaults),
  };
}

function buildList(scope: Scope, written: Choose, options: Option[]): RuntimeList {
  const { $, from, into = '', item_aliases: aliases = [], item_prompt } = written;
  $.needs('into', 'It names the slot that gets the chosen item.');
  $.needs('next', 'It is where a chosen item leads.');
  if (into) declareSlot(scope.draft, into, {}, $.at('into'));
  const lowestKey = Math.min(...options.map(({ key }) => Number(key) || Infinity));
  const pageSize = written.page_size ?? Math.min(DEFAULT_PAGE_SIZE, Math.max(1, lowestKey - 1));
  if (lowestKey <= pageSize) {
    const message = `The list's items take keys 1 to ${pageSize}, and an option has key ${lowestKey}.`;
    $.at('options').warn('key-clash', `${message} Give the option a higher key, or lower "page_size".`);
  }
  if (written.label !== undefined && !isTemplate(written.label)) {
    $.at('label').warn(
      'sound-alike',
      `Every item would be called ${quote(written.label)}. Write a template, such as "{{ item.name }}".`,
    );
  }
  const item = withNames('item');
  return {
    from: from ? scope.expression(from, $.at('from')) : '',
    label: scope.speech(written.label ?? '{{ item }}', $.at('label'), item),
    itemAliases: [aliases].flat().map((alias, index) => scope.template(alias, $.at('item_aliases').at(index), item)),
    itemPrompt: item_prompt && scope.speech(item_prompt, $.at('item_prompt'), withNames('item', 'key')),
    into,
    pageSize,
    next: scope.routes(written.next, $.at('next')),
    onEmpty: scope.optionalRoutes(written.on_empty, $.at('on_empty')),
  };
}

export function buildCollect(scope: Scope, written: Collect, defaults: Asking): StateBody<CollectState> {
  const { $, collect, fresh = false } = written;
  const guided = $.has('guidance');
  if (!guided) $.needs('collect');
  if (!guided && collect?.size === 0)
    $.at('collect').error('missing-key', `${$.name} collects nothing. Name a slot under it.`);
  const fields = [...(collect ?? [])].map(([slot, field]) => {
    if (field && !guided) field.$.needs('ask', 'It is the question to put to the caller.');
    return buildField(scope, slot, field, $.at('collect').at(slot));
  });
  if (!guided) checkUnguided(written);
  const asking = buildAsking(scope, written, defaults);
  return {
    kind: 'collect',
    fields,
    fresh,
    review: readBack(scope, written.review, $.at('review')),
    ...asking,
    ...(guided ? buildGuided(scope, written, fields, asking) : { next: scope.routes(written.next, $.at('next')) }),
  };
}

function buildField(scope: Scope, slot: string, field: Read<typeof fieldSchema> | undefined, $: Spot): Field {
  const { ask, label, confirm, required = true, sensitive = false, valid, offer, end_silence } = field ?? {};
  const shape = (field && shapeOf(field)) ?? slotOf(scope.draft, slot)?.shape;
  declareSlot(scope.draft, slot, { shape, sensitive }, $);
  const alwaysRead = shape?.type === 'address';
  if (alwaysRead && confirm === false)
    $.at('confirm').warn('slot-type', 'An address is always read back. Remove "confirm: false".');
  const withValue = withNames('value');
  return {
    slot,
    shape: shape ?? { type: 'text' },
    ask: ask === undefined ? undefined : scope.prompt(ask, $.at('ask')),
    label: label ?? slot.replace(/[_-]+/g, ' '),
    confirm: readBack(scope, confirm, $.at('confirm')) || alwaysRead,
    required,
    sensitive,
    valid: valid && {
      if: valid.if ? scope.expression(valid.if, valid.$.at('if'), { ...withValue, validates: slot }) : '',
      otherwise: scope.speech(valid.otherwise ?? '', valid.$.at('otherwise'), withValue),
    },
    offer: offer && {
      value: scope.template(offer.value ?? '', offer.$.at('value')),
      ask: scope.speech(offer.ask ?? '', offer.$.at('ask'), withValue),
    },
    endSilenceMs: milliseconds(end_silence),
  };
}

function readBack(scope: Scope, written: string | boolean | undefined, spot: Spot): string | boolean {
  if (typeof written !== 'string') return written ?? false;
  if (/^(yes|no|on|off|true|false|always|never)$/i.test(written)) {
    spot.error('invalid-value', `${spot.name} would be said aloud as "${written}". Write true or false, unquoted.`);
  }
  return scope.speech(written, spot);
}

const STOCK_TALK = {
  holdAfterMs: 2500,
  // Several times what a small hosted model takes, and about as long as a caller will sit through.
  verdictDeadlineMs: 6000,
};

/** A turn for each slot and two to spare, and never so few that a question or two would use them up. */
export const defaultTurnBudget = (fields: Field[]): number => Math.max(5, fields.length + 2);

function checkUnguided({ $, next }: Collect): void {
  const spots = ['knowledge', 'never_say', 'gate', 'turn_budget'].map((key) => $.at(key));
  for (const route of Array.isArray(next) ? next : []) spots.push(route.$.at('judge'), route.$.at('requires'));
  for (const spot of spots.filter(({ tree }) => tree)) {
    spot.error('unknown-key', `"${spot.path.at(-1)}" goes with "guidance". Add that to the state, or remove this.`);
  }
}

export function checkGuidedSecrets({ fields }: CollectState, spot: Spot | undefined): void {
  for (const { slot } of fields.filter(({ sensitive }) => sensitive)) {
    const message = `"${slot}" is sensitive, and a state with "guidance" sends the caller's words to a model.`;
    spot?.at('collect').at(slot).error('sensitive-read', `${message} Collect it in a state of its own, with "ask".`);
  }
}

function buildGuided(scope: Scope, written: Collect, fields: Field[], asking: Asking) {
  const { $, guidance = '', knowledge, gate = 'hard' } = written;
  const { plan } = scope.draft;
  plan.talk = { persona: plan.talk?.persona || personaOf(scope), ...STOCK_TALK };
  for (const field of fields) {
    if (written.review) field.confirm ||= true;
    const offer = $.at('collect').at(field.slot).at('offer');
    if (field.offer) offer.warn('ignored-key', '"offer" has no effect beside "guidance". Put it in the guidance.');
  }
  if (typeof written.review === 'string') {
    $.at('review').warn(
      'ignored-key',
      'Beside "guidance", each value is read back by itself. Word that in its "confirm".',
    );
  }
  if (knowledge) checkKnowledge($.at('knowledge'), guidance, 0);
  const { next, onward } = guidedRoutes(scope, written, fields);
  const maxTurns = written.turn_budget ?? defaultTurnBudget(fields) + 3;
  const talk = {
    guidance: scope.speech(guidance, $.at('guidance')),
    knowledge: knowledge && scope.template(knowledge, $.at('knowledge')),
    neverSay: written.never_say ?? [],
    gate,
    wrapUpAt: Math.max(1, maxTurns - 2),
    maxTurns,
    steps: [],
    onward,
    onFailure: asking.onGiveUp,
  };
  return { next, talk };
}

const personaOf = ({ flow, inlining }: Scope): string =>
  (inlining && personaOf(inlining.parent)) || (flow.persona ?? '');

/**
 * A condition waits for the slots of this state that it reads, and the last route for all that are required. With none
 * required, the last route is for when the turns run out, or for the Director if it is the only way on.
 */
function guidedRoutes(scope: Scope, { $, next }: Collect, fields: Field[]): { next: Route[]; onward?: Route } {
  const own = fields.map(({ slot }) => slot);
  const required = fields.filter((field) => field.required).map(({ slot }) => slot);
  const written = Array.isArray(next) ? next : [];
  const routes = scope.routes(next, $.at('next')).map((route, index): Route => {
    const { judge, requires = [], $: spot = $ } = written[index] ?? {};
    if (judge && route.if)
      spot.error('invalid-value', 'A route has "if" or "judge", not both. Use "requires" for slots.');
    for (const [at, slot] of requires.entries()) scope.draft.required.push({ slot, spot: spot.at('requires').at(at) });
    if (judge) return { ...route, judge, requires };
    if (route.if === undefined) return { ...route, requires: [...required, ...requires] };
    const read = inspectExpression(route.if).paths.flatMap(([root, slot = '']) =>
      root === 'slots' && own.includes(slot) ? slot : [],
    );
    return { ...route, requires: [...new Set([...read.filter((slot) => required.includes(slot)), ...requires])] };
  });
  const last = routes.at(-1);
  if (!last || last.judge || last.requires?.length) return { next: routes };
  const others = routes.slice(0, -1);
  const judged = { ...last, judge: 'The goal of this step is met, or the caller wants to move on.' };
  return { next: others.some(({ judge }) => judge) ? others : [...others, judged], onward: last };
}
