import { setTimeout as sleep } from 'node:timers/promises';
import { createActionQueue } from '../../postflow/actions/queue.js';
import { startBackend } from '../support/backend.js';
import { browserCaller } from '../support/calls.js';
import { spawnRiff } from '../support/riff.js';
import { startStack } from '../support/stack.js';

const FILES = {
  'riff.yaml': 'recording: false',
  'flow.yaml': `
riff: 1
name: promises
start: menu
tools:
  safe: { http: { method: POST, url: "{{ env.BACKEND }}/safe" }, idempotent: true }
  once: { http: { method: POST, url: "{{ env.BACKEND }}/once" } }
defaults: { no_input_after: 5m }
states:
  menu:
    choose: Menu.
    options: { safe: { key: 1, to: safe }, flow: { key: 2, to: flow }, once: { key: 3, to: once } }
  safe: { do: safe, defer: true, with: { effect: "{{ call.id }}" }, next: promised, on_failure: sorry }
  once: { do: once, defer: true, with: { effect: "{{ call.id }}" }, next: promised, on_failure: sorry }
  flow: { flow: ./steps.yaml, defer: true, next: promised, on_failure: sorry }
  promised: { end: promised }
  sorry: { end: not_promised }
`,
  'steps.yaml': `
riff: 1
name: steps
start: first
tools:
  safe: { http: { method: POST, url: "{{ env.BACKEND }}/safe" }, idempotent: true }
states:
  first: { do: safe, with: { effect: "{{ call.id }} first" }, next: pause }
  pause: { do: wait, with: { for: 100ms }, next: second }
  second: { do: safe, with: { effect: "{{ call.id }}" }, next: finished }
  finished: { end: finished }
`,
};
const CALLERS_AT_ONCE = 4;
/** Only there to catch a hang. */
const SETTLE_MS = 20 * 60_000;

/** Fails every third request, half of those after acting. `/safe` honours its key; `/once` acts on every request. */
async function startFlakyBackend(onActed) {
  const effects = new Map<string, number>();
  const keys = new Set();
  let count = 0;
  const backend = await startBackend(async ({ url, key, json }, response) => {
    const failure = ++count % 3 === 0 ? (count / 3) % 4 : undefined;
    if (failure === 0) return [503];
    if (failure === 2) return [500];
    if (url === '/once' || !keys.has(key)) effects.set(json.effect, (effects.get(json.effect) ?? 0) + 1);
    keys.add(key);
    await onActed(keys.size);
    if (failure === 1) return void response.destroy();
    return [failure === 3 ? 504 : 200];
  });
  return { ...backend, effects };
}

/**
 * Real calls make promises while the worker and the Temporal server are killed in turn. Each kill comes at the worst
 * moment: the backend has acted, and has not yet answered.
 */
export async function faultRun({ promises, kills }: { promises: number; kills: number }) {
  const killed = { worker: 0, temporal: 0 };
  let restarting: Promise<unknown> | undefined;
  const backend = await startFlakyBackend(async (acted) => {
    const done = killed.worker + killed.temporal;
    if (restarting || done === kills || acted < ((done + 1) * promises) / (kills + 1)) return;
    const victim = done % 2 === 0 ? 'worker' : 'temporal';
    killed[victim]++;
    const dying = victim === 'worker' ? worker.stop('SIGKILL') : stack.temporal.kill();
    restarting = dying.then(victim === 'worker' ? startWorker : stack.temporal.restart).then(() => {
      restarting = undefined;
    });
    await dying;
  });
  const stack = await startStack({ keysOnly: true, temporal: 'own', files: FILES, env: { BACKEND: backend.url } });
  let worker;
  async function startWorker() {
    worker = spawnRiff(['worker', '--data', stack.dataDir], { cwd: stack.folder, env: stack.env });
    await worker.waitFor(/The worker is ready/);
  }

  try {
    await Promise.all([stack.worker.stop(), startWorker()]);
    const queue = createActionQueue({ database: await stack.context.database(), temporal: stack.context.temporal });
    const calls = await makePromises(stack, promises, () => restarting);
    const promised = calls.filter(({ outcome }) => outcome === 'promised');
    let endings = new Map();
    for (const giveUpAt = Date.now() + SETTLE_MS; Date.now() < giveUpAt; await sleep(500)) {
      endings = new Map(
        (await queue.list({ limit: 1000 }))
          .filter(({ kind }) => kind === 'action')
          .map((entry) => [entry.callId, entry.status]),
      );
      if (promised.every(({ id }) => ['done', 'failed'].includes(endings.get(id)))) break;
    }
    const done = promised.filter(({ id }) => endings.get(id) === 'done' && backend.effects.has(id));
    // Only a tool that is not idempotent has an excuse for needing a person.
    const withStaff = promised.filter(({ id, key }) => endings.get(id) === 'failed' && key === '3');
    return {
      calls: calls.length,
      promised: promised.length,
      done: done.length,
      withStaff: withStaff.length,
      lost: promised.length - done.length - withStaff.length,
      doubled: [...backend.effects.values()].filter((times) => times > 1).length,
      requests: backend.requests.length,
      workerKills: killed.worker,
      temporalKills: killed.temporal,
    };
  } finally {
    await restarting;
    await worker?.stop('SIGKILL');
    await Promise.all([stack.stop(), backend.stop()]);
  }
}

/** A caller who was told "sorry" holds no promise, so another calls. New calls wait for a restart; live ones do not. */
async function makePromises(stack, wanted: number, restarting) {
  const calls = [];
  const callInTurn = async () => {
    while (calls.filter(({ outcome }) => outcome === undefined || outcome === 'promised').length < wanted) {
      if (calls.length > 5 * wanted) throw new Error('Too few calls end in a promise.');
      const call = { key: String((calls.length % 3) + 1) };
      calls.push(call);
      await restarting();
      const caller = await browserCaller([stack.url], 'promises');
      await caller.press(call.key);
      Object.assign(call, { id: caller.id, outcome: await caller.ended() });
    }
  };
  await Promise.all(Array.from({ length: CALLERS_AT_ONCE }, callInTurn));
  return calls;
}
