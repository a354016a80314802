import { speakAsCaller } from '../../../cli/caller/script.js';
import { openSpeech } from '../../support/speech.js';
import { WORDS } from './line.js';

/** Below this a sample is the voice's own trailing silence, which would flatter a time taken from its end. */
const AUDIBLE = 300;

/** The menu's words in the test caller's voice, each ending at its last audible sample. */
export async function spokenWords(): Promise<Int16Array[]> {
  const speech = openSpeech();
  const words = await Promise.all(WORDS.map((text) => speakAsCaller(speech, text)));
  await speech.close();
  return words.map((samples) => samples.subarray(0, samples.findLastIndex((sample) => Math.abs(sample) > AUDIBLE) + 1));
}
