import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { packagePath } from '../../adapters/package-paths.js';
import { NODE_FLAGS } from './node-flags.js';
import { killWithThisProcess } from './orphans.js';

export interface RiffOptions {
  cwd?: string;
  /** Added to the machine's environment, from which everything that Riff reads has been taken out. */
  env?: Record<string, string | undefined>;
  input?: string;
  /** The folder of another build. */
  root?: string;
}

const READ_BY_RIFF = /^(TEMPORAL_|TELNYX_|GEMINI_|GOOGLE_|OPENAI_|DATABASE_URL$|RIFF_(?!CACHE$))/;

/** Starts the built `riff` command, in a process group of its own. It is stopped if the test's process ends first. */
export function spawnRiff(args: string[], { cwd, env, input = '', root = packagePath('.') }: RiffOptions = {}) {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !READ_BY_RIFF.test(name)));
  const child = spawn(process.execPath, [...NODE_FLAGS, join(root, 'bin/riff.js'), ...args], {
    cwd,
    env: { ...inherited, ...env },
    detached: true,
  });
  const printed = { stdout: '', stderr: '', all: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      printed[name] += text;
      printed.all += text;
      child.emit('printed');
    });
  }
  child.stdin.on('error', () => {}).end(input);
  const guard = killWithThisProcess(child.pid, 'INT');
  child.once('exit', () => guard.kill());
  const finished = once(child, 'close').then(([status]) => ({
    status,
    stdout: printed.stdout,
    stderr: printed.stderr,
  }));
  let readUpTo = 0;

  return {
    pid: child.pid,
    printed,
    finished,
    /** Waits for output that matches, after whatever the last wait matched. */
    async waitFor(pattern: RegExp) {
      for (let hasEnded = false; ; ) {
        const match = pattern.exec(printed.all.slice(readUpTo));
        if (match) {
          readUpTo += match.index + match[0].length;
          return match;
        }
        if (hasEnded) throw new Error(`riff ${args.join(' ')} ended without printing ${pattern}:\n${printed.all}`);
        hasEnded = await Promise.race([once(child, 'printed').then(() => false), finished.then(() => true)]);
      }
    },
    stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return finished;
    },
    /** As a terminal sends it: to the whole group. */
    pressCtrlC() {
      process.kill(-child.pid, 'SIGINT');
      return finished;
    },
  };
}

/** Runs the built `riff` command to its end. */
export const riff = (args: string[], options?: RiffOptions) => spawnRiff(args, options).finished;
