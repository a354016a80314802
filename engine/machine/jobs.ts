import type { SettledJob } from '../call-state.js';
import type { Job, JobResult, JobWork } from '../job.js';
import { canonicalJson, type JsonObject } from '../json.js';
import type { Expectation } from '../listening.js';
import { PHRASES } from '../phrases.js';
import { maskText, maskValues } from '../sealed.js';
import type { Sentence } from '../stage.js';
import { sentencesOf, type Turn } from './turn.js';

const FIRST_HOLD_AFTER_MS = 1000;
const NEXT_HOLD_AFTER_MS = 3000;

function requestOf(work: JobWork): { name: string; args: JsonObject } {
  if (work.kind === 'verdict') return { name: work.request.role, args: {} };
  const target = work.kind === 'tool' ? work : work.action;
  return { name: 'tool' in target ? target.tool : target.flow, args: target.args };
}

const fingerprint = (work: JobWork): string =>
  canonicalJson([
    work.kind,
    requestOf(work),
    work.kind === 'defer' && 'flow' in work.action ? work.action.slots : null,
  ]);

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

export function startJob(turn: Turn, work: JobWork, deadlineMs: number): Job {
  const { state } = turn;
  const job: Job = {
    ...work,
    id: `j${state.seq}`,
    visit: turn.visit.id,
    startedAt: state.now,
    deadlineAt: state.now + deadlineMs,
  };
  state.jobs = [...state.jobs, job];
  state.jobCount++;
  if (work.kind !== 'verdict') recordRequest(turn, job, false);
  return job;
}

export function findOpenJob(turn: Turn, work: JobWork): Job | undefined {
  return turn.state.jobs.find((job) => fingerprint(job) === fingerprint(work));
}

/**
 * The finished job that answers a repeated request: one whose effect is unknown, one whose result the caller never
 * heard, or the very last one, if the caller asks for it again within the window.
 */
export function takeSettledJob(turn: Turn, work: JobWork, windowMs: number): SettledJob | undefined {
  const { state } = turn;
  const found = state.settled.findLast(({ job }) => fingerprint(job) === fingerprint(work));
  if (!found || found.result.status === 'unknown') return found;
  if (found.result.status !== 'ok') return undefined;
  if (found.late) {
    state.settled = state.settled.filter((settled) => settled !== found);
    return found;
  }
  const isLatest = found === state.settled.at(-1) && state.jobs.length === 0;
  return isLatest && state.lastHeardSeq > found.seq && state.now - found.job.startedAt <= windowMs ? found : undefined;
}

/** Sets the stage on which the caller waits for `job`. With an expectation, it is a model's verdict that is pending. */
export function waitForJob(turn: Turn, job: Job, speech: Sentence[] = [], expect?: Expectation): undefined {
  turn.visit.awaitedJob = job.id;
  // A transfer may be bridged at any moment, so nothing may take the call elsewhere.
  const deaf = job.kind === 'tool' && job.tool === 'transfer';
  const afterMs = turn.visit.holds === 0 ? FIRST_HOLD_AFTER_MS : NEXT_HOLD_AFTER_MS;
  turn.setStage({
    speech,
    bargeIn: !deaf,
    listen: turn.listenFor(expect ?? { kind: 'nothing' }, deaf ? [] : undefined),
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

/** Records a job's one result. True if the call was waiting for it. */
export function recordResult(turn: Turn, id: string, result: JobResult): boolean {
  const { state } = turn;
  const job = state.jobs.find((open) => open.id === id);
  if (!job) return false;
  state.jobs = state.jobs.filter((open) => open !== job);
  const late = turn.visit.awaitedJob !== id;
  if (result.model) turn.emit({ type: 'model_called', ...result.model });
  if (job.kind === 'verdict') return !late;

  const kept = state.settled.filter((settled) => settled.late || settled.result.status === 'unknown');
  state.settled = [...kept, { job, result, late, seq: state.seq }];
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
