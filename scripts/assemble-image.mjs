// Usage: node scripts/assemble-image.mjs FOLDER. After a build, fills FOLDER with what the container image holds.
import { execSync } from 'node:child_process';
import { cpSync, readdirSync, rmSync } from 'node:fs';
import { machine } from 'node:os';
import { join, resolve } from 'node:path';
import { filesUnder, root } from './build/files.mjs';

const image = resolve(process.argv[2]);
for (const path of ['package.json', 'package-lock.json', 'LICENSE', 'bin', 'cli/starter', 'dist', 'flow.schema.json']) {
  cpSync(join(root, path), join(image, path), { recursive: true });
}
execSync('npm ci --omit=dev --ignore-scripts --no-audit --no-fund', { cwd: image, stdio: 'inherit' });

const remove = (path) => rmSync(join(image, path), { recursive: true, force: true });

// The worker ships its Rust sources, and a binary for every platform.
const bridge = 'node_modules/@temporalio/core-bridge';
remove(`${bridge}/sdk-core`);
for (const target of readdirSync(join(image, bridge, 'releases'))) {
  if (target !== `${machine()}-unknown-linux-gnu`) remove(`${bridge}/releases/${target}`);
}
// Source maps and types are never read here, nor are the ONNX runtime's builds for a browser's GPU.
const UNUSED = /\.(map|d\.[cm]?ts)$|onnxruntime-web.dist.*\.(jsep|jspi|asyncify|webgl|webgpu|all)\./;
for (const path of filesUnder('node_modules', image)) if (UNUSED.test(path)) remove(path);
