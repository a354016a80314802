import { describe, expect, it } from 'vitest';
import { GatewayHalf } from '../../engine/protocol/gateway-half.js';
import { heardSentences } from '../../simulator/call.js';
import { FAULT_KINDS } from '../../simulator/faults/injector.js';
import { readScenario, writeScenario } from '../../simulator/faults/scenario-file.js';
import { STAND_INS } from '../../simulator/faults/stand-ins.js';
import { fuzz, replay, seededTrial } from '../../simulator/faults/trial.js';
import { planFrom } from '../support/plans.js';
import { PLANTED_BUGS, withPlanted } from './planted-bugs.js';
import { spaceChannel } from './space-channel.js';

const setup = await spaceChannel();

const EVERYTHING = `
riff: 1
name: everything
start: notice
models: { classifier: m, director: m, talker: m }
tools: { check: { http: { method: POST, url: "http://127.0.0.1:1/check" } } }
interrupts: { help: { key: 0, aliases: [operator], to: help, resume: true } }
states:
  notice: { say: This call is a test and may be recorded., barge_in: false, next: menu }
  help: { say: Nobody can help you in a test., next: menu }
  menu:
    choose: Press 1 for your account, or 2 to chat with us.
    fallback: model
    options:
      account: { key: 1, to: pin }
      chat: { key: 2, to: chat }
  pin:
    fresh: true
    collect: { pin: { type: digits, length: 3, sensitive: true, confirm: true, ask: "Please key your three digit PIN now." } }
    next: check
  check: { do: check, with: { pin: "{{ slots.pin }}" }, deadline: 6s, next: menu, on_failure: bye }
  chat:
    guidance: Chat about the weather.
    collect: { city: { type: text } }
    next:
      - { judge: The caller is done., to: bye }
      - { to: menu }
  bye: { end: completed, say: Thank you for calling. Goodbye. }
`;

describe('calls with faults', () => {
  it('keep every invariant on the example flow', async () => {
    expect(await fuzz(setup, 1, 150)).toEqual({
      calls: 150,
      virtualMs: expect.any(Number),
      faults: expect.any(Number),
    });
  });

  it('are not blamed for a sentence whose first moments were cleared before they arrived', async () => {
    const steps = [
      { kind: 'say', text: 'main menu' },
      { kind: 'say', text: 'UFO reports', atMs: 912 },
      { kind: 'press', keys: '3', atMs: 7 },
    ];
    const faults = [{ kind: 'jitter', nth: 1, ms: 110 }];
    const { call, violation } = await replay(setup, { wire: setup.carriers[0], now: setup.now, steps, faults });
    expect(heardSentences(call).some(({ resumed }) => resumed)).toBe(true);
    expect(violation).toBeUndefined();
  });

  it('keep every invariant on a flow with models, secrets and tools, which meets every kind of fault', async () => {
    const rich = { plan: planFrom(EVERYTHING), now: setup.now, world: STAND_INS, carriers: setup.carriers };
    const met = new Set();
    for (let seed = 1; seed <= 200; seed++) {
      const { violation, scenario } = await seededTrial(rich, seed);
      expect({ seed, violation }).toEqual({ seed, violation: undefined });
      for (const { kind } of scenario.faults) met.add(kind);
    }
    expect(FAULT_KINDS.filter((kind) => !met.has(kind))).toEqual([]);
  });

  it('go the same way again from their saved scenario', async () => {
    for (let seed = 1; seed <= 25; seed++) {
      const first = await seededTrial(setup, seed);
      const { scenario } = readScenario(writeScenario(first.scenario, 'Saved.'), 'saved.yaml', setup);
      const second = await replay(setup, scenario);
      expect(second.call.workflow.half.journal).toEqual(first.call.workflow.half.journal);
    }
  });

  it.each(PLANTED_BUGS)('catch a planted bug, and shrink it to a scenario: $fault', async (planted) => {
    const { failure } = await withPlanted(planted, () => fuzz(setup, 1, 2000));
    const { scenario, violation } = failure;
    for (const index of scenario.faults.keys()) {
      const fewer = { ...scenario, faults: scenario.faults.toSpliced(index, 1) };
      expect((await withPlanted(planted, () => replay(setup, fewer))).violation?.invariant).not.toBe(
        violation.invariant,
      );
    }
    expect((await withPlanted(planted, () => replay(setup, scenario))).violation).toEqual(violation);
    expect((await replay(setup, scenario)).violation).toBeUndefined();
  });

  it('catch a gateway whose slots stray from those of the workflow', async () => {
    const planted = {
      at: [GatewayHalf, 'hear'],
      bug(real, event, now) {
        if (event.type === 'dtmf') this.state = { ...this.state, slots: { ...this.state.slots, stray: true } };
        return real(event, now);
      },
    };
    const { failure } = await withPlanted(planted, () => fuzz(setup, 1, 20));
    expect(JSON.stringify(failure.violation)).toContain("disagreed about the call's slots");
  });
});

it('a scenario file is refused with the line and the likely fix', () => {
  const text = 'schema: riff_fault_scenario_v1\nsteps: [pres:1]\nmishaps:\n  - { kind: ack_lots }\n';
  expect(readScenario(text, 'bad.yaml', setup).problems).toMatchObject([
    { line: 2, message: expect.stringContaining('not a step') },
    { line: 4, message: expect.stringContaining('ack_lost') },
  ]);
});
