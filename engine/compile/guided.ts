import type { Asking, CollectState, Field, Route, TalkSettings } from '../plan/plan.js';
import { inspectExpression } from '../templates/inspect.js';
import { checkKnowledge } from './lint/conversation.js';
import type { stateSchemas } from './schema.js';
import type { Scope } from './scope.js';
import type { Read } from './source/read.js';
import type { Spot } from './source/spot.js';

type Written = Read<typeof stateSchemas.collect>;

export const STOCK_TALK: TalkSettings = {
  persona: '',

  holdAfterMs: 2500,
  // Several times what a small hosted model takes, and about as long as a caller will sit through.
  verdictDeadlineMs: 6000,
};

/** A turn for each slot and two to spare, and never so few that a question or two would use them up. */
export const defaultTurnBudget = (fields: Field[]): number => Math.max(5, fields.length + 2);

export function checkUnguided({ $, next }: Written): void {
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

export function buildGuided(
  scope: Scope,
  written: Written,
  fields: Field[],
  asking: Asking,
): Pick<CollectState, 'next' | 'talk'> {
  const { $, guidance = '', knowledge, gate = 'hard' } = written;
  const { plan } = scope.draft;
  plan.talk ??= STOCK_TALK;
  if (!plan.talk.persona) plan.talk = { ...plan.talk, persona: personaOf(scope) };
  for (const field of fields) {
    if (written.review) field.confirm ||= true;
    if (field.offer)
      $.at('collect')
        .at(field.slot)
        .at('offer')
        .warn('ignored-key', '"offer" has no effect beside "guidance". Put it in the guidance.');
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
function guidedRoutes(scope: Scope, { $, next }: Written, fields: Field[]): { next: Route[]; onward?: Route } {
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
