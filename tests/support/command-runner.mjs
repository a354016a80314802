// Runs the built `riff` once for each message, so that its modules are loaded only once. See riff.ts.
import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { main } from '../../dist/cli/main.js';

const exit = process.exit.bind(process);
/** Standard output, standard error and the channel to the test are pipes. */
const isWorkLeft = () => process.getActiveResourcesInfo().some((resource) => resource !== 'PipeWrap');

process.on('disconnect', () => exit(1));
process.on('message', async ({ args, cwd, env, input, endMark }) => {
  process.chdir(cwd);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  Object.defineProperty(process, 'stdin', { value: Readable.from([Buffer.from(input)]), configurable: true });
  process.exitCode = undefined;
  // `main` ends by calling this with no status, once its output is flushed.
  const ended = new Promise((resolve) => {
    process.exit = (status) => (status === undefined ? resolve() : exit(status));
  });
  await main(['node', 'riff', ...args]);
  await ended;
  await nextTurn();
  await nextTurn();
  // What one command leaves running must not reach the next.
  if (isWorkLeft()) exit();
  process.stdout.removeAllListeners('error');
  for (const stream of [process.stdout, process.stderr]) stream.write(`${endMark}${process.exitCode ?? 0}\n`);
});
