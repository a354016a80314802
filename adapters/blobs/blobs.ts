import { UserError } from '../user-error.js';
import { folderBlobs } from './folder.js';
import type { S3Environment } from './s3.js';
import type { Blobs } from './types.js';

export type { Blobs } from './types.js';

export interface BlobsLocation {
  /** `RIFF_BLOBS`: a folder that processes share, or `s3://BUCKET/PREFIX`. */
  url?: string | undefined;
  /** Without a URL, blobs are files in this folder. */
  dataDir: string;
  /** For AWS's own variables. Default: the process's. */
  env?: S3Environment;
}

/** The SDK takes a good part of a second to load, which only those who use S3 should pay. */
function loadedLater(loading: Promise<Blobs>): Blobs {
  loading.catch(() => {});
  return {
    put: async (key, body) => (await loading).put(key, body),
    get: async (key) => (await loading).get(key),
    stream: async (key, range) => (await loading).stream(key, range),
    stat: async (key) => (await loading).stat(key),
    list: async (prefix) => (await loading).list(prefix),
    async *folders(prefix) {
      yield* (await loading).folders(prefix);
    },
    discardUnfinished: async (prefix, before) => (await loading).discardUnfinished(prefix, before),
    delete: async (key) => (await loading).delete(key),
    deletePrefix: async (prefix) => (await loading).deletePrefix(prefix),
  };
}

export function openBlobs({ url, dataDir, env = process.env }: BlobsLocation): Blobs {
  if (!url?.includes('://')) return folderBlobs(url || dataDir);
  const [, bucket, root = ''] = /^s3:\/\/([\w.-]+)(?:\/(.*))?$/.exec(url) ?? [];
  if (!bucket) throw new UserError('RIFF_BLOBS must be a folder, or look like s3://BUCKET/PREFIX.');
  return loadedLater(import('./s3.js').then(({ s3Blobs }) => s3Blobs(bucket, root, env)));
}
