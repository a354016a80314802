import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { riff } from '../support/riff.js';

const folder = mkdtempSync(join(tmpdir(), 'riff-sim-'));
afterAll(() => rmSync(folder, { recursive: true }));

writeFileSync(join(folder, 'tools.ts'), 'export const double = async ({ n }) => ({ n: n * 2 });');
writeFileSync(
  join(folder, 'flow.yaml'),
  `
riff: 1
name: doubler
start: gate
timezone: Asia/Tokyo
hours: { mon: ["09:00-17:00"] }
tools: { double: { module: ./tools.ts } }
states:
  gate: { next: [{ if: call.open, to: menu }, { to: closed }] }
  closed: { end: closed, say: We are closed. }
  menu: { choose: Press 1 to double a number., options: { double: { key: 1, to: ask } } }
  ask: { collect: { n: { type: number, ask: "Which number?" } }, next: work }
  work: { do: double, with: { n: "{{ slots.n }}" }, next: tell }
  tell: { end: completed, say: "That makes {{ results.work.n }}." }
`,
);

const sim = (args, input = '') =>
  riff(['sim', 'flow.yaml', '--now', '2026-03-02T10:00', ...args], { cwd: folder, input });

describe('riff sim', () => {
  it("runs steps and the flow's own tools, at a time in the flow's zone", async () => {
    const { stdout, status } = await sim(['press:1', 'say:twenty one', '--json']);
    expect(status).toBe(0);
    expect(JSON.parse(stdout)).toEqual({
      id: 'sim',
      path: ['gate', 'menu', 'ask', 'work', 'tell'],
      spoken: ['Press 1 to double a number.', 'Which number?', 'That makes 42.'],
      slots: { n: 21 },
      outcome: 'completed',
    });
  });

  it('reads keys, words and silences from standard input when it has no steps', async () => {
    const { stdout, stderr } = await sim([], '\npress:x\n1\nfour\n');
    expect(stdout).toMatch(/says nothing.*presses 1.*"four".*That makes 8\..*Outcome: completed/s);
    expect(stderr).toContain('keys are');
  });

  it('runs a saved scenario, and a hunt', async () => {
    const scenario = 'schema: riff_fault_scenario_v1\nsteps: [press:1]\nmishaps: [{ kind: ack_lost }]\n';
    writeFileSync(join(folder, 'lost.yaml'), scenario);
    expect((await sim(['--scenario', 'lost.yaml'])).stdout).toMatch(/never reported the end.*Every invariant held/s);
    const { stdout } = await sim(['--faults', '--seed', '7', '--calls', '5', '--json']);
    expect(JSON.parse(stdout)).toMatchObject({ ok: true, seed: 7, calls: 5 });
  });

  it('does not count words as lost that a gateway was still waiting for when it died', async () => {
    const scenario = {
      schema: 'riff_fault_scenario_v1',
      wire: 'telnyx',
      steps: ['say@3144ms:hold on the dog is barking', 'press:1', 'say:2', 'say@354ms:2'],
      mishaps: [
        { kind: 'other_gateway', nth: 1, ms: 17543, for_ms: 226 },
        { kind: 'recogniser_mute', nth: 2 },
      ],
    };
    writeFileSync(join(folder, 'waiting.yaml'), JSON.stringify(scenario));
    expect((await sim(['--scenario', 'waiting.yaml'])).stdout).toMatch(/connected again.*Every invariant held/s);
  });

  it.each([
    [['audio:one.wav'], 'riff call'],
    [['--set', 'm=1'], 'slots are: n'],
  ])('refuses %j as wrong usage', async (args, hint) => {
    expect(await sim(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(hint) });
  });
});
