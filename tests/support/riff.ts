import { type ChildProcess, fork, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { packagePath } from '../../adapters/package-paths.js';
import { BRIEF_NODE_FLAGS, NODE_FLAGS } from './node-flags.js';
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

/** A benchmark measures Riff as it is deployed. */
const SPAWN_FLAGS = process.env.VITEST ? BRIEF_NODE_FLAGS : [];

function environment(added = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !READ_BY_RIFF.test(name));
  return { ...Object.fromEntries(inherited), ...added };
}

/** Starts the built `riff` command, in a process group of its own. It is stopped if the test's process ends first. */
export function spawnRiff(args: string[], { cwd, env, input = '', root = packagePath('.') }: RiffOptions = {}) {
  const child = spawn(process.execPath, [...SPAWN_FLAGS, join(root, 'bin/riff.js'), ...args], {
    cwd,
    env: environment(env),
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

/** They take over the signals and the uncaught errors of their process. */
const SERVICES = ['dev', 'worker', 'gateway'];
const READ_AT_START = /^(TZ$|LC_|LANG|NODE_)/;
const idleRunners = new Set<ChildProcess>();

function takeRunner() {
  const [idle] = idleRunners;
  if (idle && idleRunners.delete(idle)) return idle;
  const options = { env: environment(), execArgv: NODE_FLAGS, silent: true };
  const runner = fork(packagePath('tests/support/command-runner.mjs'), options);
  for (const stream of [runner.stdout, runner.stderr]) stream.setEncoding('utf8');
  return runner.once('exit', () => idleRunners.delete(runner));
}

/** What a stream carries up to the mark, and the exit status after that. With no mark, all that it carries. */
function readToMark(stream, endMark: string) {
  return new Promise<string[]>((done) => {
    let text = '';
    const finish = () => {
      stream.off('data', add).off('end', finish);
      done(text.split(endMark));
    };
    const add = (more: string) => {
      text += more;
      if (text.includes(endMark) && text.endsWith('\n')) finish();
    };
    stream.on('data', add).on('end', finish);
  });
}

/**
 * Runs the built `riff` command to its end. Starting Node and loading Riff costs more than most commands do, so it is
 * run in a process that may have run others. Where the process itself is the subject, use `spawnRiff`.
 */
export async function riff(args: string[], options: RiffOptions = {}) {
  const { cwd = '.', env = {}, input = '', root } = options;
  if (root || SERVICES.includes(args[0]) || Object.keys(env).some((name) => READ_AT_START.test(name)))
    return spawnRiff(args, options).finished;
  const runner = takeRunner();
  const endMark = randomUUID();
  runner.send({ args, cwd: resolve(cwd), env: environment(env), input, endMark });
  const [[stdout, status], [stderr]] = await Promise.all(
    [runner.stdout, runner.stderr].map((stream) => readToMark(stream, endMark)),
  );
  if (status === undefined) {
    if (runner.exitCode === null && runner.signalCode === null) await once(runner, 'exit');
    return { status: runner.exitCode, stdout, stderr };
  }
  idleRunners.add(runner);
  return { status: Number(status), stdout, stderr };
}
