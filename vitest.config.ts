import { existsSync } from 'node:fs';
import { delimiter, dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { dist, root } from './scripts/build/files.mjs';
import { NODE_FLAGS } from './tests/support/node-flags.js';

/** Where scripts/test-programs.mjs installs what the machine lacks. */
const programs = fileURLToPath(new URL('./node_modules/.cache/riff/programs/bin', import.meta.url));

/** These need no server, no speech model and no build. `npm run test:pure` runs them alone. */
const PURE_FOLDERS = 'compile|engine|flows|line|talk|understanding';
/** Those among them that do need one, or that try inputs by the hundred. */
const NOT_PURE = [
  'tests/{compile/files,line/echo,talk/live,understanding/match-command}.test.ts',
  'tests/{compile/yaml,talk/playbook-check,talk/unruly,understanding/accounting,understanding/examples}.test.ts',
];
/** These replace a module, which works only before it is first loaded. */
const ISOLATED = ['tests/platform/temporal-binary.test.ts'];

/** Gives tests the built code, which Node loads by itself. Through Vitest's module runner it loads and runs more slowly. */
const builtCode = {
  name: 'built-code',
  enforce: 'pre' as const,
  resolveId(id: string, importer = '') {
    const built = join(dist, relative(root, join(dirname(importer), id)));
    return id.startsWith('.') && existsSync(built) ? built : undefined;
  },
};

export default defineConfig({
  resolve: { alias: { 'riff-voice': fileURLToPath(new URL('./index.ts', import.meta.url)) } },
  test: {
    projects: [
      // Loading Riff takes seconds, so each process does it once and then runs many files.
      {
        extends: true,
        plugins: [builtCode],
        resolve: { alias: { 'riff-voice': join(dist, 'index.js') } },
        test: {
          name: 'integration',
          server: { deps: { external: [/\/dist\//] } },
          include: [`tests/!(${PURE_FOLDERS})/**/*.test.ts`, ...NOT_PURE],
          exclude: [...ISOLATED, '**/node_modules/**'],
          isolate: false,
          globalSetup: 'tests/support/shared.ts',
        },
      },
      { extends: true, test: { name: 'isolated', include: ISOLATED } },
      {
        extends: true,
        test: { name: 'pure', include: [`tests/@(${PURE_FOLDERS})/**/*.test.ts`], exclude: NOT_PURE, isolate: false },
      },
    ],
    experimental: { fsModuleCache: true },
    execArgv: NODE_FLAGS,
    env: { PATH: `${process.env.PATH}${delimiter}${programs}` },
    unstubEnvs: true,
    // Generous, because these only catch a hang: no test measures speed.
    testTimeout: 120_000,
    hookTimeout: 180_000,
    // More than two cores can run, since the longest tests mostly wait for audio to play.
    maxWorkers: 4,
  },
});
