import type { JobResult } from '../call/job.js';
import { isTalking } from '../plan/talk.js';
import { settleChoose } from './choose.js';
import { settleDo } from './do.js';
import { leaveBridged } from './ending.js';
import { isTransfer, recordResult } from './jobs.js';
import { settleTalk } from './talk/inputs.js';
import type { Move, Transition } from './transition.js';

export function takeResult(transition: Transition, id: string, result: JobResult): Move | undefined {
  const bridged = result.status === 'ok' && transition.state.jobs.some((job) => job.id === id && isTransfer(job));
  if (!recordResult(transition, id, result)) return bridged ? leaveBridged(transition) : undefined;
  const { doubt } = transition.visit;
  if (!doubt || bridged) return settle(transition, result);
  transition.visit.doubt = { ...doubt, result };
  return undefined;
}

/** Goes on with the result of the job that the call is waiting for. */
export function settle(transition: Transition, result: JobResult): Move | undefined {
  const { here } = transition;
  if (isTalking(here)) return settleTalk(transition, here, result);
  if (transition.state.speaking) transition.lead = transition.visit.lead ?? [];
  Object.assign(transition.visit, { awaitedJob: undefined, holds: 0 });
  if (here?.kind === 'do') return settleDo(transition, here, result);
  return here?.kind === 'choose' ? settleChoose(transition, here, result) : undefined;
}
