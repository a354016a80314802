import { describe, expect, test } from 'vitest';
import { idempotencyKey } from '../../engine/call/job.js';
import { PHRASES } from '../../engine/languages/english/speaking/sentences.js';
import { afterCallActions } from '../../engine/machine/after-call.js';
import { flowOf, NOON, ScriptedCall } from '../support/scripted-call.js';

const LINE = `
start: menu
tools: { send: { http: { method: POST, url: "http://127.0.0.1:1/send" } } }
interrupts: { back: { key: 0, to: menu } }
after_call:
  - { if: "outcome == 'caller_hung_up'", do: send, with: { why: "{{ outcome }}" } }
  - { do: send, with: { broken: "{{ results.send.missing + 1 }}" } }
states:
  menu:
    choose: Pick.
    options: { code: { key: 1, to: send }, later: { key: 2, to: queue }, person: { key: 3, to: person }, stop: { key: 9, to: done } }
  send: { do: send, with: { to: "{{ call.from }}" }, deadline: 5s, hold: Sending., next: sent, on_failure: sorry }
  queue: { do: send, defer: true, next: promised, on_failure: sorry }
  person: { do: transfer, with: { to: "+12025550111" }, on_failure: sorry }
  sent: { say: "Sent {{ results.send.id }}.", next: menu }
  promised: { say: We will., next: menu }
  sorry: { say: "That was {{ errors.send.kind or errors.queue.kind or errors.person.kind }}.", next: menu }
  done: { end: completed }
`;
const sending = () => new ScriptedCall(LINE).listen().press('1');
const OK = { status: 'ok', value: { id: 7 } } as const;
const UNKNOWN = { status: 'unknown', message: 'reset' } as const;

test('a Do starts one job, with an absolute deadline, and uses its result', () => {
  const call = sending();
  expect(call.state.jobs).toMatchObject([{ tool: 'send', args: { to: '+12025550142' }, deadlineAt: call.now + 5000 }]);
  expect(call.result(OK).saying).toBe('Sent 7.');
});

test('a slow Do plays hold, keeps talking, and still hears interrupts', () => {
  const call = sending().silence();
  expect(call.saying).toBe('Sending.');
  expect(call.silence().saying).toBe(PHRASES.stillWorking);
  expect(call.press('0').stage.visit).toBe('menu#2');
});

test('with no result at the deadline it takes its failure exit, saying that it could not confirm', () => {
  const call = sending().deadline();
  expect(call.saying).toBe(`${PHRASES.unconfirmed} That was unknown.`);
  expect(call.result(OK).eventsOf('tool_result')).toMatchObject([
    { late: true, causal_visit_id: 'send#1', visit_id: 'sorry#1' },
  ]);
  expect(call.state.settled).toMatchObject([{ late: true }]);
});

describe('a repeated request', () => {
  test('a tool fired twice: asked for twice in 2.5 s, it is one job', () => {
    const call = sending().result(OK).wait(2500).press('1');
    expect([call.state.jobCount, call.saying]).toEqual([1, 'Sent 7.']);
  });

  test('after the window it is another', () =>
    expect(sending().result(OK).wait(4000).press('1').state.jobCount).toBe(2));

  test('gets its open job', () => {
    const call = sending().press('0').press('1');
    expect([call.state.jobCount, call.result(OK).saying]).toEqual([1, 'Sent 7.']);
  });

  test('gets its late result, once, and is told that it is the earlier one', () => {
    const call = sending().deadline().result(OK).wait(60_000).press('1');
    expect([call.state.jobCount, call.saying]).toEqual([1, `${PHRASES.earlierResult} Sent 7.`]);
    expect(call.wait(60_000).press('1').state.jobCount).toBe(2);
  });

  test('gets its unknown result', () => {
    const call = sending().result(UNKNOWN).wait(60_000).press('1');
    expect([call.state.jobCount, call.saying]).toEqual([
      1,
      `${PHRASES.earlierResult} ${PHRASES.unconfirmed} That was unknown.`,
    ]);
  });

  test('is told of its open job, in full even if the result cuts that short', () => {
    const call = sending().press('0').wait(4000).press('1');
    expect([call.saying, call.result(OK).saying]).toEqual([PHRASES.earlierResult, `${PHRASES.earlierResult} Sent 7.`]);
  });

  test.each(['failed', 'not_started'] as const)('is tried afresh after %s', (status) => {
    expect(sending().result({ status, message: 'no' }).press('1').state.jobCount).toBe(2);
  });
});

test('nothing is promised before it is recorded', () => {
  const call = new ScriptedCall(LINE).listen().press('2');
  expect([call.saying, call.state.jobs[0].kind]).toEqual(['', 'defer']);
  expect(call.result().saying).toBe('We will.');
});

