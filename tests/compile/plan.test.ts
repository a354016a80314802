import { describe, expect, test } from 'vitest';
import { planFrom } from '../support/plans.js';
import { expectProblem, flowOf, problemsOf } from '../support/problems.js';

const VERIFY = `
riff: 1
name: verify
start: ask
tools:
  check: { module: ./tools.ts }
interrupts:
  resend: { to: ask }
states:
  ask:
    fresh: true
    collect:
      code: { type: digits, length: 4, ask: { file: ./code.wav, text: Your code? } }
    next: look
  look:
    do: check
    next:
      - { if: "results.look.ok and 'results.look' != ''", to: good }
      - { to: bad }
  good: { end: ok, say: "Thanks after {{ visits.ask }} tries." }
  bad: { end: failed }
`;

describe('a plan', () => {
  test('takes settings from the state, then the defaults, then the stock values', () => {
    const { states } = planFrom(
      flowOf(
        `
  a: { choose: One?, attempts: 5, options: { next: { key: 0, aliases: [yes, 911, 1.50], to: b } } }
  b: { collect: { first_name: { type: name, ask: Name? } }, next: done }`,
        'defaults: { attempts: 2, no_input_after: 4s, on_give_up: done }',
      ),
    );
    expect(states.a).toMatchObject({ attempts: 5, noInputAfterMs: 4000, bargeIn: true, onGiveUp: [{ to: 'done' }] });
    expect(states.a.options).toEqual([
      { name: 'next', key: '0', aliases: ['yes', '911', '1.50'], examples: [], to: 'b' },
    ]);
    expect(states.b).toMatchObject({ attempts: 2, place: { file: 'flow.yaml', line: 6 } });
    expect(states.b.fields[0]).toMatchObject({ label: 'first name', required: true, confirm: false });
  });

  test('keeps options in the order written, numeric names included', () => {
    const { states } = planFrom(flowOf('  a: { choose: Room?, options: { 30: { to: done }, 4: { to: done } } }'));
    expect(states.a.options.map(({ name }) => name)).toEqual(['30', '4']);
  });

  test('resolves each model from the nearest level', () => {
    const flow = flowOf(
      `
  a: { say: Hi., group: cheap, models: { classifier: state }, next: done }`,
      'groups: { cheap: { models: { classifier: group, director: group } } }\nmodels: { director: flow }',
    );
    const { states } = planFrom(
      flow,
      {},
      { models: { classifier: 'project', director: 'project', talker: 'project' } },
    );
    expect(states.a.models).toEqual({ classifier: 'state', director: 'group', talker: 'project' });
    expect(states.done.models).toEqual({ classifier: 'project', director: 'flow', talker: 'project' });
  });

  test('reads hours as minutes, overnight ranges included', () => {
    const top =
      'timezone: Europe/Paris\nhours: { mon: [08:00-12:30, "22:00-06:00"], sun: 00:00-24:00, holidays: [2026-12-25] }';
    expect(planFrom(flowOf('  a: { next: done }', top)).hours).toEqual({
      days: {
        mon: [
          [480, 750],
          [1320, 360],
        ],
        sun: [[0, 1440]],
      },
      holidays: ['2026-12-25'],
    });
  });

  test('makes a slot sensitive everywhere if it is anywhere', () => {
    const top = 'slots: { pin: { type: digits, length: 4, sensitive: true } }';
    const { states } = planFrom(flowOf('  a: { collect: { pin: { ask: PIN? } }, next: done }', top));
    expect(states.a.fields[0]).toMatchObject({
      sensitive: true,
      shape: { type: 'digits', minLength: 4, maxLength: 4 },
    });
  });

  test('has a version that follows its text and the models of the project', () => {
    const flow = flowOf('  a: { say: Hi., next: done }');
    const versions = [
      planFrom(flow),
      planFrom(flow),
      planFrom(`${flow}# note`),
      planFrom(flow, {}, { models: { talker: 'x' } }),
    ];
    expect(versions[0].version).toBe(versions[1].version);
    expect(new Set(versions.map(({ version }) => version)).size).toBe(3);
  });

  test('expands anchors and merge keys', () => {
    const { states } = planFrom(flowOf('  a: &line { say: Hi., next: b }\n  b: { <<: *line, next: done }'));
    expect(states.b).toMatchObject({ say: { text: 'Hi.' }, next: [{ to: 'done' }] });
  });

  test('lets the target of a resuming interrupt leave out "next"', () => {
    const flow = flowOf(
      '  a: { say: Hi., next: done }\n  help: { say: Help. }',
      'interrupts: { help: { to: help, resume: true } }',
    );
    expect(problemsOf(flow)).toEqual([]);
    expect(planFrom(flow).states.help.next).toEqual([]);
  });
});

