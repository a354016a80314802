import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { openArchive } from '../../postflow/archive/archive.js';
import { startGemini } from '../stand-ins/gemini.js';
import { DEMO_FLOW, demoCalls } from '../support/dreaming.js';
import { riff } from '../support/riff.js';
import { startStack } from '../support/stack.js';
import { story } from '../support/story.js';
import { writeFiles } from '../support/write-files.js';

const inOrder = story();
let stack;
let gemini;
let demo;
const run = (args, input = '') =>
  riff([...args, '--data', stack.dataDir], { cwd: stack.folder, env: stack.env, input });
const json = async (args) => JSON.parse((await run([...args, '--json'])).stdout);
const flowText = () => readFileSync(demo.path, 'utf8');
const candidate = (words) => demo.candidates.find(({ title }) => title.includes(words));
const releases = async () => (await stack.context.releases()).history('simulated-shop');

beforeAll(async () => {
  gemini = await startGemini();
  const settings =
    'speech: { voice: offline, recogniser: offline }\nprices: { gemini-2.5-flash-lite: { input: 0.01, output: 0.01 } }';
  stack = await startStack({ keysOnly: true, env: gemini.env, files: { 'riff.yaml': settings } });
  demo = await json(['demo', '--calls', '200']);
}, 600_000);
afterAll(async () => {
  await stack?.stop();
  await gemini?.close();
});

describe('riff demo', () => {
  it('fills the data folder with calls that are plainly marked as simulated', async () => {
    const { calls } = await (await stack.api('/api/calls')).json();
    expect(calls[0]).toMatchObject({
      id: expect.stringMatching(/^simulated-/),
      simulated: true,
      transport: 'simulator',
    });
    expect(demo.quality.total).toMatchObject({ calls: 200, simulated: 200 });
    expect((await run(['quality'])).stdout).toMatch(/200 \(200 simulated\).*menu +.*invoice/s);
  });
});

describe('riff promote', () => {
  inOrder('shows the diff and the evidence, and changes nothing without a yes', async () => {
    const { status, stdout } = await run(['promote', candidate('"invoice"').id], 'no\n');
    expect(stdout).toMatch(
      /turns saved per call.*Replay is evidence only.*\+ +aliases: \[bill, payment, invoice\] # Callers/s,
    );
    expect([status, flowText(), await releases()]).toEqual([1, DEMO_FLOW, []]);
  });

  inOrder('puts the flow back when a scenario fails', async () => {
    const scenario =
      'schema: riff_stateful_scenario_v1\nflow: ..\nsteps: [{ call: [say:invoice], expect: { outcome: caller_hung_up } }]';
    writeFiles(join(stack.dataDir, 'demo'), { 'scenarios/unknown.yaml': scenario });
    const { status, stderr } = await run(['promote', candidate('"invoice"').id], 'yes\n');
    rmSync(join(stack.dataDir, 'demo/scenarios'), { recursive: true });
    expect([status, stderr]).toEqual([1, expect.stringContaining('A scenario failed')]);
    expect([flowText(), (await releases()).map(({ version }) => version)]).toEqual([DEMO_FLOW, [demo.version]]);
  });

  inOrder('tries a share of callers from the console, compares them, and then publishes to all', async () => {
    const { id } = candidate('"invoice"');
    const trial = await (await stack.api(`/api/candidates/${id}/promote`, { share: 0.25, confirm: true })).json();
    expect(trial).toMatchObject({ status: 'canary', promotion: { from_version: demo.version, share: 0.25 } });
    expect((await releases())[0]).toMatchObject({
      version: demo.version,
      canary: { version: trial.promotion.version, share: 0.25 },
    });
    expect((await run(['promote', candidate('order_number').id, '--yes'])).stderr).toContain('still on trial');

    const { context } = stack;
    const archive = openArchive({ blobs: await context.blobs(), database: await context.database() });
    for (const [index, version] of [demo.version, trial.promotion.version].entries()) {
      for await (const record of demoCalls(await (await context.versions()).planOf(version), 3 + index, 4000 + index))
        await archive.write({ record });
    }
    const { canary } = await json(['promote', id, '--show']);
    expect(canary).toMatchObject({ baseline: { calls: 3 }, canary: { calls: 4 }, verdict: 'not_enough_evidence' });

    expect((await json(['promote', id, '--yes'])).candidate.status).toBe('promoted');
    expect((await releases())[0]).toMatchObject({ action: 'publish', version: trial.promotion.version });
  });

  inOrder('is undone by a rollback, in the files too', async () => {
    expect(await json(['rollback', 'simulated-shop'])).toMatchObject({ version: demo.version });
    expect(flowText()).toBe(DEMO_FLOW);
  });
});

