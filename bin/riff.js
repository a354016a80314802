#!/usr/bin/env node
import { existsSync } from 'node:fs';

const main = new URL('../dist/cli/main.js', import.meta.url);
if (!existsSync(main)) {
  console.error('Riff is not built yet. Run `npm install` in its folder, or `npm start`.');
  process.exit(1);
}
await (await import(main.href)).main(process.argv);