describe('a subflow', () => {
  const files = { 'parts/verify.yaml': VERIFY };
  const main = flowOf(
    `
  a: { flow: ./parts/verify.yaml, exits: { ok: b, failed: done }, interrupts: [bye] }
  b: { flow: ./parts/verify.yaml, exits: { ok: done, failed: done, gave_up: a } }`,
    'interrupts: { bye: { to: done }, agent: { to: done } }\ndefaults: { on_give_up: done }',
  );

  test('is inlined once for each use, with its own results and paths from the root', () => {
    const plan = planFrom(main, files);
    expect(problemsOf(main, files)).toEqual([]);
    expect(plan.states.a.next).toEqual([{ to: 'a.ask' }]);
    expect(plan.states['b.look'].next[0]).toEqual({
      if: `results["b.look"].ok and 'results.look' != ''`,
      to: 'b.good',
    });
    expect(plan.states['a.good']).toMatchObject({
      kind: 'say',
      subflow: 'a',
      say: { text: 'Thanks after {{ visits["a.ask"] }} tries.' },
      next: [{ to: 'b' }],
      place: { file: 'parts/verify.yaml' },
    });
    expect(plan.tools).toEqual({
      check: { kind: 'module', module: './parts/tools.ts', folder: './parts', export: 'check' },
    });
    expect(plan.states['a.ask'].fields[0].ask.file).toBe('./parts/code.wav');
  });

  test('shares the interrupts and the give-up route of the flow around it', () => {
    const { states } = planFrom(main, files);
    expect(states['a.ask']).toMatchObject({ interrupts: ['bye', 'a.resend'], onGiveUp: [{ to: 'done' }] });
    expect(states['b.ask']).toMatchObject({ interrupts: ['bye', 'agent', 'b.resend'], onGiveUp: [{ to: 'a' }] });
  });

  test('must have an exit for each outcome', () => {
    const flow = flowOf('  a: { flow: ./parts/verify.yaml, exits: { ok: done } }');
    expectProblem(flow, { rule: 'unmapped-exit', says: '"failed: STATE"', files });
  });

  test('cannot hold itself', () => {
    expectProblem(flowOf('  a: { flow: ./flow.yaml, exits: { completed: done } }'), {
      rule: 'subflow-cycle',
      says: 'itself',
    });
  });

  test('that is missing is one problem', () => {
    const flow = flowOf('  a: { flow: ./gone.yaml, exits: { ok: done } }');
    expect(problemsOf(flow)).toMatchObject([{ rule: 'missing-file', file: 'flow.yaml', line: 5 }]);
  });
});

describe('flows that run later', () => {
  const offer = flowOf('  a: { say: "A job in {{ slots.area }}.", next: done }', 'slots: { area: { input: true } }');
  const dispatch = flowOf(`
  a:
    do: callback
    with: { to: "{{ slots.phone }}", flow: ./offer.yaml, inputs: { area: "{{ slots.area }}" } }
    next: done`);
  const main = flowOf(
    `
  a: { collect: { phone: { type: phone, ask: Number? } }, next: b }
  b: { flow: ./later/dispatch.yaml, defer: true, with: { area: north }, next: done }`,
    'timezone: Asia/Tokyo',
  );
  const files = { 'later/dispatch.yaml': dispatch, 'later/offer.yaml': offer };

  test('are embedded by their path from the root, and inherit slots and zone', () => {
    const { flows, states, version } = planFrom(main, files);
    expect(states.b).toMatchObject({ defer: true, work: { flow: './later/dispatch.yaml' } });
    expect(flows['./later/dispatch.yaml']).toMatchObject({
      version,
      needsCaller: false,
      timezone: 'Asia/Tokyo',
      slots: { phone: { shape: { type: 'phone' } }, area: {} },
      states: { a: { work: { with: { flow: './later/offer.yaml' } } } },
    });
    expect(flows['./later/offer.yaml'].needsCaller).toBe(true);
  });

  test('may not need a caller', () => {
    const flow = flowOf('  a: { flow: ./offer.yaml, defer: true, next: done }');
    expectProblem(flow, { rule: 'needs-caller', says: 'state "a"', files: { 'offer.yaml': offer } });
  });

  test('are given only inputs that they declare', () => {
    const wrong = { ...files, 'later/dispatch.yaml': dispatch.replace('{ area:', '{ arae:') };
    expectProblem(main, { rule: 'undeclared-name', says: 'Did you mean "area"?', files: wrong });
  });

  test('may start each other', () => {
    const again = flowOf('  a: { flow: ./again.yaml, defer: true, next: done }');
    expect(Object.keys(planFrom(again, { 'again.yaml': again }).flows)).toEqual(['./again.yaml']);
  });
});
