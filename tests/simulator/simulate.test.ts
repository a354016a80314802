import { describe, expect, it } from 'vitest';
import { CARRIERS } from '../../cli/carriers.js';
import { fold } from '../../engine/protocol/fold.js';
import { simulate } from '../../simulator/simulate.js';
import { formatStep, parseStep } from '../../simulator/steps.js';
import { walkEveryOption } from '../../simulator/walk/every-option.js';
import { planFrom } from '../support/plans.js';
import { spaceChannel } from './space-channel.js';

const setup = await spaceChannel();
const steps = (...written) => written.map(parseStep);
const call = (...written) => simulate({ ...setup, caller: steps(...written) });
const HOUR_MS = 3_600_000;

describe('a step', () => {
  it.each([
    ['press:42#', { kind: 'press', keys: '42#' }],
    ['PRESS@1.5s: 202-555', { kind: 'press', keys: '202555', atMs: 1500 }],
    ['say:at 3:30 @ home', { kind: 'say', text: 'at 3:30 @ home' }],
    ['hangup@2s', { kind: 'hangup', atMs: 2000 }],
    ['silence', { kind: 'silence' }],
  ])('is read from %s, and written back', (text, step) => {
    expect(parseStep(text)).toEqual(step);
    expect(parseStep(formatStep(step))).toEqual(step);
  });

  it.each([
    ['press:x', 'keys are'],
    ['press@2:1', 'needs a unit'],
    ['say:', 'give the words'],
    ['silence:5s', 'silence@2s'],
    ['4', 'not a step'],
    ['', 'not a step'],
  ])('is refused as "%s"', (text, reason) => expect(() => parseStep(text)).toThrow(reason));
});

describe('a simulated call', () => {
  it('takes each step when the line listens, and hangs up when they run out', async () => {
    const { summary } = await call('press:2', 'say:the weather please');
    expect(summary).toMatchObject({ slots: { topic: 'space_weather' }, outcome: 'caller_hung_up' });
    expect(summary.path).toEqual(['greeting', 'menu', 'briefing', 'menu', 'briefing', 'menu']);
  });

  it('takes a timed step whatever is playing, and says which steps came too late', async () => {
    const { events, summary, unusedSteps } = await call('press@500ms:9', 'press:1');
    expect(events.find(({ type }) => type === 'key_pressed').at).toBe(setup.now + 500);
    expect(summary.spoken).toEqual(['Welcome to Space Channel.', 'Thanks for calling Space Channel.', 'Goodbye.']);
    expect(unusedSteps).toEqual(steps('press:1'));
  });

  it('stays silent until each timeout', async () => {
    const { events, summary } = await call('silence', 'silence', 'silence');
    expect(events.filter(({ type }) => type === 'timeout')).toHaveLength(3);
    expect(summary.path.at(-1)).toBe('sign_off');
  });

  it('has a record that folds to its events, and is the same on either transport', async () => {
    const caller = steps('say:launches', 'press@1s:8', 'say:it is broken', 'hangup@3s');
    const [browser, telnyx] = await Promise.all(
      ['browser', ...CARRIERS].map((wire) => simulate({ ...setup, caller, wire })),
    );
    expect(fold(browser.record)).toEqual({ state: browser.state, events: browser.events });
    expect(telnyx.events).toEqual(browser.events);
    expect(browser.state.call.transport).toBe('simulator');
  });

  it('asks a reactive caller, who hears the prompts and may think too long', async () => {
    const heard = [];
    const caller = async (view) => {
      heard.push(view.heard.at(-1));
      return { kind: 'press', keys: '9', thinkMs: 7000 };
    };
    const { events, summary } = await simulate({ ...setup, caller });
    expect(heard).toEqual(['To hear everything, say options, or press 0.']);
    expect(events.filter(({ type }) => type === 'timeout')).toHaveLength(1);
    expect(summary.outcome).toBe('completed');
  });

  it('holds the caller for a slow tool, and records its late result', async () => {
    const world = { tool: async () => ({ status: 'ok', value: null, tookMs: 16_000 }) };
    const { events, summary } = await simulate({ ...setup, world, caller: steps('press:8', 'say:it is broken') });
    expect(summary.spoken).toContain('Saving your report.');
    expect(summary.path).toContain('not_filed');
    expect(events.at(-1)).toMatchObject({ type: 'tool_result', late: true });
  });

  it('can be recorded from its first moment to its last', async () => {
    const { recording, state } = await simulate({ ...setup, record: true, caller: steps('press:9') });
    expect(recording.reduce((ms, { riff }) => ms + riff.length / 8, 0)).toBe(state.now - setup.now);
  });
});

