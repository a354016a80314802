import { describe, expect, test } from 'vitest';
import { afterCallActions } from '../../engine/after-call.js';
import { PHRASES } from '../../engine/phrases.js';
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

  test('gets its late result, once', () => {
    const call = sending().deadline().result(OK).wait(60_000).press('1');
    expect([call.state.jobCount, call.saying]).toEqual([1, 'Sent 7.']);
    expect(call.wait(60_000).press('1').state.jobCount).toBe(2);
  });

  test('gets its unknown result', () => {
    expect(sending().result({ status: 'unknown', message: 'reset' }).wait(60_000).press('1').state.jobCount).toBe(1);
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

test('a transfer ends the flow and leaves the bridge up, and nothing can interrupt it', () => {
  const call = new ScriptedCall(LINE).listen().press('3').press('0').result();
  expect([call.state.outcome, call.stage.after]).toEqual(['transferred', 'leave']);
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
