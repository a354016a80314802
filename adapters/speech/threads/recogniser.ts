import { LINE_RATE } from '../../../engine/audio/g711.js';
import type { Utterance } from '../../../engine/call/listening.js';
import type { Vocabulary } from '../../../engine/understanding/vocabulary.js';
import { loadListener } from '../offline/listener.js';
import { loadSilero, type SileroMemory } from '../offline/silero.js';
import { serve } from './serve.js';

const listen = await loadListener();
const judge = await loadSilero();

const tasks = {
  hear: ({ samples, vocabulary }: { samples: Int16Array; vocabulary: Vocabulary }): Promise<Utterance> =>
    listen(samples, vocabulary),

  /** For whole recordings, whose detection must not hold up the live calls' own thread. */
  judge: (stream: { samples: Int16Array; memory?: SileroMemory | undefined }) => judge([stream]),
};

// The first run compiles the models' kernels, which no caller should wait for.
const hum = Int16Array.from({ length: LINE_RATE / 4 }, (_, index) => 8000 * Math.sin(index / 4));
await listen(hum, { entries: [{ label: 'warm', phrases: ['yes'] }], open: false });

export type RecogniserTasks = typeof tasks;
serve(tasks);
