import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { replayRecord } from '../adapters/temporal/replay.js';
import { messageOf, UsageError, UserError } from '../adapters/user-error.js';
import type { TraceEvent } from '../engine/call/trace.js';
import { type CallSummary, fold, summarise } from '../engine/protocol/fold.js';
import type { CallRecord } from '../engine/protocol/messages.js';
import { ofType } from '../postflow/debugger/timeline.js';
import { type Difference, differenceInSpeech, refold, rehear } from '../postflow/replay/rehear.js';
import { requireFlow } from '../preflow/flow-files.js';
import { findCall } from './archived-call.js';
import type { Context } from './context.js';
import { projectModels } from './preflow.js';

export interface RecordedCall {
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
export async function replayCall(context: Context, source: string): Promise<RecordedCall | undefined> {
  if (statSync(source, { throwIfNoEntry: false })?.isFile()) {
    const record = await replayed(context, await readFile(source), source);
    return record && { record, events: fold(record).events, isArchived: false };
  }
  if (source.endsWith('.json')) throw new UsageError(`There is no file ${source}.`);
  const { record, events } = (await findCall(context, source)).evidence;
  return { record, events, isArchived: true };
}

/** From the trace alone, so that it says what happened then. */
export function summaryOf({ record, events }: RecordedCall): CallSummary {
  const written = ofType(events, 'slot_write').map(({ slot, new: value }) => [slot, value]);
  const slots = {
    ...(ofType(events, 'line_attached')[0]?.slots ?? record.start.slots),
    ...Object.fromEntries(written),
  };
  const outcome = ofType(events, 'call_ended')[0]?.outcome ?? null;
  return summarise(record.start.call.id, { slots, outcome }, events);
}

export async function differenceIn(
  context: Context,
  { record, events, isArchived }: RecordedCall,
  flow: string | undefined,
): Promise<Difference | undefined> {
  if (flow === undefined) return (isArchived ? refold : differenceInSpeech)(record, events);
  return rehear(record, events, (await requireFlow(flow, { models: projectModels(context.config) })).plan);
}
