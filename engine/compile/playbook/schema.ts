import { z } from 'zod';
import { isReservedName } from '../schema.js';

/** The format drops unknown keys, so these objects are not strict: one is a warning. */
const text = z.string().optional();
const texts = z.array(z.string()).optional();
const flag = z.union([z.stringbool(), z.boolean()]).optional();
const data = z.unknown().optional();
const gate = z.enum(['hard', 'soft']).optional();
const context = z.enum(['append', 'reset', 'reset_with_summary']).optional();
const id = z
  .string()
  .regex(/^\S.{0,199}$/, 'Use 1 to 200 characters.')
  .refine((name) => !isReservedName(name), 'That word is reserved. Choose another.');
const ref = z.string().describe('It names a checkpoint, as journey.id.');
const when = z.string().describe('It says when this applies.');
const turns = z.int().min(0).optional();
const paths = z.record(id, z.string()).optional();
// biome-ignore lint/suspicious/noThenProperty: the format names this key, and no schema is ever awaited.
const THEN = { then: text };

export const slotSchema = z.object({
  type: z.enum(['str', 'int', 'float', 'bool', 'date', 'time', 'enum', 'array', 'object']).optional(),
  required: flag,
  values: texts,
  description: text,
  gate,
  authoritative: flag,
  invalidates: z.array(id).optional(),
  resolve_from: z.object({ result: z.string(), list_field: text, name_field: text, id_field: text }).optional(),
  allow_empty: flag,
  future_only: flag,
  anchor: text,
});

export const ruleSchema = z.object({
  when,
  judge: z.enum(['llm', 'expr']).optional(),
  to: ref,
  requires: texts,
  set: z.record(id, z.unknown()).optional(),
});

export const checkpointSchema = z.object({
  id,
  goal: text,
  guidance: text,
  say_verbatim: text,
  strict: flag,
  exit_say: text,
  never_say: texts,
  slots: z.record(id, slotSchema).optional(),
  advance_when: z.array(ruleSchema).optional(),
  gate,
  auto: flag,
  on_enter: texts,
  pipeline: text,
  on_failure: text,
  turn_budget: turns,
  terminal: flag,
  outcome: text,
  handover: flag,
  entity: text,
  uses_kb: flag,
  context,
  summary_prompt: text,
});

export const toolSchema = z.object({
  id,
  type: z.enum(['http', 'python']).optional(),
  method: z
    .string()
    .regex(/^[A-Za-z]{3,7}$/, 'Write an HTTP method, such as POST.')
    .optional(),
  url: text,
  headers: z.record(z.string(), z.unknown()).optional(),
  body: z.record(z.string(), z.unknown()).optional(),
  timeout: z.number().min(0.001).max(3600).optional(),
  store_response_as: id.optional(),
  env_updates: paths,
  slot_updates: paths,
  when: text,
  run_once: flag,
  args: data,
  ttl_seconds: data,
  on_expire: data,
  tier: z.enum(['reversible', 'compensable', 'irreversible']).optional(),
  compensate: text,
});

const stepRoute = z.union([z.string(), z.object({ retry: z.int().min(0).max(10).optional(), on_exhaust: text })]);
export const stepSchema = z.object({ tool: z.string(), on: z.record(z.string(), stepRoute).optional() });
export const pipelineSchema = z.object({ id, steps: z.array(stepSchema).optional() });

const interrupt = { when, to: ref, judge: z.enum(['llm', 'event']).optional(), resume: flag };
const language = z.union([z.string(), z.array(z.string())]).optional();
const manner = {
  channel: text,
  tone: text,
  call_type: text,
  timezone: text,
  memory_enabled: flag,
  followup_enabled: flag,
  supervisor: flag,
};
const model = { provider: z.string(), model: z.string() };

const shared = {
  name: text,
  multi_entity: flag,
  legacy_continuity: flag,
  llm: z.object({ ...model, director: z.object(model).optional() }).optional(),
};

export const playbookSchema = z.object({
  ...shared,
  journeys: z
    .record(id, z.object({ checkpoints: z.array(checkpointSchema) }))
    .describe('It maps names to { checkpoints: [...] }.'),
  initial: text,
  persona: text,
  knowledge_base: text,
  env: z.record(id, z.unknown()).optional(),
  views: z.record(id, z.string()).optional(),
  pronunciations: data,
  dispatch: z.array(z.object({ intent: text, to: ref, requires: texts })).optional(),
  interrupts: z.array(z.object({ id, ...interrupt })).optional(),
  tools: z.array(toolSchema).optional(),
  pipelines: z.array(pipelineSchema).optional(),
  handlers: z.array(z.object({ id, on: z.string(), pipeline: z.string() })).optional(),
  middleware: z.object({ on_status: z.int().optional(), refresh_with: z.string(), ...THEN }).optional(),
  guidelines: z.object({ ...manner, language, gender: text, director_model: text, talker_model: text }).optional(),
  policies: z
    .object({
      silence: z.object({ max_prompts: z.int().min(0).optional(), prompts: texts, ...THEN }).optional(),
      hold_timeout: z.number().min(0.001).optional(),
      extended_timeout: z.number().min(0).optional(),
      filler: text,
      hold_line: text,
      context,
    })
    .optional(),
  source_path: text,
});

export const simpleStepSchema = z.object({
  id,
  purpose: text,
  say: text,
  collect: z.array(id).optional(),
  done_when: text,
  entity: text,
  ...THEN,
  terminal: flag,
  outcome: text,
  branches: z.array(z.object({ when, to: z.string(), requires: texts })).optional(),
  then_say: text,
  kb: flag,
  gate,
  turn_budget: turns,
  require: texts,
});

export const simpleSchema = z.object({
  ...shared,
  ...manner,
  playbook: z.array(simpleStepSchema),
  goal: text,
  opening: text,
  closing: text,
  persona: z.union([z.string(), z.object({ name: text, identity: text, language, voice_style: text })]).optional(),
  facts: z.record(z.string(), z.unknown()).optional(),
  objections: z.array(z.object({ trigger: text, handle: text })).optional(),
  boundaries: texts,
  fallback_actions: z.record(z.string(), z.unknown()).optional(),
  interrupts: z.array(z.object({ id: id.optional(), ...interrupt })).optional(),
});
