import { describe, expect, test } from 'vitest';
import { knownSpeech } from '../../engine/analysis/known-speech.js';
import { MAX_INPUTS } from '../../engine/call/limits.js';
import { PHRASES } from '../../engine/languages/english/speaking/sentences.js';
import { fold } from '../../engine/protocol/fold.js';
import { initialState, step } from '../../engine/step.js';
import { planFrom } from '../support/plans.js';
import { flowOf, NOON, ScriptedCall } from '../support/scripted-call.js';

const LINE = `
start: greeting
timezone: America/New_York
hours: { tue: ["08:00-17:00"] }
tools: { fetch: { http: { method: GET, url: "http://127.0.0.1:1/news" } } }
content:
  news: { tool: fetch, text: "{{ result.text }}", refresh: 10m, max_age: 1h, unavailable: No news. }
slots: { laps: { initial: 0 } }
states:
  greeting: { say: "Hello. We are {{ 'open' if call.open else 'closed' }}.", next: menu }
  menu:
    choose: Pick.
    options:
      news: { key: 1, to: news }
      broken: { key: 2, to: broken }
      sizes: { key: 3, to: size, set: { size: small } }
      stay: { key: 4, to: menu }
      stop: { key: 9, to: done }
  news: { say: "{{ content.news }}{% if content_age.news %} That is {{ content_age.news }} old.{% endif %}", next: menu }
  broken: { say: "{{ config.missing + 1 }}", next: menu }
  size: { say: "You chose {{ slots.size }}. Thanks.", next: menu }
  done: { end: completed, say: Bye. }
`;

function deepFreeze(value) {
  if (typeof value === 'object' && value !== null && !Object.isFrozen(value))
    Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

test('step changes nothing that it is given, and a record sent as JSON folds to the same trace', () => {
  const call = new ScriptedCall(LINE).press('3').listen().say('purple').silence().press('9').listen().hangUp('riff');
  const record = deepFreeze(JSON.parse(JSON.stringify(call.record)));
  const last = record.journal.reduce(
    (state, input) => step(record.start.plan, deepFreeze(state), input).state,
    initialState(record.start),
  );
  expect(last.outcome).toBe('completed');
  expect(fold(record).events).toEqual(call.events);
});

test("hours are read in the flow's zone", () => {
  expect(new ScriptedCall(LINE).saying).toBe('Hello. We are closed.');
  expect(new ScriptedCall(LINE, { startedAt: NOON + 3_600_000 }).saying).toBe('Hello. We are open.');
});

test.each([
  [12, 'It rained. That is 12 minutes old.'],
  [61, 'No news.'],
])('content that is %i minutes old', (minutes, saying) => {
  const content = { news: { text: 'It rained.', fetchedAt: NOON - minutes * 60_000 } };
  expect(new ScriptedCall(LINE, { content }).press('1').saying).toBe(saying);
});

describe('when something breaks', () => {
  test('a failed template ends the call politely, naming its place', () => {
    const call = new ScriptedCall(LINE).press('2');
    expect([call.state.outcome, call.stage.after]).toEqual(['error', 'hang_up']);
    expect(call.saying).toContain(PHRASES.trouble);
    expect(call.eventsOf('error')[0].message).toMatch(/^flow\.yaml:\d+: .*config\.missing/);
  });

  test('on_error is taken once, and cannot loop', () => {
    expect(new ScriptedCall(`${LINE}defaults: { on_error: menu }`).press('2').stage.visit).toBe('menu#2');
    expect(new ScriptedCall(`${LINE}defaults: { on_error: broken }`).press('2').state.outcome).toBe('error');
  });

  test.each([{ say: { text: 'Again.' } }, { say: undefined }])('a loop that never waits is ended (%j)', (change) => {
    const plan = flowOf(LINE);
    Object.assign(plan.states.greeting, change, { next: [{ to: 'greeting' }] });
    expect(new ScriptedCall(plan).listen().state.outcome).toBe('error');
  });

  test('a call is capped in inputs and in time', () => {
    expect(new ScriptedCall(LINE).press('4'.repeat(MAX_INPUTS)).state.outcome).toBe('limit_reached');
    expect(new ScriptedCall(LINE, { maxDurationMs: 60_000 }).wait(60_000).press('4').saying).toContain(PHRASES.mustEnd);
  });
});

test('a line that connects again resumes the stage, and never greets twice', () => {
  const attach = { type: 'attach', transport: 'simulator' } as const;
  const call = new ScriptedCall(LINE).input(attach);
  const { stage } = call;
  expect(stage.visit).toBe('menu#1');
  expect(call.input(attach).stage).toBe(stage);
  expect(call.eventsOf('gap')).toHaveLength(2);
});

test('an operator can redirect or end a call', () => {
  const call = new ScriptedCall(LINE).offer({ type: 'command', command: { action: 'redirect', to: 'constructor' } });
  expect(call.stage.visit).toBe('greeting#1');
  expect(call.offer({ type: 'command', command: { action: 'redirect', to: 'news' } }).stage.visit).toBe('news#1');
  expect(call.offer({ type: 'command', command: { action: 'end' } }).state.outcome).toBe('ended_by_operator');
});

test("pre-flow knows every sentence that holds none of a call's own values", () => {
  const { sentences, live } = knownSpeech(flowOf(LINE));
  const call = new ScriptedCall(LINE)
    .listen()
    .press('3')
    .listen()
    .press('1')
    .listen()
    .say('purple')
    .silence()
    .silence()
    .listen();
  expect(sentences.map(({ text }) => text)).toEqual(expect.arrayContaining(call.summary.spoken));
  expect(live).toContainEqual({ state: 'news', template: 'That is … old.' });
});

test("an urgent interrupt that reopens a call drops the first ending's explanation", () => {
  const call = new ScriptedCall(`
start: menu
interrupts: { pain: { aliases: [chest pain], urgent: true, to: advice } }
states:
  menu: { choose: Press 1., attempts: 1, options: { on: { key: 1, to: advice } } }
  advice: { end: advised, say: Call an ambulance. }`);
  expect(call.listen().press('9').state).toMatchObject({ outcome: 'gave_up', explanation: expect.any(String) });
  call.say('I have chest pain').input({ type: 'hangup', by: 'riff' });
  expect(call.events.at(-1)).toMatchObject({ type: 'call_ended', outcome: 'advised' });
  expect(call.events.at(-1)).not.toHaveProperty('explanation');
});

test('quick tools at the start of a conversation do not add up to dead air', () => {
  const call = new ScriptedCall(
    planFrom(`
journeys: { main: { checkpoints: [{ id: hello, on_enter: [one, two] }] } }
tools: [{ id: one, url: "http://127.0.0.1:9/1" }, { id: two, url: "http://127.0.0.1:9/2" }]`),
  );
  expect(call.stage.timer).toEqual({ name: 'hold', afterMs: 1500 });
  call.wait(1400).offer({ type: 'result', job: call.state.jobs[0].id, result: { status: 'ok', value: {} } });
  expect(call.stage.timer).toEqual({ name: 'hold', afterMs: 100 });
});
