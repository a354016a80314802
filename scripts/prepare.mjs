// Installs what is missing, and builds what has changed.
// npm runs this on `npm install`, `npm pack` and an install from git. It also runs it before every `npx riff` in a
// checkout, where a build that is there will do.
import { existsSync } from 'node:fs';

const isBuilt = existsSync(new URL('../dist/cli/main.js', import.meta.url));
if (process.env.npm_command !== 'exec' || !isBuilt) {
  await import('./install.mjs');
  await import('./build.mjs');
}
