import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { packagePath } from '../../adapters/package-paths.js';
import { UserError } from '../../adapters/user-error.js';
import type { Context } from '../context.js';

const RESTART_AFTER_MS = 1000;
/** A little over the worker's own limit on stopping. */
const STOP_TIMEOUT_MS = 30_000;

/**
 * Runs `riff worker` beside this process, so that tools and post-flow work never share the gateway's event loop.
 * It is started again if it dies, and it stops when this process does, however that ends.
 */
export async function superviseWorker(context: Context): Promise<void> {
  const { config, logger } = context;
  const args = ['worker', '--data', config.dataDir, ...(config.file ? ['--config', config.file] : [])];
  const env = { ...config.env, RIFF_SUPERVISED: '1', RIFF_LOG_FORMAT: config.env.RIFF_LOG_FORMAT ?? 'text' };
  let child: ChildProcess;
  let isStopping = false;

  function start(): Promise<void> {
    // What a tool prints goes to standard error, since standard output may be a command's JSON.
    child = fork(packagePath('bin/riff.js'), args, { env, execArgv: [], stdio: ['ignore', 2, 2, 'ipc'] });
    return new Promise((resolve, reject) => {
      child.once('message', () => resolve()).once('error', reject);
      child.once('exit', () => reject(new UserError('The worker did not start.')));
    });
  }

  async function restartOnExit(): Promise<void> {
    while (!isStopping) {
      if (child.exitCode === null && child.signalCode === null) await once(child, 'exit');
      if (!isStopping) logger.warn('The worker has stopped; starting it again');
      await sleep(RESTART_AFTER_MS, undefined, { ref: false });
      if (!isStopping) await start().catch(() => {});
    }
  }

  context.defer(async () => {
    isStopping = true;
    if (child.exitCode !== null || child.signalCode !== null) return;
    const exited = once(child, 'exit');
    const impatience = setTimeout(() => child.kill('SIGKILL'), STOP_TIMEOUT_MS);
    child.kill('SIGTERM');
    await exited.finally(() => clearTimeout(impatience));
  });
  await start();
  restartOnExit().catch((err: unknown) => logger.error({ err }, 'The worker can no longer be restarted'));
}
