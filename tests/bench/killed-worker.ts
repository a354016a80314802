import { browserCaller } from '../support/calls.js';
import { spawnRiff } from '../support/riff.js';
import { startStack } from '../support/stack.js';

const ROUNDS = 5;
const FILES = {
  'riff.yaml': 'recording: false',
  'tools.ts': `export const work = ({ dies }, { attempt }) => { if (dies && attempt === 1) process.kill(process.pid, 'SIGKILL'); };`,
  'flow.yaml': `
riff: 1
name: killed-worker
start: menu
tools: { work: { module: ./tools.ts, idempotent: true } }
states:
  menu:
    choose: Menu.
    options:
      plain: { key: 1, to: work, set: { dies: false } }
      dies: { key: 2, to: work, set: { dies: true } }
  work: { do: work, with: { dies: "{{ slots.dies }}" }, deadline: 30s, next: done }
  done: { end: completed, say: Done. }
`,
};

/** From a key to the state after its Do, with two workers, when the one that runs the tool dies in the middle of it. */
export async function killedWorker() {
  const stack = await startStack({ keysOnly: true, files: FILES });
  const workers = new Set<ReturnType<typeof spawnRiff>>();
  async function addWorker() {
    const worker = spawnRiff(['worker', '--only', 'live', '--data', stack.dataDir], {
      cwd: stack.folder,
      env: stack.env,
    });
    workers.add(worker);
    void worker.finished.then(() => workers.delete(worker));
    await worker.waitFor(/The worker is ready/);
  }
  async function timeDo(key: string) {
    const caller = await browserCaller([stack.url], 'killed-worker');
    await caller.listening();
    const pressedAt = performance.now();
    caller.line.press(key);
    await caller.line.until(() => caller.line.status?.state === 'done');
    const tookMs = performance.now() - pressedAt;
    if ((await caller.ended()) !== 'completed') throw new Error('The Do did not succeed.');
    return Math.round(tookMs);
  }

  try {
    await stack.worker.stop();
    const times = { undisturbed: [], 'worker killed': [] };
    for (let round = 0; round < ROUNDS; round++) {
      while (workers.size < 2) await addWorker();
      await timeDo('1');
      times.undisturbed.push(await timeDo('1'));
      times['worker killed'].push(await timeDo('2'));
    }
    const rows = Object.entries(times).map(([name, list]) => {
      const sorted = list.toSorted((a, b) => a - b);
      return [name, { 'median ms': sorted[Math.floor(ROUNDS / 2)], 'worst ms': sorted.at(-1) }];
    });
    console.table(Object.fromEntries(rows));
  } finally {
    await Promise.all([...workers].map((worker) => worker.stop('SIGKILL')));
    await stack.stop();
  }
}
