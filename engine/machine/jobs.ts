import type { SettledJob } from '../call-state.js';
import { type Job, type JobResult, type JobWork, keyIdOf } from '../job.js';
import type { JsonObject } from '../json.js';
import type { Expectation } from '../listening.js';
import { PHRASES } from '../phrases.js';
import { maskText, maskValues } from '../sealed.js';
import type { Sentence } from '../stage.js';
import { sentencesOf, type Turn } from './turn.js';

const FIRST_HOLD_AFTER_MS = 1000;
const NEXT_HOLD_AFTER_MS = 3000;

export function requestOf(work: JobWork): { name: string; args: JsonObject } {
  if (work.kind === 'verdict') return { name: work.request.role, args: {} };
  const target = work.kind === 'tool' ? work : work.action;
  return { name: 'tool' in target ? target.tool : target.flow, args: target.args };
}

export const isTransfer = (work: JobWork): boolean => work.kind === 'tool' && work.tool === 'transfer';

export function recordRequest(turn: Turn, job: Job, reused: boolean): void {
  const { name, args } = requestOf(job);
  const { id, deadlineAt, kind } = job;
  turn.emit({
    type: 'tool_called',
    job_id: id,
    tool: name,
    args: maskValues(args),
    deadline_at: deadlineAt,
    deferred: kind === 'defer',
    reused,
  });
}

export function startJob(turn: Turn, work: JobWork, deadlineMs: number, repeats?: string): Job {
  const { state } = turn;
  const job: Job = {
    ...work,
    id: `j${state.seq}`,
    visit: turn.visit.id,
    startedAt: state.now,
    deadlineAt: state.now + deadlineMs,
    ...(repeats !== undefined && { repeats }),
  };
  state.jobs = [...state.jobs, job];
  state.jobCount++;
  if (work.kind !== 'verdict') recordRequest(turn, job, false);
  return job;
}

/** Sets the stage on which the caller waits for `job`. With an expectation, it is a model's verdict that is pending. */
export function waitForJob(turn: Turn, job: Job, speech: Sentence[] = [], expect?: Expectation): undefined {
  turn.visit.awaitedJob = job.id;
  turn.visit.lead = isTransfer(job) ? undefined : turn.lead;
  const afterMs = turn.visit.holds === 0 ? FIRST_HOLD_AFTER_MS : NEXT_HOLD_AFTER_MS;
  turn.setStage({
    speech,
    bargeIn: true,
    listen: turn.listenFor(expect ?? { kind: 'nothing' }),
    after: 'wait',
    timer: { name: 'hold', afterMs },
    deadlineAt: job.deadlineAt,
    ...(expect && { holdsWords: true }),
  });
}

export function sayHold(turn: Turn): undefined {
  const { here, state, visit } = turn;
  const job = state.jobs.find(({ id }) => id === visit.awaitedJob);
  if (!job) return;
  const first = here?.kind === 'do' && here.hold ? turn.speak(here.hold) : sentencesOf(PHRASES.hold);
  const later = sentencesOf(visit.holds % 2 === 1 ? PHRASES.stillWorking : PHRASES.thanksForWaiting);
  const speech = visit.holds++ === 0 ? first : later;
  return waitForJob(turn, job, speech, state.stage.holdsWords ? state.stage.listen.expect : undefined);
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
export function recordResult(turn: Turn, id: string, result: JobResult): boolean {
  const { state } = turn;
  const job = state.jobs.find((open) => open.id === id);
  if (!job) return false;
  state.jobs = state.jobs.filter((open) => open !== job);
  const late = turn.visit.awaitedJob !== id;
  if (result.model) turn.emit({ type: 'model_called', ...result.model });
  if (job.kind === 'verdict') return !late;

  state.settled = withResult(state.settled, { job, result, late, seq: state.seq, at: state.now });
  turn.emit({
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
