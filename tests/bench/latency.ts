import { execFileSync, fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { packagePath } from '../../adapters/package-paths.js';
import { formatTable } from '../../cli/output.js';
import { claimUpdate } from '../../workflows/messages.js';
import { callWorkflowId } from '../../workflows/names.js';
import { median, ms, percentile, verdict } from './parts/figures.js';
import { startBenchLine, TimedCaller } from './parts/line.js';
import { spokenWords } from './parts/words.js';

const ROUNDS = { warmUp: 100, timed: 400 };
/** Each server takes its turn in a round, so that all meet the same machine. It also keeps under the key-rate limit. */
const BETWEEN_KEYS_MS = 60;
const WORD_ROUNDS = 3;

async function rival(script: string) {
  const child = fork(packagePath(`tests/bench/${script}`));
  const [port] = await once(child, 'message');
  return { child, caller: new TimedCaller(`http://127.0.0.1:${port}`, '/') };
}

/** The order rotates, so that none always follows another's background work. */
async function timeInTurn(attempts: (() => Promise<number>)[]): Promise<number[][]> {
  const times = attempts.map(() => []);
  for (let round = 0; round < ROUNDS.warmUp + ROUNDS.timed; round++) {
    const stride = round % 2 === 0 ? 1 : attempts.length - 1;
    for (let turn = 0; turn < attempts.length; turn++) {
      const index = (round + turn * stride) % attempts.length;
      const took = await attempts[index]();
      if (round >= ROUNDS.warmUp) times[index].push(took);
      await sleep(BETWEEN_KEYS_MS);
    }
  }
  return times;
}

/** An Update that the call's workflow answers at once and that changes nothing: a claim by an older line. */
async function timeRoundTrip({ client }, id: string): Promise<number> {
  const from = performance.now();
  await client.workflow
    .getHandle(callWorkflowId(id))
    .executeUpdate(claimUpdate, { args: [{ id: randomUUID(), connectedAt: 0 }] });
  return performance.now() - from;
}

/** Key to first audio frame at the caller's socket, against a bare server and LiveKit Agents; then end of speech to first frame. */
export async function benchLatency() {
  const livekitFolder = packagePath('tests/bench/livekit');
  if (!existsSync(`${livekitFolder}/node_modules`))
    execFileSync('npm', ['ci', '--ignore-scripts'], { cwd: livekitFolder, stdio: 'inherit' });
  const words = await spokenWords();
  const { cluster, gateway } = await startBenchLine();
  const rivals = [await rival('parts/floor-server.mjs'), await rival('livekit/server.mjs')];
  try {
    const riff = await TimedCaller.ring(gateway.url);
    await riff.listening();
    await riff.timeKey('1');
    const callers = [riff, ...rivals.map(({ caller }) => caller)];
    const [own, floor, livekit, trips] = await timeInTurn([
      ...callers.map((caller) => () => caller.timeKey('1', true)),
      () => timeRoundTrip(cluster, riff.id),
    ]);
    for (const { caller } of rivals) caller.line.close();
    const spoken = [];
    for (const word of Array.from({ length: WORD_ROUNDS }, () => words).flat())
      spoken.push(await riff.listening().then(() => riff.timeWord(word)));
    riff.line.close();

    const p99 = (times: number[]) => percentile(times, 0.99);
    const row = (name: string, times: number[]) => [
      name,
      ms(median(times)),
      ms(p99(times)),
      `${(median(times) / median(floor)).toFixed(2)}x`,
    ];
    const rows = [
      row('Bare ws server', floor),
      row('Riff', own),
      row('LiveKit Agents', livekit),
      row('Temporal round trip', trips),
    ];
    console.log(formatTable([['Key to first frame', 'Median ms', 'p99 ms', 'Median to floor'], ...rows]));
    for (const [name, of] of [
      ['Median', median],
      ['p99', p99],
    ] as const) {
      console.log(
        `${name} within twice the floor: ${verdict(of(own) <= 2 * of(floor))}. No slower than LiveKit: ${verdict(of(own) <= of(livekit))}.`,
      );
    }
    console.log(
      `Ten times better than a Temporal round trip: ${verdict(10 * median(own) <= median(trips))} (${(median(trips) / median(own)).toFixed(0)}x).`,
    );
    console.log(
      `End of a menu word to first frame: median ${ms(median(spoken))} ms, worst ${ms(Math.max(...spoken))} ms. Under 600 ms: ${verdict(median(spoken) < 600)}.`,
    );
  } finally {
    for (const { child } of rivals) child.kill();
    await cluster.stop();
  }
}
