import { randomUUID } from 'node:crypto';
import { mkdir, open, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { type BlobInfo, type Blobs, checkedKey } from './types.js';

const UNFINISHED = '.unfinished';

function undefinedIfMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR' && error.code !== 'EISDIR') throw error;
  return undefined;
}

/** Each blob is the plain file `root/key`. */
export function folderBlobs(root: string): Blobs {
  const pathOf = (key: string) => join(root, checkedKey(key));

  async function describe(key: string): Promise<BlobInfo | undefined> {
    const found = await stat(pathOf(key)).catch(undefinedIfMissing);
    return found?.isFile() ? { key, size: found.size, modifiedAt: Math.round(found.mtimeMs) } : undefined;
  }

  async function keysUnder(prefix: string): Promise<string[]> {
    const names = (await readdir(pathOf(prefix), { recursive: true }).catch(undefinedIfMissing)) ?? [];
    return names.map((name) => `${checkedKey(prefix)}/${name.replaceAll(sep, '/')}`);
  }

  return {
    async put(key, body) {
      const path = pathOf(key);
      const draft = `${path}.${randomUUID()}${UNFINISHED}`;
      await mkdir(dirname(path), { recursive: true });
      try {
        await writeFile(draft, body);
        await rename(draft, path);
      } catch (error) {
        await rm(draft, { force: true });
        throw error;
      }
    },
    get: async (key) => readFile(pathOf(key)).catch(undefinedIfMissing),
    async stream(key, range) {
      if (!(await describe(key))) return undefined;
      const file = await open(pathOf(key)).catch(undefinedIfMissing);
      return file?.createReadStream(range);
    },
    stat: describe,
    async list(prefix) {
      const keys = (await keysUnder(prefix)).filter((key) => !key.endsWith(UNFINISHED));
      return (await Promise.all(keys.sort().map(describe))).filter((blob) => blob !== undefined);
    },
    async *folders(prefix) {
      const entries = (await readdir(pathOf(prefix), { withFileTypes: true }).catch(undefinedIfMissing)) ?? [];
      for (const entry of entries) if (entry.isDirectory()) yield entry.name;
    },
    async discardUnfinished(prefix, before) {
      for (const key of await keysUnder(prefix)) {
        const draft = key.endsWith(UNFINISHED) ? await describe(key) : undefined;
        if (draft && draft.modifiedAt < before) await rm(pathOf(key), { force: true });
      }
    },
    delete: async (key) => rm(pathOf(key), { force: true }),
    deletePrefix: async (prefix) => rm(pathOf(prefix), { recursive: true, force: true }),
  };
}
