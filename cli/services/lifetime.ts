import type { Logger } from '../../adapters/logger.js';
import { note } from '../output.js';

/** `npm start` passes Ctrl-C on to a process that has had it already, so a repeat this soon is the same one. */
const SAME_SIGNAL_MS = 500;

export type StopReason = 'SIGINT' | 'SIGTERM' | 'SIGHUP' | 'disconnect';

export type Lifetime = ReturnType<typeof serviceLifetime>;

const WATCH_PARENT_EVERY_MS = 500;

/** `npm start` and `npx riff` pass SIGTERM to a shell, which dies without passing it on. */
function onNpmGone(stop: () => void): void {
  if (!/^\W*(riff|node scripts\/start\.mjs)\b/.test(process.env.npm_lifecycle_script ?? '')) return;
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && stop(), WATCH_PARENT_EVERY_MS).unref();
}

/** How a long-running command ends: in order at the first signal, at once at the second. */
export function serviceLifetime(logger: Logger) {
  // A user's tool that throws from a timer, or leaves a promise rejected, must not end every call.
  process.on('uncaughtException', (err) => logger.error({ err }, 'An error was not caught'));
  process.on('unhandledRejection', (err) => logger.error({ err }, 'A rejection was not handled'));
  // With its terminal gone, every log line would be one more uncaught error.
  process.stderr.on('error', () => {});

  let isStarted = false;
  let askedAt: number | undefined;
  const stopped = new Promise<StopReason>((resolve) => {
    const ask = (reason: StopReason) => {
      if (!isStarted) process.exit(0);
      if (askedAt !== undefined && reason === 'SIGINT' && Date.now() - askedAt > SAME_SIGNAL_MS) {
        note('Stopping at once.');
        process.exit(130);
      }
      askedAt ??= Date.now();
      resolve(reason);
    };
    const isSupervised = process.env.RIFF_SUPERVISED === '1';
    // Under `riff dev`, Ctrl-C reaches the worker too, but it must outlast the gateway: `dev` says when.
    for (const signal of ['SIGINT', 'SIGHUP'] as const) process.on(signal, () => isSupervised || ask(signal));
    process.on('SIGTERM', () => ask('SIGTERM'));
    if (isSupervised) process.on('disconnect', () => ask('disconnect'));
    else onNpmGone(() => ask('SIGTERM'));
    if (isSupervised && !process.connected) ask('disconnect');
  });
  return {
    /** Resolves when the process is asked to stop. */
    stopped,
    /** Until this is called there is nothing to drain, and a signal ends the process at once. */
    started() {
      isStarted = true;
    },
  };
}
