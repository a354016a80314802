import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { messageOf, UsageError, UserError } from '../../adapters/user-error.js';
import type { VerdictRequest } from '../../engine/call/models.js';
import { ENGINE_VERSION } from '../../engine/call/state.js';
import { suggest } from '../../engine/compile/problem.js';
import { canonicalJson, isJsonObject, type Json, type JsonObject } from '../../engine/json.js';
import type { Plan } from '../../engine/plan/plan.js';
import { initialState, step } from '../../engine/step.js';
import { statOf } from '../../preflow/flow-assets.js';
import { stateOf } from '../quality/measure.js';
import { verdictsIn } from './acting.js';
import type { RecordedCall } from './recorded-calls.js';

/** A question for a model, and the parts of its answer that are known. */
export interface Case {
  state: string;
  request: VerdictRequest;
  expect: JsonObject;
  /** Cases from one caller are not independent. */
  unit: string;
  callId?: string;
}

const NO_OPTION = '#none';
const MAX_CASES_BYTES = 5_000_000;
/** Fixed, so that the Director's "today" does not change the request, and replies stay cached. */
const AUTHORED_NOW = Date.UTC(2026, 0, 15, 12);

/** Whether every expected part is in the answer. Case and spaces in text do not count, and null means absent. */
export function agrees(answer: Json | undefined, expected: Json): boolean {
  if (isJsonObject(expected))
    return Object.entries(expected).every(([key, part]) =>
      agrees(isJsonObject(answer) ? answer[key] : undefined, part),
    );
  const plain = (value: Json) => canonicalJson(value).toLowerCase().replace(/[\s"]/g, '');
  return plain(answer ?? null) === plain(expected);
}

/** A classifier's case expects what the caller went on to accept. A Director's expects what the Director then said. */
export function recordedCases(calls: RecordedCall[]): Case[] {
  return calls.flatMap((call) =>
    verdictsIn(call).flatMap(({ job, result, seq }): Case[] => {
      const common = { state: stateOf(job.visit), request: job.request, unit: call.caller, callId: call.id };
      if (result.status !== 'ok' || !isJsonObject(result.value)) return [];
      if (job.request.role === 'director') return [{ ...common, expect: result.value }];
      const goal = call.goals.findLast(({ attempts }) => attempts.some((attempt) => attempt.seq < seq));
      const option =
        goal?.wanted?.replace(/^option:/, '') ?? (result.value.option === NO_OPTION ? NO_OPTION : undefined);
      return option === undefined ? [] : [{ ...common, expect: { option } }];
    }),
  );
}

/** The engine's own request, had a call begun at this state with these words and no match. */
function requestAt(plan: Plan, state: string, text: string): VerdictRequest | undefined {
  const begun = { ...plan, start: state };
  const call = { id: 'case', from: null, to: null, direction: 'inbound', transport: 'simulator' } as const;
  const [at, why] = [AUTHORED_NOW, { rung: 'none' }];
  const fresh = initialState({
    engine: ENGINE_VERSION,
    plan: begun,
    call,
    startedAt: at,
    config: {},
    content: {},
    slots: {},
  });
  const asking = {
    ...step(begun, fresh, { type: 'attach', transport: 'simulator', seq: 1, at }).state,
    speaking: false,
  };
  const meaning =
    asking.stage.listen.expect.kind === 'open' ? { kind: 'words' as const, why } : { kind: 'no_match' as const, why };
  const heard = {
    type: 'transcript' as const,
    text,
    source: 'typed',
    startedAt: at,
    endedAt: at,
    began: asking.visit.id,
  };
  const job = step(begun, asking, { ...heard, meaning, seq: 2, at }).state.jobs.findLast(
    ({ visit }) => stateOf(visit) === state,
  );
  return job?.kind === 'verdict' ? job.request : undefined;
}

const lineSchema = z.object({
  state: z.string().optional(),
  text: z.string().min(1),
  expect: z.union([z.string(), z.null(), z.record(z.string(), z.json())]),
});

function authoredCase(line: string, plan: Plan, defaultState: string | undefined): Case {
  const { data, error } = lineSchema.safeParse(JSON.parse(line));
  if (!data)
    throw new Error(
      `${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}. A case is { state, text, expect }.`,
    );
  const { state = defaultState, text, expect } = data;
  if (state === undefined) throw new Error('Give it a "state", or use --state.');
  const found = Object.hasOwn(plan.states, state) ? plan.states[state] : undefined;
  if (!found) throw new Error(`There is no state "${state}". ${suggest(state, Object.keys(plan.states))}`);
  const request = requestAt(plan, state, text);
  if (!request)
    throw new Error(`"${state}" asks no model when a call starts there. It needs "fallback: model" or "guidance".`);
  if (found.kind !== 'choose') {
    if (isJsonObject(expect)) return { state, request, expect, unit: text };
    throw new Error('For a Director, "expect" is part of its verdict, such as { "slots": { "size": 4 } }.');
  }
  const names = found.options.map(({ name }) => name);
  if (expect !== null && !names.some((name) => name === expect))
    throw new Error(`"expect" is no option of ${state}. ${suggest(String(expect), names)}`);
  return { state, request, expect: { option: expect ?? NO_OPTION }, unit: text };
}

/** JSON lines, as for `riff match`, each with its `state`. */
export function authoredCases(file: string, plan: Plan, defaultState?: string): Case[] {
  const stat = statOf(file);
  if (!stat?.isFile()) throw new UsageError(`There is no file ${file}.`);
  if (stat.size > MAX_CASES_BYTES)
    throw new UserError(`${file} is larger than the limit of ${MAX_CASES_BYTES / 1e6} MB.`);
  const lines = new TextDecoder().decode(readFileSync(file)).split(/\r\n?|\n/);
  return lines.flatMap((line, index) => {
    try {
      return line.trim() ? [authoredCase(line, plan, defaultState)] : [];
    } catch (error) {
      throw new UserError(`${file}:${index + 1}: ${messageOf(error)}`);
    }
  });
}
