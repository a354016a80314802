import { loadSilero } from '../offline/silero.js';
import { WINDOW_SAMPLES } from '../speech-spans.js';
import { serve } from './serve.js';

async function load() {
  const detect = await loadSilero();
  // The first run compiles the model's kernels, which no caller should wait for.
  await detect([{ samples: new Int16Array(WINDOW_SAMPLES).fill(1000) }]);
  return { detect };
}

export type DetectorTasks = Awaited<ReturnType<typeof load>>;
export default serve(load);
