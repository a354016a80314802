import { expect, test } from 'vitest';
import { refusalOf } from '../../engine/machine/commands.js';
import { initialState } from '../../engine/step.js';
import { flowOf, ScriptedCall, startOf } from '../support/scripted-call.js';

const plan = flowOf(`
start: menu
tools:
  create: { http: { method: POST, url: "http://127.0.0.1:1/create" } }
  show: { http: { method: GET, url: "http://127.0.0.1:1/{{ results.create.id }}" } }
slots: { nickname: { input: true } }
states:
  menu:
    choose: Pick.
    options:
      new: { key: 1, to: form }
      status: { key: 2, to: status }
      greet: { key: 3, to: greet }
      stop: { key: 9, to: bye }
  form:
    collect:
      unit: { type: digits, length: 2, ask: Unit., confirm: "Unit {{ slots.unit }}?" }
      note: { type: digits, length: 1, ask: Note., required: false }
    fresh: true
    next: create
  create: { do: create, with: { unit: "{{ slots.unit }}", note: "{{ slots.note }}" }, next: thanks, on_failure: sorry }
  thanks: { say: Thanks., next: more }
  more:
    choose: More?
    options: { number: { key: 1, to: number }, show: { key: 2, to: show }, branch: { key: 3, to: branch } }
  number: { say: "Your request number is {{ results.create.id }}.", next: menu }
  show: { do: show, next: menu, on_failure: menu }
  branch: { next: [{ if: results.create.urgent, to: bye }, { to: menu }] }
  sorry: { say: "It failed: {{ errors.create.kind }}.", next: menu }
  status: { next: [{ if: results.create, to: again }, { to: menu }] }
  again: { say: "It was {{ results.create.id }}.", next: menu }
  greet:
    say: "Hi {{ slots.nickname | default('there') }}.{% if slots.unit %} Unit {{ slots.unit }}.{% endif %}"
    next: menu
  bye: { end: completed, say: Bye. }
`);
const redirect = (to: string) => ({ action: 'redirect', to });
const refusal = (to: string, has = {}) => refusalOf(plan, { ...new ScriptedCall(plan).state, ...has }, redirect(to));

test.for([
  ['number', '"number" reads results.create'],
  ['again', '"again" reads results.create'],
  ['thanks', '"thanks" leads to "number", which reads results.create'],
  ['show', '"show" reads results.create'],
  ['branch', '"branch" reads results.create'],
  ['sorry', '"sorry" reads errors.create'],
  ['create', '"create" reads slots.unit'],
])('a redirect to %s is refused, with what the call lacks', ([to, reason]) => {
  expect(refusal(to)).toEqual({
    code: 'missing_value',
    message: `The state ${reason}, and this call has no such value.`,
  });
});

test.for(['menu', 'form', 'status', 'greet', 'bye'])(
  'a redirect to %s needs nothing that it does not get or test for',
  (to) => {
    expect(refusal(to)).toBeUndefined();
  },
);

test('a redirect is taken once the call has the value, and an optional slot may stay empty', () => {
  expect(refusal('thanks', { results: { create: { id: 7 } } })).toBeUndefined();
  expect(refusal('create', { slots: { unit: '12', note: null } })).toBeUndefined();
});

test('a value that the caller has not confirmed does not count', () => {
  const call = new ScriptedCall(plan).press('112');
  expect(call.state.slots.unit).toBe('12');
  expect(refusalOf(plan, call.state, redirect('create')).code).toBe('missing_value');
});

test('a redirect is refused while the line rings, and while it is not known who answered', () => {
  const ringing = initialState(startOf(plan));
  for (const phase of ['new', 'detecting'])
    expect(refusalOf(plan, { ...ringing, phase }, redirect('menu')).code).toBe('not_connected');
});

test('a command during the goodbye is traced as refused, and not as done', () => {
  const call = new ScriptedCall(plan).press('9');
  for (const command of [redirect('menu'), { action: 'end' }]) call.offer({ type: 'command', command });
  const told = call.events.filter(({ type }) => type === 'operator_command' || type === 'warning');
  expect(told.map(({ code }) => code)).toEqual(['redirect_refused', 'end_refused']);
  expect(call.state.outcome).toBe('completed');
});

test('a redirect to the question that gets a value is taken, though the flow has a way round that question', () => {
  const plan = flowOf(`
start: menu
interrupts: { back: { key: "*", to: menu } }
states:
  menu: { choose: Pick., options: { ask: { key: 1, to: ask }, tell: { key: 2, to: tell } } }
  ask: { collect: { pin: { type: digits, length: 4, ask: Pin. } }, next: tell }
  tell: { end: completed, say: "It is {{ slots.pin }}." }`);
  const { state } = new ScriptedCall(plan);
  expect(refusalOf(plan, state, redirect('ask'))).toBeUndefined();
  expect(refusalOf(plan, state, redirect('tell')).code).toBe('missing_value');
});

test('a refused redirect or event says what the flow has', () => {
  const plan = flowOf('start: hi\nstates: { hi: { say: Hello., next: bye }, bye: { end: done } }');
  const { state } = new ScriptedCall(plan);
  expect(refusalOf(plan, state, redirect('by')).message).toBe('The flow "test" has no state "by". It has hi, bye.');
  expect(refusalOf(plan, state, { action: 'event', name: 'paid' }).message).toMatch(/for "paid". It has none.$/);
});
