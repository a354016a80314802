import { delimiter } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

/** Where scripts/test-programs.mjs installs what the machine lacks. */
const programs = fileURLToPath(new URL('./node_modules/.cache/riff/programs/bin', import.meta.url));

const PURE = 'tests/{engine,understanding,compile}/**/*.test.ts';
/** These start a Temporal server or a browser, or replace a global. */
const ISOLATED = [
  'tests/{calls,chaos,console,models,platform,upgrade}/*.test.ts',
  'tests/backoffice/{actions,care-booking,fault-run,histories,privacy,starvation,stopped-workflows,storage}.test.ts',
  'tests/{debugger/real-calls,dreaming/commands,speech/live-transcription,talk/live}.test.ts',
];
const STOCK_CLIPS = 'tests/support/stock-clips.ts';

export default defineConfig({
  resolve: { alias: { 'riff-voice': fileURLToPath(new URL('./index.ts', import.meta.url)) } },
  test: {
    projects: [
      // Loading Riff takes seconds, so files that share no state run in processes that load it once.
      { extends: true, test: { name: 'pure', include: [PURE], isolate: false } },
      {
        extends: true,
        test: {
          name: 'parts',
          include: ['tests/**/*.test.ts'],
          exclude: [PURE, ...ISOLATED, '**/node_modules/**'],
          isolate: false,
          globalSetup: STOCK_CLIPS,
        },
      },
      { extends: true, test: { name: 'stacks', include: ISOLATED, globalSetup: STOCK_CLIPS } },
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
