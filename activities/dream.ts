import { basename, join } from 'node:path';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { releaseStore } from '../adapters/database/releases.js';
import { UserError } from '../adapters/user-error.js';
import type { Models } from '../engine/plan/plan.js';
import type { Study } from '../postflow/dreaming/dream.js';
import { isFile } from '../preflow/flow-assets.js';
import type { Versions } from '../preflow/versions.js';

export interface DreamDependencies extends Pick<Study, 'database' | 'blobs' | 'models' | 'settings' | 'dialPolicy'> {
  versions: Pick<Versions, 'folderOf'>;
  projectModels: Models;
}

export interface DreamRequest {
  flow: string;
  /** The root flow's file, where the Schedule was made. */
  path: string;
}

export function createDreamActivities({ versions, projectModels, ...parts }: DreamDependencies) {
  /** A worker on another machine has no such file, and studies the published version. */
  async function fileOf({ flow, path }: DreamRequest): Promise<string> {
    const [release] = isFile(path) ? [] : await releaseStore(parts.database).history(flow);
    return release ? join(await versions.folderOf(release.version), basename(path)) : path;
  }

  return {
    /** Only counts go into the history: the candidates, with callers' words in them, stay in the database. */
    async dreamOfFlow(request: DreamRequest): Promise<{ calls: number; candidates: number; better: number }> {
      const [{ dream }, { openSource }] = await Promise.all([
        import('../postflow/dreaming/dream.js'),
        import('../postflow/dreaming/source.js'),
      ]);
      const activity = Context.current();
      try {
        const source = { ...(await openSource(await fileOf(request), projectModels)), file: request.path };
        const { calls, candidates } = await dream({ ...parts, source, onProgress: () => activity.heartbeat() });
        return {
          calls: calls.studied,
          candidates: candidates.length,
          better: candidates.filter(({ evidence }) => evidence.verdict === 'better').length,
        };
      } catch (error) {
        throw error instanceof UserError ? ApplicationFailure.nonRetryable(error.message) : error;
      }
    },
  };
}
