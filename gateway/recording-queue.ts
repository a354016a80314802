import { setTimeout as sleep } from 'node:timers/promises';
import type { Blobs } from '../adapters/blobs/blobs.js';
import { callerOf, numbersLeft } from '../engine/actions/starts.js';
import { chunkName, encodeChunk, type RecordingChunk, type RecordingLabel } from '../engine/audio/recording.js';
import type { CallStart } from '../engine/call/state.js';
import type { JsonObject } from '../engine/json.js';
import { hasSealed } from '../engine/sealed.js';

/** Twenty seconds of 200 calls. Past it audio is dropped, so that a stalled store cannot take the gateway's memory. */
const MAX_BACKLOG_BYTES = 64 * 1024 * 1024;
const RETRY_AFTER_MS = [500, 2000, 8000];

/** Stores the recordings of all of a gateway's calls, in the background. */
export class RecordingQueue {
  backlogBytes = 0;
  /** The last that was sent to the store for each call. */
  private readonly labels = new WeakMap<CallStart, { json: string; stored: Promise<void> }>();

  constructor(private readonly blobs: Blobs) {}

  /** Rejects once the chunk is given up for lost. */
  async store(start: CallStart, slots: JsonObject, chunk: RecordingChunk): Promise<void> {
    const bytes = encodeChunk(chunk);
    if (this.backlogBytes + bytes.length > MAX_BACKLOG_BYTES)
      throw new Error('The blob store is over 64 MiB behind. Check it with `riff doctor`.');
    this.backlogBytes += bytes.length;
    try {
      await this.label(start, slots);
      await this.put(`calls/${start.call.id}/recording/${chunkName(chunk)}`, bytes);
    } finally {
      this.backlogBytes -= bytes.length;
    }
  }

  /** It goes first, so that no audio is ever stored that `riff erase` could not find by number. */
  private label(start: CallStart, slots: JsonObject): Promise<void> {
    const given = [callerOf(start, slots) ?? [], numbersLeft(start, slots)].flat();
    const numbers = [...new Set(given)].filter((number) => !hasSealed(number));
    const label: RecordingLabel = { version: start.plan.version, startedAt: start.startedAt, numbers };
    const json = JSON.stringify(label);
    const last = this.labels.get(start);
    if (last?.json === json) return last.stored;
    const put = () => this.put(`calls/${start.call.id}/label.json`, json);
    const stored = Promise.resolve(last?.stored).then(put, put);
    this.labels.set(start, { json, stored });
    stored.catch(() => this.labels.delete(start));
    return stored;
  }

  private async put(key: string, bytes: Uint8Array | string): Promise<void> {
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
