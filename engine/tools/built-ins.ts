import type { JobResult } from '../call/job.js';
import type { JsonObject } from '../json.js';
import type { Work } from '../plan/plan.js';
import { failed } from './attempts.js';
import type { Parameter, Setting } from './parameters.js';
import * as a from './parameters.js';

const SECOND_MS = 1000;
const MINUTE_MS = 60 * SECOND_MS;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;
const RING_MS = 30 * SECOND_MS;
/** For `within_hours: true` where no flow states its hours: the span that telemarketing rules commonly allow. */
const WAKING_HOURS: [number, number] = [8 * 60, 21 * 60];

/** In a `call` a caller waits for the tool. An `action` is deferred work, or a step of a flow with no caller. */
export type Place = 'call' | 'action';

export interface BuiltIn<Args = Record<string, unknown>, Input = object, Where = Place> {
  runsIn: Where[];
  parameters: { [Key in keyof Args]: Parameter<Args[Key]> };
  /** Of these keys, exactly one is written. */
  oneOf?: string[];
  /** What the tool's effect is given. Histories store that of a tool which runs only in actions, so only add to it. */
  input(args: Args, setting: Setting): Input;
  /** Absent: that of a flow's own tool. */
  deadlineMs?: number;
  /** It hands the caller to someone else, so its success ends the flow as `transferred`. */
  transfers?: true;
  /** It starts the flow in its `flow`, with its `inputs`. */
  startsFlow?: true;
  /** It is begun even after its deadline. */
  runsOverdue?: true;
}

const define = <Args, Input, Where extends Place>(tool: BuiltIn<Args, Input, Where>) => tool;

/**
 * Every built-in tool. The compiler, `step`, the workflows and the simulator all read this. A new entry does not
 * type-check until it has an effect in the simulator, and in the workflow of each place where it runs.
 */
const BUILT_INS = {
  transfer: define({
    runsIn: ['call'],
    transfers: true,
    deadlineMs: 2 * MINUTE_MS,
    parameters: {
      to: a.destination,
      ring_for: a.optional(a.duration, RING_MS),
      announce: a.optional(a.speech),
      accept_key: a.optional(a.key),
    },
    input: ({ to, ring_for, announce, accept_key }) => ({
      to,
      ringForMs: ring_for,
      acceptKey: accept_key,
      /** Present on a warm transfer. */
      announcement: announce || (accept_key && `Press ${accept_key} to take this call.`),
    }),
  }),

  sms: define({
    runsIn: ['call', 'action'],
    parameters: { to: a.destination, text: a.smsText },
    input: (args) => args,
  }),

  callback: define({
    runsIn: ['action'],
    startsFlow: true,
    deadlineMs: 3 * DAY_MS,
    parameters: {
      to: a.phoneNumber,
      flow: a.flowPath,
      inputs: a.optional(a.slotValues, {} as JsonObject),
      attempts: a.optional(a.dialAttempts, 3),
      retry_after: a.optional(a.duration, 15 * MINUTE_MS),
      ring_for: a.optional(a.duration, RING_MS),
      within_hours: a.optional(a.allowedHours),
      timezone: a.optional(a.timezone),
    },
    input({ retry_after, ring_for, within_hours, timezone, ...rest }, setting) {
      const byDefault = setting.hours ?? (within_hours ? a.everyDay([WAKING_HOURS]) : undefined);
      return {
        ...rest,
        retryAfterMs: retry_after,
        ringForMs: ring_for,
        /** Absent: any time. */
        hours: typeof within_hours === 'object' ? within_hours : within_hours === false ? undefined : byDefault,
        timezone: timezone ?? setting.timezone,
      };
    },
  }),

  wait: define({
    runsIn: ['action'],
    deadlineMs: 366 * DAY_MS,
    parameters: { for: a.optional(a.duration), until: a.optional(a.moment, 0) },
    oneOf: ['for', 'until'],
    input: (args, { now }) => ({ until: args.for === undefined ? args.until : now + args.for }),
  }),

  ask_staff: define({
    runsIn: ['action'],
    deadlineMs: 3 * DAY_MS,
    // The question is put as an overdue one, so that staff still read what was asked.
    runsOverdue: true,
    parameters: { title: a.words, details: a.optional(a.anything, null), choices: a.optional(a.choices) },
    input: ({ choices, ...question }) => ({ ...question, choices: choices?.length ? choices : ['done'] }),
  }),
};

