import { z } from 'zod';
import type { Verdict } from '../../adapters/models/types.js';
import { messageOf, UserError } from '../../adapters/user-error.js';
import type { InputBody } from '../../engine/call/input.js';
import { type CallState, ENGINE_VERSION } from '../../engine/call/state.js';
import { suggest } from '../../engine/compile/problem.js';
import { canonicalJson, isJsonObject, type Json, type JsonObject } from '../../engine/json.js';
import type { ModelRole, Plan } from '../../engine/plan/plan.js';
import { initialState, step } from '../../engine/step.js';
import { readNamedFile } from '../../preflow/flow-files.js';
import { ofType, stateOf } from '../debugger/timeline.js';
import { type Moment, verdictsIn } from './goals.js';
import type { RecordedCall } from './recorded-calls.js';
import { forTalker, type ModelRequest } from './spending.js';
import { type TalkerFault, type TalkerTurn, talkerFaults } from './talker-checks.js';

export type Fault = 'wrong' | TalkerFault;

/** A request to a model, and how to check its reply. */
export interface Case {
  state: string;
  request: ModelRequest;
  faultsOf(reply: Verdict): Fault[];
  /** Cases from one caller are not independent. */
  unit: string;
  callId?: string;
}

const NO_OPTION = '#none';
const MAX_CASES_BYTES = 5 * 2 ** 20;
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

const verdictCase = (request: ModelRequest, expect: JsonObject): Pick<Case, 'request' | 'faultsOf'> => ({
  request,
  faultsOf: ({ value }) => (agrees(value, expect) ? [] : ['wrong']),
});

const talkerCase = (request: TalkerTurn): Pick<Case, 'request' | 'faultsOf'> => ({
  request: forTalker(request),
  faultsOf: ({ value, use }) => talkerFaults(String(value), use.latency_ms, request),
});

/** Each stage that the Talker was asked to word. */
const talkerStages = (moments: Moment[]) =>
  [...new Map(moments.map(({ before: { stage } }) => [stage.id, stage])).values()].flatMap(
    ({ id, visit, talk, listen }) => (talk ? { id, visit, talk: { ...talk, language: listen.language } } : []),
  );

/** How often these calls asked a model in this role, in one state or in all. */
export function timesAsked(calls: RecordedCall[], role: ModelRole, state?: string): number {
  const requests = calls.flatMap(({ moments }): { visit: string }[] =>
    role === 'talker'
      ? talkerStages(moments)
      : verdictsIn(moments).flatMap(({ job }) => (job.request.role === role ? job : [])),
  );
  return requests.filter(({ visit }) => state === undefined || stateOf(visit) === state).length;
}

/** A classifier's case expects what the caller went on to accept. A Director's expects what the Director then said. */
function verdictCases({ moments, goals }: RecordedCall) {
  return verdictsIn(moments).flatMap(({ job: { request, visit }, result, askedSeq }) => {
    if (result.status !== 'ok' || !isJsonObject(result.value)) return [];
    if (request.role === 'director') return { visit, ...verdictCase(request, result.value) };
    const goal = goals.findLast(({ attempts }) => attempts.some(({ seq }) => seq <= askedSeq));
    const option = goal?.wanted?.replace(/^option:/, '') ?? (result.value.option === NO_OPTION ? NO_OPTION : undefined);
    return option === undefined ? [] : { visit, ...verdictCase(request, { option }) };
  });
}

function talkerCases({ moments, events }: RecordedCall) {
  return talkerStages(moments).map(({ id, visit, talk }) => {
    const played = ofType(events, 'audio_done').flatMap((done) => (done.stage_id === id ? done.played : []));
    const asked = played.some(({ source, text }) => source === 'talker' && text.includes('?'));
    return { visit, ...talkerCase({ ...talk, asked }) };
  });
}

/** The Talker's come last, since they cost the most, and would leave nothing under the cap for the others. */
export const recordedCases = (calls: RecordedCall[]): Case[] =>
  [verdictCases, talkerCases].flatMap((casesIn) =>
    calls.flatMap((call) =>
      casesIn(call).map(({ visit, ...rest }) => ({
        state: stateOf(visit),
        unit: call.caller,
        callId: call.id,
        ...rest,
      })),
    ),
  );

