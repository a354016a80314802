import { loadSilero } from '../offline/silero.js';
import { WINDOW_SAMPLES } from '../speech-spans.js';
import { serve } from './serve.js';

const tasks = { judge: await loadSilero() };

// The first run compiles the model's kernels, which no caller should wait for.
await tasks.judge([{ samples: new Int16Array(WINDOW_SAMPLES).fill(1000) }]);

export type DetectorTasks = typeof tasks;
serve(tasks);
