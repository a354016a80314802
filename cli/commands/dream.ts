import type { DreamRequest } from '../../activities/types.js';
import { UsageError } from '../../adapters/user-error.js';
import { suggest } from '../../engine/compile/problem.js';
import type { ModelRole } from '../../engine/plan/plan.js';
import { parseDuration } from '../../engine/time/duration.js';
import { authoredCases } from '../../postflow/dreaming/cases.js';
import { certifyFlow, dream } from '../../postflow/dreaming/dream.js';
import { readPatch } from '../../postflow/dreaming/source.js';
import { requireFlow } from '../../preflow/flow-files.js';
import { deleteSchedule } from '../../preflow/schedules.js';
import type { Context } from '../context.js';
import { openStudy, type StudyOptions } from '../dreaming/study.js';
import { describeFindings } from '../dreaming/wording.js';
import type { Report } from '../output.js';
import { withProgress } from '../progress.js';

/** Each run reads every call again, and may spend up to its cap. */
const SHORTEST_INTERVAL_MS = 60_000;

/** Makes, replaces or (with `off`) removes a flow's one dreaming Schedule. Gives its id. */
async function scheduleDreams(context: Context, request: DreamRequest, every: string): Promise<string> {
  const intervalMs = parseDuration(every) ?? 0;
  if (every !== 'off' && intervalMs < SHORTEST_INTERVAL_MS)
    throw new UsageError('--every takes a duration of a minute or more, such as 1d, or "off".');
  const { client, queues } = await context.reachTemporal();
  const scheduleId = `dream:${queues.background}:${request.flow}`;
  await deleteSchedule(client, scheduleId);
  if (every === 'off') return scheduleId;
  await client.schedule.create({
    scheduleId,
    spec: { intervals: [{ every: intervalMs }] },
    policies: { overlap: 'SKIP', catchupWindow: intervalMs },
    state: { triggerImmediately: true },
    action: {
      type: 'startWorkflow',
      workflowType: 'dream',
      workflowId: `dream-${request.flow}`,
      taskQueue: queues.background,
      args: [request],
      workflowExecutionTimeout: '3h',
      staticSummary: `Dream about ${request.flow}`,
    },
  });
  return scheduleId;
}

async function schedule(context: Context, path: string, every: string): Promise<Report> {
  const { plan, file } = await requireFlow(path, { checkTools: false });
  const id = await scheduleDreams(context, { flow: plan.name, path: file }, every);
  const when = `will be studied now and every ${every}, whenever a worker is running. "riff promote" lists what is found`;
  const text = `${plan.name} ${every === 'off' ? 'is no longer studied on a schedule' : when}.`;
  return { json: { flow: plan.name, schedule: id, every }, text };
}

export async function run(
  context: Context,
  path: string,
  options: StudyOptions & { patch?: string[]; every?: string },
): Promise<Report> {
  const { every, patch = [] } = options;
  if (every !== undefined) {
    if (Object.keys(options).every((name) => name === 'every' || name === 'json'))
      return schedule(context, path, every);
    throw new UsageError(
      'A scheduled run takes its settings from "dreaming" in riff.yaml, so --every takes no other options.',
    );
  }
  const study = await openStudy(context, path, options);
  const own = patch.map((file) => readPatch(file, study.source));
  const findings = await withProgress('Testing candidates', (onProgress) => dream({ ...study, onProgress }, own));
  return { json: findings, text: describeFindings(findings) };
}

export async function certify(
  context: Context,
  path: string,
  options: StudyOptions & { cases?: string; state?: string; role?: ModelRole },
): Promise<Report> {
  const study = await openStudy(context, path, options);
  const { plan } = study.source;
  const { state, cases } = options;
  if (state !== undefined && !Object.hasOwn(plan.states, state))
    throw new UsageError(`There is no state "${state}". ${suggest(state, Object.keys(plan.states))}`);
  const authored = cases === undefined ? [] : authoredCases(cases, plan, state);
  const findings = await withProgress('Running cases', (onProgress) =>
    certifyFlow({ ...study, onProgress }, authored, options),
  );
  if (study.settings.models.length === 0)
    findings.notes.push('Name the models to try with --models, or under "dreaming" in riff.yaml.');
  const failed = findings.certifications.some(({ models }) => models[0]?.status === 'failed');
  return { json: findings, text: describeFindings(findings), failed };
}
