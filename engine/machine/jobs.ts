import { type Job, type JobResult, type JobWork, keyIdOf } from '../call/job.js';
import { holdsTooMuch, MAX_JOBS } from '../call/limits.js';
import type { Expectation } from '../call/listening.js';
import type { SettledJob } from '../call/state.js';
import { canonicalJson, type JsonObject, own } from '../json.js';
import type { ToolSpec } from '../plan/plan.js';
import { maskText, maskValues } from '../sealed.js';
import { isTransferTool } from '../tools/built-ins.js';
import { builtIn, type Speakable } from '../wording/speakable.js';
import type { Transition } from './transition.js';

const FIRST_HOLD_AFTER_MS = 1000;
const NEXT_HOLD_AFTER_MS = 3000;

export const OVERDUE: JobResult = {
  status: 'unknown',
  message: 'No result came before the deadline.',
  code: 'deadline',
};

function requestOf(work: JobWork): { name: string; args: JsonObject } {
  if (work.kind === 'verdict') return { name: work.request.role, args: {} };
  const target = work.kind === 'tool' ? work : work.action;
  return { name: 'tool' in target ? target.tool : target.flow, args: target.args };
}

export const isTransfer = (work: JobWork): boolean => work.kind === 'tool' && isTransferTool(work.tool);

function recordRequest(transition: Transition, job: Job, reused: boolean): void {
  const { name, args } = requestOf(job);
  const about = { job_id: job.id, tool: name, args: maskValues(args), deadline_at: job.deadlineAt };
  transition.emit({ type: 'tool_called', ...about, deferred: job.kind === 'defer', reused });
}

export function startJob(transition: Transition, work: JobWork, deadlineMs: number, repeats?: string): Job {
  const { state } = transition;
  const job: Job = {
    ...work,
    id: `j${state.seq}`,
    visit: transition.visit.id,
    startedAt: state.now,
    deadlineAt: state.now + deadlineMs,
    ...(repeats !== undefined && { repeats }),
  };
  state.jobs = [...state.jobs, job];
  state.jobCount++;
  if (work.kind !== 'verdict') recordRequest(transition, job, false);
  return job;
}

interface Request {
  work: JobWork;
  deadlineMs: number;
  /** The same request made again this soon is a double press. */
  windowMs: number;
  /** The flow is trying again by itself, so the caller has asked for nothing twice. */
  retry?: boolean;
}

/** A job to wait for, or a result to go on with. */
type Response = { job: Job; result?: JobResult };

function fingerprint(work: JobWork): string {
  const slots = work.kind === 'defer' && 'flow' in work.action ? work.action.slots : null;
  return canonicalJson([work.kind, requestOf(work), slots]);
}

const specOf = ({ plan }: Transition, work: JobWork): ToolSpec | undefined =>
  work.kind === 'tool' ? own(plan.tools, work.tool) : undefined;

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
  const { plan, state } = transition;
  const atLimit = state.jobCount >= MAX_JOBS || (plan.needsCaller && holdsTooMuch(state));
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

/** Sets the stage on which the caller waits for `job`. With an expectation, words are kept for the next stage. */
export function waitForJob(
  transition: Transition,
  job: Job,
  speech: Speakable[] = [],
  expect?: Expectation,
  afterMs = transition.visit.holds === 0 ? FIRST_HOLD_AFTER_MS : NEXT_HOLD_AFTER_MS,
): undefined {
  transition.visit.awaitedJob = job.id;
  transition.visit.lead = isTransfer(job) ? undefined : transition.lead;
  transition.skipping = false;
  transition.setStage({
    speech,
    bargeIn: true,
    listen: transition.listenFor(expect ?? { kind: 'nothing' }),
    after: 'wait',
    timer: { name: 'hold', afterMs },
    deadlineAt: job.deadlineAt,
    ...(expect && { holdsWords: true }),
  });
}

/** The first line, then the second and a stock one by turns. */
export function nextHoldLine({ visit }: Transition, first: Speakable[], second: Speakable[]): Speakable[] {
  const holds = visit.holds++;
  return holds === 0 ? first : holds % 2 === 1 ? second : [builtIn('thanksForWaiting')];
}

export function sayHold(transition: Transition): undefined {
  const { here, state, awaitedJob } = transition;
  if (!awaitedJob) return;
  const first = here && 'hold' in here && here.hold ? transition.speak(here.hold) : [builtIn('hold')];
  const speech = nextHoldLine(transition, first, [builtIn('stillWorking')]);
  return waitForJob(transition, awaitedJob, speech, state.stage.holdsWords ? state.stage.listen.expect : undefined);
}

/** What was being said ahead of the wait leads the next stage, so that a quick result does not cut it off. */
export function stopWaiting(transition: Transition): void {
  if (transition.state.speaking) transition.lead = transition.visit.lead ?? [];
  Object.assign(transition.visit, { awaitedJob: undefined, holds: 0 });
}

/** Jobs under one key have one effect, so what is best known of it replaces the rest. */
function withResult(settled: SettledJob[], latest: SettledJob): SettledJob[] {
  const kept = settled.filter(({ job, result, late }) => late || result.status === 'unknown' || job.repeats);
  const others = kept.filter(({ job }) => keyIdOf(job) !== keyIdOf(latest.job));
  const told = kept.find((one) => !others.includes(one) && !one.late && one.result.status === 'ok');
  if (told) return settled;
  return [...(['ok', 'unknown'].includes(latest.result.status) ? others : kept), latest];
}

/** Records a job's one result. True if the call was waiting for it. */
export function recordResult(transition: Transition, id: string, result: JobResult): boolean {
  const { state } = transition;
  const job = state.jobs.find((open) => open.id === id);
  if (!job) return false;
  state.jobs = state.jobs.filter((open) => open !== job);
  const late = transition.visit.awaitedJob !== id;
  if (result.model) transition.emit({ type: 'model_called', ...result.model });
  if (job.kind === 'verdict') return !late;

  state.settled = withResult(state.settled, { job, result, late, seq: state.seq, at: state.now });
  transition.emit({
    type: 'tool_result',
    job_id: id,
    tool: requestOf(job).name,
    status: result.status,
    value: result.status === 'ok' ? maskValues(result.value) : null,
    error: result.status === 'ok' ? null : maskText(result.message),
    attempts: result.attempts ?? null,
    took_ms: state.now - job.startedAt,
    late,
    causal_visit_id: job.visit,
  });
  return !late;
}
