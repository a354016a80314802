import { stringify } from 'yaml';
import { isTruthy, type Json, pickBy } from '../../json.js';
import { type Read, read } from '../source/read.js';
import type { Spot } from '../source/spot.js';
import { type Checkpoint, type PlaybookFile, recordOf } from './book.js';
import { simpleSchema, type simpleStepSchema } from './schema.js';

type Simple = Read<typeof simpleSchema>;
type Step = Read<typeof simpleStepSchema>;

const SIMPLE_TURN_BUDGET = 4;
/** A step that collects more than this many values requires none of them, unless it says so. */
const MOST_REQUIRED_BY_DEFAULT = 2;

/** The simple form as the full one. Each part keeps the place where it was written. */
export function readSimple(top: Spot): PlaybookFile | undefined {
  const simple = read(simpleSchema, top);
  if (!simple) return undefined;
  const { playbook: steps = [], persona, facts, interrupts = [] } = simple;
  const checkpoints = steps.map((step, index) =>
    checkpointOf(step, steps[index + 1], index === 0 ? simple.opening : undefined),
  );
  const knowledge = facts?.get('knowledge_base');
  return {
    $: top,
    name: simple.name,
    llm: simple.llm,
    multi_entity: simple.multi_entity,
    legacy_continuity: simple.legacy_continuity,
    guidelines: { ...simple, language: typeof persona === 'object' ? persona.language : undefined },
    persona: personaOf(simple),
    knowledge_base: knowledge ? asText(knowledge) : undefined,
    journeys: new Map([['main', { $: top.at('playbook'), checkpoints }]]),
    interrupts: interrupts.map((interrupt, index) => ({ ...interrupt, id: interrupt.id ?? `interrupt_${index}` })),
  };
}

function checkpointOf(step: Step, following: Step | undefined, opening: string | undefined): Checkpoint {
  const { $, collect = [], branches = [], entity = 'caller' } = step;
  const next = step.then ?? following?.id;
  const terminal = step.terminal === true || next === undefined;
  const requires = step.require ?? (collect.length <= MOST_REQUIRED_BY_DEFAULT ? collect : []);
  const to = inMain(next);
  const testable = entity === 'caller' && requires.length > 0 && requires.every((slot) => /^[A-Za-z]\w*$/.test(slot));
  const allSet = requires.map((slot) => `slots.${slot} is not None`).join(' and ');
  const rules = [
    ...(testable ? [{ $: $.at('then'), judge: 'expr' as const, when: allSet, to }] : []),
    ...branches.map((branch) => ({ ...branch, to: inMain(branch.to) })),
    { $: $.at('then'), when: step.done_when || 'This step is complete.', to, requires },
  ];
  for (const key of terminal ? ['branches', 'then_say'] : ['outcome']) {
    const problem = `"${key}" has no effect on a step that ${terminal ? 'ends' : 'does not end'} the call.`;
    if ($.has(key)) $.at(key).warn('ignored-field', `${problem} Remove it.`);
  }
  return {
    $,
    id: step.id,
    goal: step.purpose,
    guidance: step.say || opening,
    exit_say: terminal ? undefined : step.then_say,
    slots: new Map(
      collect.map((slot) => [slot, { $: $.at('collect'), gate: 'soft', required: requires.includes(slot) }]),
    ),
    advance_when: terminal ? [] : rules,
    gate: step.gate,
    turn_budget: step.turn_budget ?? SIMPLE_TURN_BUDGET,
    terminal,
    outcome: terminal ? (step.outcome ?? 'closed') : undefined,
    entity,
    uses_kb: step.kb,
  };
}

const inMain = (id: string | undefined) => (id === undefined || id.startsWith('main.') ? id : `main.${id}`);

const asText = (value: Json | undefined): string =>
  typeof value === 'string' ? value : stringify(value ?? '', { lineWidth: 0 }).trim();

function personaOf(simple: Simple): string {
  const { persona, goal, facts, objections = [], boundaries = [], fallback_actions, closing } = simple;
  const { name, identity, voice_style } =
    typeof persona === 'object' ? persona : { identity: persona, name: '', voice_style: '' };
  const known = pickBy(recordOf<Json>(facts, null), (_fact, key) => key !== 'knowledge_base');
  const sections: [string, string[]][] = [
    ['Facts (never invent others)', isTruthy(known) ? [asText(known)] : []],
    ['Objections', objections.map(({ trigger = '', handle = '' }) => `- ${trigger} -> ${handle}`)],
    ['Boundaries', boundaries.map((boundary) => `- ${boundary}`)],
    ['Fallbacks', [...(fallback_actions ?? [])].map(([key, action]) => `- ${key}: ${asText(action)}`)],
    ['Closing', closing ? [closing] : []],
  ];
  return [
    identity || (name && `You are ${name}.`),
    voice_style && `Manner: ${voice_style}`,
    goal && `Goal of the call: ${goal}`,
    ...sections.map(([title, lines]) => lines.length > 0 && [`## ${title}`, ...lines].join('\n')),
  ]
    .filter(Boolean)
    .join('\n\n');
}
