import { silentLogger } from '../../adapters/logger.js';
import { openSpeechThreads } from '../../adapters/speech/threads/threads.js';

let threads;

/**
 * One set for a test process, since the models take seconds to load. Backup transcripts use the live recogniser, and
 * so spare it a second copy. A script, such as a benchmark, gets undefined and loads its own.
 */
export function sharedSpeechThreads() {
  if (!process.env.VITEST) return undefined;
  threads ??= openSpeechThreads({ recognisers: 1, logger: silentLogger });
  return { ...threads, background: threads.live };
}

const clips = new Map();

/** The same, but a sentence is rendered only once. For tests whose subject is not the voice. */
export function stackSpeechThreads() {
  const shared = sharedSpeechThreads();
  if (!shared) return undefined;
  async function run(task, input, options) {
    if (task !== 'speak') return shared.voice.run(task, input, options);
    const key = JSON.stringify(input);
    if (!clips.has(key)) clips.set(key, await shared.voice.run(task, input, options));
    return structuredClone(clips.get(key));
  }
  return { ...shared, voice: { run, warm: () => shared.voice.warm() } };
}
