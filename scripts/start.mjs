// `npm start`: installs, builds, and becomes `riff dev`.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

// In a process of its own, since the bundlers would keep their memory.
const { status } = spawnSync(process.execPath, [fileURLToPath(new URL('prepare.mjs', import.meta.url))], {
  stdio: 'inherit',
});
if (status !== 0) process.exit(status ?? 1);
process.argv.splice(2, 0, 'dev');
await import('../bin/riff.js');
