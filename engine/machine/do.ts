import { deadlineMsOf, queueingMs } from '../deadlines.js';
import type { DeferredAction, JobResult, JobWork } from '../job.js';
import type { JsonObject } from '../json.js';
import { PHRASES } from '../phrases.js';
import type { DoState, Work } from '../plan.js';
import { inspectTemplate, TEMPLATE_ROOTS } from '../templates/inspect.js';
import type { Scope } from '../templates/render.js';
import { apologise, endCall } from './ending.js';
import { waitForJob } from './jobs.js';
import { request } from './requests.js';
import { follow } from './routes.js';
import type { Move, Turn } from './turn.js';

/** Long enough for a double press, or for "send it" said twice. */
const REPEAT_WINDOW_MS = 3000;

export function deferredAction(turn: Turn, work: Work, promisedBy: string, extra?: Scope): DeferredAction {
  const target = 'tool' in work ? { tool: work.tool, ...scopeFor(turn, work.tool) } : { flow: work.flow };
  return {
    ...target,
    args: turn.values(work.with, extra),
    slots: turn.state.slots,
    deadlineMs: deadlineMsOf(work, false),
    promisedBy,
  };
}

/** Only the names that the tool's templates use, as the job is written to the history. */
function scopeFor(turn: Turn, tool: string): { scope?: JsonObject } {
  const spec = turn.plan.tools[tool];
  if (spec?.kind !== 'http') return {};
  const roots = [spec.url, ...Object.values(spec.headers)].flatMap((template) =>
    inspectTemplate(template).paths.map(([root]) => root),
  );
  return {
    scope: Object.fromEntries(
      TEMPLATE_ROOTS.filter((root) => roots.includes(root)).map((root) => [root, turn.evaluate(root)]),
    ),
  };
}

function without<T>(values: Record<string, T>, name: string): Record<string, T> {
  const { [name]: _dropped, ...rest } = values;
  return rest;
}

export function enterDo(turn: Turn, state: DoState): Move | undefined {
  const { plan } = turn;
  const { name, work } = state;
  turn.state.results = without(turn.state.results, name);
  turn.state.errors = without(turn.state.errors, name);
  const job: JobWork =
    'tool' in work && !state.defer
      ? { kind: 'tool', tool: work.tool, args: turn.values(work.with), ...scopeFor(turn, work.tool) }
      : { kind: 'defer', action: deferredAction(turn, work, name) };

  const windowMs = ('tool' in work ? plan.tools[work.tool]?.repeatWindowMs : undefined) ?? REPEAT_WINDOW_MS;
  const callerWaits = turn.state.call.transport !== 'none' || plan.needsCaller;
  const deadlineMs = job.kind === 'defer' ? queueingMs(callerWaits) : deadlineMsOf(work, callerWaits);
  const response = request(turn, { work: job, deadlineMs, windowMs });
  if (!response) return apologise(turn, 'limit_reached', PHRASES.mustEnd);
  return response.result ? settleDo(turn, state, response.result) : waitForJob(turn, response.job);
}

export function settleDo(turn: Turn, state: DoState, result: JobResult): Move | undefined {
  const { name, work } = state;
  const transferring = 'tool' in work && work.tool === 'transfer';
  turn.visit.awaitedJob = undefined;
  if (result.status === 'ok') {
    turn.state.results = { ...turn.state.results, [name]: result.value };
    return transferring ? endCall(turn, 'transferred', [], 'leave') : follow(turn, state.next, 'next');
  }
  turn.state.errors = {
    ...turn.state.errors,
    [name]: { kind: result.status, message: result.message, code: result.code ?? null },
  };
  if (result.status === 'unknown' && !transferring) turn.sayFirst(PHRASES.unconfirmed);
  return state.onFailure ? follow(turn, state.onFailure, 'on_failure') : apologise(turn, 'failed', PHRASES.trouble);
}
