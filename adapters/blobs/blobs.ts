import { UserError } from '../user-error.js';
import { folderBlobs } from './folder.js';
import type { Blobs } from './types.js';

export type { Blobs } from './types.js';

interface BlobsLocation {
  /** `RIFF_BLOBS`: a folder that processes share, or `s3://BUCKET/PREFIX`. */
  url?: string | undefined;
  /** Without a URL, blobs are files in this folder. */
  dataDir: string;
  /** For AWS's own variables. Default: the process's. */
  env?: NodeJS.ProcessEnv;
}

export async function openBlobs({ url, dataDir, env = process.env }: BlobsLocation): Promise<Blobs> {
  if (!url?.includes('://')) return folderBlobs(url || dataDir);
  const [, bucket, root = ''] = /^s3:\/\/([\w.-]+)(?:\/(.*))?$/.exec(url) ?? [];
  if (!bucket) throw new UserError('RIFF_BLOBS must be a folder, or look like s3://BUCKET/PREFIX.');
  // The SDK takes a good part of a second to load, which only those who use S3 should pay.
  return (await import('./s3.js')).s3Blobs(bucket, root, env);
}
