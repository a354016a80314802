import { expect, it } from 'vitest';
import { afterwards } from '../../engine/actions/afterwards.js';
import { MAX_INPUTS, MAX_JOBS } from '../../engine/call/limits.js';
import { stepFailure } from '../../engine/tools/callback.js';
import { evidenceOf } from '../../postflow/archive/evidence.js';
import { accountOf } from '../../postflow/debugger/account.js';
import { project } from '../../postflow/debugger/project.js';
import { simulate } from '../../simulator/simulate.js';
import { parseStep } from '../../simulator/steps.js';
import { planFrom } from '../support/plans.js';

const NOW = Date.UTC(2026, 2, 5, 15);
const flow = (states) =>
  planFrom(`riff: 1
name: desk
start: first
tools: { look: { module: ./look.ts } }
states:
${states}
  bye: { end: completed, say: Goodbye. }
`);
const MENU = flow('  first: { choose: Again or done?, options: { again: { key: 1, to: first }, done: { to: bye } } }');
const run = (plan, steps, world?) => simulate({ plan, caller: steps.map(parseStep), now: NOW, world });
const endOf = ({ events }) => events.find(({ type }) => type === 'call_ended');

it.each([
  ['gave_up', /stayed silent.*in "first".*no "on_give_up"/, Array(3).fill('silence')],
  ['gave_up', /No answer could be used/, Array(3).fill('press:7')],
  ['caller_hung_up', /hung up before/, ['hangup']],
])('explains %s as %s', async (outcome, explanation, steps) => {
  expect(endOf(await run(MENU, steps))).toMatchObject({ outcome, explanation: expect.stringMatching(explanation) });
});

it('tells a second give-up in a row from a missing route', async () => {
  const ask = '{ choose: Well?, attempts: 1, on_give_up: first, options: { done: { to: bye } } }';
  const { explanation } = endOf(await run(flow(`  first: ${ask}`), ['silence', 'silence']));
  expect(explanation).toMatch(/a second time in a row/);
  expect(explanation).not.toMatch(/has no/);
});

it('gives the limit and the place of a loop', async () => {
  const loop = '{ say: Again., next: [{ if: visits.first < 900, to: first }, { to: bye }] }';
  const call = await run(flow(`  first: ${loop}`), ['silence']);
  expect(endOf(call)).toMatchObject({ outcome: 'error', explanation: expect.stringContaining('60 prompts and tools') });
  expect(call.events.find(({ type }) => type === 'error').message).toMatch(/^flow\.yaml:6: /);
});

it('does not blame Riff for a transfer that nobody takes', async () => {
  const plan = flow('  first: { do: transfer, with: { to: "+12025550111" } }');
  const call = await run(plan, ['silence'], { callee: () => 'busy' });
  expect(call.summary.spoken).toContain("Sorry, I couldn't put you through.");
});

it("keeps an End's outcome when its words fail, tells staff, and does not invite a second booking", async () => {
  const call = await run(flow(`  first: { end: booked, say: "See you on {{ 'soon' | as_date }}." }`), []);
  expect(endOf(call)).toMatchObject({ outcome: 'booked', explanation: expect.stringMatching(/did not hear.*"soon"/) });
  expect(call.summary.spoken).toEqual(['Sorry, something went wrong on our side.', 'Goodbye.']);
  expect(JSON.stringify(afterwards(call.record.start, call.state, [], NOW).entries)).toContain('did not hear how');
});

it('names the limit that was reached', async () => {
  const pressing = await run(MENU, Array(MAX_INPUTS).fill('press:1'));
  expect(endOf(pressing).explanation).toContain(`${MAX_INPUTS} inputs`);
  const busy = flow(`  first: { choose: Go on?, options: { more: { key: 1, to: work }, done: { to: bye } } }
  work: { do: look, with: { n: "{{ visits.first }}" }, next: first, on_failure: first }`);
  const working = await run(busy, Array(MAX_JOBS + 1).fill('press:1'));
  expect(endOf(working)).toMatchObject({
    outcome: 'limit_reached',
    explanation: expect.stringContaining(`${MAX_JOBS} tool calls`),
  });
});

it("gives a failed tool's own error, in the trace and in the debugger", async () => {
  const plan = flow('  first: { say: Hello., next: work }\n  work: { do: look, next: bye }');
  const call = await run(plan, [], { tool: () => ({ status: 'failed', message: 'The server said 503.' }) });
  const explanation = 'A tool failed, and the state has no "on_failure". It was in "work". The server said 503.';
  expect(endOf(call)).toMatchObject({ outcome: 'failed', explanation });
  const projection = project(evidenceOf(call.record));
  expect(projection.explanation).toBe(explanation);
  expect(accountOf(projection).split('\n')[2]).toBe(explanation);
});

it("does not explain an author's End, even one with the name of an outcome of Riff's", async () => {
  const call = await run(
    flow(
      '  first: { choose: Done?, options: { no: { key: 1, to: sorry }, done: { to: bye } } }\n  sorry: { end: failed }',
    ),
    ['press:1'],
  );
  expect(endOf(call)).not.toHaveProperty('explanation');
  expect(project(evidenceOf(call.record)).explanation).toBeNull();
});

it('gives the general meaning for a trace that was stored with no explanation', async () => {
  const evidence = evidenceOf((await run(MENU, Array(3).fill('silence'))).record);
  delete endOf(evidence).explanation;
  expect(project(evidence).explanation).toMatch(/^A question got no usable answer/);
});

it("tells staff why a callback's last call broke off", () => {
  const value = { outcome: 'gave_up', explanation: 'The caller stayed silent.', slots: {}, reason: null };
  expect(stepFailure({ kind: 'tool', tool: 'callback' }, { status: 'ok', value }).message).toBe(
    'The callback did not get through: its last call ended as gave_up. The caller stayed silent.',
  );
});
