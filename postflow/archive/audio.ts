import { wavHeader } from '../../adapters/audio/wav.js';
import type { Blobs } from '../../adapters/blobs/blobs.js';
import { decodeG711, SAMPLES_PER_MS } from '../../engine/audio/g711.js';
import { decodeChunk, type RecordingChunk } from '../../engine/audio/recording.js';
import { archiveKey } from './files.js';
import type { Channel, Manifest } from './types.js';

const CHANNELS: Channel[] = ['caller', 'riff'];
const FRAME_BYTES = 4;
const HEADER_BYTES = wavHeader(0, 2).length;
/** Ten seconds: all of a recording that is in memory at once. */
const WINDOW_FRAMES = 80_000;
/** A line connects a moment after its call starts, and stops a moment before the hang-up is recorded. */
const MAX_UNCOVERED_FRAMES = 1000 * SAMPLES_PER_MS;

type Tracks = NonNullable<Manifest['recording']['tracks']>;
type Placed = { key: string; from: number; to: number };

function overlay(window: Int16Array, windowFrom: number, chunk: RecordingChunk): void {
  const first = Math.max(windowFrom - chunk.offset, 0);
  const last = Math.min(windowFrom + window.length / 2 - chunk.offset, chunk.caller.length);
  CHANNELS.forEach((channel, side) => {
    decodeG711(chunk[channel].subarray(first, last), 'PCMU').forEach((sample, index) => {
      window[2 * (chunk.offset + first + index - windowFrom) + side] = sample;
    });
  });
}

/** Where each chunk goes, and what they say of the tracks. A hole or a damaged chunk leaves both unverified. */
async function survey(blobs: Blobs, callId: string, frames: number): Promise<{ placed: Placed[]; tracks: Tracks }> {
  const placed: Placed[] = [];
  const tracks: Tracks = { caller: 'aligned', riff: 'aligned' };
  for (const { key } of await blobs.list(archiveKey(callId, 'recording'))) {
    const chunk = await readChunk(blobs, key);
    if (chunk) placed.push({ key, from: chunk.offset, to: chunk.offset + chunk.caller.length });
    for (const channel of CHANNELS) if (chunk?.alignment[channel] !== 'aligned') tracks[channel] = 'unverified';
  }
  const inOrder = placed.toSorted((a, b) => a.from - b.from);
  let reached = inOrder[0]?.from ?? 0;
  let uncovered = 0;
  for (const { from, to } of [...inOrder, { from: frames, to: frames }]) {
    uncovered += Math.max(0, from - reached);
    reached = Math.max(reached, to);
  }
  return { placed, tracks: uncovered > MAX_UNCOVERED_FRAMES ? { caller: 'unverified', riff: 'unverified' } : tracks };
}

async function readChunk(blobs: Blobs, key: string): Promise<RecordingChunk | undefined> {
  const bytes = await blobs.get(key);
  try {
    return bytes && decodeChunk(bytes);
  } catch {
    return undefined;
  }
}

/** Joins a call's chunks into `audio_replay.wav`, exactly `durationMs` long. Null if there are none. */
export async function assembleAudio(blobs: Blobs, callId: string, durationMs: number): Promise<Tracks | null> {
  const frames = Math.round(durationMs * SAMPLES_PER_MS);
  const { placed, tracks } = await survey(blobs, callId, frames);
  if (placed.length === 0) return null;
  async function* file() {
    yield wavHeader(frames, 2);
    for (let from = 0; from < frames; from += WINDOW_FRAMES) {
      const to = Math.min(from + WINDOW_FRAMES, frames);
      const window = new Int16Array(2 * (to - from));
      for (const { key } of placed.filter((chunk) => chunk.from < to && chunk.to > from)) {
        const chunk = await readChunk(blobs, key);
        if (chunk) overlay(window, from, chunk);
      }
      yield new Uint8Array(window.buffer);
    }
  }
  await blobs.put(archiveKey(callId, 'audio_replay.wav'), file());
  return tracks;
}

/** One side of `audio_replay.wav`, a window at a time. */
export async function* readChannel(blobs: Blobs, callId: string, channel: Channel): AsyncGenerator<Int16Array> {
  const key = archiveKey(callId, 'audio_replay.wav');
  const size = (await blobs.stat(key))?.size;
  if (size === undefined) throw new Error('The recording is missing.');
  const side = 2 * CHANNELS.indexOf(channel);
  for (let start = HEADER_BYTES; start < size; start += WINDOW_FRAMES * FRAME_BYTES) {
    const stream = await blobs.stream(key, { start, end: Math.min(start + WINDOW_FRAMES * FRAME_BYTES, size) - 1 });
    const bytes = Buffer.concat((await stream?.toArray()) ?? []);
    yield Int16Array.from({ length: bytes.length / FRAME_BYTES }, (_, frame) =>
      bytes.readInt16LE(frame * FRAME_BYTES + side),
    );
  }
}
