import { type JsonObject, mapValues, memoize } from '../json.js';
import { asLiteral } from '../templates/literal.js';
import type { Field, Plan, PlanState, Route, TalkSettings, ToolSpec } from './plan.js';
import { isTalking } from './talk.js';

/** Format 1 kept a Playbook's parts under one key, whose presence also changed how the rest was read. */
interface Format1 extends Plan {
  playbook?: Required<Pick<Plan, 'views' | 'env' | 'handlers'>> & {
    tools: Plan['stepTools'];
    refresh: Plan['refresh'];
    invalidates: Record<string, string[]>;
  };
}

const upgraded = memoize(fromFormat1);

/** A stored plan, and the flows that it embeds, in today's format. It does what it did when it was stored. */
export const upgradePlan = (stored: Plan): Plan => (stored.format === 1 ? upgraded(stored) : stored);

function fromFormat1({ playbook, ...stored }: Format1): Plan {
  const tools = mapValues(stored.tools, upgradeTool);
  const talk = stored.talk && withoutStockLines(stored.talk);
  const plan = { ...stored, format: 2, talk, tools, flows: mapValues(stored.flows, upgradePlan) };
  if (!playbook || !plan.talk) return plan;
  const { tools: stepTools, invalidates, ...parts } = playbook;
  return {
    ...plan,
    ...parts,
    stepTools,
    conditionLanguage: 'python',
    templates: { names: ['slots', 'results', 'views'], omitsEmptySlots: true, neverFail: true, rawForModels: true },
    talk: { ...plan.talk, talkerSeesAllSlots: true, directorFillsOtherSlots: true, directorSeesResults: true },
    interrupts: plan.interrupts.map((interrupt) => (interrupt.resume ? { ...interrupt, oneTurn: true } : interrupt)),
    slots: mapValues(plan.slots, (spec, slot) =>
      Object.hasOwn(invalidates, slot) ? { ...spec, invalidates: invalidates[slot] } : spec,
    ),
    states: mapValues(plan.states, upgradeCheckpoint),
  };
}

/** Format 1 wrote Riff's own English into the plan, where a language pack now words it. */
const withoutStockLines = ({ filler, holdLine, ...settings }: TalkSettings): TalkSettings => ({
  ...settings,
  ...(filler !== 'One moment, please.' && { filler }),
  ...(holdLine !== "I'm still working on it." && { holdLine }),
});

function upgradeCheckpoint(state: PlanState): PlanState {
  if (!isTalking(state)) return state;
  const talk = { goal: '', ...state.talk };
  if (state.kind === 'end') return { ...state, talk };
  const agreeing = state.next.filter(({ judge = '' }) => /^(the )?caller (confirms|accepts|agrees)\b/i.test(judge));
  const upgradeRule = (route: Route): Route => ({
    ...route,
    ...(route.set && { set: mapValues(route.set, asLiteral) }),
    ...(agreeing.length === 1 && agreeing[0] === route && { takesPlainYes: true }),
  });
  const upgradeField = (field: Field): Field =>
    field.shape.type === 'date' ? { ...field, extraction: { ...field.extraction, dayFirst: true } } : field;
  return { ...state, talk, next: state.next.map(upgradeRule), fields: state.fields.map(upgradeField) };
}

function upgradeTool(stored: ToolSpec & { playbook?: { file: string; body: JsonObject; sealed: string[] } }): ToolSpec {
  const { playbook, ...spec } = stored;
  if (!playbook || spec.kind !== 'http') return spec;
  const { file: envFile, body, sealed } = playbook;
  return { ...spec, body, envFile, originEnv: 'RIFF_PLAYBOOK_ORIGIN', dialect: 'python', rawReply: true, sealed };
}
