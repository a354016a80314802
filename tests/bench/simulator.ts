import { formatTable } from '../../cli/output.js';
import { fuzz } from '../../simulator/faults/trial.js';
import { PLANTED_BUGS, withPlanted } from '../simulator/planted-bugs.js';
import { spaceChannel } from '../simulator/space-channel.js';

const CALLS = 2000;
const STARTS = 11;

/** Calls a second with faults and invariants on, then how many calls each planted bug takes to catch. */
export async function benchSimulator() {
  const setup = await spaceChannel();
  await fuzz(setup, 1_000_000, 300);
  const began = performance.now();
  const { calls, virtualMs, failure } = await fuzz(setup, 1, CALLS);
  const tookMs = performance.now() - began;
  if (failure) throw new Error(`Seed ${failure.seed} broke an invariant: ${failure.violation.message}`);
  const pace = `${Math.round((calls / tookMs) * 1000)} calls a second on one thread (target 200)`;
  console.log(
    `${pace}; ${Math.round(virtualMs / calls / 1000)} s a call, ${Math.round(virtualMs / tookMs)} times real time\n`,
  );

  const rows = [['Planted bug', 'Calls to catch: median', 'most', 'First caught by']];
  for (const planted of PLANTED_BUGS) {
    const hunts = [];
    for (let start = 0; start < STARTS; start++) {
      hunts.push(await withPlanted(planted, () => fuzz(setup, 1 + start * 10_000, 10_000)));
    }
    const counts = hunts.map((found) => (found.failure ? found.calls : Infinity)).sort((a, b) => a - b);
    const invariants = new Set(hunts.map((found) => found.failure?.violation.invariant));
    rows.push([planted.fault, String(counts[STARTS >> 1]), String(counts.at(-1)), [...invariants].join(', ')]);
  }
  console.log(formatTable(rows));
}
