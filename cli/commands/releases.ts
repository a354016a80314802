import { UserError } from '../../adapters/user-error.js';
import { undoPromotion } from '../../postflow/dreaming/promote.js';
import { rollBack } from '../../preflow/releases.js';
import type { Context } from '../context.js';
import { formatTable, note, percentOf, type Report } from '../output.js';
import { requireDatabase, untilGatewaysKnow } from '../services/readiness.js';

export async function rollback(context: Context, flow: string): Promise<Report> {
  const releases = await context.releases();
  await requireDatabase(context);
  const { from, to } = await rollBack(releases, flow);
  await untilGatewaysKnow(context);
  const undone = from.canary?.version ?? from.version;
  const restored = await undoPromotion({ database: await context.database() }, flow, undone);
  if (restored) note(restored);
  const text = `Rolled ${flow} back from ${undone}. Version ${to.version} answers new calls.`;
  return { json: { flow, version: to.version, undone, release: to }, text };
}

export async function versions(context: Context, flow: string | undefined): Promise<Report> {
  const store = await context.releases();
  await requireDatabase(context);
  const releases = await (flow === undefined ? store.current() : store.history(flow));
  if (flow !== undefined && releases.length === 0) throw new UserError(`No flow named "${flow}" has been published.`);
  const rows = releases.map(({ flow: name, number, action, version, canary, at }) => [
    ...[name, String(number), action, version, new Date(at).toISOString()],
    canary ? `${canary.version} for ${percentOf(canary.share)}` : '',
  ]);
  const table = formatTable([['Flow', 'Release', 'By', 'Version', 'At', 'Canary'], ...rows]);
  return { json: { releases }, text: rows.length > 0 ? table : 'No flow has been published.' };
}
