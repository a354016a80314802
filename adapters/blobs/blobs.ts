import { folderBlobs } from './folder.js';
import type { Blobs } from './types.js';

export type { Blobs } from './types.js';

export interface BlobsLocation {
  /** `RIFF_BLOBS`: a folder that processes share, or `s3://BUCKET/PREFIX`. */
  url?: string | undefined;
  /** Without a URL, blobs are files in this folder. */
  dataDir: string;
}

export function openBlobs({ url, dataDir }: BlobsLocation): Blobs {
  return folderBlobs(url || dataDir);
}
