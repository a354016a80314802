import { hash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, stat, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, posix, resolve, sep } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Blobs } from '../adapters/blobs/blobs.js';
import { checkedKey } from '../adapters/blobs/types.js';
import { DamageError } from '../adapters/damage.js';
import type { BlobUses } from '../adapters/database/blob-uses.js';
import { PLAN_FORMAT, type Plan } from '../engine/plan/plan.js';
import { upgradePlan } from '../engine/plan/upgrade.js';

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
function remembered<T extends object | string>(fetchMethod: (version: string) => Promise<T>) {
  // A load goes on for those who wait for it, even if its place has been taken meanwhile.
  return new LRUCache({ max: REMEMBERED_VERSIONS, fetchMethod, ignoreFetchAbort: true });
}

export const folderOfVersion = (version: string): string => `versions/${version}`;
export const manifestKey = (version: string): string => `${folderOfVersion(version)}/manifest.json`;
const fileKey = (version: string, path: string) => `${folderOfVersion(version)}/files/${path}`;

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

export type Versions = ReturnType<typeof openVersions>;

/** Immutable versions of flows, by content hash. */
export function openVersions({ blobs, uses, dataDir, projectDir }: VersionsOptions) {
  const manifests = remembered(async (version): Promise<Manifest> => {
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
    return bytes && (!sha256 || sha256[path] === hash('sha256', bytes)) ? bytes : undefined;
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
    const manifest = await manifests.forceFetch(version);
    const target = join(dataDir, 'unpacked', version);
    if (!existsSync(target)) await unpack(manifest, target);
    return join(target, manifest.root);
  });

  return {
    /** Throws if there is no such version. */
    planOf: async (version: string) => (await manifests.forceFetch(version)).plan,

    /** A local folder with the version's files as they were, fetched on first use. */
    async folderOf(version: string) {
      const folder = await unpacked.forceFetch(version);
      if (existsSync(folder)) return folder;
      // It was pruned, and has been saved again since.
      unpacked.delete(version);
      return unpacked.forceFetch(version);
    },

    /** Keeps a version from being pruned for the next few minutes. Throws if it has been already. */
    async hold(version: string) {
      await manifests.forceFetch(version);
      await uses.hold([folderOfVersion(version)]);
      if (!(await blobs.stat(manifestKey(version)))) throw new UnknownVersionError(version);
    },

    /** Throws unless the store has every file of it. */
    async check(version: string) {
      const manifest = await manifests.forceFetch(version);
      for (const path of manifest.files) if (!(await readFile(manifest, path))) throw lost(path, version);
    },

    /** `contents` are by path from `folder`. Saving a version again mends what the store has lost of it. It is held too. */
    async save(plan: Plan, folder: string, contents: ReadonlyMap<string, Uint8Array>) {
      await uses.hold([folderOfVersion(plan.version)]);
      const root = rootFor(folder, [...contents.keys()]);
      const files = [...contents].map(([path, bytes]) => ({ path: posix.join(root, path), bytes }));
      const stored = await blobs.get(manifestKey(plan.version));
      const before = stored && parseManifest(stored);
      for (const { path, bytes } of files) {
        if (!(before && (await readFile(before, path)))) await blobs.put(fileKey(plan.version, path), bytes);
      }
      if (before) return;
      const sha256 = Object.fromEntries(files.map(({ path, bytes }) => [path, hash('sha256', bytes)]));
      const manifest: Manifest = { format: FORMAT, plan, root, files: files.map(({ path }) => path), sha256 };
      await blobs.put(manifestKey(plan.version), JSON.stringify(manifest));
    },
  };
}

/** A name with a dot is a copy that is being made or deleted, which takes far less than this. */
const ABANDONED_AFTER_MS = 3_600_000;

function ignoreIfGone(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error;
  return undefined;
}

/** Deletes this machine's copies of the versions that are gone, and gives their names. */
export async function pruneUnpacked(
  dataDir: string,
  isGone: (version: string) => Promise<boolean>,
  dryRun = false,
): Promise<string[]> {
  const root = join(dataDir, 'unpacked');
  const isAbandoned = async (path: string) =>
    ((await stat(path).catch(ignoreIfGone))?.ctimeMs ?? 0) < Date.now() - ABANDONED_AFTER_MS;
  const pruned: string[] = [];
  for (const name of existsSync(root) ? await readdir(root) : []) {
    const path = join(root, name);
    if (!(await (name.includes('.') ? isAbandoned(path) : isGone(name)))) continue;
    pruned.push(name);
    if (dryRun) continue;
    // Renamed first, so that no process takes a half-deleted copy for a whole one.
    const aside = `${path}.${randomUUID()}`;
    await rename(path, aside).catch(ignoreIfGone);
    await rm(aside, { recursive: true, force: true });
  }
  return pruned;
}
