import { delimiter } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

/** Where scripts/test-programs.mjs installs what the machine lacks. */
const programs = fileURLToPath(new URL('./node_modules/.cache/riff/programs/bin', import.meta.url));

const PURE = 'tests/{engine,understanding,compile}/**/*.test.ts';

export default defineConfig({
  resolve: { alias: { 'riff-voice': fileURLToPath(new URL('./index.ts', import.meta.url)) } },
  test: {
    projects: [
      // These share no state and start nothing, so one process can load Riff once for many files.
      { extends: true, test: { name: 'pure', include: [PURE], isolate: false } },
      {
        extends: true,
        test: {
          name: 'real',
          include: ['tests/**/*.test.ts'],
          exclude: [PURE, '**/node_modules/**'],
          globalSetup: 'tests/support/stock-clips.ts',
        },
      },
    ],
    experimental: { fsModuleCache: true },
    env: { PATH: `${process.env.PATH}${delimiter}${programs}` },
    // Generous, because these only catch a hang: no test measures speed.
    testTimeout: 120_000,
    hookTimeout: 180_000,
    // One more than two cores can run, since the longest tests mostly wait for audio to play.
    maxWorkers: 3,
  },
});
