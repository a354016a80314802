import fc from 'fast-check';
import { expect, test } from 'vitest';
import { simulate } from '../../simulator/simulate.js';
import { longestWaitMs, MODELS, playbookOf } from '../support/conversations.js';
import { planFrom } from '../support/plans.js';

const plan = planFrom(
  playbookOf(
    `
  - { id: hi, auto: true, say_verbatim: Hello and welcome., advance_when: [{ when: said, to: main.soft }] }
  - { id: soft, gate: soft, slots: { a: {} }, on_enter: [t], advance_when: [{ when: ready, to: main.hard }], on_failure: main.hard }
  - { id: hard, gate: hard, slots: { b: {} }, advance_when: [{ when: ready, to: main.work, requires: [b] }], on_failure: main.soft }
  - { id: work, pipeline: p, say_verbatim: That has been done., advance_when: [{ judge: expr, when: pipeline.ok, to: main.last }] }
  - { id: last, terminal: true, on_enter: [t], guidance: Close. }
  - { id: faq, say_verbatim: We open at nine. }`,
    `tools: [{ id: t, method: POST, url: "http://127.0.0.1:9/{{ slots.a }}{{ slots.b }}", timeout: 5 }]
pipelines: [{ id: p, steps: [{ tool: t, on: { failed: { retry: 2, on_exhaust: main.soft } } }, { tool: t }] }]
interrupts: [{ id: faq, when: asks, to: main.faq, resume: true }, { id: bye, when: leaves, to: main.done }]`,
  ),
  {},
  { models: MODELS },
);

const delay = fc.constantFrom(0, 200, 900, 1400, 1600, 2900, 4400, 7000);
const words = fc.constantFrom('yes', 'yes', 'no', 'hello', 'no, the other one', 'here is what I would like');
const steps = fc.array(
  fc.record({
    kind: fc.constant('say'),
    text: words,
    atMs: fc.option(fc.integer({ min: 1500, max: 6000 }), { nil: undefined }),
  }),
  { minLength: 4, maxLength: 14 },
);
const verdict = fc.record({
  slots: fc.constantFrom({}, { a: 'one' }, { b: 'two' }, { a: 'three', b: 'four' }),
  advance: fc.constantFrom(null, 'main.hard', 'main.work', 'main.work'),
  interrupt: fc.constantFrom(null, null, null, null, 'faq'),
});
const results = (value) =>
  fc.infiniteStream(
    fc.record({
      tookMs: delay,
      status: fc.constantFrom('ok', 'ok', 'ok', 'failed'),
      value,
      message: fc.constant('no'),
    }),
  );
const replies = fc.infiniteStream(
  fc.record({ tookMs: delay, text: fc.constantFrom('', 'Right.', 'Here is a longer reply. What else?') }),
);

test('whenever the caller cuts in and however slow the rest is, the call ends with no error and no long silence', async () => {
  const property = fc.asyncProperty(
    steps,
    results(verdict),
    results(fc.constant({ status: 200 })),
    replies,
    async (caller, verdicts, tools, talk) => {
      const world = {
        verdict: () => verdicts.next().value,
        tool: () => tools.next().value,
        talk: () => talk.next().value,
      };
      const waiting = caller.filter(({ atMs }) => atMs === undefined);
      const { state, events } = await simulate({ plan, caller, now: 0, world });
      expect(state.phase).toBe('over');
      expect(events.filter(({ type }) => type === 'error')).toEqual([]);
      const patient = await simulate({ plan, caller: waiting, now: 0, world });
      expect(longestWaitMs(patient.events)).toBeLessThan(4000);
      const lastWords = events.findLastIndex(({ type }) => type === 'transcription');
      expect(events.slice(lastWords).some(({ type }) => type === 'audio_done' || type === 'input_ignored')).toBe(true);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
