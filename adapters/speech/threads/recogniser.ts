import { LINE_RATE } from '../../../engine/audio/g711.js';
import type { Vocabulary } from '../../../engine/understanding/vocabulary.js';
import { loadListener } from '../offline/listener.js';
import { loadSilero } from '../offline/silero.js';
import { serve } from './serve.js';

async function load() {
  const listen = await loadListener();
  // The first run compiles the models' kernels, which no caller should wait for.
  const hum = Int16Array.from({ length: LINE_RATE / 4 }, (_, index) => 8000 * Math.sin(index / 4));
  await listen(hum, { entries: [{ label: 'warm', phrases: ['yes'] }], open: false });
  return {
    hear: ({ samples, vocabulary }: { samples: Int16Array; vocabulary: Vocabulary }) => listen(samples, vocabulary),
    /** For whole recordings, whose detection must not hold up the live calls' own thread. */
    detect: await loadSilero(),
  };
}

export type RecogniserTasks = Awaited<ReturnType<typeof load>>;
export default serve(load);
