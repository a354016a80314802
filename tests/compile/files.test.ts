import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { findFlows, loadFlow } from '../../adapters/flow-files.js';
import { flowOf } from '../support/problems.js';

const scratch = mkdtempSync(join(tmpdir(), 'riff-check-'));
afterAll(() => rmSync(scratch, { recursive: true }));

function folderWith(files) {
  const folder = mkdtempSync(join(scratch, 'flow-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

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
const messagesOf = async (files) => (await loadFlow(folderWith(files))).problems.map(({ message }) => message);

describe('loading a flow', () => {
  test('lists its files, and its version follows their content and not their place', async () => {
    const [one, same, edited] = [
      await loadFlow(folderWith(ordering(GOOD))),
      await loadFlow(folderWith(ordering(GOOD))),
      await loadFlow(folderWith({ ...ordering(GOOD), 'lib/limit.ts': 'export const LIMIT = 6;' })),
    ];
    expect(one.files).toEqual(['flow.yaml', 'lib/limit.ts', 'tools.ts']);
    expect(same.plan.version).toBe(one.plan.version);
    expect(edited.plan.version).not.toBe(one.plan.version);
  });

  test('takes in the data that its tools name and that it lists, and nothing hidden or outside', async () => {
    const files = ordering(GOOD);
    const { files: found } = await loadFlow(
      folderWith({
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
  const check = (...args) => spawnSync(process.execPath, ['bin/riff.js', 'check', ...args], { encoding: 'utf8' });

  test('exits 1 on an error, and prints one JSON value', () => {
    const folder = folderWith({ 'flow.yaml': flowOf('  a: { next: dnoe }') });
    const { status, stdout } = check(folder, '--json');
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

  test("also checks the project's riff.yaml", () => {
    const { status, stdout } = check(
      folderWith({ 'flow.yaml': flowOf('  a: { next: done }'), 'riff.yaml': 'modles: {}' }),
    );
    expect([status, stdout]).toEqual([1, expect.stringMatching(/riff\.yaml:1: error: .*models/)]);
  });

  test('exits 0 on a warning, and 2 when there is no flow', () => {
    const { status, stdout } = check(folderWith({ 'flow.yaml': flowOf('  a: { next: done }\n  b: { next: done }') }));
    expect([status, stdout]).toEqual([0, expect.stringMatching(/flow\.yaml:6: warning: .*\n.*0 errors, 1 warning\./)]);
    expect(check(join(scratch, 'nothing.yaml')).status).toBe(2);
  });
});