describe('a transfer', () => {
  const ringing = () => new ScriptedCall(LINE).listen().press('3');

  test('ends the flow and leaves the bridge up', () => {
    const call = ringing().result();
    expect([call.state.outcome, call.stage.after]).toEqual(['transferred', 'leave']);
  });

  test('hears interrupts while it rings, and rings afresh when it is asked for again', () => {
    const call = ringing().press('0');
    expect([call.stage.visit, call.press('3').state.jobCount]).toEqual(['menu#2', 2]);
  });

  test('that was answered just as the caller left it is not cut off', () => {
    const call = ringing().press('0').result();
    expect([call.state.outcome, call.stage.after]).toEqual(['transferred', 'leave']);
  });
});

describe.each([
  ['a GET', '{ http: { method: GET, url: "http://127.0.0.1:1/send" } }', 2],
  ['an idempotent POST', '{ http: { method: POST, url: "http://127.0.0.1:1/send" }, idempotent: true }', 1],
])('%s, asked for again', (_, tool, keys) => {
  const asking = () => new ScriptedCall(LINE.replace(/tools: .*/, `tools: { send: ${tool} }`)).listen().press('1');
  const finish = (call, job, result) => call.offer({ type: 'result', job: job.id, result });

  test.each([
    ['a late result', (call) => call.press('0').result(OK)],
    ['an unknown result', (call) => call.result(UNKNOWN)],
    ['its deadline, with the job still open', (call) => call.deadline()],
    ['a write that began while it was open', (call) => call.press('0').press('2').press('0')],
    [
      'a write that came and went while it was open',
      (call) => finish(call.press('0').press('2').wait(100), call.state.jobs[1], OK),
    ],
  ])(`runs again after %s, under ${keys === 1 ? 'the same key' : 'a new key'}`, (_, meanwhile) => {
    const call = asking();
    const [first] = call.state.jobs;
    const second = meanwhile(call).press('1').state.jobs.at(-1);
    expect(new Set([first, second].map((job) => idempotencyKey('c1', job))).size).toBe(keys);
    expect(finish(call, second, { status: 'ok', value: { id: 8 } }).saying).toBe('Sent 8.');
    finish(call, first, OK);
    // The caller has now been told, so a third request is a new one.
    expect(call.wait(60_000).press('1').state.jobs.at(-1).repeats).toBeUndefined();
  });

  test('joins its open job if nothing has happened since', () => {
    expect(asking().press('0').press('1').state.jobCount).toBe(1);
  });
});

test('after_call sees the outcome, and one broken entry does not stop the rest', () => {
  const { actions, problems } = afterCallActions(flowOf(LINE), new ScriptedCall(LINE).hangUp().state);
  expect(actions).toMatchObject([{ tool: 'send', args: { why: 'caller_hung_up' }, promisedBy: 'after_call' }]);
  expect(problems).toEqual([expect.stringMatching(/^flow\.yaml:\d+: .*results\.send\.missing/)]);
});

describe('an outbound call', () => {
  const OUTBOUND =
    'start: hello\non_machine: message\nstates:\n  hello: { end: reached, say: Hello. }\n  message: { end: left_message, say: Call us. }';
  const dialled = () => new ScriptedCall(OUTBOUND, { detectsMachine: true, startedAt: NOON });

  test('says nothing until it knows who answered', () => {
    expect(dialled().saying).toBe('');
    expect(dialled().offer({ type: 'answered_by', by: 'human' }).saying).toBe('Hello.');
    expect(dialled().deadline().saying).toBe('Hello.');
  });

  test('speaks to a machine only after the beep, or once it has waited long enough', () => {
    const machine = () => dialled().offer({ type: 'answered_by', by: 'machine' });
    expect([machine().saying, machine().offer({ type: 'beep' }).saying, machine().deadline().saying]).toEqual([
      '',
      'Call us.',
      'Call us.',
    ]);
  });
});

test('a call that holds over 8 MiB of results at one time is ended politely, and one that replaces them is not', () => {
  const fetches = (count: number) => {
    const next = (at: number) => (at + 1 < count ? `do${at + 1}` : 'menu');
    const states = Array.from(
      { length: count },
      (_, at) => `  do${at}: { do: fetch, with: { at: ${at} }, next: ${next(at)} }`,
    );
    const tools = 'tools: { fetch: { http: { method: GET, url: "http://127.0.0.1:1/" } } }';
    const menu = 'menu: { choose: More?, options: { more: { key: 1, to: do0 }, stop: { key: 9, to: bye } } }';
    const call = new ScriptedCall(
      `start: do0\n${tools}\nstates:\n${states.join('\n')}\n  ${menu}\n  bye: { end: completed }`,
    );
    for (let results = 0; results < 40 && call.state.outcome === null; results++) {
      if (call.state.jobs.length === 0) call.press('1');
      call.result({ status: 'ok', value: { rows: 'x'.repeat(256 * 1024 - 20) } });
    }
    return [call.state.jobCount, call.state.outcome];
  };
  expect(fetches(20)).toEqual([40, null]);
  expect(fetches(40)).toEqual([32, 'limit_reached']);
});