describe('work with no caller', () => {
  const plan = planFrom(
    `
riff: 1
name: desk
start: ask
timezone: America/Chicago
hours: { mon: ["09:00-17:00"], tue: ["09:00-17:00"] }
states:
  ask:
    choose: Press 1 for a call back, or 2 for a person.
    options: { later: { key: 1, to: promise }, person: { key: 2, to: put_through } }
  promise: { flow: ./chase.yaml, defer: true, next: bye }
  put_through: { do: transfer, with: { to: "+12025550111", accept_key: "1" }, on_failure: bye }
  bye: { end: completed, say: Goodbye. }
after_call:
  - { do: sms, with: { to: "+12025550142", text: "You called: {{ outcome }}." } }
`,
    {
      'chase.yaml': `
riff: 1
name: chase
start: pause
states:
  pause: { do: wait, with: { for: 2d }, next: ring }
  ring:
    do: callback
    with: { to: "+12025550142", flow: ./confirm.yaml, attempts: 3, retry_after: 1h }
    next: [{ if: "results.ring.outcome == 'confirmed'", to: done }, { to: staff }]
  staff: { do: ask_staff, with: { title: Nobody answered, choices: [drop, keep] }, next: handled }
  done: { end: confirmed }
  handled: { end: handled }
`,
      'confirm.yaml': `
riff: 1
name: confirm
start: ask
states:
  ask: { choose: Press 1 to confirm., options: { confirm: { key: 1, to: ok } } }
  ok: { end: confirmed, say: Thanks. }
`,
    },
  );
  const thursday = Date.UTC(2026, 2, 5, 16);
  const promise = (world) => simulate({ plan, now: thursday, caller: steps('press:1'), actions: true, world });

  it('lets days pass at once, keeps to opening hours, and meets scripted callees', async () => {
    const dialled = [];
    const callee = ({ attempt, now }) => {
      dialled.push(now);
      return ['busy', 'machine', steps('press:1')][attempt - 1];
    };
    const { actions, texts } = await promise({ callee });
    const [{ result, run }] = actions;
    expect(result).toMatchObject({ status: 'ok', value: { outcome: 'confirmed' } });
    expect(dialled[0]).toBe(Date.UTC(2026, 2, 9, 14));
    expect(Math.floor((dialled[2] - dialled[0]) / HOUR_MS)).toBe(2);
    expect(run.callbacks.map(({ summary }) => summary.outcome)).toEqual(['voicemail', 'confirmed']);
    expect(texts).toMatchObject([{ to: '+12025550142', text: 'You called: completed.' }]);
  });

  it('goes to staff when nobody answers, and fails when they do not either', async () => {
    const answered = await promise({ staff: () => ({ choice: 'Keep' }) });
    expect(answered.actions[0].run.state).toMatchObject({ outcome: 'handled', results: { staff: { choice: 'keep' } } });
    expect((await promise({})).actions[0].result).toMatchObject({ status: 'failed', code: 'deadline' });
  });

  it.each([
    [undefined, 'transferred'],
    [steps('press:1'), 'transferred'],
    [steps('press:2'), 'completed'],
    ['busy', 'completed'],
    ['no_answer', 'completed'],
  ])('transfers to %j, and ends as %s', async (callee, outcome) => {
    const { state } = await simulate({
      plan,
      now: thursday,
      caller: steps('press:2'),
      world: { callee: () => callee },
    });
    expect(state.outcome).toBe(outcome);
  });

  it('stops a flow that waits for ever', async () => {
    const forever = planFrom(`
riff: 1
name: forever
start: pause
states:
  pause: { do: wait, with: { for: 1d }, next: [{ if: "visits.pause < 0", to: done }, { to: pause }] }
  done: { end: done }
`);
    expect((await simulate({ plan: forever, now: thursday })).state.outcome).toBe('limit_reached');
  });
});

describe('taking every option', () => {
  const shop = (second) => `
riff: 1
name: shop
start: zip
slots: { topic: { initial: hours } }
tools: { news: { http: { method: GET, url: "http://127.0.0.1:1/" } } }
content: { sale: { tool: news, text: "{{ result }}", refresh: 1h, max_age: 2h, unavailable: No sale news. } }
states:
  zip: { collect: { zip: { type: digits, length: 5, ask: "Your zip code?" } }, next: menu }
  menu:
    choose: Pick one.
    options:
      parking: { key: 1, to: tell, set: { topic: parking } }
      hours: { key: 2, to: tell${second} }
      sale: { key: 3, to: sale }
      secret: { key: 4, if: "slots.zip == '00000'", to: bye }
  tell: { say: "All about {{ slots.topic }}.", next: menu }
  sale: { say: "{{ content.sale }}", next: bye }
  bye: { end: done, say: Bye. }
`;
  const walk = (flow, ageMs) =>
    walkEveryOption({
      carriers: CARRIERS,
      plan: planFrom(flow),
      now: setup.now,
      content: { sale: { text: 'Half price.', fetchedAt: setup.now - ageMs } },
    });

  it('reaches menus behind questions, hears each option, and names those out of reach', async () => {
    const { options, unreached } = await walk(shop(', set: { topic: hours }'), 0);
    expect(options.map(({ spoken, problems }) => [spoken[0], ...problems])).toEqual([
      ['All about parking.'],
      ['All about hours.'],
      ['Half price.'],
    ]);
    expect(options[0].steps).toEqual(['press:12345', 'press:1']);
    expect(unreached).toEqual(['menu.secret']);
  });

  it("fails an option that plays the last one's audio, and one whose content is stale", async () => {
    const { options } = await walk(shop(''), 3 * HOUR_MS);
    expect(options.map(({ problems }) => problems)).toEqual([
      [],
      [expect.stringContaining('not its own')],
      [expect.stringContaining('not fresh')],
    ]);
  });
});
