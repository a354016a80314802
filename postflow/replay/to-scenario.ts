import type { Input } from '../../engine/call/input.js';
import type { CallState } from '../../engine/call/state.js';
import type { TraceEvent } from '../../engine/call/trace.js';
import type { Json, JsonObject } from '../../engine/json.js';
import type { Plan, SlotType } from '../../engine/plan/plan.js';
import { fold, summarise } from '../../engine/protocol/fold.js';
import type { CallRecord } from '../../engine/protocol/messages.js';
import { hasSealed, MASK } from '../../engine/sealed.js';
import { planOf } from '../../engine/step.js';
import { isBuiltIn } from '../../engine/tools/built-ins.js';
import { SCENARIO_SCHEMA } from '../../simulator/scenarios/file.js';
import { formatStep, type Step } from '../../simulator/steps.js';
import { ofType } from '../debugger/timeline.js';
import { stepThrough } from './rehear.js';
import { StandIns } from './stand-ins.js';

/** A sealed value is gone, so any value of its shape has to do. */
const anyValue = (shape: SlotType): Json =>
  shape.type === 'digits'
    ? '0'.repeat(shape.minLength)
    : shape.type === 'number' || shape.type === 'money'
      ? (shape.min ?? 1)
      : 'sealed';

function slotStep(plan: Plan, values: JsonObject, keyed: boolean, standIns: StandIns): Step {
  const answers = Object.entries(values).map(([slot, value]) => {
    const shape = plan.slots[slot]?.shape ?? { type: 'text' };
    return {
      shape,
      text: value === null ? 'skip' : standIns.answer(shape, hasSealed(String(value)) ? anyValue(shape) : value),
    };
  });
  const [only] = answers;
  if (keyed && only?.shape.type === 'digits') {
    return { kind: 'press', keys: only.text + (only.text.length < only.shape.maxLength ? '#' : '') };
  }
  return { kind: 'say', text: answers.map(({ text }) => text).join(', ') };
}

/** What a made-up caller does in place of one input. A whole entry becomes one step, at its last key. */
function stepFor(plan: Plan, state: CallState, input: Input, standIns: StandIns): Step | undefined {
  if (input.type === 'hangup') return input.by === 'riff' || state.outcome !== null ? undefined : { kind: 'hangup' };
  if (input.type === 'timeout' && input.timer === 'no_input')
    return input.stage === state.stage.id ? { kind: 'silence' } : undefined;
  if (!('meaning' in input) || !input.meaning || input.meaning.kind === 'partial' || state.outcome !== null)
    return undefined;
  const { meaning } = input;
  const { expect } = state.stage.listen;
  if (meaning.kind === 'values') {
    const made = slotStep(plan, meaning.values, input.type !== 'transcript', standIns);
    // The caller's next words answered a read-back, which a stray word brings about again.
    return meaning.unsure && made.kind === 'say' ? { ...made, text: `${made.text}, supposedly` } : made;
  }
  const loneKey =
    meaning.kind === 'interrupt' &&
    input.type === 'timeout' &&
    plan.interrupts.find(({ name }) => name === meaning.name)?.key;
  if (loneKey) return { kind: 'press', keys: loneKey };
  if (meaning.kind === 'answer' && (input.type !== 'transcript' || input.text === MASK))
    return { kind: 'say', text: meaning.yes ? 'yes' : 'no' };
  if (meaning.kind === 'interrupt' && state.stage.sensitive)
    return { kind: 'say', text: meaning.name.replaceAll('_', ' ') };
  // An answer that came before its question and fitted nothing changed no path.
  if (state.stage.after !== 'listen' && (meaning.kind === 'no_match' || meaning.kind === 'check_in')) return undefined;
  // An item of a list is named by the backend's words, which are replaced.
  const key =
    meaning.kind === 'option' &&
    meaning.name.startsWith('#') &&
    expect.kind === 'option' &&
    expect.options.find(({ name }) => name === meaning.name)?.key;
  if (key) return { kind: 'press', keys: key };
  if (expect.kind === 'slot' && meaning.kind !== 'interrupt') return { kind: 'say', text: '?' };
  if (input.type === 'dtmf') return { kind: 'press', keys: input.key };
  return input.type === 'transcript' ? { kind: 'say', text: standIns.words(input.text) } : undefined;
}

function callerSteps(record: CallRecord, standIns: StandIns): string[] {
  const plan = planOf(record.start);
  const steps: string[] = [];
  let lastAt = record.start.startedAt;
  for (const { input, before: state } of stepThrough(record)) {
    const made = stepFor(plan, state, input, standIns);
    // An interrupt or a hang-up in the middle of a Say leads elsewhere than one that waits for the next question.
    const cutsIn =
      state.stage.after !== 'listen' &&
      (input.type === 'hangup' || ('meaning' in input && input.meaning?.kind === 'interrupt'));
    if (made) steps.push(formatStep(cutsIn ? { ...made, atMs: Math.round(input.at - lastAt) } : made));
    if (made) lastAt = input.at;
  }
  return steps;
}

/** A call as a scenario that needs no backend: a made-up caller does the same things, and tools answer alike. */
export function toScenario(record: CallRecord, events: TraceEvent[], flow: string): JsonObject {
  const { start } = record;
  const standIns = new StandIns(planOf(start));
  const phone = start.call.from && standIns.phone(start.call.from);
  const steps = callerSteps(record, standIns);
  const tools: Record<string, Json[]> = {};
  const deferred = new Set(ofType(events, 'tool_called').flatMap((call) => (call.deferred ? call.job_id : [])));
  const callees: Json[] = [];
  for (const { tool, job_id, status, value, late } of ofType(events, 'tool_result')) {
    if (tool === 'transfer') callees.push(status === 'ok' ? [] : 'no_answer');
    if (deferred.has(job_id) || isBuiltIn(tool)) continue;
    tools[tool] = [
      ...(tools[tool] ?? []),
      status === 'ok' && !late
        ? { value: standIns.data(value) }
        : { fails: late || status === 'ok' ? 'unknown' : status },
    ];
  }
  // A tool that was still running when the record ends needs an answer too.
  const answered = new Set(ofType(events, 'tool_result').map(({ job_id }) => job_id));
  for (const { tool, job_id } of ofType(events, 'tool_called')) {
    if (answered.has(job_id) || deferred.has(job_id) || isBuiltIn(tool)) continue;
    tools[tool] = [...(tools[tool] ?? []), { fails: 'unknown' }];
  }
  const { path, outcome } = summarise(start.call.id, fold(record).state, events);
  const given = { inputs: standIns.data(start.slots), tools, callees };
  return {
    schema: SCENARIO_SCHEMA,
    description: 'A recorded call, with personal details replaced.',
    flow,
    now: `${new Date(start.startedAt).toISOString().slice(0, 16)}Z`,
    caller: { phone },
    steps: [
      {
        call: steps,
        ...Object.fromEntries(Object.entries(given).filter(([, value]) => Object.keys(value ?? {}).length > 0)),
        actions: false,
        expect: { path, outcome },
      },
    ],
  };
}
