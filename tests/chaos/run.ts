// Usage: npm run chaos [-- FAULT...]
import { formatTable, note } from '../../cli/output.js';
import { deploy } from './deployment.js';
import { FAULTS } from './faults.js';
import { runTrial } from './trial.js';

const SIZE = { calls: Number(process.env.CALLS ?? 50), outageMs: 20_000, marginMs: 10_000 };
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(FAULTS, name));
if (unknown) {
  note(`There is no fault "${unknown}". There are: ${Object.keys(FAULTS).join(', ')}.`);
  process.exit(2);
}

const seconds = (ms?: number) => (ms === undefined ? '-' : (ms / 1000).toFixed(2));
const rows = [
  [
    'Fault',
    'Builds',
    'Mixed',
    'Dropped',
    'Jobs',
    'Lost',
    'Doubled',
    'Told sorry',
    'Longest silence s',
    'In a menu s',
    'Slowest Do s',
    'Resumed s: browser',
    'phone',
  ],
];
const deployment = await deploy();
let failed = false;
try {
  for (const name of asked.length > 0 ? asked : Object.keys(FAULTS)) {
    note(`${name}, with ${SIZE.calls} calls...`);
    await FAULTS[name].prepare?.(deployment);
    const { builds, mixed, dropped, jobs, lost, doubled, losses, refused, silenceMs, menuSilenceMs, doMs, resumedMs } =
      await runTrial(deployment, [FAULTS[name]], SIZE);
    for (const loss of losses) note(`Lost: ${JSON.stringify(loss)}`);
    await FAULTS[name].repair?.(deployment);
    const resumed = name === 'kill-gateway' ? [resumedMs.browser, resumedMs.phone] : [undefined, undefined];
    rows.push([
      name,
      ...[builds, mixed, dropped, jobs, lost, doubled, refused].map(String),
      ...[silenceMs, menuSilenceMs, doMs, ...resumed].map(seconds),
    ]);
    failed ||= mixed + dropped + lost + doubled > 0 || silenceMs > (FAULTS[name].silenceMs ?? Infinity);
  }
} finally {
  console.log(formatTable(rows));
  await deployment.stop();
}
process.exit(failed ? 1 : 0);