/**
 * The engine's own requests, had a call begun at this state with these words and no match: for a verdict, and to
 * the Talker if that verdict found nothing.
 */
function requestsAt(plan: Plan, state: string, text: string) {
  const begun = { ...plan, start: state };
  const call = { id: 'case', from: null, to: null, direction: 'inbound', transport: 'simulator' } as const;
  const at = AUTHORED_NOW;
  const after = (before: CallState, input: InputBody): CallState => ({
    ...step(begun, before, { ...input, seq: before.seq + 1, at }).state,
    speaking: false,
  });
  const start = { engine: ENGINE_VERSION, plan: begun, call, startedAt: at, config: {}, content: {}, slots: {} };
  const asking = after(initialState(start), { type: 'attach', transport: 'simulator' });
  const meaning = {
    kind: asking.stage.listen.expect.kind === 'open' ? 'words' : 'no_match',
    why: { rung: 'none' },
  } as const;
  const heard = after(asking, {
    type: 'transcript',
    text,
    source: 'typed',
    startedAt: at,
    endedAt: at,
    began: asking.visit.id,
    meaning,
  });
  const job = heard.jobs.findLast(({ visit }) => stateOf(visit) === state);
  const result = { status: 'ok', value: { slots: {} } } as const;
  const replying = job && !heard.stage.talk ? after(heard, { type: 'result', job: job.id, result }) : heard;
  return { verdict: job?.kind === 'verdict' ? job.request : undefined, talker: replying.stage.talk };
}

const lineSchema = z.object({
  state: z.string().optional(),
  role: z.enum(['classifier', 'director', 'talker']).optional(),
  text: z.string().min(1),
  expect: z.union([z.string(), z.null(), z.record(z.string(), z.json())]).optional(),
});

function authoredCase(line: string, plan: Plan, defaultState: string | undefined): Case {
  const { data, error } = lineSchema.safeParse(JSON.parse(line));
  if (!data)
    throw new Error(
      `${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}. A case is { state, text, expect }.`,
    );
  const { state = defaultState, role, text, expect } = data;
  if (state === undefined) throw new Error('Give it a "state", or use --state.');
  const found = Object.hasOwn(plan.states, state) ? plan.states[state] : undefined;
  if (!found) throw new Error(`There is no state "${state}". ${suggest(state, Object.keys(plan.states))}`);
  const { verdict, talker } = requestsAt(plan, state, text);
  if (role === 'talker') {
    if (talker) return { state, unit: text, ...talkerCase({ ...talker, language: plan.language, asked: false }) };
    throw new Error(`The Talker does not word the reply in "${state}" when a call starts there.`);
  }
  if (expect === undefined) throw new Error('Give it an "expect", or "role": "talker" to have the Talker answer it.');
  if (!verdict)
    throw new Error(`"${state}" asks no model when a call starts there. It needs "fallback: model" or "guidance".`);
  if (found.kind !== 'choose') {
    if (isJsonObject(expect)) return { state, unit: text, ...verdictCase(verdict, expect) };
    throw new Error('For a Director, "expect" is part of its verdict, such as { "slots": { "size": 4 } }.');
  }
  const names = found.options.map(({ name }) => name);
  if (expect !== null && !names.some((name) => name === expect))
    throw new Error(`"expect" is no option of ${state}. ${suggest(String(expect), names)}`);
  return { state, unit: text, ...verdictCase(verdict, { option: expect ?? NO_OPTION }) };
}

/** JSON lines, as for `riff match`, each with its `state`. */
export function authoredCases(file: string, plan: Plan, defaultState?: string): Case[] {
  const lines = readNamedFile(file, MAX_CASES_BYTES).split(/\r\n?|\n/);
  return lines.flatMap((line, index) => {
    try {
      return line.trim() ? [authoredCase(line, plan, defaultState)] : [];
    } catch (error) {
      throw new UserError(`${file}:${index + 1}: ${messageOf(error)}`);
    }
  });
}
