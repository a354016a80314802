import type { Speech } from '../../adapters/speech/types.js';
import { decodeG711 } from '../../engine/audio/g711.js';

/** Flite's other voices are misheard too often, so the test caller is its clearest, made higher and quicker. */
const CALLER = { voice: 'rms', speed: 1.075 } as const;

/** Words in a synthetic voice that is not the line's own, for test calls. */
export async function speakAsCaller(speech: Speech, text: string): Promise<Int16Array> {
  return decodeG711((await speech.speakOffline({ text, ...CALLER })).PCMU, 'PCMU');
}
