import { setTimeout as sleep } from 'node:timers/promises';
import { cpuMeter } from './parts/cpu.js';
import { runCrowd } from './parts/crowd.js';
import { median, ms, percentile, verdict } from './parts/figures.js';
import { startBenchLine } from './parts/line.js';
import { spokenWords } from './parts/words.js';

const CALLS = Number(process.env.CALLS ?? 20);

/** Recorded calls that say a menu word every 8 s to the offline recogniser. This process is the load. */
export async function benchSpeechLoad() {
  const words = await spokenWords();
  const { cluster, gateway, worker } = await startBenchLine();
  try {
    const { times, dropped, underruns, seen } = await runCrowd(
      gateway.url,
      { count: CALLS, rampMs: 8000, holdMs: 64_000 },
      (caller, number) => caller.listening().then(() => caller.timeWord(words[number % words.length])),
      async (_callers, until) => {
        const cpu = cpuMeter({
          gateway: gateway.pid,
          worker: worker.pid,
          Temporal: cluster.temporal.pid(),
          load: process.pid,
        });
        return sleep(until - performance.now()).then(cpu);
      },
    );
    const p95 = percentile(times, 0.95);
    console.log(`${CALLS} calls, ${times.length} words, ${dropped} dropped, ${underruns} playout underruns.`);
    console.log(
      `End of speech to first frame: median ${ms(median(times))} ms, p95 ${ms(p95)} ms. Under 900 ms: ${verdict(p95 < 900)}.`,
    );
    console.log(`Cores used: ${seen}.`);
  } finally {
    await cluster.stop();
  }
}
