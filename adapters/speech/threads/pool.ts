import { Worker } from 'node:worker_threads';
import type { Logger } from '../../logger.js';
import { UserError } from '../../user-error.js';
import type { Tasks, ThreadMessage } from './serve.js';

export interface PoolOptions {
  /** For messages, such as `recogniser`. */
  name: string;
  file: string;
  size: number;
  logger: Logger;
  /** Tasks past this many waiting are refused. */
  maxWaiting: number;
  /** A thread that takes this long over one task is taken to be stuck, and replaced. */
  stuckAfterMs: number;
  /** Runs at a low priority, and gives its memory back when idle. */
  background?: boolean;
}

export interface RunOptions {
  /** Drops the task if it has not started. */
  signal?: AbortSignal | undefined;
  /** Nobody is waiting on the line, so other tasks go first. */
  patient?: boolean;
}

interface Job {
  task: string;
  input: unknown;
  patient: boolean;
  signal: AbortSignal | undefined;
  attempts: number;
  resolve(output: never): void;
  reject(error: unknown): void;
}

interface Thread {
  worker: Worker;
  ready: boolean;
  loaded: Promise<void>;
  job?: Job | undefined;
  timer?: NodeJS.Timeout;
}

/** A task that has killed two threads is the cause, not a bystander. */
const MAX_ATTEMPTS = 2;
/** Loading takes seconds of CPU, so an idle background thread stays for the next few calls. */
const IDLE_EXIT_MS = 120_000;
/** Loading takes several seconds of a core that may be shared. */
const LOAD_LIMIT_MS = 180_000;

/** Worker threads that start on first use, share one bounded queue, and are replaced when they die. */
export class ThreadPool<T extends Tasks> {
  private readonly threads = new Set<Thread>();
  private waiting: Job[] = [];
  private closed = false;

  constructor(private readonly options: PoolOptions) {}

  run<Name extends keyof T & string>(
    task: Name,
    input: Parameters<T[Name]>[0],
    { signal, patient = false }: RunOptions = {},
  ): Promise<Awaited<ReturnType<T[Name]>>> {
    return new Promise((resolve, reject) => {
      const { name, maxWaiting } = this.options;
      if (this.closed) throw new Error(`The ${name} has been closed.`);
      this.dropAborted();
      if (this.waiting.filter((job) => job.patient === patient).length >= maxWaiting) {
        throw new Error(`The ${name} is overloaded: ${maxWaiting} requests are waiting.`);
      }
      this.waiting.push({ task, input, patient, signal, attempts: 0, resolve, reject });
      this.fill();
      this.dispatch();
    });
  }

  async warm(): Promise<void> {
    this.fill();
    await Promise.all([...this.threads].map((thread) => thread.loaded));
  }

  async close(): Promise<void> {
    this.closed = true;
    const threads = [...this.threads];
    const error = new Error(`The ${this.options.name} has been closed.`);
    for (const job of [...this.waiting.splice(0), ...threads.map((thread) => thread.job)]) job?.reject(error);
    await Promise.all(threads.map((thread) => this.retire(thread)));
  }

  private fill(): void {
    while (!this.closed && this.threads.size < this.options.size) this.start();
  }

  private start(): void {
    const { file, background } = this.options;
    // The parent's flags are left out: some, such as --input-type, stop a thread from starting.
    const worker = new Worker(file, { workerData: { background }, execArgv: [] });
    const loaded = new Promise<void>((resolve, reject) => {
      worker.once('message', () => resolve());
      worker.once('error', reject);
      worker.once('exit', () => reject(new Error(`The ${this.options.name} stopped while loading.`)));
    });
    loaded.catch(() => {});
    const thread: Thread = { worker, ready: false, loaded };
    this.threads.add(thread);
    this.limit(thread, LOAD_LIMIT_MS);
    worker.on('message', (message: ThreadMessage) => this.receive(thread, message));
    worker.on('error', (error) => this.replace(thread, error));
    worker.on('exit', (code) => this.replace(thread, new Error(`It exited with code ${code}.`)));
  }

  private receive(thread: Thread, message: ThreadMessage): void {
    if (!this.threads.has(thread)) return;
    if ('output' in message) thread.job?.resolve(message.output);
    if ('error' in message) thread.job?.reject(new (message.fromUser ? UserError : Error)(message.error));
    thread.ready = true;
    thread.job = undefined;
    // An idle thread must not keep a finished command alive.
    thread.worker.unref();
    clearTimeout(thread.timer);
    if (this.options.background) thread.timer = setTimeout(() => this.retire(thread), IDLE_EXIT_MS).unref();
    this.dispatch();
  }

  private dispatch(): void {
    this.dropAborted();
    for (const thread of this.threads) {
      if (!thread.ready || thread.job) continue;
      const urgent = this.waiting.findIndex((job) => !job.patient);
      const [job] = this.waiting.splice(Math.max(0, urgent), 1);
      if (!job) return;
      job.attempts++;
      thread.job = job;
      this.limit(thread, this.options.stuckAfterMs);
      thread.worker.ref();
      thread.worker.postMessage({ task: job.task, input: job.input });
    }
  }

  private dropAborted(): void {
    this.waiting = this.waiting.filter(({ signal, reject }) => {
      if (signal?.aborted) reject(signal.reason);
      return !signal?.aborted;
    });
  }

  private limit(thread: Thread, ms: number): void {
    clearTimeout(thread.timer);
    thread.timer = setTimeout(() => this.replace(thread, new Error(`It gave no answer in ${ms} ms.`)), ms).unref();
  }

  private replace(thread: Thread, cause: Error): void {
    if (!this.threads.has(thread)) return;
    void this.retire(thread);
    const { name, logger } = this.options;
    logger.error({ err: cause, thread: name }, 'A speech thread stopped');
    const error = new Error(`The ${name} ${thread.ready ? 'stopped' : 'could not start'}: ${cause.message}`);
    if (!thread.ready) {
      // Starting another at once would fail the same way, for ever. The next task tries again.
      if (this.threads.size === 0) for (const job of this.waiting.splice(0)) job.reject(error);
      return;
    }
    if (thread.job && thread.job.attempts < MAX_ATTEMPTS) this.waiting.unshift(thread.job);
    else thread.job?.reject(error);
    this.fill();
    this.dispatch();
  }

  private retire(thread: Thread): Promise<number> {
    this.threads.delete(thread);
    clearTimeout(thread.timer);
    return thread.worker.terminate();
  }
}
