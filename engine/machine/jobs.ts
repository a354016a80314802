import { type Job, type JobResult, type JobWork, keyIdOf } from '../call/job.js';
import type { Expectation } from '../call/listening.js';
import type { SettledJob } from '../call/state.js';
import type { JsonObject } from '../json.js';
import { maskText, maskValues } from '../sealed.js';
import { builtIn, type Speakable } from '../wording/speakable.js';
import type { Transition } from './transition.js';

const FIRST_HOLD_AFTER_MS = 1000;
const NEXT_HOLD_AFTER_MS = 3000;

export function requestOf(work: JobWork): { name: string; args: JsonObject } {
  if (work.kind === 'verdict') return { name: work.request.role, args: {} };
  const target = work.kind === 'tool' ? work : work.action;
  return { name: 'tool' in target ? target.tool : target.flow, args: target.args };
}

export const isTransfer = (work: JobWork): boolean => work.kind === 'tool' && work.tool === 'transfer';

export function recordRequest(transition: Transition, job: Job, reused: boolean): void {
  const { name, args } = requestOf(job);
  const { id, deadlineAt, kind } = job;
  transition.emit({
    type: 'tool_called',
    job_id: id,
    tool: name,
    args: maskValues(args),
    deadline_at: deadlineAt,
    deferred: kind === 'defer',
    reused,
  });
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

/** Sets the stage on which the caller waits for `job`. With an expectation, it is a model's verdict that is pending. */
export function waitForJob(
  transition: Transition,
  job: Job,
  speech: Speakable[] = [],
  expect?: Expectation,
): undefined {
  transition.visit.awaitedJob = job.id;
  transition.visit.lead = isTransfer(job) ? undefined : transition.lead;
  const afterMs = transition.visit.holds === 0 ? FIRST_HOLD_AFTER_MS : NEXT_HOLD_AFTER_MS;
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

export function sayHold(transition: Transition): undefined {
  const { here, state, visit } = transition;
  const job = state.jobs.find(({ id }) => id === visit.awaitedJob);
  if (!job) return;
  const first = here?.kind === 'do' && here.hold ? transition.speak(here.hold) : [builtIn('hold')];
  const later = [builtIn(visit.holds % 2 === 1 ? 'stillWorking' : 'thanksForWaiting')];
  const speech = visit.holds++ === 0 ? first : later;
  return waitForJob(transition, job, speech, state.stage.holdsWords ? state.stage.listen.expect : undefined);
}

/** Jobs under one key have one effect, so the best news of it replaces the rest. */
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
