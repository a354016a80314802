import type { Readable } from 'node:stream';

export interface BlobInfo {
  key: string;
  size: number;
  modifiedAt: number;
}

/** Inclusive at both ends, as in HTTP. */
export interface ByteRange {
  start: number;
  end: number;
}

export type BlobBody = string | Uint8Array | AsyncIterable<Uint8Array | string>;

/** Files by key, such as `calls/ID/manifest.json`. A prefix is a folder: `calls/a` never matches `calls/ab/…`. */
export interface Blobs {
  /** Replaces the blob in one step: a reader gets the old one or the new one, never a part. */
  put(key: string, body: BlobBody): Promise<void>;
  get(key: string): Promise<Buffer | undefined>;
  stream(key: string, range?: ByteRange): Promise<Readable | undefined>;
  stat(key: string): Promise<BlobInfo | undefined>;
  /** Everything under the prefix, at any depth, sorted by key. */
  list(prefix: string): Promise<BlobInfo[]>;
  /** The names of the folders directly under the prefix, in no set order. It does not look inside them. */
  folders(prefix: string): AsyncIterable<string>;
  /** Deleting what is not there is no error. */
  delete(key: string): Promise<void>;
  deletePrefix(prefix: string): Promise<void>;
  /** Deletes what a killed process left half written under the prefix before this time, which `list` never shows. */
  discardUnfinished(prefix: string, before: number): Promise<void>;
}

/** Keys hold ids that came from outside, so none may climb out of the store or name all of it. */
export function checkedKey(key: string): string {
  const trimmed = key.replace(/\/$/, '');
  const isPlain = (part: string) => part !== '' && part !== '.' && part !== '..' && !/[\\\p{Cc}]/u.test(part);
  if (!trimmed.split('/').every(isPlain)) throw new Error(`${JSON.stringify(key)} is not a valid blob key.`);
  return trimmed;
}
