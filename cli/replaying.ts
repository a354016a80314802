import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { requireFlow } from '../adapters/flow-files.js';
import { replayRecord } from '../adapters/temporal/replay.js';
import { messageOf, UsageError, UserError } from '../adapters/user-error.js';
import { fold } from '../engine/fold.js';
import type { CallRecord } from '../engine/protocol/messages.js';
import type { TraceEvent } from '../engine/trace.js';
import { type Difference, refold, rehear } from '../postflow/replay/rehear.js';
import { findCall } from './archived-call.js';
import type { Context } from './context.js';
import { projectModels } from './preflow.js';

export interface RecordedCall {
  record: CallRecord;
  /** The trace as it was archived, or as a lone history gives it. */
  events: TraceEvent[];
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
export async function replayCall(context: Context, source: string): Promise<RecordedCall | undefined> {
  if (statSync(source, { throwIfNoEntry: false })?.isFile()) {
    const record = await replayed(context, await readFile(source), source);
    return record && { record, events: fold(record).events };
  }
  if (source.endsWith('.json')) throw new UsageError(`There is no file ${source}.`);
  const { record, events } = (await findCall(context, source)).evidence;
  return { record, events };
}

export async function differenceIn(
  context: Context,
  { record, events }: RecordedCall,
  flow: string | undefined,
): Promise<Difference | undefined> {
  if (flow === undefined) return refold(record, events);
  return rehear(record, events, (await requireFlow(flow, { models: projectModels(context.config) })).plan);
}
