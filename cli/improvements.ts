import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import PQueue from 'p-queue';
import { packagePath } from '../adapters/package-paths.js';
import { UserError } from '../adapters/user-error.js';
import { openCandidates, withoutFiles } from '../postflow/dreaming/candidates.js';
import { dismiss, type Improvements, review } from '../postflow/dreaming/promote.js';
import { projectModels } from './config.js';
import type { Context } from './context.js';

/** Scenarios, and pre-flow for a changed prompt. */
const PROMOTE_TIMEOUT_MS = 15 * 60_000;

/** In a process of its own, because scenarios must not run on the event loop that carries live audio. */
async function promoteApart({ config, dataDir }: Context, id: string, share: number | undefined): Promise<void> {
  const args = [packagePath('bin/riff.js'), 'promote', id, '--yes', '--json', '--data', dataDir];
  if (config.file) args.push('--config', config.file);
  if (share !== undefined) args.push('--share', String(share));
  const options = { env: { ...process.env, ...config.env }, timeout: PROMOTE_TIMEOUT_MS };
  await promisify(execFile)(process.execPath, args, options).catch(({ stdout = '' }: { stdout?: string }) => {
    const reason = /"error": (".*")/.exec(stdout)?.[1];
    throw new UserError(
      reason ? JSON.parse(reason) : `riff promote ${id} did not finish. Run it in a terminal to see why.`,
    );
  });
}

export function openImprovements(context: Context): Improvements {
  const stores = context.storage;
  const candidates = async () => openCandidates(await context.database());
  /** Two promotions at once would each publish the other's half-checked edit. */
  const promoting = new PQueue({ concurrency: 1 });
  return {
    list: async (flow) => (await (await candidates()).list(flow)).map(withoutFiles),
    async review(id) {
      const found = await (await candidates()).get(id);
      return found && review({ ...(await stores()), models: projectModels(context.config) }, found);
    },
    async promote(id, { share }) {
      await promoting.add(() => promoteApart(context, id, share));
      return withoutFiles(await (await candidates()).require(id));
    },
    dismiss: async (id) => dismiss(await stores(), id),
  };
}
