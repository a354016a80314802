import { expect, test } from 'vitest';
import { afterwards } from '../../engine/actions/afterwards.js';
import { fold } from '../../engine/protocol/fold.js';
import { step } from '../../engine/step.js';
import { triggerOf } from '../../postflow/debugger/rows.js';
import { converse, playbookOf } from '../support/conversations.js';

const OK = { status: 'ok', value: { status: 200, data: {} } };
const FAILED = { status: 'failed', message: 'No.', value: { status: 500, data: {} } };
const flow = playbookOf(
  '  - { id: a }\n  - { id: b }',
  `tools:
  - { id: first, method: POST, url: "http://127.0.0.1:1/first" }
  - { id: second, method: POST, url: "http://127.0.0.1:1/second" }
  - { id: other, method: POST, url: "http://127.0.0.1:1/other" }
pipelines:
  - { id: both, steps: [{ tool: first }, { tool: second }] }
  - { id: moves, steps: [{ tool: first, on: { ok: main.b } }] }
  - { id: one, steps: [{ tool: other }] }
handlers:
  - { id: h1, on: webhook.both, pipeline: both }
  - { id: h2, on: webhook.moves, pipeline: moves }
  - { id: h3, on: webhook.paid, pipeline: one }`,
);

async function callWith(...names) {
  const { record, plan } = await converse(flow, []);
  let { state } = fold({ ...record, journal: record.journal.filter(({ type }) => type !== 'hangup') });
  const events = [];
  function apply(body) {
    const result = step(plan, state, { ...body, seq: state.seq + 1, at: state.now });
    state = result.state;
    events.push(...result.events);
  }
  const command = (sent) => apply({ type: 'command', command: sent });
  for (const name of names) command({ action: 'event', name: `webhook.${name}` });
  return {
    events,
    command,
    answer: (result) => apply({ type: 'result', job: state.jobs[0].id, result }),
    called: () => events.filter(({ type }) => type === 'tool_called').map(({ tool }) => tool),
    hangUp() {
      apply({ type: 'hangup', by: 'caller' });
      const { entries } = afterwards(record.start, state, [], state.now);
      const problems = entries.filter(({ opening }) => opening.kind === 'problem');
      const warnings = events.filter(({ code }) => code === 'event_unhandled');
      expect(warnings.map(({ message }) => message)).toEqual(problems.map(({ event }) => event.message));
      expect(new Set(problems.map(({ id }) => id)).size).toBe(problems.length);
      return problems.map(({ opening }) => opening.details);
    },
  };
}

const PAID = { event: 'webhook.paid', tools_not_run: ['other'] };

test('each event that is still waiting when the call ends goes to the trace and to staff', async () => {
  const call = await callWith('paid', 'paid', 'paid');
  call.command({ action: 'end' });
  expect([call.called(), call.hangUp()]).toEqual([['other'], [PAID, PAID]]);
});

test.for(['a hang-up', 'a redirect'])('a handler that %s stops partway goes to staff', async (cause) => {
  const call = await callWith('both');
  if (cause === 'a redirect') call.command({ action: 'redirect', to: 'main.b' });
  expect(call.hangUp()).toEqual([{ event: 'webhook.both', tools_not_run: ['second'] }]);
});

test('a handler that moves the call leaves the next event to run there', async () => {
  const call = await callWith('paid', 'moves', 'paid');
  for (let n = 0; n < 3; n++) call.answer(OK);
  expect([call.called(), call.hangUp()]).toEqual([['other', 'first', 'other'], []]);
});

test('a handler that fails does not take the next event of its name with it', async () => {
  const call = await callWith('paid', 'both', 'both');
  for (const result of [OK, FAILED, OK, OK]) call.answer(result);
  expect([call.called(), call.hangUp()]).toEqual([['other', 'first', 'first', 'second'], []]);
});

test('the debugger names each command for what it was', async () => {
  const call = await callWith('paid');
  for (const command of [{ action: 'redirect', to: 'main.b' }, { action: 'end' }, { action: 'end' }])
    call.command(command);
  const commands = call.events.filter(({ type, code }) => type === 'operator_command' || code === 'end_refused');
  expect([...commands, { ...commands[0], name: undefined }].map((event) => triggerOf(event).label)).toEqual([
    'An operator raised webhook.paid',
    'An operator sent the call to main.b',
    'An operator ended the call',
    "An operator's end command was refused",
    'An operator raised an event',
  ]);
});
