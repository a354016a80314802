import { formatTable } from '../../cli/output.js';
import { planFrom } from '../support/plans.js';
import { median } from './parts/figures.js';

const RUNS = 7;

/** A ring of menus, questions, tools and lines. `salt` keeps the template cache from helping a later run. */
function flowWith(count, salt) {
  const states = Array.from({ length: count }, (_, n) => {
    const next = `s${(n + 1) % count}`;
    const body = [
      `choose: Pick., options: { onward: { key: 1, aliases: [carry on], to: ${next} }, finish: { key: 2, to: done } }`,
      `collect: { x${n}: { type: digits, length: 5, ask: Code? } }, next: ${next}`,
      `do: look, with: { code: "{{ slots.x${n - 1} }} ${salt}" }, next: ${next}, on_failure: done`,
      `say: "Found {{ results.s${n - 1}.name }} ${salt}.", next: [{ to: ${next}, clear: [x${n - 2}] }]`,
    ][n % 4];
    return `  s${n}: { ${body} }`;
  });
  const top = 'riff: 1\nname: ring\nstart: s0\ntools: { look: { module: ./tools.ts } }';
  return `${top}\nstates:\n${states.join('\n')}\n  done: { end: completed }`;
}

function medianMs(count) {
  const times = Array.from({ length: RUNS }, (_, run) => {
    const text = flowWith(count, `${count}-${run}`);
    const start = performance.now();
    planFrom(text);
    return performance.now() - start;
  });
  return median(times);
}

export async function benchCompile() {
  medianMs(400);
  const [small, large] = [medianMs(100), medianMs(1000)];
  const rows = [
    ['Compile and check', 'Median ms', 'Against 100 states'],
    ['100 states', small.toFixed(1), '1.0'],
    ['1,000 states', large.toFixed(1), (large / small).toFixed(1)],
  ];
  console.log(formatTable(rows));
}
