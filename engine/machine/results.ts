import type { JobResult } from '../job.js';
import { settleTalk } from '../talk/inputs.js';
import { isTalking } from '../talk/plan.js';
import { settleChoose } from './choose.js';
import { settleDo } from './do.js';
import { leaveBridged } from './ending.js';
import { isTransfer, recordResult } from './jobs.js';
import type { Move, Turn } from './turn.js';

export function takeResult(turn: Turn, id: string, result: JobResult): Move | undefined {
  const bridged = result.status === 'ok' && turn.state.jobs.some((job) => job.id === id && isTransfer(job));
  if (!recordResult(turn, id, result)) return bridged ? leaveBridged(turn) : undefined;
  const { doubt } = turn.visit;
  if (!doubt || bridged) return settle(turn, result);
  turn.visit.doubt = { ...doubt, result };
  return undefined;
}

/** Goes on with the result of the job that the call is waiting for. */
export function settle(turn: Turn, result: JobResult): Move | undefined {
  const { here } = turn;
  if (isTalking(here)) return settleTalk(turn, here, result);
  if (turn.state.speaking) turn.lead = turn.visit.lead ?? [];
  Object.assign(turn.visit, { awaitedJob: undefined, holds: 0 });
  if (here?.kind === 'do') return settleDo(turn, here, result);
  return here?.kind === 'choose' ? settleChoose(turn, here, result) : undefined;
}
