import { createPrepareActivities } from '../../activities/prepare.js';
import { createTelephonyActivities } from '../../activities/telephony.js';
import { createToolActivities } from '../../activities/tools.js';
import type { Context } from '../context.js';

/** Every activity, with its dependencies. */
export async function createActivities(context: Context): Promise<object> {
  const { config, vault } = context;
  const [database, versions, releases, speech, runner] = await Promise.all([
    context.database(),
    context.versions(),
    context.releases(),
    context.speech(),
    context.tools(),
  ]);
  return {
    ...createPrepareActivities({ versions, releases, clips: speech.clips, runner, config: config.config }),
    ...createTelephonyActivities({ settings: config.telephony, vault, database }),
    ...createToolActivities({ runner, folderOf: versions.folderOf }),
  };
}
