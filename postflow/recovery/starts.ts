import type { Telephony } from '../../adapters/carriers/telephony.js';
import type { Logger } from '../../adapters/logger.js';
import type { HistoryEvent } from '../../adapters/temporal/history/events.js';
import { startOnce, type Temporal } from '../../adapters/temporal/workflows.js';
import type { AfterCall } from '../../engine/actions/afterwards.js';
import { AFTER_CALL_WORKFLOW, PRIORITY } from '../../workflows/names.js';
import type { Storage } from '../archive/files.js';
import { childrenUnconfirmed } from './effects.js';

export interface RecoveryDependencies extends Temporal, Storage {
  telephony?: Telephony;
  logger: Logger;
}

interface Start {
  type: string;
  workflowId: string;
  argument: unknown;
}

/** Under the id that the stopped workflow would have used, so that it is begun once, whoever asks and however often. */
export async function startInstead({ client, queues }: Temporal, { type, workflowId, argument }: Start, again = false) {
  await startOnce(client, type, {
    workflowId,
    args: [argument],
    taskQueue: queues.background,
    priority: type === 'archive' ? PRIORITY.archive : PRIORITY.action,
    staticSummary: 'Begun for a workflow that was stopped',
    workflowIdReusePolicy: again ? 'ALLOW_DUPLICATE_FAILED_ONLY' : 'REJECT_DUPLICATE',
  });
}

export const startAfterCall = (temporal: Temporal, workflowId: string, argument: AfterCall): Promise<void> =>
  startInstead(temporal, { type: AFTER_CALL_WORKFLOW, workflowId, argument });

/** In order, so that an action exists before the work that releases it. */
export async function startUnconfirmed(temporal: Temporal, events: HistoryEvent[]): Promise<void> {
  for (const child of childrenUnconfirmed(events)) await startInstead(temporal, child);
}
