import type { Codec } from '../../engine/audio/g711.js';
import type { Listen, Reading, Utterance, VoiceWindow } from '../../engine/call/listening.js';
import type { ModelUse } from '../../engine/call/models.js';
import type { Sentence } from '../../engine/call/stage.js';
import type { Clip } from './clip.js';
import type { OfflineVoice } from './config.js';

/** Speaking and hearing for a whole process. Threads start on first use. All samples are 8 kHz mono. */
export interface Speech {
  clips: ClipLibrary;
  /** What speaks and what listens, such as `flite/rms` and `offline`. */
  engines: { voice: string; recogniser: string };
  /** Loads the voice and the hearing models, so that the first caller does not wait for them. */
  warm(): Promise<void>;
  /** One for each call. */
  detector(onVoice: (window: VoiceWindow) => void): Detector;
  /** One for each call. */
  recogniser: OpenRecogniser;
  /** Hears one whole utterance with the offline recogniser. */
  recognise(samples: Int16Array, listen: Listen): Promise<Utterance>;
  /** The same for a WAV file, sent through mu-law as a phone line would. */
  recogniseFile(path: string, listen: Listen): Promise<Utterance>;
  /** Dictates one channel of any length, given in pieces of any size, with the offline recogniser. */
  transcribe(
    channel: Iterable<Int16Array> | AsyncIterable<Int16Array>,
    options?: TranscribeOptions,
  ): Promise<TranscriptSpan[]>;
  /** Renders in any of the offline voices, and keeps nothing. */
  speakOffline(request: OfflineSpeech): Promise<Clip>;
}

export interface OfflineSpeech {
  text: string;
  voice: OfflineVoice;
  /** Raises the pitch with the pace, as a tape would. */
  speed?: number;
}

export interface TranscribeOptions {
  signal?: AbortSignal;
  /** Called with how much of the audio is done, often enough for an activity's heartbeat. */
  onProgress?(doneMs: number): void;
}

/** Times count from the first sample. */
export interface TranscriptSpan {
  startMs: number;
  endMs: number;
  text: string;
  confidence: number;
}

export interface Voice {
  /** Such as `flite/rms`. */
  name: string;
  /** All but the text that decides how a clip sounds: engine, its version, voice and style. Clips are stored under it. */
  identity: string[];
  /** `live`: a caller is waiting. A hosted voice fails with a `ModelError`. */
  speak(text: string, live: boolean): Promise<{ clip: Clip; use?: ModelUse }>;
}

/** In every method `version` is the plan's, which says where an author's recording is found. */
export interface ClipLibrary {
  /** Bare G.711 from memory, with no waiting. The bytes are shared: never write to them. */
  peek(sentence: Sentence, codec: Codec, version: string): Uint8Array | undefined;
  /**
   * From memory, else the store, else rendered live. A live render is kept nowhere, since it may hold a caller's
   * values. With `cache: false` not even the text's hash leaves the process.
   */
  render(sentence: Sentence, codec: Codec, options: { version: string; cache: boolean }): Promise<RenderedClip>;
  /**
   * Pre-flow: renders into the store unless it is there. When a hosted voice fails for good, or fails at all
   * on the `lastAttempt`, the offline voice stands in and `problem` says why.
   */
  prepare(sentence: Sentence, options: { version: string; lastAttempt: boolean }): Promise<PreparedClip>;
  /** Loads prepared clips into memory, so that `peek` finds them. Returns the sentences that have no audio yet. */
  load(sentences: Sentence[], version: string): Promise<Sentence[]>;
  /** Where the blob store would have these words: in the hosted voice if there is one, and in the offline voice. */
  keysOf(text: string): string[];
}

export interface RenderedClip {
  audio: Uint8Array;
  live: boolean;
  /** Present when a hosted voice was asked. With `error`, the offline voice spoke instead. */
  use?: ModelUse;
}

export interface PreparedClip {
  /** False when it was there already. */
  rendered: boolean;
  lengthMs: number;
  /** The voice that it is in, or `recording`. */
  voice: string;
  problem?: string;
  use?: ModelUse;
}

export interface Detector {
  /** `at` is the time of the first sample. It may jump where the line left out silence. */
  feed(samples: Int16Array, at: number): void;
  close(): void;
}

/** One call's listening. The line numbers its utterances, and beginning one cancels any that has not ended. */
export interface Recogniser {
  /** What the next utterance will probably be heard against, so that a hosted model can connect ahead. */
  expect(listen: Listen): void;
  begin(utterance: number, listen: Listen): void;
  audio(utterance: number, samples: Int16Array): void;
  /**
   * Asks for a reading of the audio so far, which comes as an interim that names `pauseId`. More audio may follow.
   * A hosted model streams interims unasked, and they name no pause.
   */
  pause(utterance: number, pauseId: number): void;
  /** Asks for the final. Exactly one final, or one failure, follows. */
  end(utterance: number): void;
  cancel(utterance: number): void;
  close(): void;
}

export type OpenRecogniser = (events: RecogniserEvents) => Recogniser;

export interface RecogniserEvents {
  onWords(words: Reading): void;
  onFailed(utterance: number, message: string): void;
  /** A hosted model's cost for an utterance, or its own error when the offline recogniser takes over. */
  onModelUse(use: ModelUse): void;
}