describe('riff dream --every', () => {
  inOrder('dreams on a Schedule, and publishes nothing', async () => {
    const before = await releases();
    const { schedule } = await json(['dream', demo.path, '--every', '1d']);
    const handle = stack.client.schedule.getHandle(schedule);
    const { action } = await vi.waitUntil(async () => (await handle.describe()).info.recentActions[0], {
      timeout: 60_000,
      interval: 200,
    });
    expect(await stack.client.workflow.getHandle(action.workflow.workflowId).result()).toMatchObject({ calls: 7 });
    await json(['dream', demo.path, '--every', 'off']);
    await expect(handle.describe()).rejects.toThrow();
    expect(await releases()).toEqual(before);
  });
});

describe('riff certify', () => {
  const inTurn = story();
  const flow = `riff: 1
name: sorting
start: menu
states:
  menu:
    choose: Which?
    fallback: model
    options: { odd: { key: 1, to: done }, even: { key: 2, to: done } }
  done: { end: completed }
`;
  const lines = Array.from({ length: 40 }, (_, n) =>
    JSON.stringify({ text: `item ${n}`, expect: n % 2 ? 'odd' : 'even' }),
  );
  const args = [
    'certify',
    'sorting.yaml',
    '--cases',
    'cases.jsonl',
    '--state',
    'menu',
    '--runs',
    '2',
    '--margin',
    '0.15',
    '--latency',
    '30s',
  ];
  beforeAll(() => {
    writeFiles(stack.folder, {
      'sorting.yaml': flow,
      'cases.jsonl': lines.join('\r\n'),
      'bad.jsonl': `${lines[0]}\n{"text": "x", "expect": "od"}`,
    });
    gemini.onVerdict = ({ text }) => ({ json: { option: Number(/\d+/.exec(text)[0]) % 2 ? 'odd' : 'even' } });
  });

  inTurn('stops at its spending cap, and certifies nothing on so little', async () => {
    const { spending, certifications } = await json([
      ...args,
      '--models',
      'gemini-2.5-flash-lite',
      '--max-spend',
      '0.0005',
    ]);
    expect(spending.requests).toBeGreaterThan(0);
    expect(spending.usd).toBeLessThanOrEqual(0.0005);
    expect(certifications[0]).toMatchObject({
      pick: null,
      models: [{ error: expect.stringContaining('cap') }, { status: 'not_enough_evidence' }],
    });
  });

  inTurn('writes the cheapest model that is no worse as a candidate, from authored cases', async () => {
    const { certifications, candidates, spending } = await json([
      ...args,
      '--models',
      'gemini-2.5-flash-lite,gemini-3.8-flash,gemini-2.5-flash',
    ]);
    expect(certifications[0].models.map(({ status }) => status)).toEqual([
      'present',
      'certified',
      'dearer',
      'not_enough_evidence',
    ]);
    expect(certifications[0].models[3].error).toContain('has no price');
    expect(candidates[0].diff).toContain('+    models: { classifier: gemini-2.5-flash-lite }');
    expect(spending.cached).toBeGreaterThan(0);
  });

  it("refuses a Talker that makes up a price, and writes a sound one into a Playbook's llm", async () => {
    const playbook = { playbook: [{ id: 'ask', say: 'Ask what was lost.', collect: ['item'] }, { id: 'done' }] };
    const cases = Array.from({ length: 40 }, (_, n) => JSON.stringify({ role: 'talker', text: `It is bag ${n}` }));
    writeFiles(stack.folder, { 'desk.json': JSON.stringify(playbook), 'talker.jsonl': cases.join('\n') });
    gemini.onTalk = ({ model }) =>
      model === 'gemini-3.8-flash' ? 'That is 95 dollars. Which bag?' : 'I see. Which bag?';
    const models = ['--models', 'gemini-2.5-flash-lite,gemini-3.8-flash', '--runs', '1', ...args.slice(-4)];
    const { stdout } = await run(['certify', 'desk.json', '--cases', 'talker.jsonl', '--state', 'main.ask', ...models]);
    expect(stdout).toMatch(/2\.5-flash-lite +certified.*3\.8-flash +unsafe.*40 invented value.*without --state/s);

    writeFiles(stack.folder, {
      'talker.jsonl': cases.map((line) => line.replace('{', '{"state":"main.ask",')).join('\n'),
    });
    const { candidates } = await json([
      'certify',
      'desk.json',
      '--cases',
      'talker.jsonl',
      '--role',
      'talker',
      ...models,
    ]);
    await json(['promote', candidates[0].id, '--yes']);
    expect(JSON.parse(readFileSync(join(stack.folder, 'desk.json'), 'utf8')).llm).toEqual({
      provider: 'gemini',
      model: 'gemini-2.5-flash-lite',
      director: { provider: 'gemini', model: stack.context.config.models.director },
    });
  }, 300_000);

  it('names a bad case by its line', async () => {
    const { status, stderr } = await run(['certify', 'sorting.yaml', '--cases', 'bad.jsonl', '--state', 'menu']);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/bad.jsonl:2: .*Did you mean "odd"/)]);
  });
});
