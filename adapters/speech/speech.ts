import { decodeG711, encodeG711 } from '../../engine/audio/g711.js';
import { vocabulary } from '../../engine/understanding/vocabulary.js';
import { readWavFile } from '../audio/wav.js';
import type { Blobs } from '../blobs/types.js';
import { GeminiClient } from '../gemini/client.js';
import { GeminiRecogniser } from '../gemini/recogniser.js';
import type { Logger } from '../logger.js';
import { ModelError } from '../models/model-error.js';
import { packagePath } from '../package-paths.js';
import { UserError } from '../user-error.js';
import { Clips, type Voice } from './clip-library.js';
import type { OfflineVoice } from './config.js';
import { Detectors } from './detectors.js';
import { hostedEngine, type Settings } from './engines.js';
import { geminiVoice } from './hosted-voice.js';
import { type Hear, OfflineRecogniser } from './offline/recogniser.js';
import { hear, hearIfSpeech, transcribe } from './offline/transcribe.js';
import type { DetectorTasks } from './threads/detector.js';
import { type PoolOptions, ThreadPool } from './threads/pool.js';
import type { RecogniserTasks } from './threads/recogniser.js';
import type { VoiceTasks } from './threads/voice.js';
import type { Speech } from './types.js';

export interface SpeechParts {
  settings: Settings;
  env: NodeJS.ProcessEnv;
  blobs: Blobs;
  /** Where a version's files are, for authors' recordings. */
  folderOf(version: string): string | Promise<string>;
  logger: Logger;
}

/** Raise it when the same text would sound different, so that stored clips are rendered again. */
const OFFLINE_VOICE_REVISION = '1';
/** The longest task, 20 s of dictation, takes about 2 s of a core that may be shared. */
const STUCK_AFTER_MS = 60_000;
/** A recognition behind this many others would come some five seconds late, when a reprompt serves the caller better. */
const MAX_RECOGNITIONS_WAITING = 50;
/** One for every call that a gateway can hold, and more. */
const MAX_TASKS_WAITING = 1000;

function createThreads({ settings, logger }: SpeechParts) {
  const options = (name: string, more: Partial<PoolOptions> = {}): PoolOptions => ({
    name,
    file: packagePath(`dist/adapters/speech/threads/${name}.js`),
    size: 1,
    maxWaiting: MAX_TASKS_WAITING,
    stuckAfterMs: STUCK_AFTER_MS,
    logger,
    ...more,
  });
  const size = settings.speech.recogniser_threads;
  return {
    voice: new ThreadPool<VoiceTasks>(options('voice')),
    detector: new ThreadPool<DetectorTasks>(options('detector')),
    live: new ThreadPool<RecogniserTasks>(options('recogniser', { size, maxWaiting: size * MAX_RECOGNITIONS_WAITING })),
    background: new ThreadPool<RecogniserTasks>(options('recogniser', { background: true })),
  };
}

function offlineVoice(thread: ThreadPool<VoiceTasks>, voice: OfflineVoice): Voice {
  return {
    name: `flite/${voice}`,
    identity: ['flite', OFFLINE_VOICE_REVISION, voice],
    speak: async (text, live) => ({ clip: await thread.run('speak', { text, voice }, { patient: !live }) }),
  };
}

function geminiFor(job: 'voice' | 'recogniser', { settings, env }: SpeechParts): GeminiClient | undefined {
  const endpoint = hostedEngine(job, settings, env);
  if (endpoint instanceof ModelError) {
    throw new UserError(`${endpoint.message} Or set speech.${job} to offline in riff.yaml.`);
  }
  return endpoint && new GeminiClient(endpoint);
}

function hostedVoice(thread: ThreadPool<VoiceTasks>, parts: SpeechParts): Voice | undefined {
  const client = geminiFor('voice', parts);
  if (!client) return undefined;
  const { prices, speech } = parts.settings;
  return geminiVoice({
    client,
    prices,
    manner: { voice: speech.gemini_voice, style: speech.style },
    convert: (audio, live) => thread.run('convert', audio, { patient: !live }),
  });
}

export function createSpeech(parts: SpeechParts): Speech {
  const { settings, blobs, folderOf, logger } = parts;
  const threads = createThreads(parts);
  const offline = offlineVoice(threads.voice, settings.speech.offline_voice);
  const hosted = hostedVoice(threads.voice, parts);
  const transcriber = geminiFor('recogniser', parts);
  const detectors = new Detectors(
    (streams) => threads.detector.run('judge', streams),
    (err) => logger.error({ err }, 'A call failed while being told of voice activity'),
  );
  const hearLive: Hear = (samples, listen, signal) => hear(threads.live, samples, vocabulary(listen), signal);
  const recognise: Speech['recognise'] = (samples, listen) => hearIfSpeech(threads.live, samples, vocabulary(listen));

  return {
    engines: { voice: (hosted ?? offline).name, recogniser: transcriber?.endpoint.model ?? 'offline' },
    clips: new Clips({
      offline,
      hosted,
      blobs,
      folderOf,
      logger,
      memoryMb: settings.speech.clip_memory_mb,
      readRecording: (path, name) => threads.voice.run('readRecording', { path, name }),
    }),
    async warm() {
      await Promise.all([threads.voice.warm(), threads.detector.warm(), threads.live.warm()]);
    },
    detector: (onVoice) => detectors.open(onVoice),
    recogniser(events) {
      const offline = new OfflineRecogniser(hearLive, events);
      if (!transcriber) return offline;
      return new GeminiRecogniser({ client: transcriber, prices: settings.prices, offline, events });
    },
    recognise,
    recogniseFile: async (path, listen) =>
      recognise(decodeG711(encodeG711(await readWavFile(path), 'PCMU'), 'PCMU'), listen),
    transcribe: (channel, watch) => transcribe(threads.background, channel, watch),
    speakOffline: (request) => threads.voice.run('speak', request),
    async close() {
      await Promise.all(Object.values(threads).map((pool) => pool.close()));
    },
  };
}
