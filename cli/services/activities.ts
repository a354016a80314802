import { createActionActivities } from '../../activities/actions.js';
import { createArchiveActivities } from '../../activities/archive.js';
import { createDreamActivities } from '../../activities/dream.js';
import { createPrepareActivities } from '../../activities/prepare.js';
import { createPruneActivities } from '../../activities/prune.js';
import { createRetentionActivities } from '../../activities/retention.js';
import { createTelephonyActivities } from '../../activities/telephony.js';
import { createToolActivities } from '../../activities/tools.js';
import { createVerdictActivities } from '../../activities/verdict.js';
import { blobUses } from '../../adapters/database/blob-uses.js';
import { isRecorded } from '../../gateway/config.js';
import type { Context } from '../context.js';
import { projectModels } from '../preflow.js';

/** Every activity, with its dependencies. */
export async function createActivities(context: Context) {
  await context.checkKeys();
  const { config, vault } = context;
  const [{ client, queues, version }, database, blobs, versions, releases, speech, models, runner] = await Promise.all([
    context.temporal(),
    context.database(),
    context.blobs(),
    context.versions(),
    context.releases(),
    context.speech(),
    context.models(),
    context.tools(),
  ]);
  const prepared = { versions, clips: speech.clips, config: config.config };
  return {
    ...createActionActivities({ database, vault, config, env: config.env }),
    ...createArchiveActivities({
      client,
      queues,
      version,
      blobs,
      database,
      speech,
      isRecorded: (flow) => isRecorded(config, flow),
      transcribes: config.backup_transcript,
    }),
    ...createPrepareActivities({ ...prepared, releases, uses: blobUses(database), runner }),
    ...createPruneActivities({ ...prepared, client, blobs, database, logger: context.logger }),
    ...createRetentionActivities({ client, blobs, database, days: config.retention.days }),
    ...createTelephonyActivities({ telephony: await context.telephony(), vault, database }),
    ...createDreamActivities({
      database,
      blobs,
      models,
      versions,
      settings: config.dreaming,
      projectModels: projectModels(config),
    }),
    ...createToolActivities({ runner, folderOf: versions.folderOf }),
    ...createVerdictActivities({ models }),
  };
}
