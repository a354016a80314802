import PQueue from 'p-queue';
import { Piscina } from 'piscina';
import type { Logger } from '../../logger.js';
import { messageOf, UserError } from '../../user-error.js';
import type { Reply, Request, Tasks } from './serve.js';

export interface PoolOptions {
  /** For messages, such as `recogniser`. */
  name: string;
  file: string;
  size: number;
  logger: Logger;
  /** Tasks past this many waiting at one priority are refused. */
  maxWaiting: number;
  /** A thread that takes this long over one task is taken to be stuck, and replaced. */
  stuckAfterMs: number;
  /** Runs at a low priority, and gives its memory back once it has been idle for this long. */
  background?: { idleMs: number };
}

interface RunOptions {
  /** Drops the task if it has not started. */
  signal?: AbortSignal | undefined;
  /** False when nobody is waiting on the line, so that other tasks go first. */
  live?: boolean;
}

/** A new thread has this many times as long for its first task, since it must load its models too. */
const NEW_THREAD_ALLOWANCE = 4;
/** Below every call's work, yet not starved on a busy machine. Only on Linux does it apply to one thread alone. */
const BACKGROUND_NICENESS = process.platform === 'linux' ? 10 : 0;

/**
 * Worker threads that start on first use and are replaced when they die. Tasks wait in a queue of their own, because
 * Piscina has no priorities, and cancels a task by ending its thread, whose models take seconds to load again.
 */
export class ThreadPool<T extends Tasks> {
  private readonly queue: PQueue;
  private readonly threads: Piscina<Request, Reply>;
  private closed = false;

  constructor(private readonly options: PoolOptions) {
    const { name, size, background, logger } = options;
    this.queue = new PQueue({ concurrency: size });
    this.threads = new Piscina({
      minThreads: 0,
      maxThreads: size,
      idleTimeout: background?.idleMs ?? Infinity,
      niceIncrement: background ? BACKGROUND_NICENESS : 0,
      // The parent's flags are left out: some, such as --input-type, stop a thread from starting.
      execArgv: [],
      // Otherwise an idle thread blocks its event loop, and so never collects garbage.
      atomics: 'disabled',
    });
    this.threads.on('error', (err) => logger.error({ err, thread: name }, 'A speech thread stopped'));
  }

  async run<Name extends keyof T & string>(
    task: Name,
    input: Parameters<T[Name]>[0],
    { signal, live = true }: RunOptions = {},
  ): Promise<Awaited<ReturnType<T[Name]>>> {
    const { name, maxWaiting } = this.options;
    const priority = Number(live);
    signal?.throwIfAborted();
    if (this.queue.sizeBy({ priority }) >= maxWaiting) {
      throw new Error(`The ${name} is overloaded: ${maxWaiting} requests are waiting.`);
    }
    const waiting = new AbortController();
    const drop = () => waiting.abort(signal?.reason);
    signal?.addEventListener('abort', drop);
    const start = () => {
      signal?.removeEventListener('abort', drop);
      return this.send({ task, input });
    };
    return this.queue.add(start, { priority, signal: waiting.signal });
  }

  /** Starts every thread, and waits for its models. */
  async warm(): Promise<void> {
    await this.queue.addAll(Array.from({ length: this.options.size }, () => () => this.send({})));
  }

  close(): Promise<void> {
    this.closed = true;
    return this.threads.destroy();
  }

  private async send(request: Request): Promise<never> {
    // A task that has killed two threads is the cause, not a bystander.
    const reply = await this.attempt(request).catch(() => this.attempt(request));
    if ('output' in reply) return reply.output;
    const message = reply.loading ? `The ${this.options.name} could not start: ${reply.error}` : reply.error;
    throw new (reply.fromUser ? UserError : Error)(message);
  }

  /** Rejects only if the thread is lost. */
  private async attempt(request: Request): Promise<Reply> {
    const { name, file, stuckAfterMs, logger } = this.options;
    if (this.closed) throw new Error(`The ${name} has been closed.`);
    const limitMs = this.threads.idleThreads > 0 ? stuckAfterMs : stuckAfterMs * NEW_THREAD_ALLOWANCE;
    const stuck = new AbortController();
    const timer = setTimeout(() => stuck.abort(), limitMs);
    try {
      return await this.threads.run(request, { filename: file, signal: stuck.signal });
    } catch (err) {
      if (!this.closed) logger.error({ err, thread: name }, 'A speech thread stopped');
      throw new Error(
        `The ${name} stopped: ${stuck.signal.aborted ? `It gave no answer in ${limitMs} ms.` : messageOf(err)}`,
      );
    } finally {
      clearTimeout(timer);
    }
  }
}
