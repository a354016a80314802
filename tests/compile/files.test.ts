import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findFlows, loadFlow } from '../../preflow/flow-files.js';
import { scratchFolder } from '../support/folders.js';
import { flowOf, problemsOf } from '../support/problems.js';
import { riff } from '../support/riff.js';

const TOOLS = `
import { defineTool, z } from 'riff-voice';
import { LIMIT } from './lib/limit.js';
export const order = defineTool({
  input: z.object({ item: z.enum(['tea', 'jam']), count: z.int().max(LIMIT), zip: z.string().optional() }),
  run: () => ({}),
});`;
const ordering = (args, tool = 'module: ./tools.ts') => ({
  'flow.yaml': flowOf(`  a: { do: order, with: ${args}, next: done }`, `tools: { order: { ${tool} } }`),
  'tools.ts': TOOLS,
  'lib/limit.ts': 'export const LIMIT = 5;',
});
const GOOD = '{ item: tea, count: "{{ visits.a }}" }';
const messagesOf = async (files) => (await loadFlow(scratchFolder(files))).problems.map(({ message }) => message);

describe('loading a flow', () => {
  test('lists its files, and its version follows their content and not their place', async () => {
    const [one, same, edited] = [
      await loadFlow(scratchFolder(ordering(GOOD))),
      await loadFlow(scratchFolder(ordering(GOOD))),
      await loadFlow(scratchFolder({ ...ordering(GOOD), 'lib/limit.ts': 'export const LIMIT = 6;' })),
    ];
    expect(one.files).toEqual(['flow.yaml', 'lib/limit.ts', 'tools.ts']);
    expect(same.plan.version).toBe(one.plan.version);
    expect(edited.plan.version).not.toBe(one.plan.version);
  });

  test('takes in the data that its tools name and that it lists, and nothing hidden or outside', async () => {
    const files = ordering(GOOD);
    const { files: found } = await loadFlow(
      scratchFolder({
        ...files,
        'flow.yaml': `${files['flow.yaml']}\nfiles: [maps]`,
        'lib/limit.ts':
          "export const LIMIT = 5; export const data = (n) => ['stock.csv', `samples/$" +
          "{n}.json`, '.env', '../', './'];",
        ...Object.fromEntries(
          ['stock.csv', 'samples/a.json', 'maps/deep/b.txt', 'maps/.key', '.env', 'notes.txt'].map((name) => [
            name,
            '',
          ]),
        ),
      }),
    );
    expect(found).toEqual(['flow.yaml', 'lib/limit.ts', 'maps/deep/b.txt', 'samples/a.json', 'stock.csv', 'tools.ts']);
  });

  test("checks `with` against the tool's input", async () => {
    expect(await messagesOf(ordering('{ item: ham, cuont: 1, zip: 94110 }'))).toEqual([
      '"order" wants "item" to be one of tea, jam.',
      '"order" takes no "cuont". Did you mean "count"?',
      '"order" wants "zip" to be text. Put it in quotes.',
      '"order" needs "count". Add it under "with".',
    ]);
    expect(await messagesOf(ordering('{ item: tea, count: 9 }'))).toEqual(['"order" wants "count" to be at most 5.']);
  });

  test('checks the type of an amount, a code or an address that is passed whole', async () => {
    const files = ordering('{ item: "{{ slots.ref }}", count: "{{ slots.owed }}", zip: "{{ slots.home }}" }');
    const slots = 'slots: { ref: { type: code }, owed: { type: money }, home: { type: address } }';
    expect(await messagesOf({ ...files, 'flow.yaml': `${files['flow.yaml']}\n${slots}` })).toEqual([
      '"order" wants "count" to be a whole number. An amount of money is a number, which may have cents.',
      '"order" wants "zip" to be text.',
    ]);
  });

  test.each([
    ['a missing module', ordering(GOOD, 'module: ./gone.ts'), 'does not exist'],
    ['a missing export', ordering(GOOD, 'module: ./tools.ts, export: oder'), 'It exports order'],
    [
      'a missing recording',
      { 'flow.yaml': flowOf('  a: { say: { file: hi.wav, text: Hi. }, next: done }') },
      'no file "./hi.wav"',
    ],
    [
      'a recording of another kind',
      { 'flow.yaml': flowOf('  a: { say: { file: hi.wav, text: Hi. }, next: done }'), 'hi.wav': 'ID3' },
      'not a WAV',
    ],
    [
      'another encoding',
      { 'flow.yaml': Buffer.from(flowOf('  a: { say: Café., next: done }'), 'latin1') },
      'Save it as UTF-8',
    ],
    ['an empty folder', {}, 'no file "flow.yaml"'],
  ])('names %s', async (_title, files, says) => {
    expect(await messagesOf(files)).toEqual([expect.stringContaining(says)]);
  });

  test('the example flows have no problem', async () => {
    const flows = findFlows('flows');
    expect(flows.length).toBeGreaterThan(0);
    for (const flow of flows) expect((await loadFlow(flow)).problems).toEqual([]);
  });
});

describe('riff check', () => {
  const check = (...args) => riff(['check', ...args]);

  test('exits 1 on an error, and prints one JSON value', async () => {
    const folder = scratchFolder({ 'flow.yaml': flowOf('  a: { next: dnoe }') });
    const { status, stdout } = await check(folder, '--json');
    expect(status).toBe(1);
    expect(JSON.parse(stdout)).toEqual({
      problems: [
        {
          severity: 'error',
          rule: 'unknown-target',
          message: expect.any(String),
          file: join(folder, 'flow.yaml'),
          line: 5,
        },
      ],
    });
  });

  test("also checks the project's riff.yaml", async () => {
    const { status, stdout } = await check(
      scratchFolder({ 'flow.yaml': flowOf('  a: { next: done }'), 'riff.yaml': 'modles: {}' }),
    );
    expect([status, stdout]).toEqual([1, expect.stringMatching(/riff\.yaml:1: error: .*models/)]);
  });

  test('exits 0 on a warning, and 2 when there is no flow', async () => {
    const { status, stdout } = await check(
      scratchFolder({ 'flow.yaml': flowOf('  a: { next: done }\n  b: { next: done }') }),
    );
    expect([status, stdout]).toEqual([0, expect.stringMatching(/flow\.yaml:6: warning: .*\n.*0 errors, 1 warning\./)]);
    expect((await check(join(scratchFolder(), 'nothing.yaml'))).status).toBe(2);
  });
});

test.each(['flow-language', 'after-call', 'dictation', 'writing-playbooks'])(
  'the whole examples in docs/%s.md have no problem',
  (page) => {
    const blocks = [...readFileSync(`docs/${page}.md`, 'utf8').matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text);
    const whole = blocks.filter((text) => /^(riff|journeys):/m.test(text));
    expect(whole.length).toBeGreaterThan(0);
    expect(whole.flatMap((text) => problemsOf(text))).toEqual([]);
  },
);
