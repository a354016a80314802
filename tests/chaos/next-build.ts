import { cpSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packagePath } from '../../adapters/package-paths.js';

/** How `step` names a stage. A call that two builds stepped would fail the halves' comparison at its next stage. */
const STAGE_ID = { own: /`s(\$\{[\w.]*seq\})`/, next: '`t$1`' };

/** A copy of this build whose `step` differs. Returns its folder. */
export function makeNextBuild(): string {
  const root = mkdtempSync(join(tmpdir(), 'riff-next-'));
  for (const path of ['bin', 'dist', 'package.json']) cpSync(packagePath(path), join(root, path), { recursive: true });
  symlinkSync(packagePath('node_modules'), join(root, 'node_modules'));
  for (const file of [
    'dist/engine/machine/transition.js',
    'dist/workflow-bundle.js',
    'dist/workflow-bundle-encrypting.js',
  ].map((path) => join(root, path))) {
    const code = readFileSync(file, 'utf8');
    if (!STAGE_ID.own.test(code)) throw new Error(`${file} no longer names stages as the next build expects.`);
    writeFileSync(file, code.replace(STAGE_ID.own, STAGE_ID.next));
  }
  writeFileSync(join(root, 'dist/build-id'), 'next');
  return root;
}
