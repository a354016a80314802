import { wavHeader } from '../../adapters/audio/wav.js';
import type { Blobs } from '../../adapters/blobs/blobs.js';
import { RECORDING_RATE } from '../../engine/audio/recording.js';
import { archiveKey } from '../../postflow/archive/files.js';
import type { Peaks } from './types.js';

/** Fine enough to show syllables, and about 200 kB for half an hour. */
const STEP_MS = 50;
const FRAME_BYTES = 4;
const STEP_BYTES = (FRAME_BYTES * RECORDING_RATE * STEP_MS) / 1000;

function loudest(view: DataView, from: number): number {
  let peak = 0;
  for (let at = from; at < from + STEP_BYTES; at += FRAME_BYTES)
    peak = Math.max(peak, Math.abs(view.getInt16(at, true)));
  return Math.round((100 * peak) / 32768);
}

/** A recording's outline, so that a page can draw it without downloading it. Read in pieces, as calls share this thread. */
export async function readPeaks(blobs: Blobs, callId: string): Promise<Peaks | undefined> {
  const audio = await blobs.stream(archiveKey(callId, 'audio_replay.wav'));
  if (!audio) return undefined;
  const peaks: Peaks = { step_ms: STEP_MS, caller: [], riff: [] };
  let pending = Buffer.alloc(0);
  let at = wavHeader(0, 2).length;
  for await (const piece of audio) {
    pending = Buffer.concat([pending, piece]);
    const view = new DataView(pending.buffer, pending.byteOffset, pending.length);
    for (; at + STEP_BYTES <= pending.length; at += STEP_BYTES) {
      peaks.caller.push(loudest(view, at));
      peaks.riff.push(loudest(view, at + 2));
    }
    const used = Math.min(at, pending.length);
    pending = pending.subarray(used);
    at -= used;
  }
  return peaks;
}