type Table = typeof BUILT_INS;
/** The tools that can run in a place. */
export type BuiltInName<Where extends Place = Place> = {
  [Name in keyof Table]: Where & Table[Name]['runsIn'][number] extends never ? never : Name;
}[keyof Table];
export type InputOf<Name extends keyof Table> = ReturnType<Table[Name]['input']>;
/** A tool's name, with its arguments checked and every default filled in. */
export type Invocation<Name extends keyof Table = keyof Table> = { [N in Name]: { tool: N } & InputOf<N> }[Name];
/** What each of these tools does, in a workflow or in the simulator. */
export type Effects<Name extends keyof Table, Context, Result> = {
  [N in Name]: (input: InputOf<N>, context: Context) => Result;
};

export const BUILT_IN_NAMES = Object.keys(BUILT_INS);
export const isBuiltIn = (name: string): name is BuiltInName => Object.hasOwn(BUILT_INS, name);
export const builtIn = (name: string): BuiltIn | undefined => (isBuiltIn(name) ? BUILT_INS[name] : undefined);

export const isTransferTool = (name = ''): boolean => builtIn(name)?.transfers === true;

export const runsIn = <Where extends Place>(place: Where, name: string): name is BuiltInName<Where> =>
  builtIn(name)?.runsIn.includes(place) === true;

/** The one place that a built-in tool is confined to, if it is. */
export function onlyPlaceOf(name: string): Place | undefined {
  const [place, other] = builtIn(name)?.runsIn ?? [];
  return other ? undefined : place;
}

export const oneOfRule = (keys: string[]): string => `needs one of ${keys.map((key) => `"${key}"`).join(' and ')}`;

/** Reads the arguments that a tool is run with, or gives its failure. An empty slot is a key not given. */
export function readInvocation<Name extends keyof Table>(
  tool: Name,
  args: JsonObject,
  setting: Setting,
): Invocation<Name> | JobResult {
  const { parameters, oneOf = [], input }: BuiltIn = BUILT_INS[tool];
  const chosen = oneOf.find((key) => (args[key] ?? null) !== null);
  const problems = oneOf.length > 0 && !chosen ? [`it ${oneOfRule(oneOf)}`] : [];
  const values = Object.entries(parameters).map(([key, parameter]) => {
    const given = oneOf.includes(key) && key !== chosen ? null : (args[key] ?? null);
    if (given === null && parameter.default) return [key, parameter.default.value];
    const value = given === null ? undefined : parameter.read(given, setting);
    const withheld = parameter.is === 'destination' && (given === null || given === '');
    if (withheld) problems.push(`"${key}" is empty, as when the caller's number is withheld`);
    else if (value === undefined) problems.push(`"${key}" must be ${parameter.wanted}`);
    return [key, value];
  });
  if (problems.length > 0) return failed(`${tool}: ${problems.join('; ')}.`, 'bad_input');
  // Each value came from the parameter of its key, which the checker cannot follow through a list of entries.
  return { tool, ...input(Object.fromEntries(values), setting) } as Invocation<Name>;
}

/** Runs an invocation's effect. One that could not be read is its own result. */
export function runEffect<Name extends keyof Table, Context, Result>(
  effects: Effects<Name, Context, Result>,
  invocation: Invocation<Name> | JobResult,
  context: Context,
): Result | JobResult {
  return 'status' in invocation ? invocation : effects[invocation.tool](invocation, context);
}

/** How long it may take to record deferred work: seconds while a caller waits, else long enough to outlast an outage. */
export const queueingMs = (callerWaits: boolean): number => (callerWaits ? 10 * SECOND_MS : HOUR_MS);

/** How long work may take. A flow's own tool that does not say gets as long as queueing does. */
export function deadlineMsOf(work: Work, callerWaits: boolean): number {
  if (work.deadlineMs !== undefined) return work.deadlineMs;
  return 'flow' in work ? 14 * DAY_MS : (builtIn(work.tool)?.deadlineMs ?? queueingMs(callerWaits));
}
