import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentLogger } from '../../adapters/logger.js';
import { readScenario } from '../../simulator/scenarios/file.js';
import { runScenario } from '../../simulator/scenarios/run.js';
import { scratchFolder } from '../support/folders.js';
import { riff } from '../support/riff.js';

const PROJECT = {
  'flow.yaml': `
riff: 1
name: notes
start: ask
tools: { keep: { module: ./tools.ts } }
states:
  ask: { collect: { note: { type: text, ask: "Note?" } }, next: keep }
  keep: { do: keep, with: { note: "{{ slots.note }}" }, next: done, on_failure: done }
  done: { end: completed, say: "Kept {{ slots.note }}. Bye." }
`,
  'tools.ts': `
import { defineBackend } from 'riff-voice';
const store = defineBackend('store', () => { throw new Error('The real store was used.'); });
export const keep = ({ note }, { use }) => use(store).keep(note);
`,
  'adapter.ts': `
import { defineAdapter } from 'riff-voice';
export default defineAdapter({
  open({ record }) {
    const notes = [];
    const keep = (note) => { record({ operation: 'keep', object_id: notes.push(note) }); return {}; };
    return { backends: { store: { keep } }, state: () => ({ notes }) };
  },
});
`,
};
const scenario = (steps: string) =>
  `schema: riff_stateful_scenario_v1\nflow: .\nadapter: ./adapter.ts\nsteps:\n${steps}`;
const fileWith = (steps: string) => join(scratchFolder({ ...PROJECT, 'one.yaml': scenario(steps) }), 'one.yaml');

test('riff scenario writes five reports for each file, shows a failure, and keeps words as text', async () => {
  const cwd = scratchFolder({
    ...PROJECT,
    'good.yaml': scenario(
      '  - call: ["say:<script>a|b"]\n  - call: [say: second]\n    expect: { backend.notes: ["<script>a|b", second] }',
    ),
    'bad.yaml': scenario(
      '  - name: Wrong\n    call: [say:one]\n    expect: { slots.note: two }\n  - call: [say:never]',
    ),
    'broken.yaml': scenario('  - cal: []'),
  });
  const { status, stdout } = await riff(['scenario', 'good.yaml', 'bad.yaml', 'broken.yaml', '--out', 'out'], { cwd });
  const report = (name) => readFileSync(join(cwd, 'out', name), 'utf8');
  const lines = (name) =>
    report(name)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));

  expect(status).toBe(1);
  expect(stdout).toContain('bad.yaml:5: Step 1: Wrong\n  Expected: slots.note is "two"\n  Actual:   "one"');
  expect(stdout).toMatch(/broken\.yaml:5: .*Did you mean "call"/);
  expect(readdirSync(join(cwd, 'out/good'))).toEqual([
    'events.jsonl',
    'quality.html',
    'quality.json',
    'quality.md',
    'trace.jsonl',
  ]);
  expect(lines('good/events.jsonl')).toMatchObject(
    [1, 2].map((n) => ({
      seq: n,
      object_id: n,
      call_id: `call-${n}`,
      operation_id: expect.stringContaining(`call-${n}-`),
    })),
  );
  expect(lines('good/trace.jsonl')).toMatchObject([
    { type: 'step' },
    { caller_steps: ['say:second'] },
    { type: 'check', passed: true },
  ]);
  expect(JSON.parse(report('bad/quality.json'))).toMatchObject({ passed: false, steps_not_run: 1 });
  expect(report('good/quality.html')).toContain('&lt;script&gt;');
  expect(report('good/quality.html') + report('good/quality.md')).not.toContain('<script>');
});

test.each([
  ['spoken: { contains: "kept milk. bye" }', true],
  ['spoken: { excludes: [eggs, milk] }', false],
  ['path: { contains: kee }', false],
  ['path: [ask, keep, done]', true],
  ['backend: { contains: { notes: [milk] } }', true],
  ['backend.nots: { excludes: milk }', false],
  ['backend.notes | length: "1"', false],
])('%s passes: %s', async (assertion, passed) => {
  const file = fileWith(`  - call: [say:milk]\n    expect:\n      ${assertion}`);
  expect((await runScenario(await readScenario(file), { logger: silentLogger })).passed).toBe(passed);
});

test('a step that the call ended before is a failure', async () => {
  const file = fileWith('  - call: [say:milk, press:1]\n    expect: { outcome: completed }');
  const { steps } = await runScenario(await readScenario(file), { logger: silentLogger });
  expect(steps[0].checks[0]).toMatchObject({ passed: false, actual: ['press:1'] });
});

test.each([
  ['  - call: [say:milk]', /would prove nothing/],
  ['  - call: [push:1]\n    expect: { outcome: x }', /one\.yaml:5: .*not a step/],
  ['  - call: []\n    expect: { outcom: x }', /one\.yaml:6: .*no "outcom"/],
  ['  - call: []\n    expect: { outcome: { equals: x } }', /one\.yaml:6: .*Unknown key "equals"/],
])('a mistake is named with its line (%#)', (steps, message) =>
  expect(readScenario(fileWith(steps))).rejects.toThrow(message),
);

const runWith = async (tools: string) => {
  const file = fileWith(`  - call: [say:one]\n    expect: { outcome: completed }\n    tools: { ${tools} }`);
  return runScenario(await readScenario(file), { logger: silentLogger });
};

test.each([
  ['kep: [{ value: 1 }]', /one.yaml:7: .*Did you mean "keep"/],
  ['later.keep: [{ value: 1 }]', /one.yaml:7: .*Did you mean "keep"/],
  ['transfer: [{ fails: failed }]', /one.yaml:7: .*"callees"/],
  ['keep: [{ fails: taken }]', /failed, not_started or unknown/],
])('the fixed answers %s are refused', (tools, message) => expect(runWith(tools)).rejects.toThrow(message));

test('a tool whose fixed answers run out fails the step, and does not run', async () => {
  const { passed, events, steps } = await runWith('keep: []');
  expect([passed, events, steps[0].checks[0].subject]).toEqual([false, [], 'tools.keep']);
});

test('a fixed failure has its code and message', async () => {
  const { steps } = await runWith('keep: [{ fails: failed, code: taken, message: Gone. }]');
  expect(steps[0].call?.state.errors.keep).toMatchObject({ code: 'taken', message: 'Gone.' });
});
