import type { JobResult } from '../../../engine/call/job.js';
import type { ModelUse } from '../../../engine/call/models.js';
import type { Attempt } from '../../../engine/tools/attempts.js';
import type { HistoryEvent } from './events.js';

type Closed = Extract<HistoryEvent, { kind: 'activity_closed' }>;
export type Settled = { job: string; result: JobResult };

const LEAST_DOUBT_FIRST = ['not_started', 'failed', 'unknown', 'ok'];
const NO_WORKER = 'No worker took it before its deadline.';

const keyOf = ({ argument }: { argument: unknown }) => (argument as { key: string }).key;

function attemptOf({ result, fault }: Closed): JobResult {
  if (!fault) return (result as Attempt).result;
  if (fault.type === 'not_started') return { status: 'not_started', message: NO_WORKER, code: 'deadline' };
  const message = `The worker stopped partway (${fault.message}). The request may have taken effect.`;
  return { status: 'unknown', message, code: 'worker_lost' };
}

/** Undefined unless `last` is the tool's last attempt. */
function toolResult(last: Closed, events: HistoryEvent[]): JobResult | undefined {
  const isSame = (event: HistoryEvent) =>
    'argument' in event && 'name' in event && event.name === last.name && keyOf(event) === keyOf(last);
  const tried = events.filter(isSame);
  if (tried.at(-1) !== last) return undefined;
  const results = tried.flatMap((event) => (event.kind === 'activity_closed' ? [attemptOf(event)] : []));
  const doubt = ({ status }: JobResult) => LEAST_DOUBT_FIRST.indexOf(status);
  const standing = results.reduce((so, next) => (doubt(next) >= doubt(so) ? next : so));
  return { ...standing, attempts: results.filter(({ status }) => status !== 'not_started').length };
}

function textResult({ result, fault }: Closed): JobResult {
  if (!fault) return { status: 'ok', value: { id: String(result) }, attempts: 1 };
  const { type, message } = fault;
  if (type === 'refused') return { status: 'failed', message, code: type, attempts: 1 };
  return { status: type === 'not_started' ? type : 'unknown', message, attempts: 1 };
}

export function verdictResult({ result, fault }: Closed): JobResult {
  if (fault)
    return {
      status: 'failed',
      message: fault.message,
      code: fault.type ?? 'slow',
      model: fault.detail as ModelUse | undefined,
    };
  const { value, use } = result as Extract<JobResult, { status: 'ok' }> & { use: ModelUse };
  return { status: 'ok', value, model: use };
}

/** The result of a tool, a text or a promise that `event` completes, as a workflow of format 1 worked it out. */
export function settledBy(event: HistoryEvent, events: HistoryEvent[], callId: string): Settled | undefined {
  const jobOf = (key: string) => key.slice(callId.length + 1);
  if (event.kind === 'child_started' && event.workflowId.startsWith('action-')) {
    const id = event.workflowId.slice('action-'.length);
    return { job: jobOf(id), result: { status: 'ok', value: { id } } };
  }
  if (event.kind !== 'activity_closed') return undefined;
  if (event.name === 'sendText') return { job: jobOf(keyOf(event)), result: textResult(event) };
  const result = event.name === 'runTool' ? toolResult(event, events) : undefined;
  return result && { job: jobOf(keyOf(event)), result };
}
