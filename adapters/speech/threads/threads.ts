import type { Logger } from '../../logger.js';
import { packagePath } from '../../package-paths.js';
import type { DetectorTasks } from './detector.js';
import { type PoolOptions, ThreadPool } from './pool.js';
import type { RecogniserTasks } from './recogniser.js';
import type { VoiceTasks } from './voice.js';

/** The longest task, 20 s of dictation, takes about 2 s of a core that may be shared. */
const STUCK_AFTER_MS = 60_000;
/** Loading takes seconds of CPU, so an idle background thread stays for the next few calls. */
const BACKGROUND_IDLE_MS = 120_000;
/** A recognition behind this many others would come some five seconds late, when a reprompt serves the caller better. */
const MAX_RECOGNITIONS_WAITING = 50;
/** One for every call that a gateway can hold, and more. */
const MAX_TASKS_WAITING = 1000;

export type SpeechThreads = ReturnType<typeof openSpeechThreads>;

/** Every thread that runs a speech model. They keep nothing between tasks, so any number of users can share them. */
export function openSpeechThreads({ recognisers: size, logger }: { recognisers: number; logger: Logger }) {
  const options = (name: string, more: Partial<PoolOptions> = {}): PoolOptions => ({
    name,
    file: packagePath(`dist/adapters/speech/threads/${name}.js`),
    size: 1,
    maxWaiting: MAX_TASKS_WAITING,
    stuckAfterMs: STUCK_AFTER_MS,
    logger,
    ...more,
  });
  const pools = {
    voice: new ThreadPool<VoiceTasks>(options('voice')),
    detector: new ThreadPool<DetectorTasks>(options('detector')),
    live: new ThreadPool<RecogniserTasks>(options('recogniser', { size, maxWaiting: size * MAX_RECOGNITIONS_WAITING })),
    background: new ThreadPool<RecogniserTasks>(options('recogniser', { background: { idleMs: BACKGROUND_IDLE_MS } })),
  };
  return { ...pools, close: () => Promise.all(Object.values(pools).map((pool) => pool.close())) };
}
