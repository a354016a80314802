import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { packagePath } from '../../adapters/package-paths.js';
import { writeFiles } from '../support/write-files.js';

/** Runs one of the lint's tools on planted files, under the project's own rules. */
function lint(tool: string, args: string[], files: Record<string, string>) {
  const { $schema: _schema, vcs: _vcs, ...rules } = JSON.parse(readFileSync(packagePath('biome.json'), 'utf8'));
  const cwd = writeFiles(mkdtempSync(join(tmpdir(), 'riff-lint-')), { ...files, 'biome.json': JSON.stringify(rules) });
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const { status, stderr } = spawnSync(process.execPath, [packagePath(tool), ...args], { cwd, encoding: 'utf8' });
  return { status, stderr };
}

it.each([
  ['values', 'ts', "import { b } from './b.js';\nexport const a = () => b;\nexport type A = 1;"],
  ['types alone', 'ts', "import type { B } from './b.js';\nexport type A = B[];"],
  ['a component', 'tsx', "import type { B } from './b.js';\nexport type A = B[];"],
  ['a later import', 'ts', "export const a = () => import('./b.js');\nexport type A = 1;"],
])('finds a circle of %s', (_name, extension, a) => {
  const circles = (b) =>
    lint('node_modules/@biomejs/biome/bin/biome', ['lint'], { [`gateway/a.${extension}`]: a, 'gateway/b.ts': b });
  const alone = 'export const b = 1;\nexport type B = 1;';
  expect(circles(alone).status).toBe(0);
  expect(circles(`import type { A } from './a.js';\n${alone}\nexport type C = A;`)).toEqual({
    status: 1,
    stderr: expect.stringContaining('noImportCycles'),
  });
});

it('finds each import that its room may not make, and no other', () => {
  const { status, stderr } = lint('scripts/check-rooms.mjs', ['.'], {
    'engine/machine/a.ts':
      "import { b } from '../b.js';\nimport type { C } from '../../preflow/c.js';\nimport 'node:fs';",
    'workflows/a.ts': "export * from '../engine/compile/compile.js';\nimport type { A } from '../activities/types.js';",
    'gateway/a.ts': "import '../workflows/names.js';\nawait import('../workflows/names-and-more.js');",
    'console/app/a.tsx': "import type { A } from '../api/types.js';\nimport {\n  b,\n} from '../api/calls.js';",
    'flows/shop/tools.ts': "import 'riff-voice';\nimport '../../index.js';",
  });
  expect([status, ...stderr.match(/^\S+/gm)]).toEqual([
    1,
    'engine/machine/a.ts:2:',
    'engine/machine/a.ts:3:',
    'workflows/a.ts:1:',
    'gateway/a.ts:2:',
    'console/app/a.tsx:4:',
    'flows/shop/tools.ts:2:',
  ]);
});
