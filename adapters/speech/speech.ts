import { decodeG711, encodeG711 } from '../../engine/audio/g711.js';
import { vocabulary } from '../../engine/understanding/vocabulary.js';
import { readWavFile } from '../audio/wav.js';
import { type ClipLibraryParts, Clips } from './clip-library.js';
import type { SpeechSettings } from './config.js';
import { Detectors } from './detectors.js';
import { withFallback } from './fallback.js';
import type { HostedEngines } from './hosted.js';
import { hostedVoice } from './hosted-voice.js';
import { OfflineRecogniser } from './offline/recogniser.js';
import { hear, hearIfSpeech, transcribe } from './offline/transcribe.js';
import type { SpeechThreads } from './threads/threads.js';
import type { OpenRecogniser, Speech, Voice } from './types.js';

interface SpeechParts extends Pick<ClipLibraryParts, 'blobs' | 'folderOf' | 'logger'> {
  settings: SpeechSettings;
  hosted: HostedEngines;
  threads: SpeechThreads;
}

/** Raise it when the same text would sound different, so that stored clips are rendered again. */
const OFFLINE_VOICE_REVISION = '1';

/** The offline engines, with any hosted ones in front of them. */
export function createSpeech({ settings, hosted, threads, blobs, folderOf, logger }: SpeechParts): Speech {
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
  };
}
