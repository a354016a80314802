import type { Blobs } from '../../adapters/blobs/blobs.js';
import type { Database } from '../../adapters/database/database.js';
import type { Logger } from '../../adapters/logger.js';
import type { LanguageModels } from '../../adapters/models/types.js';
import type { ClipLibrary } from '../../adapters/speech/types.js';
import type { BacklogReport } from '../../adapters/temporal/backlog.js';
import type { DialPolicy } from '../../engine/tools/phone-number.js';
import type { Gateway } from '../../gateway/gateway.js';
import type { ActionQueue } from '../../postflow/actions/queue.js';
import type { Improvements } from '../../postflow/dreaming/promote.js';
import type { Catalog } from '../../preflow/catalog.js';
import type { Tokens } from './access.js';

export interface ConsoleDependencies {
  tokens: Tokens;
  gateway: Pick<Gateway, 'control' | 'browserCall' | 'answer'>;
  catalog: Catalog;
  clips: ClipLibrary;
  models: Pick<LanguageModels, 'needs'>;
  queue: ActionQueue;
  backlog(): BacklogReport[];
  improvements: Improvements;
  database: Database;
  blobs: Blobs;
  logger: Logger;
  hasCarrier: boolean;
  dialPolicy: DialPolicy;
  temporal: { uiUrl?: string | undefined; namespace: string };
}

/** The namespace's list of workflows in the Temporal UI, or the page of one. */
export function temporalUrl({ temporal }: Pick<ConsoleDependencies, 'temporal'>, workflowId?: string): string | null {
  if (!temporal.uiUrl) return null;
  const list = `${temporal.uiUrl}/namespaces/${encodeURIComponent(temporal.namespace)}/workflows`;
  return workflowId ? `${list}/${encodeURIComponent(workflowId)}` : list;
}
