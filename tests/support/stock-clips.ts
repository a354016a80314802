import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { packagePath } from '../../adapters/package-paths.js';

const CACHE = packagePath('node_modules/.cache/riff/stock-clips');

/** Renders the sentences that every flow has. Clips are addressed by content, so none from an earlier run can be stale. */
export async function renderStockClips() {
  // Vitest's loader for set-up files does not give a CommonJS package its default export.
  const script = packagePath('tests/support/render-stock-clips.ts');
  await promisify(execFile)(packagePath('node_modules/.bin/jiti'), [script, CACHE]);
  return { folder: join(CACHE, 'clips') };
}
