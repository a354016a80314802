import { setTimeout as sleep } from 'node:timers/promises';
import type { Blobs } from '../adapters/blobs/blobs.js';
import { chunkName, encodeChunk, type RecordingChunk } from '../engine/recording.js';

/** Twenty seconds of 200 calls. Past it audio is dropped, so that a stalled store cannot take the gateway's memory. */
const MAX_BACKLOG_BYTES = 64 * 1024 * 1024;
const RETRY_AFTER_MS = [500, 2000, 8000];

/** Stores the recordings of all of a gateway's calls, in the background. */
export class RecordingQueue {
  backlogBytes = 0;

  constructor(private readonly blobs: Blobs) {}

  /** Rejects once the chunk is given up for lost. */
  async store(callId: string, chunk: RecordingChunk): Promise<void> {
    const bytes = encodeChunk(chunk);
    if (this.backlogBytes + bytes.length > MAX_BACKLOG_BYTES) throw new Error('The blob store is too far behind.');
    this.backlogBytes += bytes.length;
    try {
      await this.put(`calls/${callId}/recording/${chunkName(chunk)}`, bytes);
    } finally {
      this.backlogBytes -= bytes.length;
    }
  }

  private async put(key: string, bytes: Uint8Array): Promise<void> {
    for (const waitMs of RETRY_AFTER_MS) {
      try {
        return await this.blobs.put(key, bytes);
      } catch {
        await sleep(waitMs, undefined, { ref: false });
      }
    }
    await this.blobs.put(key, bytes);
  }
}
