import { describe, expect, test } from 'vitest';
import { CARRIERS } from '../../cli/carriers.js';
import { PHRASES } from '../../engine/languages/english/speaking/sentences.js';
import { openValues } from '../../engine/sealed.js';
import { STAND_INS } from '../../simulator/faults/stand-ins.js';
import { fuzz } from '../../simulator/faults/trial.js';
import { simulationVault } from '../../simulator/vault.js';
import { walkEveryOption } from '../../simulator/walk/every-option.js';
import { planFrom } from '../support/plans.js';
import { WIRE_NAMES } from '../support/wires.js';
import { CLINIC, callClinic, clinicOf, WORLD } from './clinic.js';

const ADVICE = 'Hang up and dial 9 1 1. Do not drive yourself to the hospital.';
const DOUBT = 'Did you mean emergency?';
const RAMBLE = 'and it has been going on since early this morning when I got out of bed to let the dog into the yard';
const slowDirector = { verdict: () => ({ status: 'ok', value: { slots: {} }, tookMs: 60_000 }) };

/** Each leaves the caller in its state, where the next step's words then begin. */
const PLACES = [
  ['a menu', 'say', 'menu'],
  ['a slot with interrupts off', 'press:1; say', 'born'],
  ['dictation', 'press:2; say', 'message'],
  ['a keyed entry', 'press:5; press:12; say@0.5s', 'code'],
  ['a read-back', 'press:6; say:fifty; say', 'amount'],
  ['a notice with no barge-in', 'press:4; say@0.3s', 'notice'],
  ['a slow tool', 'press:8; say@0.3s', 'look_up'],
  ['a guided state whose model is down', 'press:9; say', 'chat'],
  ['a guided state whose model is slow', 'press:9; say:I have a rash; say@1.2s', 'chat', slowDirector],
  ['a ringing transfer', 'press:0; say@2s', 'desk'],
  ['a goodbye', 'press:71; say@0.3s', 'bye'],
  ['the last moment of a goodbye', 'press:71; say@1.7s', 'bye'],
];

describe.each(PLACES)('in %s', (_, before, state, world) => {
  test.each(WIRE_NAMES)('urgent words are acted on, and the advice is heard whole, on %s', async (wire) => {
    const call = await callClinic(`${before}:help I can't breathe`, { world, wire });
    expect([call.path.slice(-3), call.outcome]).toEqual([[state, 'emergency', 'advised'], 'emergency']);
    expect(call.said).toContain(ADVICE);
  });

  test('denied ones are asked about, and a yes acts', async () => {
    const call = await callClinic(`${before}:no chest pain; say:yes`, { world });
    expect([call.spoken.includes(DOUBT), call.path.at(-3), call.outcome]).toEqual([true, state, 'emergency']);
  });
});

test('dictation is cut at the urgent words, what was said is kept, and the rest cuts nothing short', async () => {
  const call = await callClinic(`press:2; say:this is Pat and I have chest pain ${RAMBLE} ${RAMBLE}`);
  const [heard] = call.eventsOf('transcription');
  expect(heard.at - heard.started_at).toBeLessThan(5000);
  expect(call.slots.message).toMatch(/^this is Pat and I have chest pain/);
  expect(call.eventsOf('audio_done').at(-1)).toMatchObject({ how: 'acknowledged', played: [{}, {}] });
});

describe('after a denial, "no"', () => {
  const denying = (before: string, after: string) => callClinic(`${before}; say:no; ${after}`);

  test.each([
    [
      'keeps a whole message',
      'press:2; say:a cough but no chest pain, call me',
      'silence',
      { message: 'a cough but no chest pain, call me' },
    ],
    ['keeps half an entry', 'press:5; press:12; say@0.5s:no chest pain', 'press:3456', { code: '123456' }],
    ['keeps a value that was being read back', 'press:6; say:fifty; say:no chest pain', 'say:yes', { amount: 50 }],
  ])('%s', async (_, before, after, slots) => {
    const call = await denying(before, after);
    expect(call.slots).toMatchObject(slots);
    expect([call.path.includes('emergency'), call.eventsOf('reprompt')]).toEqual([false, []]);
  });

  test.each([
    ['puts a menu again', 'say:no chest pain', 'Clinic. How can I help?'],
    ['starts a notice again', 'press:4; say@0.3s:no chest pain', 'Calls are recorded. We keep'],
    ['goes on with a result that came meanwhile', 'press:8; say@1.5s:no chest pain', 'Your results are normal.'],
    ['says the goodbye and hangs up', 'press:71; say@0.3s:no chest pain', 'Thank you for calling. Goodbye.'],
    ['leaves a transfer ringing', 'press:0; say@1s:no chest pain', PHRASES.hold],
  ])('%s', async (_, before, next) => {
    const call = await denying(before, 'silence');
    expect(call.said).toContain(`${DOUBT} ${next}`);
    expect(call.state.jobCount).toBeLessThan(2);
  });

  test('gives the words to the Director', async () => {
    const asked = [];
    const verdict = ({ request }) => asked.push(request) && { status: 'ok', value: { slots: {} }, tookMs: 300 };
    await callClinic('press:9; say:a rash, no chest pain; say:no', { world: { verdict } });
    expect(asked).toHaveLength(1);
    expect(JSON.stringify(asked[0].messages)).toContain('a rash, no chest pain');
    expect(JSON.stringify(asked[0].messages)).not.toContain(DOUBT);
  });

  test.each(['say:no, no chest pain', 'press:2', 'silence; silence', 'hangup'])('is also %s', async (answer) => {
    const call = await callClinic(`press:2; say:a cough, no chest pain; ${answer}`);
    expect([call.route, call.slots.message]).toEqual(['menu message bye', 'a cough, no chest pain']);
  });
});

