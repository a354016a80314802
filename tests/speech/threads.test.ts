import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { getPriority, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { silentLogger } from '../../adapters/logger.js';
import { Detectors } from '../../adapters/speech/detectors.js';
import { OfflineRecogniser } from '../../adapters/speech/offline/recogniser.js';
import { ThreadPool } from '../../adapters/speech/threads/pool.js';
import { framesOf, menuOf, tones } from '../support/speech.js';

const settled = () => new Promise(setImmediate);

describe('a pool of threads', () => {
  function open(options = {}) {
    const file = fileURLToPath(new URL('./unreliable-thread.mjs', import.meta.url));
    const limits = { size: 1, maxWaiting: 3, stuckAfterMs: 100_000 };
    const pool = new ThreadPool({ name: 'voice', file, logger: silentLogger, ...limits, ...options });
    onTestFinished(() => pool.close());
    return pool;
  }

  test('replaces a crashed thread, and loses neither its task nor those behind it', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'riff-thread-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const pool = open();
    const answers = await Promise.all([pool.run('id'), pool.run('crashOnce', join(folder, 'marker')), pool.run('id')]);
    expect(answers[1]).toBe('survived');
    expect(answers[2]).not.toBe(answers[0]);
  });

  test('fails only the task that throws, or that kills every thread', async () => {
    const pool = open();
    await expect(pool.run('fail')).rejects.toThrow('Not this one.');
    await expect(pool.run('crash')).rejects.toThrow('The voice stopped');
    expect(await pool.run('echo', 1)).toBe(1);
  });

  test('replaces a thread that is stuck', async () => {
    const pool = open();
    const first = await pool.run('id');
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const stuck = expect(pool.run('spin')).rejects.toThrow('no answer in 400000 ms');
    // Once on the thread that is there, and once on a new one, which has longer.
    await vi.advanceTimersByTimeAsync(100_000 + 400_000);
    await stuck;
    expect(await pool.run('id')).not.toBe(first);
  });

  test('says why it cannot start', async () => {
    await expect(open({ file: '/no/such/thread.js' }).run('echo')).rejects.toThrow(/The voice.*thread\.js/);
  });

  test('serves callers first, drops what is no longer wanted, and bounds its queue', async () => {
    const pool = open();
    const order = [];
    const run = (name, options) => pool.run('echo', name, options).then(() => order.push(name));
    const unwanted = new AbortController();
    const runs = [
      run('running'),
      run('later', { live: false }),
      run('a'),
      run('b', { signal: unwanted.signal }),
      run('c'),
    ];
    await expect(run('one too many')).rejects.toThrow('overloaded');
    unwanted.abort();
    await Promise.allSettled([...runs, run('d')]);
    expect(order).toEqual(['running', 'a', 'c', 'd', 'later']);
  });

  test('keeps the thread, and its models, when a task that has started is no longer wanted', async () => {
    const pool = open();
    const id = await pool.run('id');
    const unwanted = new AbortController();
    const running = pool.run('wait', 20, { signal: unwanted.signal });
    unwanted.abort();
    expect([await running, await pool.run('id')]).toEqual([id, id]);
  });

  test('runs background work at a low priority, and lets its thread go when idle', async () => {
    const [pool, own] = [open({ background: { idleMs: 1 } }), getPriority()];
    const released = once(pool.threads, 'workerDestroy');
    expect(await pool.run('niceness')).toBe(process.platform === 'linux' ? Math.min(19, own + 10) : own);
    await released;
    expect([await pool.run('echo', 1), getPriority()]).toEqual([1, own]);
  });

  test('fails what is running or waiting when it closes', async () => {
    const pool = open();
    const runs = Promise.allSettled([pool.run('spin'), pool.run('id')]);
    await pool.close();
    expect((await runs).map(({ reason }) => reason.message)).toEqual(Array(2).fill('The voice has been closed.'));
  });
});

