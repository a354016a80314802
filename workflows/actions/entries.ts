import type { ActionError, ActionNews, ActionOpening } from '../../engine/actions/messages.js';
import { callerOf } from '../../engine/actions/starts.js';
import type { CallStart, SettledJob } from '../../engine/call-state.js';
import { idempotencyKey, type JobResult } from '../../engine/job.js';
import type { JsonObject } from '../../engine/json.js';

export type Finished = Pick<SettledJob, 'job' | 'result' | 'late'>;

export const errorOf = (result: JobResult): ActionError | null =>
  result.status === 'ok' ? null : { kind: result.status, message: result.message, code: result.code ?? null };

/** What every entry says of the call that it came from. */
export function openingFor(
  start: CallStart,
  slots: JsonObject,
  entry: Pick<ActionOpening, 'kind' | 'title' | 'promisedBy'> & Partial<ActionOpening>,
): ActionOpening {
  const origin = { callId: start.call.id, flow: start.plan.name, caller: callerOf(start, slots), slots };
  return { ...origin, parentId: null, args: {}, details: null, choices: [], ...entry };
}

/** Something that went wrong with no work to retry. */
export function problemEntry(id: string, opening: ActionOpening, message: string): ActionNews {
  const change = { status: 'needs_staff', error: { kind: 'failed', message, code: null } } as const;
  return { id, key: 'reported', event: { at: Date.now(), type: 'reported', message }, opening, change };
}

function describeResult(tool: string, { status }: JobResult): string {
  if (status === 'unknown') return `${tool} may or may not have happened`;
  return `${tool} ${status === 'ok' ? 'succeeded' : 'did not succeed'} after the call had moved on`;
}

/** Entries for the results that the caller was never told, or that nobody knows. */
export function resultEntries(
  start: CallStart,
  slots: JsonObject,
  settled: Finished[],
  parentId: string | null,
): ActionNews[] {
  return settled.flatMap(({ job, result, late }): ActionNews[] => {
    // A queued action has an entry of its own, and a caller who gives up on a ringing transfer leaves nothing to do.
    if (job.kind === 'verdict' || (job.kind === 'defer' && result.status === 'ok')) return [];
    const name = job.kind === 'tool' ? job.tool : 'Queueing an action';
    if (result.status !== 'unknown' && (!late || name === 'transfer')) return [];
    const title = describeResult(name, result);
    const args = job.kind === 'tool' ? job.args : job.action.args;
    const key = idempotencyKey(start.call.id, job);
    const details = { late, idempotency_key: key };
    return [
      {
        id: `${key}-result`,
        key: 'reported',
        event: { at: Date.now(), type: 'reported', message: `${title}.` },
        opening: openingFor(start, slots, { kind: 'result', title, promisedBy: job.visit, args, details, parentId }),
        change: { status: 'needs_staff', result: result.status === 'ok' ? result.value : null, error: errorOf(result) },
      },
    ];
  });
}
