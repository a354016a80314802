import { SAMPLES_PER_MS } from '../../engine/audio/g711.js';
import type { VoiceWindow } from '../../engine/call/listening.js';
import { joinSamples, loudnessOfFrames } from '../audio/samples.js';
import type { SileroMemory, SileroResult, SileroStream } from './offline/silero.js';
import { isSpeech, WINDOW_MS, WINDOW_SAMPLES } from './speech-spans.js';
import type { Detector } from './types.js';

/** Frames whose times differ by less than this from back to back are one stretch of audio. */
const JITTER_MS = 10;
/** When a call's audio has waited this long for the model, loudness alone judges it: crude, but never deaf. */
const MAX_BACKLOG_MS = 2000;
const SPEECH_LOUDNESS = 200;

interface Window {
  at: number;
  samples: Int16Array;
  /** The first after a stretch that the line left out. */
  afterGap: boolean;
}

interface Stream {
  onVoice(window: VoiceWindow): void;
  waiting: Window[];
  /** With the model just now. */
  sent: Window[];
  memory?: SileroMemory | undefined;
  speaking: boolean;
}

const samplesOf = (windows: Window[]): Int16Array => joinSamples(windows.map(({ samples }) => samples));

const byLoudness = (windows: Window[]): number[] =>
  loudnessOfFrames(samplesOf(windows), WINDOW_SAMPLES).map((level) => (level >= SPEECH_LOUDNESS ? 1 : 0));

/** Every call's voice detection. One request is with the model at a time, holding whatever gathered meanwhile. */
export class Detectors {
  private readonly due = new Set<Stream>();
  private busy = false;

  constructor(
    private readonly detect: (streams: SileroStream[]) => Promise<SileroResult[]>,
    private readonly onError: (error: unknown) => void,
  ) {}

  open(onVoice: (window: VoiceWindow) => void): Detector {
    const stream: Stream = { onVoice, waiting: [], sent: [], speaking: false };
    let rest: Int16Array = new Int16Array(0);
    let nextAt = -Infinity;
    let afterGap = false;
    let closed = false;
    return {
      feed: (samples, at) => {
        if (closed) return;
        const joins = Math.abs(at - nextAt) < JITTER_MS;
        afterGap ||= at - nextAt > WINDOW_MS;
        rest = joinSamples(joins ? [rest, samples] : [samples]);
        nextAt = at + samples.length / SAMPLES_PER_MS;
        for (; rest.length >= WINDOW_SAMPLES; rest = rest.subarray(WINDOW_SAMPLES)) {
          const windowAt = nextAt - rest.length / SAMPLES_PER_MS;
          stream.waiting.push({ at: windowAt, samples: rest.subarray(0, WINDOW_SAMPLES), afterGap });
          afterGap = false;
        }
        if (stream.waiting.length === 0) return;
        this.due.add(stream);
        void this.flush();
        if (stream.waiting.length * WINDOW_MS > MAX_BACKLOG_MS) this.shed(stream);
      },
      close: () => {
        closed = true;
        stream.onVoice = () => {};
        this.due.delete(stream);
      },
    };
  }

  private shed(stream: Stream): void {
    const windows = [...stream.sent.splice(0), ...stream.waiting.splice(0)];
    this.due.delete(stream);
    queueMicrotask(() => this.report(stream, windows, byLoudness(windows)));
  }

  private async flush(): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    while (this.due.size > 0) {
      const streams = [...this.due];
      const request = streams.map((stream) => this.take(stream));
      const results = await this.detect(request).catch(() => undefined);
      for (const [index, stream] of streams.entries()) {
        const windows = stream.sent.splice(0);
        stream.memory = results?.[index]?.memory;
        this.report(stream, windows, results?.[index]?.chances ?? byLoudness(windows));
      }
    }
    this.busy = false;
  }

  /** Up to the next gap, since the model must forget what it heard before one. */
  private take(stream: Stream): SileroStream {
    const gap = stream.waiting.findIndex((window, index) => index > 0 && window.afterGap);
    stream.sent = stream.waiting.splice(0, gap < 0 ? stream.waiting.length : gap);
    if (stream.waiting.length === 0) this.due.delete(stream);
    return { samples: samplesOf(stream.sent), memory: stream.sent[0]?.afterGap ? undefined : stream.memory };
  }

  private report(stream: Stream, windows: Window[], chances: number[]): void {
    try {
      for (const [index, { at, afterGap }] of windows.entries()) {
        stream.speaking = isSpeech(chances[index] ?? 0, stream.speaking && !afterGap);
        stream.onVoice({ at, durationMs: WINDOW_MS, speech: stream.speaking });
      }
    } catch (error) {
      // One call's fault must not stop detection for the others.
      this.onError(error);
    }
  }
}
