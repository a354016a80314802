import { setTimeout as sleep } from 'node:timers/promises';
import { packagePath } from '../../adapters/package-paths.js';
import { formatTable } from '../../cli/output.js';
import { metric, verdict } from './parts/figures.js';
import { startBenchLine, TimedCaller } from './parts/line.js';

const CALLS = 2000;
const READ_EVERY = 400;
const AT_ONCE = 8;
/** A leak of one call's state would be several times this. */
const FLAT_BYTES_PER_CALL = 2000;

async function shortCall(url: string) {
  const caller = await TimedCaller.ring(url);
  await caller.line.until(() => caller.line.status);
  await caller.timeKey('1');
  await sleep(300);
  await caller.hangUp();
}

/** The gateway's memory after a full collection, as short recorded calls come and go. Nothing archives them meanwhile. */
export async function benchMemory() {
  const gatewayEnv = {
    NODE_OPTIONS: `--import ${JSON.stringify(packagePath('tests/bench/parts/collect-on-signal.mjs'))}`,
  };
  const { cluster, gateway } = await startBenchLine({ workerArgs: ['--only', 'live'], gatewayEnv });
  try {
    const readings = [];
    for (let done = READ_EVERY; done <= CALLS; done += READ_EVERY) {
      let left = READ_EVERY;
      const lane = async () => {
        while (left-- > 0) await shortCall(gateway.url);
      };
      await Promise.all(Array.from({ length: AT_ONCE }, lane));
      while ((await metric(gateway.url, 'riff_calls_live')) > 0) await sleep(200);
      process.kill(gateway.pid, 'SIGUSR2');
      const [, heap, resident] = await gateway.waitFor(/collected (\d+) (\d+)/);
      readings.push({ done, heap: Number(heap), resident: Number(resident) });
    }
    const mb = (bytes: number) => (bytes / 1e6).toFixed(1);
    console.log(
      formatTable([
        ['Calls', 'Heap and buffers MB', 'Resident MB'],
        ...readings.map(({ done, heap, resident }) => [String(done), mb(heap), mb(resident)]),
      ]),
    );
    const growth = (readings.at(-1).heap - readings[0].heap) / (CALLS - READ_EVERY);
    console.log(`Growth for each call: ${growth.toFixed(0)} bytes. Flat: ${verdict(growth < FLAT_BYTES_PER_CALL)}.`);
  } finally {
    await cluster.stop();
  }
}
