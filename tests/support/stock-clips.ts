import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { packagePath } from '../../adapters/package-paths.js';

const CACHE = packagePath('node_modules/.cache/riff/stock-clips');

export const STOCK_CLIPS = join(CACHE, 'clips');

/** Renders the phrases that every flow has, once, and not again for each stack. Clips are addressed by content, so none can be stale. */
export function setup() {
  // Vitest's loader for set-up files does not give a CommonJS package its default export.
  const render = packagePath('tests/support/render-stock-clips.ts');
  execFileSync(packagePath('node_modules/.bin/jiti'), [render, CACHE], { stdio: 'inherit' });
}