describe('voice detection', () => {
  function feed(detector, samples, from = 0) {
    for (const [index, frame] of framesOf(samples).entries()) detector.feed(frame, from + 20 * index);
  }

  test('asks about every waiting call in one request, and keeps each to its own clock', async () => {
    const detect = vi.fn(async (streams) =>
      streams.map(({ samples }) => ({ chances: Array(samples.length / 256).fill(1) })),
    );
    const detectors = new Detectors(detect, () => {});
    const heard = [[], [], []];
    for (const [call, windows] of heard.entries()) {
      const detector = detectors.open(({ at }) => windows.push(at));
      feed(detector, tones([440], 80), 1000 * call);
      feed(detector, tones([440], 40), 5000);
    }
    await settled();
    expect(heard).toEqual([0, 1000, 2000].map((from) => [from, from + 32, 5000]));
    expect(detect.mock.calls.map(([streams]) => streams.length)).toEqual([1, 3, 3]);
  });

  test.each([
    ['fails', () => Promise.reject(new Error('gone'))],
    ['never answers', () => new Promise(() => {})],
  ])('goes by loudness when the model %s', async (_name, detect) => {
    const windows = [];
    const detector = new Detectors(detect, () => {}).open((window) => windows.push(window));
    feed(detector, tones([440], 960));
    feed(detector, new Int16Array(9600), 960);
    await settled();
    expect(windows.slice(0, 60)).toEqual(
      Array.from({ length: 60 }, (_, index) => ({ at: 32 * index, durationMs: 32, speech: index < 30 })),
    );
  });
});

describe('an utterance heard offline', () => {
  const [speech, quiet] = [tones([440], 500), new Int16Array(1600)];

  function begin(answer = async (samples) => ({ text: `${samples.length / 8} ms` })) {
    const hear = vi.fn(answer);
    const told = [];
    const events = {
      onWords: ({ kind, text, pause }) => told.push([kind, text, pause]),
      onFailed: (...why) => told.push(why),
    };
    const recogniser = new OfflineRecogniser(hear, events);
    recogniser.begin(1, menuOf('news'));
    const add = (...pieces) => pieces.map((piece) => recogniser.audio(1, piece));
    return { recogniser, hear, told, add };
  }

  test('is heard once, at its pause, if only quiet follows', async () => {
    const { recogniser, hear, told, add } = begin();
    add(speech, quiet);
    recogniser.pause(1, 7);
    await settled();
    add(quiet);
    recogniser.end(1);
    await settled();
    expect(told).toEqual([
      ['interim', '700 ms', 7],
      ['final', '700 ms', undefined],
    ]);
    expect(hear).toHaveBeenCalledOnce();
  });

  test('early endpointing splits an answer: speech after a pause is heard with what came before', async () => {
    const { recogniser, hear, told, add } = begin();
    add(speech, quiet);
    recogniser.pause(1, 7);
    add(speech);
    recogniser.end(1);
    await settled();
    expect(told).toEqual([['final', '1200 ms', undefined]]);
    expect(hear.mock.calls[0][2].aborted).toBe(true);
  });

  test('costs no more than its length, however often a long message pauses', async () => {
    const { recogniser, told, add } = begin();
    for (const pause of [1, 2, 3]) {
      add(...Array(10).fill(speech), quiet);
      recogniser.pause(1, pause);
    }
    recogniser.end(1);
    await settled();
    expect(told).toEqual([['final', '5200 ms 5200 ms 5200 ms', undefined]]);
  });

  test('reports one failure, and nothing once cancelled', async () => {
    const [failing, cancelled] = [begin(() => Promise.reject(new Error('overloaded'))), begin()];
    for (const { recogniser, add } of [failing, cancelled]) {
      add(speech);
      recogniser.pause(1, 1);
      recogniser.end(1);
    }
    cancelled.recogniser.cancel(1);
    await settled();
    expect([failing.told, cancelled.told]).toEqual([[[1, 'overloaded']], []]);
  });
});
