import { existsSync, statSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, relative } from 'node:path';
import { stringify } from 'yaml';
import { replayRecord } from '../../adapters/temporal/replay.js';
import { messageOf, UsageError, UserError } from '../../adapters/user-error.js';
import type { TraceEvent } from '../../engine/call/trace.js';
import { type CallSummary, fold, summarise } from '../../engine/protocol/fold.js';
import type { CallRecord } from '../../engine/protocol/messages.js';
import { planOf } from '../../engine/step.js';
import { ofType } from '../../postflow/debugger/timeline.js';
import { type Difference, differenceInSpeech, refold, rehear } from '../../postflow/replay/rehear.js';
import { toScenario } from '../../postflow/replay/to-scenario.js';
import { findFlows, loadFlow, requireFlow } from '../../preflow/flow-files.js';
import { readScenario } from '../../simulator/scenarios/file.js';
import { failuresOf, qualityOf } from '../../simulator/scenarios/reports.js';
import { findCall } from '../archived-call.js';
import { projectModels } from '../config.js';
import type { Context } from '../context.js';
import type { Report } from '../output.js';
import { runInProject } from '../scenarios.js';

interface RecordedCall {
  record: CallRecord;
  /** The trace as it was archived, or as today's engine makes it from a lone history. */
  events: TraceEvent[];
  isArchived: boolean;
}

async function replayed(context: Context, history: Uint8Array, name: string): Promise<CallRecord | undefined> {
  try {
    return await replayRecord(new TextDecoder().decode(history), context.config.payloadKeys, await context.blobs());
  } catch (error) {
    if (error instanceof UsageError) throw new UsageError(`${name}: ${error.message}`);
    throw new UserError(`${name} does not replay on this release: ${messageOf(error)}`);
  }
}

/** Replays a history file or an archived call. Undefined for the history of a workflow that is not a call. */
async function replayCall(context: Context, source: string): Promise<RecordedCall | undefined> {
  if (statSync(source, { throwIfNoEntry: false })?.isFile()) {
    const record = await replayed(context, await readFile(source), source);
    return record && { record, events: fold(record).events, isArchived: false };
  }
  if (source.endsWith('.json')) throw new UsageError(`There is no file ${source}.`);
  const { record, events } = (await findCall(context, source)).evidence;
  return { record, events, isArchived: true };
}

/** From the trace alone, so that it says what happened then. */
function summaryOf({ record, events }: RecordedCall): CallSummary {
  const written = ofType(events, 'slot_write').map(({ slot, new: value }) => [slot, value]);
  const slots = {
    ...(ofType(events, 'line_attached')[0]?.slots ?? record.start.slots),
    ...Object.fromEntries(written),
  };
  const outcome = ofType(events, 'call_ended')[0]?.outcome ?? null;
  return summarise(record.start.call.id, { slots, outcome }, events);
}

async function differenceIn(
  context: Context,
  { record, events, isArchived }: RecordedCall,
  flow: string | undefined,
): Promise<Difference | undefined> {
  if (flow === undefined) return (isArchived ? refold : differenceInSpeech)(record, events);
  return rehear(record, events, (await requireFlow(flow, { models: projectModels(context.config) })).plan);
}

/** The flow of that name in the project's own folder, or in its `flows`. */
async function flowNamed({ config }: Context, name: string): Promise<string> {
  for (const file of [config.projectDir, `${config.projectDir}/flows`].flatMap((folder) => findFlows(folder))) {
    if ((await loadFlow(file, { checkTools: false })).plan?.name === name) return file;
  }
  throw new UsageError(`Say where the flow "${name}" is, with --flow.`);
}

async function saveScenario(
  context: Context,
  call: RecordedCall | undefined,
  file: string,
  flow?: string,
): Promise<Report> {
  if (!call) throw new UsageError('Only a call can become a scenario.');
  if (existsSync(file)) throw new UsageError(`Nothing was written, because this would replace ${file}.`);
  const target = flow ?? (await flowNamed(context, planOf(call.record.start).name));
  await mkdir(dirname(file), { recursive: true });
  const scenario = toScenario(call.record, call.events, relative(dirname(file), target) || '.');
  await writeFile(file, stringify(scenario, { defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN' }));

  const failures = failuresOf(qualityOf(await runInProject(context, await readScenario(file))));
  const passed = failures.length === 0;
  const verdict = passed
    ? 'It passes.'
    : 'It does not pass: the flow has changed, or a made-up value does not suit it.';
  const lines = [
    `Wrote ${file}. ${verdict}`,
    ...failures,
    'Words said at menus are kept, less what looks personal. Read them before you share the file.',
  ];
  return { json: { file, passed, failures }, text: lines, failed: !passed };
}

const listed = (effects: string[]): string => effects.join('\n       ') || 'nothing';

const describe = ({ at_ms, visit_id, after, was, now }: Difference): string =>
  [
    `It first goes differently at ${(at_ms / 1000).toFixed(1)} s${visit_id && `, in ${visit_id}`}: ${after}`,
    `  Was: ${listed(was)}`,
    `  Now: ${listed(now)}`,
    'The caller would have met something else from here on, so the rest of the recording shows nothing more.',
  ].join('\n');

export async function run(
  context: Context,
  source: string,
  { flow, saveScenario: file }: { flow?: string; saveScenario?: string },
): Promise<Report> {
  const call = await replayCall(context, source);
  if (file !== undefined) return saveScenario(context, call, file, flow);
  const difference = (call && (await differenceIn(context, call, flow))) ?? null;
  const summary = call && summaryOf(call);
  const what = summary
    ? `Call ${summary.id}: ${summary.path.join(' → ')} (${summary.outcome ?? 'live'})`
    : 'The history is not that of a call.';
  const text = [what, difference ? describe(difference) : 'It goes the same way.'];
  return { json: { ...summary, same: !difference, difference }, text, failed: difference !== null };
}