test.each([
  ['in a sensitive slot', 'press:6; say:fifty; say:yes; say'],
  ['ahead of one, during a tool', 'press:8; say@0.2s'],
])('urgent words %s act, and none of the utterance is kept', async (_, before) => {
  const call = await callClinic(`${before}:four one one one oh I have chest pain ${RAMBLE}`);
  expect(call.outcome).toBe('emergency');
  expect(JSON.stringify([call.record.journal, call.events, openValues(simulationVault, call.state.slots)])).not.toMatch(
    /four one|4111|I have chest|morning/,
  );
  expect(JSON.stringify(call.record.journal)).not.toContain('⟦sealed');
});

test.each([
  ['an urgent interrupt', 'say@2s:chest pain', 'emergency'],
  ['an ordinary one', 'say@2s:main menu', 'menu'],
  ['a key', 'press@2s:*', 'menu'],
])('%s drops a ringing transfer', async (_, step, next) => {
  const call = await callClinic(`press:0; ${step}`);
  expect(call.path[2]).toBe(next);
  expect(call.eventsOf('tool_result')).toMatchObject([{ error: 'The caller did not wait.', late: true }]);
});

describe('while the call deals with an urgent interrupt', () => {
  const plan = clinicOf(
    CLINIC.replace(
      '  advised: { end: emergency }',
      `  advised: { collect: { trouble: { type: text, ask: "What is wrong?" } }, next: nurse }
  nurse: { do: transfer, with: { to: "+13125550112", ring_for: 10s }, on_failure: menu }`,
    ),
  );

  test('its words are an answer, and drop no transfer', async () => {
    const call = await callClinic('say:chest pain; say:bad chest pain; say@3s:chest pain', { plan });
    expect([call.route, call.slots.trouble]).toEqual(['menu emergency advised nurse menu', 'bad chest pain']);
  });

  test('it is heard again from the next ordinary question', async () => {
    const { route } = await callClinic('say:chest pain; say:a fall; say:chest pain; hangup@2s', { plan });
    expect(route).toBe('menu emergency advised nurse menu emergency');
  });
});

test('an urgent interrupt that resumes reads back the dictation that it cut short', async () => {
  const plan = clinicOf(CLINIC.replace('urgent: true', 'urgent: true, resume: true'));
  const { said } = await callClinic('press:2; say:I had chest pain', { plan });
  expect(said).toContain(`${ADVICE} I heard I had chest pain.`);
});

describe('the walk through every option', () => {
  const walk = (flow: string) => walkEveryOption({ carriers: CARRIERS, plan: clinicOf(flow), now: 0, world: WORLD });

  test('tries urgent words in every state that speaks or waits, even one that only a failure leads to', async () => {
    const deferring = CLINIC.replace('next: tell,', 'next: note,').replace(
      '  tell:',
      '  note: { do: look_up, defer: true, next: tell }\n  tell:',
    );
    const { options, unreached } = await walk(deferring);
    const tried = options.filter(({ option, path }) => option === 'emergency' && path[0] === 'emergency');
    const untried = Object.keys(clinicOf(deferring).states).filter(
      (name) => !tried.some(({ state }) => state === name),
    );
    expect([untried, unreached]).toEqual([['emergency', 'advised', 'finished'], []]);
    expect(options.flatMap(({ problems }) => problems)).toEqual([]);
  });

  test('fails an example that leads elsewhere', async () => {
    const { options } = await walk(`riff: 1
name: two
start: hello
interrupts:
  fire: { aliases: [smoke], to: fire, urgent: true }
  alarm: { aliases: [beeping], examples: [my smoke detector is flat], to: alarm, urgent: true }
states:
  hello: { end: completed, say: Hello and goodbye. }
  fire: { end: fire, say: Get out. }
  alarm: { end: alarm, say: Change the battery. }`);
    expect(options.filter(({ problems }) => problems.length > 0)).toMatchObject([
      { state: 'hello', option: 'alarm', problems: [expect.stringContaining('my smoke detector is flat')] },
    ]);
  });
});

test('calls with urgent and denied words keep every invariant under faults', async () => {
  const { failure } = await fuzz({ carriers: CARRIERS, plan: clinicOf(), now: 0, world: STAND_INS }, 1, 60);
  expect(failure).toBeUndefined();
});

