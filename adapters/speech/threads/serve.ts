import { setPriority } from 'node:os';
import { parentPort, workerData } from 'node:worker_threads';
import { messageOf, UserError } from '../../user-error.js';

/** What a thread can be asked, by name. Arguments and results are copied between threads. */
export type Tasks = Record<string, (input: never) => unknown>;

export interface TaskMessage {
  task: string;
  input: never;
}

export type ThreadMessage = { ready: true } | { output: never } | { error: string; fromUser: boolean };

/** Below every call's work, yet not starved on a busy machine. */
const BACKGROUND_NICENESS = 10;

// Only on Linux does a priority belong to one thread and not to the whole process.
if (workerData?.background && process.platform === 'linux') {
  try {
    setPriority(BACKGROUND_NICENESS);
  } catch {
    // The process already runs at a lower priority than this.
  }
}

/** A thread's last statement: says that its models are loaded, then answers one task at a time. */
export function serve(tasks: Tasks): void {
  const port = parentPort;
  if (!port) throw new Error('This file runs only as a worker thread.');
  port.on('message', async ({ task, input }: TaskMessage) => {
    try {
      port.postMessage({ output: await tasks[task]?.(input) });
    } catch (error) {
      // After a trap, a WebAssembly module's memory cannot be trusted: dying gets this thread replaced.
      if (error instanceof WebAssembly.RuntimeError) throw error;
      port.postMessage({ error: messageOf(error), fromUser: error instanceof UserError });
    }
  });
  port.postMessage({ ready: true });
}
