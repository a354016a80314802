import { SAMPLES_PER_MS } from '../../../engine/audio/g711.js';
import type { Utterance } from '../../../engine/call/listening.js';
import type { Vocabulary } from '../../../engine/understanding/vocabulary.js';
import { joinSamples } from '../../audio/samples.js';
import { GAP_WINDOWS, MARGIN_WINDOWS, speechSpans, WINDOW_MS, WINDOW_SAMPLES } from '../speech-spans.js';
import type { ThreadPool } from '../threads/pool.js';
import type { RecogniserTasks } from '../threads/recogniser.js';
import type { TranscribeOptions, TranscriptSpan } from '../types.js';
import type { SileroMemory } from './silero.js';

type Pool = ThreadPool<RecogniserTasks>;
type Channel = Iterable<Int16Array> | AsyncIterable<Int16Array>;

/** About ten seconds. */
const BLOCK_SAMPLES = 320 * WINDOW_SAMPLES;
/** Up to this length, an utterance is heard in one piece. */
const WHOLE_LIMIT_MS = 15_000;
const DICTATION: Vocabulary = { entries: [], open: true };

/** Whole windows; the last block ends with enough silence to close any utterance. */
async function* blocksOf(channel: Channel): AsyncGenerator<Int16Array> {
  let rest: Int16Array = new Int16Array(0);
  for await (const piece of channel) {
    rest = joinSamples([rest, piece]);
    for (; rest.length >= BLOCK_SAMPLES; rest = rest.subarray(BLOCK_SAMPLES)) yield rest.slice(0, BLOCK_SAMPLES);
  }
  const last = new Int16Array((Math.ceil(rest.length / WINDOW_SAMPLES) + 2 * GAP_WINDOWS) * WINDOW_SAMPLES);
  last.set(rest);
  yield last;
}

/** Holds only the audio of the utterance in hand, so its memory does not grow with the channel's length. */
export async function transcribe(
  pool: Pool,
  channel: Channel,
  options: TranscribeOptions = {},
): Promise<TranscriptSpan[]> {
  const { signal, onProgress } = options;
  const transcript: TranscriptSpan[] = [];
  let held: Int16Array = new Int16Array(0);
  let chances: number[] = [];
  let heldFromMs = 0;
  let memory: SileroMemory | undefined;
  for await (const block of blocksOf(channel)) {
    const [detected] = await pool.run('detect', [{ samples: block, memory }], { signal });
    memory = detected?.memory;
    held = joinSamples([held, block]);
    chances.push(...(detected?.chances ?? []));
    let done = Math.max(0, chances.length - GAP_WINDOWS);
    for (const { from, to } of speechSpans(chances)) {
      if (to - MARGIN_WINDOWS + GAP_WINDOWS > chances.length) {
        done = from;
        break;
      }
      const samples = held.slice(from * WINDOW_SAMPLES, to * WINDOW_SAMPLES);
      const { text, confidence = 0 } = await pool.run('hear', { samples, vocabulary: DICTATION }, { signal });
      const [startMs, endMs] = [heldFromMs + from * WINDOW_MS, heldFromMs + to * WINDOW_MS];
      if (text) transcript.push({ startMs, endMs, text, confidence });
      done = Math.max(done, to);
      onProgress?.(endMs);
    }
    held = held.subarray(done * WINDOW_SAMPLES);
    chances = chances.slice(done);
    heldFromMs += done * WINDOW_MS;
    onProgress?.(heldFromMs);
  }
  return transcript;
}

/** One utterance of any length that is known to hold speech. */
export async function hear(
  pool: Pool,
  samples: Int16Array,
  vocabulary: Vocabulary,
  signal?: AbortSignal,
): Promise<Utterance> {
  if (samples.length <= WHOLE_LIMIT_MS * SAMPLES_PER_MS) return pool.run('hear', { samples, vocabulary }, { signal });
  const spans = await transcribe(pool, [samples], { signal });
  const confidence = spans.reduce((sum, span) => sum + span.confidence, 0) / (spans.length || 1);
  return { text: spans.map(({ text }) => text).join(' '), confidence };
}

/** The recogniser makes words of tones and noise, so audio that no detector has passed is checked first. */
export async function hearIfSpeech(pool: Pool, samples: Int16Array, vocabulary: Vocabulary): Promise<Utterance> {
  if (samples.length <= WHOLE_LIMIT_MS * SAMPLES_PER_MS) {
    const [detected] = await pool.run('detect', [{ samples: joinSamples([samples, new Int16Array(WINDOW_SAMPLES)]) }]);
    if (speechSpans(detected?.chances ?? []).length === 0) return { text: '' };
  }
  return hear(pool, samples, vocabulary);
}