describe('two urgent interrupts and a subflow', () => {
  const FLOW = `riff: 1
name: gas
start: menu
interrupts:
  leak: { aliases: [smell gas], to: leak, urgent: true }
  cold: { aliases: [no heating], to: cold, urgent: true }
  person: { key: 0, aliases: [operator], to: desk }
states:
  menu:
    choose: Press 1 for your meter, or 2 to finish.
    options: { meter: { key: 1, to: meter }, finish: { key: 2, to: bye } }
  meter: { flow: ./meter.yaml, exits: { read: menu } }
  leak: { say: Open the windows and go outside. I am ringing the engineer., next: engineer }
  engineer: { do: transfer, with: { to: "+13125550120", ring_for: 10s }, on_failure: bye }
  cold: { say: Keep to one warm room. I am ringing the repair team., next: repairs }
  repairs: { do: transfer, with: { to: "+13125550121", ring_for: 10s }, on_failure: bye }
  desk: { do: transfer, with: { to: "+13125550122", ring_for: 10s }, on_failure: bye }
  bye: { end: completed, say: Thank you for calling the gas company. Goodbye. }`;
  const METER = `riff: 1
name: meter
start: ask
interrupts:
  sparks: { aliases: [the meter box is throwing sparks], to: away, urgent: true }
states:
  ask: { fresh: true, collect: { reading: { type: digits, length: 2, ask: "What does it show?" } }, next: done }
  away: { end: read, say: Stand well back. }
  done: { end: read, say: Noted. }`;
  const planOf = (flow: string) => planFrom(flow, { 'meter.yaml': METER });
  const plan = planOf(FLOW);

  test.each([
    ['the first drops the second', 'say:no heating; say@6s:I smell gas', 'cold repairs leak engineer bye'],
    ['the first is heard in the same breath', 'say:no heating; say@0.35s:I smell gas', 'cold leak engineer bye'],
    ['the second waits for a transfer', 'say:I smell gas; say@7s:no heating', 'leak engineer bye cold repairs bye'],
    [
      'the second waits from the same breath',
      'say:I smell gas; say@0.35s:no heating',
      'leak engineer bye cold repairs bye',
    ],
    [
      'the second waits after a yes',
      'say:I smell gas; say@6s:no gas or heating; say:yes',
      'leak engineer bye cold repairs bye',
    ],
    [
      'one that was dropped is heard again',
      'say:no heating; say@6s:I smell gas; say@6s:no heating',
      'cold repairs leak engineer bye cold repairs bye',
    ],
    [
      'one is on again after an ordinary interrupt',
      'say:I smell gas; press@7s:0; say@2s:I smell gas',
      'leak engineer desk leak engineer bye',
    ],
    [
      'a subflow hears words begun in it',
      'press:112; say@0.1s:the meter box is throwing sparks',
      'meter meter.ask meter.done menu meter.away menu',
    ],
    [
      'but not words begun after it',
      'press:112; say:the meter box is throwing sparks',
      'meter meter.ask meter.done menu',
    ],
  ])('%s', async (_, steps, route) => {
    expect((await callClinic(steps, { plan })).route).toBe(`menu ${route}`);
  });

  test('the second is left alone once the caller is with a person', async () => {
    const call = await callClinic('say:I smell gas; say@1s:no heating', { plan, world: { callee: () => [] } });
    expect([call.route, call.outcome]).toEqual(['menu leak engineer', 'transferred']);
    expect(call.eventsOf('input_ignored')).toMatchObject([{ reason: 'outranked' }]);
  });

  test('the second waits for advice that an End gives', async () => {
    const ending = planOf(
      FLOW.replace(/leak: \{ say.*\n.*/, 'leak: { end: leak, say: Open the windows and go outside at once. }'),
    );
    const call = await callClinic('say:I smell gas; say@1.2s:no heating', { plan: ending });
    expect(call.route).toBe('menu leak cold repairs bye');
    expect(call.eventsOf('audio_done')[1].how).toBe('acknowledged');
  });

  test.each([
    ['answered', []],
    ['not answered', 'no_answer'],
  ])('the walk through every option passes when transfers are %s', async (_, callee) => {
    const { options } = await walkEveryOption({
      carriers: CARRIERS,
      plan,
      now: 0,
      world: { ...WORLD, callee: () => callee },
    });
    expect(options.filter(({ problems }) => problems.length > 0)).toEqual([]);
    expect(options.map(({ state, option }) => `${state} ${option}`)).toEqual(
      expect.arrayContaining(['leak cold', 'cold leak', 'meter.done meter.sparks']),
    );
  });
});

test('an urgent interrupt is off again when a detour comes back to its transfer', async () => {
  const plan = clinicOf(
    CLINIC.replace(
      'to: menu }\nstates:',
      'to: menu }\n  where: { aliases: [your address], to: tell, resume: true }\nstates:',
    ).replace(
      'advised: { end: emergency }',
      'advised: { do: transfer, with: { to: "+13125550112", ring_for: 20s }, on_failure: bye }',
    ),
  );
  const { route } = await callClinic('say:chest pain; say@8s:your address; say@6s:chest pain', { plan });
  expect(route).toBe('menu emergency advised tell advised bye');
});
