import { execFile } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { waitForLock } from '../file-lock.js';
import { messageOf, UserError } from '../user-error.js';

/** Shows that a long step is under way, for as long as `work` takes. */
export type Progress = <T>(label: string, work: () => Promise<T>) => Promise<T>;

const CONDA_TOOLS = ['micromamba', 'mamba', 'conda'];
const INSTALL_TIMEOUT_MS = 10 * 60_000;
const executableName = (name: string) => (process.platform === 'win32' ? `${name}.exe` : name);

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findOnPath(name: string, env: NodeJS.ProcessEnv): string | undefined {
  const folders = (env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, executableName(name))).find(isExecutable);
}

const cacheDir = (env: NodeJS.ProcessEnv) =>
  env.RIFF_CACHE || join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'riff');
const cachedBinary = (env: NodeJS.ProcessEnv) => join(cacheDir(env), executableName('temporal'));

/** A binary that is there already, on PATH or in Riff's cache. */
export function installedTemporal(env: NodeJS.ProcessEnv): string | undefined {
  return findOnPath('temporal', env) ?? [cachedBinary(env)].find(isExecutable);
}

async function installWithConda(tool: string, scratch: string, env: NodeJS.ProcessEnv): Promise<string> {
  const prefix = join(scratch, 'env');
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  await promisify(execFile)(tool, [...args, 'temporalio-cli'], { env, timeout: INSTALL_TIMEOUT_MS });
  return join(prefix, 'bin', executableName('temporal'));
}

/** The SDK has no download of its own to call: it fetches the binary on the way to starting a throwaway server. */
async function downloadWithSdk(downloadDir: string): Promise<string> {
  const { TestWorkflowEnvironment } = await import('@temporalio/testing');
  const server = await TestWorkflowEnvironment.createLocal({
    server: { executable: { type: 'cached-download', downloadDir } },
  });
  await server.teardown();
  const [name = ''] = await readdir(downloadDir);
  return join(downloadDir, name);
}

async function install(env: NodeJS.ProcessEnv, progress: Progress): Promise<string> {
  const conda = CONDA_TOOLS.flatMap((name) => {
    const tool = findOnPath(name, env);
    return tool ? [{ name, fetch: (scratch: string) => installWithConda(tool, scratch, env) }] : [];
  });
  const failures: string[] = [];
  for (const { name, fetch } of [...conda, { name: "the Temporal SDK's download", fetch: downloadWithSdk }]) {
    const scratch = await mkdtemp(join(cacheDir(env), 'installing-'));
    try {
      const binary = await progress(`Installing the Temporal CLI with ${name}`, () => fetch(scratch));
      await copyFile(binary, join(scratch, 'copy'));
      await rename(join(scratch, 'copy'), cachedBinary(env));
      return cachedBinary(env);
    } catch (error) {
      failures.push(`  ${name}: ${messageOf(error).trim().split('\n').at(-1)}`);
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }
  throw new UserError(
    [
      'Riff needs a Temporal server, and could not install the Temporal CLI:',
      ...failures,
      'Install it with one of these, or set TEMPORAL_ADDRESS to a server that you run:',
      '  brew install temporal',
      '  curl -sSf https://temporal.download/cli.sh | sh',
      '  conda install -c conda-forge temporalio-cli',
    ].join('\n'),
  );
}

/** The Temporal CLI: from PATH, else Riff's cache, else installed there from conda-forge, else by the SDK. */
export async function temporalBinary(
  env: NodeJS.ProcessEnv,
  progress: Progress = (_label, work) => work(),
): Promise<string> {
  const installed = installedTemporal(env);
  if (installed) return installed;
  await mkdir(cacheDir(env), { recursive: true });
  const unlock = await waitForLock(join(cacheDir(env), 'install.lock'), 'exclusive', INSTALL_TIMEOUT_MS);
  try {
    return installedTemporal(env) ?? (await install(env, progress));
  } finally {
    unlock();
  }
}
