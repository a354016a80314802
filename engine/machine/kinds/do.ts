import type { DeferredAction, JobResult, JobWork } from '../../call/job.js';
import { type JsonObject, pickBy } from '../../json.js';
import type { DoState, Work } from '../../plan/plan.js';
import { inspectTemplate, TEMPLATE_ROOTS } from '../../templates/inspect.js';
import type { Scope } from '../../templates/render.js';
import { deadlineMsOf, isTransferTool, queueingMs } from '../../tools/built-ins.js';
import { apologise, endCall } from '../ending.js';
import { request, stopWaiting, waitForJob } from '../jobs.js';
import type { Kind } from '../kind.js';
import { follow } from '../routes.js';
import type { Next, Transition } from '../transition.js';

/** Long enough for a double press, or for "send it" said twice. */
const REPEAT_WINDOW_MS = 3000;

export const DO: Kind<DoState> = {
  enter: enterDo,
  settle(transition, state, result) {
    stopWaiting(transition);
    return settleDo(transition, state, result);
  },
};

export function deferredAction(transition: Transition, work: Work, promisedBy: string, extra?: Scope): DeferredAction {
  const target = 'tool' in work ? { tool: work.tool, ...scopeFor(transition, work.tool) } : { flow: work.flow };
  return {
    ...target,
    args: transition.values(work.with, extra),
    slots: transition.state.slots,
    deadlineMs: deadlineMsOf(work, false),
    promisedBy,
  };
}

/** Only the names that the tool's templates use, as the job is written to the history. */
function scopeFor(transition: Transition, tool: string): { scope?: JsonObject } {
  const spec = transition.plan.tools[tool];
  if (spec?.kind !== 'http') return {};
  const paths = [spec.url, ...Object.values(spec.headers)].flatMap((template) => inspectTemplate(template).paths);
  const read = TEMPLATE_ROOTS.filter((root) => paths.some(([first]) => first === root));
  return { scope: Object.fromEntries(read.map((root) => [root, transition.evaluate(root)])) };
}

function enterDo(transition: Transition, state: DoState): Next {
  const { plan } = transition;
  const { name, work } = state;
  transition.state.results = pickBy(transition.state.results, (_result, of) => of !== name);
  transition.state.errors = pickBy(transition.state.errors, (_error, of) => of !== name);
  transition.skipping = false;
  const job: JobWork =
    'tool' in work && !state.defer
      ? { kind: 'tool', tool: work.tool, args: transition.values(work.with), ...scopeFor(transition, work.tool) }
      : { kind: 'defer', action: deferredAction(transition, work, name) };

  const windowMs = ('tool' in work ? plan.tools[work.tool]?.repeatWindowMs : undefined) ?? REPEAT_WINDOW_MS;
  const callerWaits = transition.state.call.transport !== 'none' || plan.needsCaller;
  const deadlineMs = job.kind === 'defer' ? queueingMs(callerWaits) : deadlineMsOf(work, callerWaits);
  const response = request(transition, { work: job, deadlineMs, windowMs });
  if (!response) return apologise(transition, 'job_limit', 'mustEnd');
  return response.result ? settleDo(transition, state, response.result) : waitForJob(transition, response.job);
}

function settleDo(transition: Transition, state: DoState, result: JobResult): Next {
  const { name, work } = state;
  const transferring = 'tool' in work && isTransferTool(work.tool);
  if (result.status === 'ok') {
    transition.state.results = { ...transition.state.results, [name]: result.value };
    return transferring ? endCall(transition, 'transferred', [], 'leave') : follow(transition, state.next, 'next');
  }
  const error = { kind: result.status, message: result.message, code: result.code ?? null };
  transition.state.errors = { ...transition.state.errors, [name]: error };
  if (result.status === 'unknown' && !transferring) transition.sayFirst('unconfirmed');
  return state.onFailure
    ? follow(transition, state.onFailure, 'on_failure')
    : apologise(transition, 'tool_failed', transferring ? 'notPutThrough' : 'trouble', result.message);
}
