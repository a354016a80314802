import { z } from 'zod';
import { parseDuration } from '../time/duration.js';

/** Every JavaScript object already has these, so as keys of a stored plan or trace they would be misread. */
export const isReservedName = (text: string): boolean => text in Object.prototype;

const words = z.string().regex(/\S/, 'Give it some words.');
export const nameSchema = z
  .string()
  .regex(/^[^.#\s{}][^.#\n{}]{0,99}$/, 'Use up to 100 letters, digits and underscores, with no ".", "#" or braces.')
  .refine((text) => !isReservedName(text), 'That word is reserved. Choose another.');
const name = nameSchema;
const expression = words.describe('A Jinja condition, without braces.');
const template = words.describe('Text, in which {{ ... }} is filled in.');
const values = z.record(z.string(), z.unknown());
const flag = z.boolean().optional();
const count = z.int().min(1);
const duration = z
  .string()
  .refine((text) => (parseDuration(text) ?? 0) > 0, 'Write a duration with its unit: 500ms, 6s, 10m, 2h or 3d.');
const key = z
  .string()
  .regex(/^[0-9*#]$/, 'A key is one of 0 to 9, "*" and "#".')
  .meta({ type: ['string', 'integer'], minimum: 0, maximum: 9 });
const phrases = z.array(words.meta({ type: ['string', 'number', 'boolean'] }));
const phrasing = {
  key: key.optional(),
  aliases: phrases.describe('Other ways to say it.').optional(),
  examples: phrases.describe('Things that callers say when they want it.').optional(),
};

export const promptSchema = z
  .union([
    template,
    z.strictObject({
      file: words.describe('A WAV file, relative to this one.'),
      text: words.describe('What the recording says, for captions and traces.'),
    }),
  ])
  .meta({ id: 'prompt' });
const prompt = promptSchema;

export const routeSchema = z.strictObject({
  if: expression.optional(),
  to: words.describe('The state to go to.'),
  set: z.record(name, z.unknown()).describe('Slots to fill on the way.').optional(),
  clear: z.array(words).describe('Slots to empty first.').optional(),
});
export const routesSchema = z.union([words, z.array(routeSchema)]).meta({ id: 'routes' });
const routes = routesSchema;
const next = routes.describe('A state, or a list of { if, to } whose last has no "if".');

const models = z
  .strictObject({ classifier: words.optional(), director: words.optional(), talker: words.optional() })
  .meta({ id: 'models' });

const asking = {
  reprompts: z.array(prompt).describe('Said in turn after a miss or a silence.').optional(),
  no_input_after: duration.optional(),
  attempts: count.max(20).optional(),
  on_give_up: routes.optional(),
  barge_in: flag,
};
export const askingSchema = z.strictObject(asking);

export const commonSchema = z.strictObject({
  interrupts: z
    .union([z.boolean(), z.array(words)])
    .describe('false, or the ones that stay on here.')
    .optional(),
  models: models.optional(),
  group: words.optional(),
});
const common = commonSchema.shape;

export const shapeSchema = z.strictObject({
  type: z
    .enum([
      'text',
      'name',
      'yes_no',
      'number',
      'money',
      'digits',
      'code',
      'phone',
      'date',
      'time',
      'email',
      'address',
      'enum',
    ])
    .optional(),
  min: z.number().optional(),
  max: z.number().optional(),
  currency: z.string().describe("An ISO 4217 code, such as USD. Default: that of the language's region.").optional(),
  pattern: z
    .string()
    .regex(
      /^[A9X]{1,64}$/,
      'Write up to 64 of A (a letter), 9 (a digit) and X (either), such as AA9999. Leave out dashes and spaces.',
    )
    .meta({ type: ['string', 'integer'], description: 'The form of a code: A is a letter, 9 a digit and X either.' })
    .optional(),
  length: count.max(64).optional(),
  min_length: count.max(64).optional(),
  max_length: count.max(64).optional(),
  range: z.enum(['past', 'future']).optional(),
  values: z.union([phrases, z.record(words, z.strictObject(phrasing))]).optional(),
  sensitive: flag,
});

const readBack = z.union([z.boolean(), template]).describe('true for a stock read-back, or your own words.');
export const fieldSchema = z.strictObject({
  ...shapeSchema.shape,
  ask: prompt.optional(),
  label: words.describe('How a read-back names it.').optional(),
  confirm: readBack.optional(),
  required: flag,
  valid: z.strictObject({ if: expression, otherwise: template.describe('Said when the value fails.') }).optional(),
  offer: z.strictObject({ value: template, ask: template.describe('A yes or no question.') }).optional(),
  end_silence: duration.optional(),
});

const score = z.number().min(0).max(1).optional();
const work = { with: values.optional(), deadline: duration.optional() };

const judgedRoute = routeSchema.extend({
  judge: words.describe('A sentence for the Director, in place of "if".').optional(),
  requires: z.array(words).describe('Slots that must be filled first.').optional(),
});

export const stateSchemas = {
  say: z.strictObject({ say: prompt.optional(), next: next.optional(), barge_in: flag, ...common }),
  choose: z.strictObject({
    choose: prompt,
    options: z
      .record(words.regex(/^[^#]/, 'It cannot start with "#".'), z.strictObject({ ...phrasing, ...routeSchema.shape }))
      .optional(),
    fallback: z.enum(['model']).optional(),
    thresholds: z.strictObject({ accept: score, confirm: score }).optional(),
    from: words.describe('An expression that gives a list.').optional(),
    label: template.optional(),
    item_aliases: z.union([template, z.array(template)]).optional(),
    item_prompt: template.optional(),
    into: name.optional(),
    page_size: count.max(9).optional(),
    next: next.optional(),
    on_empty: routes.optional(),
    ...asking,
    ...common,
  }),
  collect: z.strictObject({
    collect: z.record(name, fieldSchema).optional(),
    fresh: flag,
    review: readBack.optional(),
    next: z.union([words, z.array(judgedRoute)]).describe('A state, or a list of { if or judge, to }.'),
    guidance: template.describe('Instructions from which the Talker words this state.').optional(),
    knowledge: template.describe('Facts that the Talker sees here and nowhere else.').optional(),
    never_say: z.array(words).optional(),
    gate: z.enum(['hard', 'soft']).describe("hard: the Talker waits for the Director's verdict.").optional(),
    turn_budget: count.max(50).describe("The caller's turns after which the state gives up.").optional(),
    ...asking,
    ...common,
  }),
  do: z.strictObject({
    do: words.describe('A tool.'),
    ...work,
    hold: prompt.optional(),
    defer: flag,
    next: next.optional(),
    on_failure: routes.optional(),
    ...common,
  }),
  end: z.strictObject({ end: words.describe('The outcome.'), say: prompt.optional(), ...common }),
  subflow: z.strictObject({
    flow: words,
    exits: z.record(words, routes).describe('Where each of its outcomes leads. To run it later, write "defer: true".'),
    ...common,
  }),
  deferred: z.strictObject({
    flow: words,
    defer: z.literal(true),
    ...work,
    hold: prompt.optional(),
    next,
    on_failure: routes.optional(),
    ...common,
  }),
};

export const toolSchema = z.strictObject({
  module: words.describe('A TypeScript file, relative to this one.').optional(),
  export: words.describe("Defaults to the tool's name.").optional(),
  http: z
    .strictObject({
      method: z
        .string()
        .regex(/^(GET|POST|PUT|PATCH|DELETE|get|post|put|patch|delete)$/, 'Write GET, POST, PUT, PATCH or DELETE.')
        .optional(),
      url: template,
      headers: z.record(z.string().regex(/^[\w-]+$/, 'Use letters, digits and "-".'), template).optional(),
    })
    .optional(),
  idempotent: flag,
  repeat_window: z
    .string()
    .refine((text) => parseDuration(text) !== undefined, 'Write a duration, such as 30s.')
    .optional(),
});

const dayRanges = z
  .union([words, z.array(words)])
  .describe('Such as ["08:00-17:00"].')
  .optional();
export const hoursSchema = z.strictObject({
  mon: dayRanges,
  tue: dayRanges,
  wed: dayRanges,
  thu: dayRanges,
  fri: dayRanges,
  sat: dayRanges,
  sun: dayRanges,
  holidays: z.array(z.string().check(z.regex(z.regexes.date, 'Write a real date as YYYY-MM-DD.'))).optional(),
});

/** All but the states, each of which is read by the schema of its kind. */
export const flowSchema = z.strictObject({
  riff: z.literal(1).describe('The version of the flow language: write "riff: 1".'),
  name: z
    .string()
    .regex(/^[^\s/\\.][^/\\\n]{0,99}$/, 'Use up to 100 characters, with no slash or leading dot.')
    .describe('What the flow is published and listed as.'),
  start: words.describe('The first state.'),
  language: z
    .string()
    .regex(/^en(-[A-Za-z]{2})?$/, 'Only English is supported: write en-US, en-GB or the like.')
    .optional(),
  timezone: words.describe('An IANA name, such as America/Chicago.').optional(),
  hours: hoursSchema.optional(),
  slots: z
    .record(name, z.strictObject({ ...shapeSchema.shape, initial: z.unknown().optional(), input: flag }))
    .optional(),
  tools: z.record(name, toolSchema).optional(),
  files: z.array(words).describe('Data files and folders that tools find by a name made at run time.').optional(),
  content: z
    .record(
      name,
      z.strictObject({
        tool: words.describe('The tool that fetches it.'),
        with: values.optional(),
        text: template.describe('What to say, as a template over "result".'),
        refresh: duration.optional(),
        max_age: duration.optional(),
        unavailable: words.optional(),
      }),
    )
    .optional(),
  interrupts: z
    .record(
      name,
      z.strictObject({
        ...phrasing,
        judge: words.describe('A sentence for the Director.').optional(),
        to: words.optional(),
        resume: flag,
        repeat: flag,
        urgent: z
          .boolean()
          .describe('Heard in every state and anywhere in an utterance, whatever else is off.')
          .optional(),
      }),
    )
    .optional(),
  defaults: z.strictObject({ ...asking, on_error: routes.optional() }).optional(),
  persona: words.describe('Who the Talker is. It opens every prompt.').optional(),
  models: models.optional(),
  groups: z.record(name, z.strictObject({ models: models.optional() })).optional(),
  after_call: z
    .array(z.strictObject({ if: expression.optional(), do: words.optional(), flow: words.optional(), ...work }))
    .optional(),
  on_machine: words.describe("Where an outbound call goes after a voicemail's beep.").optional(),
  states: z.record(name, z.any()).describe('A map of names to states.'),
});
