import { join } from 'node:path';
import { createJiti } from 'jiti';
import { packagePath } from '../../adapters/package-paths.js';
import { PHRASES } from '../../engine/phrases.js';

const CACHE = packagePath('node_modules/.cache/riff/stock-clips');

export const STOCK_CLIPS = join(CACHE, 'clips');

/** Renders the phrases that every flow has, once, and not again for each stack. Clips are addressed by content, so none can be stale. */
export async function setup() {
  // Vitest's loader for set-up files does not give a CommonJS package its default export.
  const { openSpeech } = await createJiti(import.meta.url).import('./speech.ts');
  const speech = openSpeech({ shared: CACHE });
  for (const text of Object.values(PHRASES)) await speech.clips.prepare({ text }, { version: '', lastAttempt: true });
  await speech.close();
}
