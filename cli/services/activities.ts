import { createActionActivities } from '../../activities/actions.js';
import { createArchiveActivities } from '../../activities/archive.js';
import { createCleanupActivities } from '../../activities/cleanup.js';
import { createDreamActivities } from '../../activities/dream.js';
import { createPrepareActivities } from '../../activities/prepare.js';
import { createTelephonyActivities } from '../../activities/telephony.js';
import { createToolActivities } from '../../activities/tools.js';
import { createVerdictActivities } from '../../activities/verdict.js';
import { blobUses } from '../../adapters/database/blob-uses.js';
import { isRecorded } from '../../gateway/config.js';
import { forCallers, projectModels } from '../config.js';
import type { Context } from '../context.js';
import { openParts } from './parts.js';

/** Every activity, with its dependencies. */
export async function createActivities(context: Context) {
  await context.checkKeys();
  const { config, vault, logger } = context;
  const parts = await openParts(context, 'database', 'blobs', 'versions', 'releases', 'speech', 'models', 'telephony');
  const [temporal, runner] = await Promise.all([context.temporal(), context.tools()]);
  const deps = { ...parts, ...temporal, runner, vault, logger, clips: parts.speech.clips, config: config.config };
  const recording = { isRecorded: (flow: string) => isRecorded(config, flow), transcribes: config.backup_transcript };
  const dreaming = { settings: config.dreaming, dialPolicy: forCallers(config).dialPolicy };
  return {
    ...createActionActivities({ ...deps, config, env: config.env }),
    ...createArchiveActivities({ ...deps, ...recording }),
    ...createCleanupActivities({ ...deps, retentionDays: config.retention.days }),
    ...createDreamActivities({ ...parts, ...dreaming, projectModels: projectModels(config) }),
    ...createPrepareActivities({ ...deps, uses: blobUses(parts.database) }),
    ...createTelephonyActivities(deps),
    ...createToolActivities({ runner, folderOf: parts.versions.folderOf }),
    ...createVerdictActivities(deps),
  };
}
