import { type Job, type JobResult, type JobWork, keyIdOf } from '../call/job.js';
import { MAX_JOBS } from '../call/limits.js';
import type { SettledJob } from '../call/state.js';
import { holdsTooMuch } from '../held-size.js';
import { canonicalJson } from '../json.js';
import type { ToolSpec } from '../plan/plan.js';
import { isTransfer, recordRequest, requestOf, startJob } from './jobs.js';
import type { Transition } from './transition.js';

export interface Request {
  work: JobWork;
  deadlineMs: number;
  /** The same request made again this soon is a double press. */
  windowMs: number;
  /** The flow is trying again by itself, so the caller has asked for nothing twice. */
  retry?: boolean;
}

/** A job to wait for, or a result to go on with. */
export type Response = { job: Job; result?: JobResult };

const fingerprint = (work: JobWork): string =>
  canonicalJson([
    work.kind,
    requestOf(work),
    work.kind === 'defer' && 'flow' in work.action ? work.action.slots : null,
  ]);

const specOf = ({ plan }: Transition, work: JobWork): ToolSpec | undefined =>
  work.kind === 'tool' && Object.hasOwn(plan.tools, work.tool) ? plan.tools[work.tool] : undefined;

export const onlyReads = (spec: ToolSpec | undefined): boolean =>
  spec?.kind === 'http' && /^(GET|HEAD)$/.test(spec.method) && spec.idempotent !== false;

export function isIdempotent(transition: Transition, work: JobWork): boolean {
  const spec = specOf(transition, work);
  return spec?.idempotent ?? onlyReads(spec);
}

/** It may have taken effect, and the caller has not been told so. */
const isUntold = ({ result, late }: SettledJob): boolean =>
  result.status === 'unknown' || (late && result.status === 'ok');

/** Whether an open job's answer will still be true: it is in time, and nothing else can have changed what it read. */
function isCurrent({ state }: Transition, job: Job): boolean {
  const alone = state.jobs.every((other) => other === job || other.kind === 'verdict');
  return alone && state.now < job.deadlineAt && state.settled.every(({ at }) => at <= job.startedAt);
}

/** The very last job to finish, if the caller has asked for it again at once. */
function pressedTwice({ state }: Transition, { work, windowMs }: Request): SettledJob | undefined {
  const last = state.settled.at(-1);
  if (!last || last.late || last.result.status !== 'ok' || state.jobs.length > 0) return undefined;
  const soon = state.lastHeardSeq > last.seq && state.now - last.job.startedAt <= windowMs;
  return soon && fingerprint(last.job) === fingerprint(work) ? last : undefined;
}

function reuse(transition: Transition, { job, result }: Response): Response {
  recordRequest(transition, job, true);
  return { job, result };
}

function start(transition: Transition, { work, deadlineMs }: Request, repeats?: string): Response | undefined {
  const atLimit =
    transition.state.jobCount >= MAX_JOBS || (transition.plan.needsCaller && holdsTooMuch(transition.state));
  return atLimit ? undefined : { job: startJob(transition, work, deadlineMs, repeats) };
}

/**
 * Starts a job, unless an earlier one answers the request. Undefined when the call may start no more.
 *
 * An idempotent tool is run again, so its answer is never stale. It may be a write all the same, so while the earlier
 * job's effect is untold it runs under that job's key. Any other work is never done twice.
 */
export function request(transition: Transition, asked: Request): Response | undefined {
  const { state } = transition;
  const { work } = asked;
  const isSame = (job: Job) => fingerprint(job) === fingerprint(work);
  const open = state.jobs.findLast(isSame);
  // The other leg of a transfer is dropped as soon as the call stops waiting for it.
  if (isTransfer(work))
    return open && open.id === transition.awaitedBefore ? reuse(transition, { job: open }) : start(transition, asked);
  const double = pressedTwice(transition, asked);
  if (double) return reuse(transition, double);
  const untold = state.settled.findLast((settled) => isUntold(settled) && isSame(settled.job));
  const earlier = open ? { job: open } : untold;
  if (!earlier) return start(transition, asked);

  if (isIdempotent(transition, work)) {
    if (open && isCurrent(transition, open)) return reuse(transition, earlier);
    return start(transition, asked, onlyReads(specOf(transition, work)) ? undefined : keyIdOf(earlier.job));
  }
  const justAsked = open && state.now - open.startedAt <= asked.windowMs;
  if (!asked.retry && !justAsked) transition.sayFirst('earlierResult');
  if (earlier === untold && untold.result.status === 'ok') state.settled = state.settled.filter((s) => s !== untold);
  return reuse(transition, earlier);
}
