// Usage: npm run bench [-- TOPIC...]. Each topic is a file in tests/bench/, run in a process of its own.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createJiti } from 'jiti';
import { root } from './build/files.mjs';

const folder = join(root, 'tests/bench');
const [first, ...rest] = process.argv.slice(2);

async function runHere(topic) {
  const jiti = createJiti(import.meta.url, { alias: { 'riff-voice': join(root, 'index.ts') } });
  const exported = await jiti.import(join(folder, `${topic}.ts`));
  await Object.values(exported).find((value) => typeof value === 'function')();
  process.exit();
}

function runEach(asked) {
  const topics = readdirSync(folder).flatMap((name) => /^(.+)\.ts$/.exec(name)?.[1] ?? []);
  const unknown = asked.find((topic) => !topics.includes(topic));
  if (unknown) {
    console.error(`There is no benchmark "${unknown}". There are: ${topics.join(', ')}.`);
    process.exit(2);
  }
  console.log(`Node ${process.version} on ${availableParallelism()} cores of ${cpus()[0]?.model.trim()}`);
  for (const topic of asked.length > 0 ? asked : topics) {
    console.log(`\n== ${topic} ==`);
    const { status } = spawnSync(process.execPath, [fileURLToPath(import.meta.url), '--here', topic], {
      stdio: 'inherit',
    });
    if (status !== 0) process.exitCode = 1;
  }
}

if (first === '--here') await runHere(rest[0]);
else runEach(process.argv.slice(2));
