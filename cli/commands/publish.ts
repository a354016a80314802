import { UserError } from '../../adapters/user-error.js';
import { release } from '../../preflow/releases.js';
import type { Context } from '../context.js';
import { countOf, note, percentOf, type Report } from '../output.js';
import { compileFlow, prepareFlow, queueForPreflow } from '../preflow.js';
import { passScenarios } from '../scenarios.js';
import { requireDatabase, untilGatewaysKnow } from '../services/readiness.js';

interface PublishOptions {
  /** The part of the callers, above 0 and up to 1, who get the new version. The rest keep the present one. */
  share?: number;
  /** Publish although content is unavailable, or the offline voice stood in for the chosen one. */
  allowDegraded?: boolean;
}

/** Check, scenarios and pre-flow. Only if all pass does the version answer new calls. */
export async function publishFlow(context: Context, path: string, options: PublishOptions = {}) {
  const flow = await compileFlow(context, path);
  const { name, version } = flow.plan;
  const releases = await context.releases();
  await requireDatabase(context);
  const scenarios = await passScenarios(context, flow);

  const prepared = await prepareFlow(context, flow, await queueForPreflow(context));
  if (prepared.problems.length > 0 && !options.allowDegraded) {
    const advice = `${name} was not published. Put that right, or publish it as it is with --allow-degraded.`;
    throw new UserError([...prepared.problems, advice].join('\n'));
  }
  for (const problem of prepared.problems) note(problem);

  const made = await release(releases, name, version, options.share);
  await untilGatewaysKnow(context);
  return { flow: name, version, release: made, prepared, scenarios };
}

export async function run(context: Context, path: string, options: PublishOptions): Promise<Report> {
  const published = await publishFlow(context, path, options);
  const { flow, version, release, scenarios } = published;
  const callers = release.canary
    ? `${percentOf(release.canary.share)} of callers; ${release.version} answers the rest`
    : 'new calls';
  const text = `Published ${flow} (${countOf(scenarios, 'scenario')} passed). Version ${version} answers ${callers}.`;
  return { json: published, text };
}
