import { delimiter } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

/** Where scripts/test-programs.mjs installs what the machine lacks. */
const programs = fileURLToPath(new URL('./node_modules/.cache/riff/programs/bin', import.meta.url));

export default defineConfig({
  resolve: { alias: { 'riff-voice': fileURLToPath(new URL('./index.ts', import.meta.url)) } },
  test: {
    include: ['tests/**/*.test.ts'],
    globalSetup: 'tests/support/stock-clips.ts',
    exclude: ['**/node_modules/**'],
    env: { PATH: `${process.env.PATH}${delimiter}${programs}` },
    // Generous, because these only catch a hang: no test measures speed.
    testTimeout: 120_000,
    hookTimeout: 180_000,
    // One more than two cores can run, since the longest tests mostly wait for audio to play.
    maxWorkers: 3,
  },
});
