import { setTimeout as sleep } from 'node:timers/promises';
import { recordQuery } from '../../workflows/messages.js';
import { callWorkflowId } from '../../workflows/names.js';
import { cpuMeter, yieldCpu } from './parts/cpu.js';
import { runCrowd } from './parts/crowd.js';
import { median, metric, ms, percentile, verdict } from './parts/figures.js';
import { startBenchLine, TimedCaller } from './parts/line.js';

const CALLS = Number(process.env.CALLS ?? 200);
const PROBE_EVERY_MS = 100;

/** From a key until the workflow has applied it, on one more call, by asking the workflow again and again. */
async function workflowLags({ client }, probe: TimedCaller, until: number): Promise<number[]> {
  const run = client.workflow.getHandle(callWorkflowId(probe.id));
  const lags = [];
  for (let seen = 0; performance.now() < until; await sleep(3000)) {
    const pressedAt = performance.now();
    probe.line.press('1');
    for (let applied = false; !applied; await sleep(PROBE_EVERY_MS)) {
      const { journal } = await run.query(recordQuery, { from: seen, limit: 100 });
      seen += journal.length;
      applied = journal.some(({ type }) => type === 'dtmf');
      if (applied) lags.push(performance.now() - pressedAt);
    }
  }
  return lags;
}

/** Recorded calls that stream a silent microphone and press a key every 8 s. This process is the load. */
export async function benchKeypadLoad() {
  const { cluster, gateway, worker } = await startBenchLine({ settings: `gateway: { max_calls: ${CALLS + 1} }` });
  try {
    if (!process.env.EQUAL_SHARES) for (const pid of [worker.pid, cluster.temporal.pid()]) yieldCpu(pid);
    const resident = () => metric(gateway.url, 'process_resident_memory_bytes');
    const idleBytes = await resident();
    const { times, dropped, underruns, seen } = await runCrowd(
      gateway.url,
      { count: CALLS, rampMs: CALLS * 200, holdMs: 64_000 },
      (caller, number) => caller.timeKey(String((number % 6) + 1)),
      async (_callers, until) => {
        const probe = await TimedCaller.ring(gateway.url);
        await probe.listening();
        const refused = await TimedCaller.ring(gateway.url).then(
          () => false,
          () => true,
        );
        const cpu = cpuMeter({
          gateway: gateway.pid,
          worker: worker.pid,
          Temporal: cluster.temporal.pid(),
          load: process.pid,
        });
        const lags = await workflowLags(cluster, probe, until);
        probe.line.close();
        return { lags, refused, cpu: cpu(), bytes: await resident() };
      },
    );
    const [p99, lag] = [percentile(times, 0.99), Math.max(...seen.lags)];
    const perCallMb = (seen.bytes - idleBytes) / CALLS / 1e6;
    console.log(
      `${CALLS} calls, ${times.length} keys, ${dropped} dropped. One call past capacity was ${seen.refused ? 'refused' : 'TAKEN'}.`,
    );
    console.log(
      `Key to first frame: median ${ms(median(times))} ms, p99 ${ms(p99)} ms. Under 50 ms: ${verdict(p99 < 50)}.`,
    );
    console.log(`Playout underruns: ${underruns}. None: ${verdict(underruns === 0)}.`);
    console.log(
      `The workflow is behind by: median ${ms(median(seen.lags))} ms, worst ${ms(lag)} ms. Under 2 s: ${verdict(lag < 2000)}.`,
    );
    console.log(
      `Gateway memory: ${(idleBytes / 1e6).toFixed(0)} MB idle, ${perCallMb.toFixed(2)} MB for each call. Under 2 MB: ${verdict(perCallMb < 2)}.`,
    );
    console.log(`Cores used: ${seen.cpu}.`);
  } finally {
    await cluster.stop();
  }
}
