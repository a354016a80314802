import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, posix, resolve, sep } from 'node:path';
import { PLAN_FORMAT, type Plan } from '../../engine/plan.js';
import type { Blobs } from '../blobs/blobs.js';
import { checkedKey } from '../blobs/types.js';
import type { Versions } from './types.js';

const FORMAT = 1;
/** Plans are small, but `riff dev` makes one for every edit. */
const REMEMBERED_VERSIONS = 200;

/** `versions/VERSION/manifest.json`, written after the files, so that a version is whole or absent. */
interface Manifest {
  format: typeof FORMAT;
  plan: Plan;
  /** The flow's folder among the files: not the top when the flow uses a file above itself. */
  root: string;
  files: string[];
}

export class UnknownVersionError extends Error {
  constructor(version: string) {
    super(`Version ${version} is not in the blob store. Every process needs the same data folder, or RIFF_BLOBS.`);
  }
}

function rootFor(folder: string, paths: string[]): string {
  const depth = Math.max(0, ...paths.map((path) => path.split('/').filter((part) => part === '..').length));
  return depth === 0 ? '.' : resolve(folder).split(sep).slice(-depth).join('/');
}

/** Shares one load among all who ask, and forgets a failure. */
function remembered<T>(load: (version: string) => Promise<T>): (version: string) => Promise<T> {
  const results = new Map<string, Promise<T>>();
  return (version) => {
    const known = results.get(version);
    if (known) return known;
    const result = load(version);
    results.set(version, result);
    result.catch(() => results.delete(version));
    const [oldest] = results.keys();
    if (results.size > REMEMBERED_VERSIONS && oldest) results.delete(oldest);
    return result;
  };
}

function nearestPackages(folder: string): string | undefined {
  const packages = join(folder, 'node_modules');
  if (existsSync(packages)) return packages;
  return dirname(folder) === folder ? undefined : nearestPackages(dirname(folder));
}

export interface VersionsOptions {
  blobs: Blobs;
  /** Versions are unpacked under here. */
  dataDir: string;
  /** Tools import the packages that are installed here. */
  projectDir: string;
}

export function openVersions({ blobs, dataDir, projectDir }: VersionsOptions): Versions {
  const manifestKey = (version: string) => `versions/${version}/manifest.json`;
  const fileKey = (version: string, path: string) => `versions/${version}/files/${path}`;

  const manifestOf = remembered(async (version): Promise<Manifest> => {
    const stored = /^[\w-]+$/.test(version) ? await blobs.get(manifestKey(version)) : undefined;
    if (!stored) throw new UnknownVersionError(version);
    const manifest: Manifest = JSON.parse(stored.toString());
    if (manifest.format > FORMAT || manifest.plan.format > PLAN_FORMAT) {
      throw new Error(`Version ${version} was published by a newer release of Riff. Upgrade this process.`);
    }
    return manifest;
  });

  async function unpack(version: string, files: string[], target: string): Promise<void> {
    await mkdir(dirname(target), { recursive: true });
    const draft = await mkdtemp(`${target}.`);
    try {
      for (const path of files) {
        const bytes = await blobs.get(fileKey(version, path));
        if (!bytes) throw new Error(`The blob store has lost ${path} of version ${version}. Publish it again.`);
        const file = join(draft, checkedKey(path));
        await mkdir(dirname(file), { recursive: true });
        await writeFile(file, bytes);
      }
      const packages = nearestPackages(projectDir);
      if (packages) await symlink(packages, join(draft, 'node_modules'), 'junction');
      await rename(draft, target);
    } catch (error) {
      await rm(draft, { recursive: true, force: true });
      // Another process may have unpacked the same files first.
      if (!existsSync(target)) throw error;
    }
  }

  return {
    planOf: async (version) => (await manifestOf(version)).plan,

    folderOf: remembered(async (version) => {
      const { files, root } = await manifestOf(version);
      const target = join(dataDir, 'unpacked', version);
      if (!existsSync(target)) await unpack(version, files, target);
      return join(target, root);
    }),

    async save(plan, folder, contents) {
      const root = rootFor(folder, [...contents.keys()]);
      const files = [...contents].map(([path, bytes]) => ({ path: posix.join(root, path), bytes }));
      for (const { path, bytes } of files) {
        const key = fileKey(plan.version, path);
        if (!(await blobs.stat(key))) await blobs.put(key, bytes);
      }
      if (await blobs.stat(manifestKey(plan.version))) return;
      const manifest: Manifest = { format: FORMAT, plan, root, files: files.map(({ path }) => path) };
      await blobs.put(manifestKey(plan.version), JSON.stringify(manifest));
    },
  };
}
