import { setTimeout as sleep } from 'node:timers/promises';
import { formatTable } from '../../cli/output.js';
import { recordQuery } from '../../workflows/messages.js';
import { callWorkflowId } from '../../workflows/names.js';
import { median, ms } from './parts/figures.js';
import { startBenchLine, TimedCaller } from './parts/line.js';

const KEYS = 1500;
const COMPARED = 100;
const BETWEEN_KEYS_MS = 110;

/** Times each key at the socket, and in the first and last hundred until the workflow has applied it. */
async function pressKeys({ client }, url: string, count: number) {
  const caller = await TimedCaller.ring(url);
  await caller.listening();
  const run = client.workflow.getHandle(callWorkflowId(caller.id));
  const times = [];
  let seen = 0;
  let keysApplied = 0;
  for (let key = 1; key <= count; key++) {
    const pressedAt = performance.now();
    const socket = await caller.timeKey('1');
    while ((key <= COMPARED || key > count - COMPARED - 1) && keysApplied < key) {
      const { journal } = await run.query(recordQuery, { from: seen, limit: 200 });
      seen += journal.length;
      keysApplied += journal.filter(({ type }) => type === 'dtmf').length;
    }
    times.push({ socket, workflow: performance.now() - pressedAt });
    await sleep(Math.max(0, pressedAt + BETWEEN_KEYS_MS - performance.now()));
  }
  caller.line.close();
  return times;
}

/** The cost of an input at the start of a call, and after 1,500 of them. */
export async function benchLongCall() {
  const { cluster, gateway } = await startBenchLine({ workerArgs: ['--only', 'live'] });
  try {
    // Another call first, or the first hundred would be slow only for running cold code.
    await pressKeys(cluster, gateway.url, 3 * COMPARED);
    const times = await pressKeys(cluster, gateway.url, KEYS);
    const row = (name: string, measure: 'socket' | 'workflow') => {
      const [first, last] = [times.slice(0, COMPARED), times.slice(-COMPARED)].map((part) =>
        median(part.map((time) => time[measure])),
      );
      return [name, ms(first), ms(last), `${(last / first).toFixed(2)}x`];
    };
    console.log(
      formatTable([
        ['Median ms', 'First 100 keys', 'Last 100 of 1,500', 'Ratio'],
        row('To the first frame', 'socket'),
        row('Until the workflow has it', 'workflow'),
      ]),
    );
  } finally {
    await cluster.stop();
  }
}
