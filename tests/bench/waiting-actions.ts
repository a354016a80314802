import { setTimeout as sleep } from 'node:timers/promises';
import { actionStore } from '../../adapters/database/actions.js';
import { silentLogger } from '../../adapters/logger.js';
import { loadConfig } from '../../cli/config.js';
import { createContext } from '../../cli/context.js';
import { formatTable } from '../../cli/output.js';
import { ACTION_FORMAT } from '../../engine/actions/messages.js';
import { originFor } from '../../engine/actions/starts.js';
import { ENGINE_VERSION } from '../../engine/call/state.js';
import { ACTION_WORKFLOW, actionWorkflowId } from '../../workflows/names.js';
import { startBackend } from '../support/backend.js';
import { browserCaller } from '../support/calls.js';
import { startCluster } from '../support/cluster.js';
import { median, ms, verdict } from './parts/figures.js';

const WAITING = Number(process.env.BENCH_ACTIONS ?? 10_000);
const PROMISES = 10;
const TARGET_MS = 2000;
const STARTS_AT_ONCE = 10;
const DAY_MS = 86_400_000;

const FLOW = `
riff: 1
name: bench
start: menu
tools:
  book: { http: { method: POST, url: "{{ env.BACKEND }}/book" } }
states:
  menu: { choose: Menu., options: { book: { key: 1, to: book } } }
  book: { do: book, defer: true, next: more, on_failure: more }
  more: { choose: Promised., options: { bye: { key: 9, to: bye } } }
  bye: { end: completed }
`;

/** Half wait for a time, and half for an answer from staff. Gives once each has reached its wait. */
async function addWaiting(context, store, count: number): Promise<void> {
  const { client, queues } = await context.temporal();
  const served = await (await context.catalog()).answering('bench');
  const numbers = Array.from({ length: count }, (_, number) => number).values();
  async function startInTurn() {
    for (const number of numbers) {
      const work = number % 2 ? { tool: 'wait', args: { for: '2d' } } : { tool: 'ask_staff', args: { title: 'Go?' } };
      const action = { ...work, slots: {}, deadlineMs: 3 * DAY_MS, promisedBy: 'bench' };
      const call = { id: `waiting${number}`, from: null, to: null, direction: 'inbound', transport: 'browser' };
      const origin = originFor({ ...served, engine: ENGINE_VERSION, call, startedAt: Date.now(), slots: {} }, [action]);
      const request = { format: ACTION_FORMAT, id: `${call.id}-j1`, run: 1, action, origin };
      const options = { workflowId: actionWorkflowId(request), taskQueue: queues.background, args: [request] };
      await client.workflow.start(ACTION_WORKFLOW, options);
      // Calls would make them one by one, and not faster than a worker takes them up.
      while ((await store.events(request.id)).length < 3) await sleep(100);
      if ((number + 1) % 1000 === 0) console.error(`${number + 1} actions are waiting`);
    }
  }
  await Promise.all(Array.from({ length: STARTS_AT_ONCE }, startInTurn));
}

/** From the caller's hang-up until the staff queue shows the promise as done. */
async function timePromises(url: string, store): Promise<number[]> {
  const times = [];
  while (times.length < PROMISES) {
    const caller = await browserCaller([url], 'bench');
    await caller.press('1');
    await caller.listening();
    const hungUpAt = performance.now();
    caller.hangUp();
    while ((await store.find({ callId: caller.id }, 0, { limit: 1 }))[0]?.status !== 'done') await sleep(20);
    times.push(performance.now() - hungUpAt);
  }
  return times;
}

/** How soon a new promise is kept with no other action, and with `BENCH_ACTIONS` of them waiting. */
export async function benchWaitingActions() {
  const backend = await startBackend();
  const cluster = await startCluster(
    { 'flow.yaml': FLOW, 'riff.yaml': 'backup_transcript: true' },
    { BACKEND: backend.url },
  );
  const context = createContext(loadConfig({ dataDir: cluster.dataDir, env: cluster.env }), silentLogger);
  try {
    await cluster.addWorker();
    await cluster.publish();
    const { url } = await cluster.addGateway();
    const store = actionStore(await context.database());
    // The first round runs cold code, and loads the recogniser for transcripts.
    await timePromises(url, store);
    const alone = await timePromises(url, store);
    await addWaiting(context, store, WAITING);
    const crowded = await timePromises(url, store);
    const waiting = (await store.count('waiting', 0)) + (await store.count('needs_staff', 0));
    const row = (count: number, times: number[]) => [String(count), ms(median(times)), ms(Math.max(...times))];
    console.log(
      formatTable([['Actions waiting', 'Median ms', `Worst of ${PROMISES}`], row(0, alone), row(waiting, crowded)]),
    );
    console.log(`Ratio of medians: ${(median(crowded) / median(alone)).toFixed(2)}x`);
    console.log(`Each done within ${TARGET_MS} ms: ${verdict(Math.max(...crowded) <= TARGET_MS)}`);
  } finally {
    await context.close();
    await Promise.all([cluster.stop(), backend.stop()]);
  }
}
