import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { transform } from 'esbuild';
import { dist, filesUnder, root, writeIfChanged } from './files.mjs';

const ROOMS = 'engine line workflows activities gateway preflow postflow simulator adapters console/api cli'.split(' ');

/** `riff init` copies these as they are. */
const isStarter = (path) => path.startsWith(join('cli', 'starter'));

export const sourceFiles = () =>
  ['index.ts', ...ROOMS.flatMap((room) => filesUnder(room))].filter(
    (path) => !isStarter(path) && !path.endsWith('.d.ts'),
  );

async function emit(path) {
  const source = readFileSync(join(root, path));
  if (!path.endsWith('.ts')) return writeIfChanged(join(dist, path), source);
  const { code } = await transform(source, {
    loader: 'ts',
    target: 'node20.19',
    sourcefile: path,
    tsconfigRaw: { compilerOptions: { verbatimModuleSyntax: true, target: 'ES2023' } },
  });
  writeIfChanged(join(dist, path.replace(/\.ts$/, '.js')), code);
}

function removeOrphans() {
  for (const path of ROOMS.flatMap((room) => filesUnder(room, dist))) {
    const source = path.replace(/(\.d\.ts|\.js)$/, '.ts');
    const built = path.endsWith('.draft') || existsSync(join(root, source)) || existsSync(join(root, path));
    if (!built) rmSync(join(dist, path), { force: true });
  }
}

/** File by file, so that one with a syntax error is reported while the others are still refreshed. */
export async function buildCode() {
  const results = await Promise.allSettled(sourceFiles().map(emit));
  removeOrphans();
  const failures = results.filter((result) => result.status === 'rejected');
  if (failures.length > 0) throw new Error(failures.map((failure) => failure.reason.message).join('\n'));
}
