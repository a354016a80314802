import { expect, test } from 'vitest';
import { idempotencyKey } from '../../engine/call/job.js';
import { DEFERRED_RETRY_POLICY, LIVE_RETRY_POLICY } from '../../engine/tools/attempts.js';
import { readInvocation } from '../../engine/tools/built-ins.js';
import { simulate } from '../../simulator/simulate.js';
import { planFrom } from '../support/plans.js';

const CALLER = '+12025550142';
const flowOf = (states, top = '') =>
  `riff: 1\nname: line\nstart: a\ntools: { own: { module: ./tools.ts } }\n${top}\nstates:\n  ${states.join('\n  ')}`;
const BYE = 'z: { end: done, say: Bye. }';
const run = (flow, files, world) =>
  simulate({ plan: planFrom(flow, files), now: 0, call: { from: CALLER }, actions: true, world });

test('a caller who asks not to be called is not rung by the callback that the call deferred', async () => {
  const ring = `a: { do: callback, defer: true, with: { to: "${CALLER}", flow: ./back.yaml }, next: z }`;
  const files = { 'back.yaml': flowOf(['a: { end: done, say: Hello. }']) };
  const { actions, callbacks } = await run(flowOf([ring, 'z: { end: do_not_call, say: Bye. }']), files, {
    callee: () => [],
  });
  expect(callbacks).toEqual([]);
  expect(actions[0].result).toMatchObject({ status: 'failed', code: 'do_not_call' });
});

test('a deferred flow that hands a failed step on to another action is done', async () => {
  const later = flowOf([
    'a: { do: own, next: z, on_failure: b }',
    `b: { do: sms, defer: true, with: { to: "${CALLER}", text: Sorry. }, next: z }`,
    'z: { end: done }',
  ]);
  const { actions } = await run(flowOf(['a: { flow: ./later.yaml, defer: true, next: z }', BYE]), {
    'later.yaml': later,
  });
  expect(actions[0].result.status).toBe('ok');
});

test('a deferred flow that runs out of time does not run its after_call', async () => {
  const states = ['a: { do: own, next: z }', 'z: { end: done }'];
  const later = flowOf(states, 'after_call: [{ do: own }]');
  const flow = flowOf(['a: { flow: ./later.yaml, defer: true, deadline: 1m, next: z }', BYE]);
  const slow = () => ({ status: 'ok', value: null, tookMs: 120_000 });
  const { actions } = await run(flow, { 'later.yaml': later }, { tool: slow });
  expect(actions[0]).toMatchObject({ result: { code: 'deadline' }, run: { actions: [] } });
});

test('an after_call entry that cannot be queued is reported', async () => {
  const top = 'after_call: [{ do: own, with: { sum: "{{ outcome() }}" } }]';
  const { actions, problems } = await run(flowOf(['a: { next: z }', BYE], top));
  expect({ actions, problems }).toEqual({ actions: [], problems: [expect.stringContaining('flow.yaml:5')] });
});

test('a tool is retried by whether a caller waits, whatever its deadline', async () => {
  const policies = [];
  const tool = (_job, { retryPolicy }) => policies.push(retryPolicy) && { status: 'ok', value: null };
  const states = ['a: { do: own, deadline: 10m, next: b }', 'b: { do: own, defer: true, deadline: 1m, next: z }', BYE];
  await run(flowOf(states), {}, { tool });
  expect(policies).toEqual([LIVE_RETRY_POLICY, DEFERRED_RETRY_POLICY]);
});

test('a transfer whose deadline leaves no time to ring is not started', async () => {
  const transfer = `a: { do: transfer, with: { to: "${CALLER}" }, deadline: 1s, on_failure: z }`;
  expect((await run(flowOf([transfer, BYE]))).state.errors.a.kind).toBe('not_started');
});

test.each([
  ['202 555 0142', 'transferred'],
  ['204', 'done'],
])('with no project to say otherwise, a transfer to %s ends the call as %s', async (to, outcome) => {
  const states = ['a: { do: transfer, with: { to: "{{ slots.to }}" }, on_failure: z }', BYE];
  expect((await run(flowOf(states, `slots: { to: { initial: "${to}" } }`))).state.outcome).toBe(outcome);
});

test("a deferred flow repeats a step whose effect is unknown under the same key, which is none of the call's", async () => {
  const keys = [];
  const tool = (job) => keys.push(idempotencyKey('sim', job)) && { status: 'unknown', message: 'No answer.' };
  const twice = [
    'a: { do: own, next: z, on_failure: b }',
    'b: { do: own, next: z, on_failure: z }',
    'z: { end: done }',
  ];
  const later = flowOf(twice).replace('tools.ts', 'tools.ts, idempotent: true');
  await run(flowOf(['a: { flow: ./later.yaml, defer: true, next: z }', BYE]), { 'later.yaml': later }, { tool });
  expect(keys).toEqual(['sim-j1-j1', 'sim-j1-j1']);
});

test.each([false, 0, ''])('a transfer whose announcement comes to %j is a cold one', (announce) => {
  expect(readInvocation('transfer', { to: CALLER, announce }, {})).toMatchObject({ announcement: undefined });
});
