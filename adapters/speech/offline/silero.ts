import { Tensor } from 'onnxruntime-web';
import { LINE_RATE } from '../../../engine/audio/g711.js';
import { loudness, toFloat } from '../../audio/samples.js';
import { WINDOW_SAMPLES } from '../speech-spans.js';
import { floatsOf, floatTensor, loadModel } from './onnx.js';

/** The model must see the end of the window before; without it a fifth of short words are missed. */
const CONTEXT_SAMPLES = 32;
const INPUT_SAMPLES = CONTEXT_SAMPLES + WINDOW_SAMPLES;
const LAYERS = 2;
const LAYER_SIZE = 128;
/** G.711's own hiss. Nothing this quiet is worth asking the model about. */
const SILENCE_LOUDNESS = 12;

/** The model misses quiet callers, so they are raised toward this level. Their peak halves in about a second. */
const GAIN = { toward: 1500, most: 8, peakDecay: 0.98 };

/** What the model remembers of one stream. The stream's owner keeps it, so losing a thread loses nothing. */
export interface SileroMemory {
  layers: Float32Array[];
  context: Float32Array;
  peak: number;
}

export interface SileroStream {
  /** Whole windows. */
  samples: Int16Array;
  memory?: SileroMemory | undefined;
}

export interface SileroResult {
  /** The chance of speech in each window. */
  chances: number[];
  memory: SileroMemory;
}

interface BatchRow {
  window: Float32Array;
  result: SileroResult;
}

const freshMemory = (): SileroMemory => ({
  layers: Array.from({ length: LAYERS }, () => new Float32Array(LAYER_SIZE)),
  context: new Float32Array(CONTEXT_SAMPLES),
  peak: 0,
});

/** Returns a function that judges many streams side by side, which costs far less than one after another. */
export async function loadSilero(): Promise<(streams: SileroStream[]) => Promise<SileroResult[]>> {
  const model = await loadModel('silero/vad.onnx');
  const sr = new Tensor('int64', [BigInt(LINE_RATE)], []);

  async function runBatch(rows: BatchRow[]): Promise<void> {
    const input = new Float32Array(rows.length * INPUT_SAMPLES);
    const state = new Float32Array(LAYERS * rows.length * LAYER_SIZE);
    const offsetOf = (layer: number, row: number) => (layer * rows.length + row) * LAYER_SIZE;
    for (const [row, { window, result }] of rows.entries()) {
      input.set(result.memory.context, row * INPUT_SAMPLES);
      input.set(window, row * INPUT_SAMPLES + CONTEXT_SAMPLES);
      for (const [layer, values] of result.memory.layers.entries()) state.set(values, offsetOf(layer, row));
    }
    const { output, stateN } = await model.run({
      input: floatTensor(input, rows.length, INPUT_SAMPLES),
      state: floatTensor(state, LAYERS, rows.length, LAYER_SIZE),
      sr,
    });
    for (const [row, { window, result }] of rows.entries()) {
      result.chances.push(floatsOf(output)[row] ?? 0);
      result.memory = {
        peak: result.memory.peak,
        context: window.slice(-CONTEXT_SAMPLES),
        layers: result.memory.layers.map((_, layer) =>
          floatsOf(stateN).slice(offsetOf(layer, row), offsetOf(layer, row) + LAYER_SIZE),
        ),
      };
    }
  }

  return async (streams) => {
    const work = streams.map(({ samples, memory }): { samples: Int16Array; result: SileroResult } => ({
      samples,
      result: { chances: [], memory: memory ?? freshMemory() },
    }));
    const longest = Math.max(0, ...streams.map(({ samples }) => samples.length));
    for (let at = 0; at < longest; at += WINDOW_SAMPLES) {
      const rows: BatchRow[] = [];
      for (const { samples, result } of work) {
        const window = samples.subarray(at, at + WINDOW_SAMPLES);
        if (window.length < WINDOW_SAMPLES) continue;
        const level = loudness(window);
        const peak = Math.max(level, result.memory.peak * GAIN.peakDecay);
        const silent = level < SILENCE_LOUDNESS;
        result.memory = { ...(silent ? freshMemory() : result.memory), peak };
        const gain = Math.min(GAIN.most, Math.max(1, GAIN.toward / peak));
        if (silent) result.chances.push(0);
        else rows.push({ window: toFloat(window).map((sample) => sample * gain), result });
      }
      if (rows.length > 0) await runBatch(rows);
    }
    return work.map(({ result }) => result);
  };
}
