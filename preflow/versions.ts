import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, posix, resolve, sep } from 'node:path';
import type { Blobs } from '../adapters/blobs/blobs.js';
import { checkedKey } from '../adapters/blobs/types.js';
import { DamageError } from '../adapters/damage.js';
import type { BlobUses } from '../adapters/database/blob-uses.js';
import { PLAN_FORMAT, type Plan } from '../engine/plan/plan.js';
import { upgradePlan } from '../engine/plan/upgrade.js';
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
  /** Of each file, by its path. Older manifests have none. */
  sha256?: Record<string, string>;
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
function remembered<T>(load: (version: string) => Promise<T>) {
  const results = new Map<string, Promise<T>>();
  function get(version: string): Promise<T> {
    const known = results.get(version);
    if (known) return known;
    const result = load(version);
    results.set(version, result);
    result.catch(() => results.delete(version));
    const [oldest] = results.keys();
    if (results.size > REMEMBERED_VERSIONS && oldest) results.delete(oldest);
    return result;
  }
  return Object.assign(get, { forget: (version: string) => results.delete(version) });
}

export const folderOfVersion = (version: string): string => `versions/${version}`;
export const manifestKey = (version: string): string => `${folderOfVersion(version)}/manifest.json`;
const fileKey = (version: string, path: string) => `${folderOfVersion(version)}/files/${path}`;

const sha256Of = (bytes: Uint8Array) => createHash('sha256').update(bytes).digest('hex');

/** Undefined for a damaged one. */
function parseManifest(bytes: Buffer): Manifest | undefined {
  try {
    const manifest: Manifest = JSON.parse(bytes.toString());
    return manifest.plan && manifest.files ? manifest : undefined;
  } catch {
    return undefined;
  }
}

const lost = (what: string, version: string) =>
  new DamageError(
    `The blob store has lost ${what} of version ${version}.`,
    `Restore ${folderOfVersion(version)}/ from a backup, or publish the flow again.`,
  );

function nearestPackages(folder: string): string | undefined {
  const packages = join(folder, 'node_modules');
  if (existsSync(packages)) return packages;
  return dirname(folder) === folder ? undefined : nearestPackages(dirname(folder));
}

export interface VersionsOptions {
  blobs: Blobs;
  uses: Pick<BlobUses, 'hold'>;
  /** Versions are unpacked under here. */
  dataDir: string;
  /** Tools import the packages that are installed here. */
  projectDir: string;
}

export function openVersions({ blobs, uses, dataDir, projectDir }: VersionsOptions): Versions {
  const manifestOf = remembered(async (version): Promise<Manifest> => {
    const stored = /^[\w-]+$/.test(version) ? await blobs.get(manifestKey(version)) : undefined;
    if (!stored) throw new UnknownVersionError(version);
    const manifest = parseManifest(stored);
    if (!manifest) throw lost('the manifest', version);
    if (manifest.format > FORMAT || manifest.plan.format > PLAN_FORMAT) {
      throw new Error(`Version ${version} was published by a newer release of Riff. Upgrade this process.`);
    }
    return { ...manifest, plan: upgradePlan(manifest.plan) };
  });

  /** Undefined if it is missing or damaged. */
  async function readFile({ plan, sha256 }: Manifest, path: string): Promise<Buffer | undefined> {
    const bytes = await blobs.get(fileKey(plan.version, path));
    return bytes && (!sha256 || sha256[path] === sha256Of(bytes)) ? bytes : undefined;
  }

  async function unpack(manifest: Manifest, target: string): Promise<void> {
    await mkdir(dirname(target), { recursive: true });
    const draft = await mkdtemp(`${target}.`);
    try {
      for (const path of manifest.files) {
        const bytes = await readFile(manifest, path);
        if (!bytes) throw lost(path, manifest.plan.version);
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

  const unpacked = remembered(async (version) => {
    const manifest = await manifestOf(version);
    const target = join(dataDir, 'unpacked', version);
    if (!existsSync(target)) await unpack(manifest, target);
    return join(target, manifest.root);
  });

  return {
    planOf: async (version) => (await manifestOf(version)).plan,

    async folderOf(version) {
      const folder = await unpacked(version);
      if (existsSync(folder)) return folder;
      // It was pruned, and has been saved again since.
      unpacked.forget(version);
      return unpacked(version);
    },

    async hold(version) {
      await manifestOf(version);
      await uses.hold([folderOfVersion(version)]);
      if (!(await blobs.stat(manifestKey(version)))) throw new UnknownVersionError(version);
    },

    async check(version) {
      const manifest = await manifestOf(version);
      for (const path of manifest.files) if (!(await readFile(manifest, path))) throw lost(path, version);
    },

    async save(plan, folder, contents) {
      await uses.hold([folderOfVersion(plan.version)]);
      const root = rootFor(folder, [...contents.keys()]);
      const files = [...contents].map(([path, bytes]) => ({ path: posix.join(root, path), bytes }));
      const stored = await blobs.get(manifestKey(plan.version));
      const before = stored && parseManifest(stored);
      for (const { path, bytes } of files) {
        if (!(before && (await readFile(before, path)))) await blobs.put(fileKey(plan.version, path), bytes);
      }
      if (before) return;
      const sha256 = Object.fromEntries(files.map(({ path, bytes }) => [path, sha256Of(bytes)]));
      const manifest: Manifest = { format: FORMAT, plan, root, files: files.map(({ path }) => path), sha256 };
      await blobs.put(manifestKey(plan.version), JSON.stringify(manifest));
    },
  };
}
