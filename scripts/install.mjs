// Lets `npm start` and `npm test` work on a bare clone: installs dependencies when any is missing or out of date.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = new URL('..', import.meta.url);
const readJson = (path) => JSON.parse(readFileSync(new URL(path, root), 'utf8'));

function isInstalled([path, locked]) {
  if (path === '' || locked.optional || locked.devOptional) return true;
  const manifest = `${path}/package.json`;
  return existsSync(new URL(manifest, root)) && readJson(manifest).version === locked.version;
}

if (!Object.entries(readJson('package-lock.json').packages).every(isInstalled)) {
  console.error('Installing dependencies...');
  // No dependency needs its install script, and the build follows anyway.
  const { status } = spawnSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', {
    cwd: fileURLToPath(root),
    stdio: 'inherit',
    shell: true,
  });
  if (status !== 0) process.exit(status ?? 1);
}
