import { decodeG711, encodeG711 } from '../../engine/audio/g711.js';
import { vocabulary } from '../../engine/understanding/vocabulary.js';
import { readWavFile } from '../audio/wav.js';
import { packagePath } from '../package-paths.js';
import { type ClipLibraryParts, Clips } from './clip-library.js';
import type { SpeechSettings } from './config.js';
import { Detectors } from './detectors.js';
import { withFallback } from './fallback.js';
import type { HostedEngines } from './hosted.js';
import { hostedVoice } from './hosted-voice.js';
import { OfflineRecogniser } from './offline/recogniser.js';
import { hear, hearIfSpeech, transcribe } from './offline/transcribe.js';
import type { DetectorTasks } from './threads/detector.js';
import { type PoolOptions, ThreadPool } from './threads/pool.js';
import type { RecogniserTasks } from './threads/recogniser.js';
import type { VoiceTasks } from './threads/voice.js';
import type { OpenRecogniser, Speech, Voice } from './types.js';

interface SpeechParts extends Pick<ClipLibraryParts, 'blobs' | 'folderOf' | 'logger'> {
  settings: SpeechSettings;
  hosted: HostedEngines;
}

/** Raise it when the same text would sound different, so that stored clips are rendered again. */
const OFFLINE_VOICE_REVISION = '1';
/** The longest task, 20 s of dictation, takes about 2 s of a core that may be shared. */
const STUCK_AFTER_MS = 60_000;
/** Loading takes seconds of CPU, so an idle background thread stays for the next few calls. */
const BACKGROUND_IDLE_MS = 120_000;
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
  const size = settings.recogniser_threads;
  return {
    voice: new ThreadPool<VoiceTasks>(options('voice')),
    detector: new ThreadPool<DetectorTasks>(options('detector')),
    live: new ThreadPool<RecogniserTasks>(options('recogniser', { size, maxWaiting: size * MAX_RECOGNITIONS_WAITING })),
    background: new ThreadPool<RecogniserTasks>(options('recogniser', { background: { idleMs: BACKGROUND_IDLE_MS } })),
  };
}

/** The offline engines, with any hosted ones in front of them. */
export function createSpeech(parts: SpeechParts): Speech {
  const { settings, hosted, blobs, folderOf, logger } = parts;
  const threads = createThreads(parts);
  const offlineVoice: Voice = {
    name: `flite/${settings.offline_voice}`,
    identity: ['flite', OFFLINE_VOICE_REVISION, settings.offline_voice],
    speak: async (text, live) => ({
      clip: await threads.voice.run('speak', { text, voice: settings.offline_voice }, { live }),
    }),
  };
  const offlineRecogniser: OpenRecogniser = (events) =>
    new OfflineRecogniser((samples, listen, signal) => hear(threads.live, samples, vocabulary(listen), signal), events);
  const detectors = new Detectors(
    (streams) => threads.detector.run('detect', streams),
    (err) => logger.error({ err }, 'A call failed while being told of voice activity'),
  );
  const recognise: Speech['recognise'] = (samples, listen) => hearIfSpeech(threads.live, samples, vocabulary(listen));

  return {
    engines: { voice: (hosted.voice ?? offlineVoice).name, recogniser: hosted.recogniser?.endpoint.model ?? 'offline' },
    clips: new Clips({
      offline: offlineVoice,
      hosted: hosted.voice && hostedVoice(hosted.voice, (audio, live) => threads.voice.run('convert', audio, { live })),
      blobs,
      folderOf,
      logger,
      memoryMb: settings.clip_memory_mb,
      readRecording: (path, name) => threads.voice.run('readRecording', { path, name }),
    }),
    async warm() {
      await Promise.all([threads.voice.warm(), threads.detector.warm(), threads.live.warm()]);
    },
    detector: (onVoice) => detectors.open(onVoice),
    recogniser: hosted.recogniser ? withFallback(hosted.recogniser.open, offlineRecogniser) : offlineRecogniser,
    recognise,
    recogniseFile: async (path, listen) =>
      recognise(decodeG711(encodeG711(await readWavFile(path), 'PCMU'), 'PCMU'), listen),
    transcribe: (channel, options) => transcribe(threads.background, channel, options),
    speakOffline: (request) => threads.voice.run('speak', request),
    async close() {
      await Promise.all(Object.values(threads).map((pool) => pool.close()));
    },
  };
}
