import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { BAKERY, converse, playbookOf } from '../support/conversations.js';
import { compileText, planFrom } from '../support/plans.js';
import { expectProblem, flowOf, problemsOf } from '../support/problems.js';

const EXIT = 'advance_when: [{ judge: expr, when: slots.name, to: main.done }]';
const SAFE = 'turn_budget: 3, on_failure: main.done';
const sound = (keys = '', top = '') => playbookOf(`  - { id: a, slots: { name: {} }, ${EXIT}, ${SAFE}, ${keys} }`, top);
const open = (keys, top = '') => playbookOf(`  - { id: a, ${SAFE}, ${keys} }`, top);

describe('lint', () => {
  test('a sound Playbook has no problem, also as JSON', () => {
    expect(problemsOf(sound())).toEqual([]);
    expect(problemsOf(JSON.stringify(parse(sound()), null, '\t'))).toEqual([]);
  });

  test.each([
    [
      'capture-without-exit',
      'judge: expr',
      open('slots: { name: {} }, advance_when: [{ when: given, to: main.done }]'),
    ],
    ['skipped-line', 'exit_say', sound('guidance: Ask their name and then thank them.')],
    ['no-turn-budget', 'turn_budget: 4', sound().replace('turn_budget: 3, ', '')],
    ['no-failure-path', 'on_failure', sound().replace('on_failure: main.done, ', '')],
    [
      'knowledge-on-narrow-step',
      'drifts',
      sound('uses_kb: true, guidance: Stay on the name.', 'knowledge_base: Facts.'),
    ],
    ['knowledge-without-stay-on', 'stay on', open('guidance: Use the knowledge_base.', 'knowledge_base: Facts.')],
    [
      'interrupt-without-exclusions',
      'Not when',
      sound('', 'interrupts: [{ id: quiet, when: The caller is silent, to: main.done }]'),
    ],
    ['bare-name', 'Write slots.name', sound('guidance: "Greet {{ name }}."')],
    ['bare-name', 'Write True', sound().replace('when: slots.name', 'when: slots.name == true')],
    ['undeclared-name', 'Did you mean "name"?', sound().replace('when: slots.name', 'when: slots.nmae')],
    [
      'undeclared-name',
      'results.r.data.id',
      sound('guidance: "{{ results.r.id }}"', 'tools: [{ id: t, url: "https://shop.test/", store_response_as: r }]'),
    ],
    ['condition-syntax', 'never true', sound().replace('when: slots.name', 'when: the caller gave a name')],
    ['env-outside-tool', 'never see', sound('say_verbatim: "{{ env.X }}"')],
    [
      'unmeetable-requires',
      'authoritative',
      open('slots: { paid: { authoritative: true } }, advance_when: [{ when: ok, to: main.done, requires: [paid] }]'),
    ],
    ['secret-in-file', 'set API_KEY in the environment', sound('', 'env: { API_KEY: hunter2, BRANCH: north }')],
    [
      'secret-in-file',
      'history',
      sound('', 'tools: [{ id: t, url: "https://shop.test/", headers: { Authorization: Bearer hunter2 } }]'),
    ],
    ['ignored-field', '"pronunciations"', sound('', 'pronunciations: [{ word: rye }]')],
    ['ignored-field', '"handover"', sound('handover: true')],
    ['ignored-field', 'English', sound('', 'guidelines: { language: [en, hi], memory_enabled: false }')],
    ['ignored-field', 'tools.ts', sound('', 'tools: [{ id: t, type: python }]')],
    ['unknown-key', 'Did you mean "guidance"?', sound('guidence: Ask.')],
    ['duplicate-key', 'already written', sound('goal: One., goal: Two.')],
    ['yaml-trap', 'in quotes', sound('goal: Ask, politely')],
  ])('warning %s: %s', (rule, says, text) => {
    expectProblem(text, { severity: 'warning', rule, says });
    expect(JSON.stringify(problemsOf(text))).not.toContain('hunter2');
  });

  test.each([
    ['ref-without-journey', 'Write "main.done"', sound().replace('to: main.done', 'to: done')],
    ['unknown-target', 'Did you mean "main.done"?', sound().replace('to: main.done', 'to: main.dnoe')],
    ['unknown-tool', 'under "tools"', sound('on_enter: [t]')],
    ['unknown-pipeline', 'under "pipelines"', sound('pipeline: p')],
    ['unmeetable-requires', 'nothing declares', open('advance_when: [{ when: ok, to: main.done, requires: [zip] }]')],
    ['duplicate-id', '"done"', playbookOf('  - { id: done, terminal: true }')],
    ['invalid-name', 'dot', 'journeys: { a.b: { checkpoints: [{ id: c, terminal: true }] } }'],
    ['missing-key', 'empty', 'journeys: { a: { checkpoints: [] } }'],
    [
      'endless-loop',
      'never waits',
      playbookOf('  - { id: a, auto: true, say_verbatim: Hi., advance_when: [{ when: said, to: main.a }] }'),
    ],
    ['legacy-graph', 'legacy graph', 'initial_node: a\nnodes: [{ id: a }]'],
  ])('error %s: %s', (rule, says, text) => expectProblem(text, { rule, says }));

  test.each([
    [
      'sensitive-read',
      'state of its own',
      '  a: { guidance: Ask., collect: { pin: { type: digits, sensitive: true } }, next: done }',
    ],
    ['unknown-key', 'goes with "guidance"', '  a: { collect: { x: { ask: X? } }, turn_budget: 2, next: done }'],
    ['undeclared-name', 'to require', '  a: { guidance: Ask., next: [{ judge: Ready., requires: [zip], to: done }] }'],
  ])('in a flow, error %s: %s', (rule, says, states) => expectProblem(flowOf(states), { rule, says }));

  test('a damaged Playbook gives problems or a plan, and never throws', () => {
    const pieces = BAKERY.split(/([\w./]+|"[^"]*")/);
    const junk = fc.constantFrom(
      ...'[] {} ~ # " {{ 0 true __proto__ constructor order.take playbook nodes'.split(' '),
      '',
      ...pieces,
    );
    const compiled = new Set();
    const property = fc.property(fc.array(fc.tuple(fc.nat(pieces.length - 1), junk), { maxLength: 3 }), (changes) => {
      const { plan, problems } = compileText(
        changes.reduce((parts, [at, piece]) => parts.with(at, piece), pieces).join(''),
      );
      expect(plan === undefined).toBe(problems.some(({ severity }) => severity === 'error'));
      compiled.add(plan !== undefined);
      for (const [, to] of JSON.stringify(plan?.states ?? {}).matchAll(/"to":"([^"]*)"/g))
        expect(Object.keys(plan.states)).toContain(to);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
    expect(compiled).toEqual(new Set([true, false]));
  });
});

describe('the simple form', () => {
  const simple = `
name: Cycle Repairs
goal: Book a repair.
persona: { name: Kit, voice_style: Cheerful. }
opening: Greet the caller.
facts: { prices: { puncture: 9 }, knowledge_base: We fix tandems. }
boundaries: [Never guess a price.]
interrupts: [{ when: "wants a person, not a quote", to: main.person }]
playbook:
  - { id: hello, done_when: They want a repair., branches: [{ when: They only browse., to: person }] }
  - { id: details, say: Ask for both., collect: [name, fault], then_say: Thank them., gate: hard, then: wrap }
  - { id: person, terminal: true, outcome: handed_over }
  - { id: wrap, say: Sum up and close., kb: true }
`;

  test('has no problem, and is named by its name', () => {
    expect(problemsOf(simple)).toEqual([]);
    expect(planFrom(simple).name).toBe('cycle-repairs');
  });

  test('runs to its last step, leaving a step once its slots are filled', async () => {
    const verdicts = [{ advance: 'main.details' }, { slots: { name: 'Dana', fault: 'brakes' } }];
    const call = await converse(simple, ['say:a repair', 'say:Dana, the brakes'], { verdicts });
    expect(call).toMatchObject({ path: ['main.hello', 'main.details', 'main.wrap'], outcome: 'closed' });
    expect(call.talked[0].system).toMatch(
      /You are Kit.*Cheerful.*Book a repair.*puncture: 9.*Never guess.*Greet the caller/s,
    );
    expect(call.talked.map(({ system }) => system.includes('tandems'))).toEqual([false, false, true]);
    expect(call.spoken.at(-1)).toBe('Reply 3?');
  });

  test.each([{ advance: 'main.person' }, { interrupt: 'interrupt_0' }])('takes %j', async (verdict) => {
    expect((await converse(simple, ['say:something else'], { verdicts: [verdict] })).outcome).toBe('handed_over');
  });
});
