import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { inboundCallId } from '../../adapters/carriers/carrier.js';
import { openTelephony } from '../../adapters/carriers/telephony.js';
import { speakAsCaller } from '../../cli/caller/voice.js';
import { CARRIERS } from '../../cli/carriers.js';
import { OUR_NUMBER, startTelnyx } from '../stand-ins/telnyx.js';
import { eventually, finishedCall } from '../support/calls.js';
import { riff } from '../support/riff.js';
import { startStack } from '../support/stack.js';
import { DESK, NUMBERS, pressAtMenu, reachedMenu, startBackend } from './desk.js';

// These tests spend their time listening to prompts, so many can run at once.
vi.setConfig({ maxConcurrency: 6 });

let stack;
let telnyx;
let backend;
let numbersUsed = 0;

beforeAll(async () => {
  [telnyx, backend] = await Promise.all([startTelnyx(), startBackend()]);
  const project = JSON.stringify({ numbers: { [OUR_NUMBER]: 'desk' }, telnyx: telnyx.config });
  const files = {
    'desk/flow.yaml': DESK,
    'other/flow.yaml': DESK.replace('name: desk', 'name: other'),
    'riff.yaml': project,
  };
  stack = await startStack({ files, env: { ...telnyx.env, ...backend.env } });
  // With two gateways, a webhook often reaches the one that does not hold its call.
  telnyx.sendTo(stack.url, (await stack.addGateway()).url);
  telnyx.network.repeats = true;
});
afterAll(async () => {
  await telnyx?.stop();
  await stack?.stop();
  backend?.stop();
  expect(telnyx.violations).toEqual([]);
});

const finished = (leg) => finishedCall(stack, inboundCallId(leg.id));
const commandsTo = (leg) =>
  new Set(telnyx.requests.filter((request) => request.leg === leg.id).map(({ name }) => name));

/** A number of the test's own, so that tests can share the carrier. */
function numberThat(...script) {
  const number = `+120255501${50 + numbersUsed++}`;
  telnyx.whenDialled(number, ...script);
  return number;
}

async function pressEach(leg, keys: string) {
  for (const key of keys) {
    await leg.prompted();
    leg.press(key);
  }
}

/** An outbound call whose callee presses `key`, to reach `target`, and says goodbye if the menu comes back. */
async function callThatReaches(target: string, key: string) {
  const to = numberThat(() => {});
  const { id } = await stack.gateway.control.dial({ flow: 'desk', to, inputs: { target } });
  const leg = await eventually(() => telnyx.legs.find((candidate) => candidate.to === to) ?? Promise.reject());
  await pressAtMenu(stack, leg, id, 1, key);
  return { id, leg, goodbye: () => pressAtMenu(stack, leg, id, 2, '9') };
}

describe.concurrent('an inbound call', () => {
  test('takes each key once, and is hung up only after the goodbye was heard', async ({ expect }) => {
    const leg = telnyx.callIn();
    await pressEach(leg, '19');
    await leg.ended();
    const { path, eventsOf, record } = await finished(leg);
    expect(path).toEqual(['greeting', 'menu', 'hours', 'menu', 'bye']);
    expect(eventsOf('key_pressed')).toHaveLength(2);
    expect(record.start.call).toMatchObject({ from: leg.from, to: OUR_NUMBER, transport: 'telnyx' });
    expect(leg.ending.by).toBe('riff');
    const loudness = (frames) => Math.max(...frames.flatMap(({ samples }) => [...samples]));
    expect(loudness(leg.played.slice(-25))).toBeGreaterThan(1000);
    expect(eventsOf('audio_done').at(-1)).toMatchObject({
      played: [{ text: 'Bye.' }],
      how: expect.not.stringMatching('cut'),
    });
  });

  test('codec assumed, not read from the stream: words in A-law are understood', async ({ expect }) => {
    const words = await speakAsCaller(await stack.context.speech(), 'goodbye');
    const leg = telnyx.callIn({ codec: 'PCMA', from: 'anonymous' });
    // As a caller would, this one says it again if a busy machine missed it.
    while (leg.state !== 'ended') {
      await reachedMenu(stack, inboundCallId(leg.id), 1);
      await leg.speak(words);
      await leg.speak(new Int16Array(3 * 8000));
    }
    expect(await finished(leg)).toMatchObject({ outcome: 'completed', record: { start: { call: { from: null } } } });
  });

  test.for([true, false])(
    'resumes with no second greeting when the carrier reconnects: %s',
    async (reconnects, { expect }) => {
      const leg = telnyx.callIn({ reconnects });
      await pressAtMenu(stack, leg, inboundCallId(leg.id), 1, '1');
      await reachedMenu(stack, inboundCallId(leg.id), 2);
      leg.dropStream();
      await pressAtMenu(stack, leg, inboundCallId(leg.id), 3, '9');
      expect((await finished(leg)).path).toEqual(['greeting', 'menu', 'hours', 'menu', 'bye']);
      expect(commandsTo(leg).has('streaming_start')).toBe(!reconnects);
    },
  );

  test('ends as caller_hung_up, with its after-call work', async ({ expect }) => {
    const leg = telnyx.callIn();
    await leg.until(() => leg.playedMs > 0);
    leg.hangUp();
    const { id, outcome } = await finished(leg);
    expect(outcome).toBe('caller_hung_up');
    await eventually(() => expect(backend.requestsOf('closing', id)).toHaveLength(1));
  });

  test('to a number with no flow is rejected', async ({ expect }) => {
    const leg = telnyx.callIn({ to: '+12025550199' });
    await leg.ended();
    expect(leg.ending.cause).toBe('call_rejected');
  });

  test("cannot be joined by another leg that has its stream's address", async ({ expect }) => {
    const leg = telnyx.callIn();
    await leg.prompted();
    const other = telnyx.callIn({ to: '+12025550199' });
    await other.ended();
    other.startStream(leg.stream.settings);
    await eventually(() => expect([other.streams, other.stream]).toEqual([1, undefined]));
    leg.press('9');
    expect((await finished(leg)).eventsOf('line_attached')).toHaveLength(1);
  });
});

describe.concurrent('a webhook', () => {
  const incoming = (leg: string) =>
    telnyx.network.event('call.initiated', { call_control_id: leg, direction: 'incoming', to: OUR_NUMBER });

  test.for([{ forged: true }, { skewSec: -400 }, { skewSec: 400 }])('is refused when %o', async (how, { expect }) => {
    expect(await telnyx.network.deliver(incoming('v3:never'), how)).toBe(401);
    expect(commandsTo({ id: 'v3:never' }).size).toBe(0);
  });

  test('that is unsigned, too large, malformed or of an unknown kind does no harm', async ({ expect }) => {
    const post = async (body) => (await fetch(`${stack.url}/telnyx/webhook`, { method: 'POST', body })).status;
    expect([await post(undefined), await post('{}'), await post('x'.repeat(100_000))]).toEqual([401, 401, 413]);
    expect(await telnyx.network.deliver({ nothing: true })).toBe(400);
    expect(await telnyx.network.deliver(telnyx.network.event('message.sent', { to: [{}], from: {} }))).toBe(200);
  });

  test('that begins a call which has ended already is acknowledged', async ({ expect }) => {
    const leg = telnyx.callIn();
    leg.hangUp();
    expect(await telnyx.network.deliver(incoming(leg.id))).toBe(200);
    expect(leg.streams).toBe(0);
  });
});

describe.concurrent('an outbound call', () => {
  const dial = async (to: string, inputs?: object) => {
    const response = await stack.api('/api/calls', { flow: 'desk', to, inputs });
    return { ok: response.ok, ...(await response.json()) };
  };

  test.for(['busy', 'no_answer', 'failed'])(
    'post-call work only on the happy path: %s gets one run',
    async (how, { expect }) => {
      const { id } = await dial(numberThat(how));
      expect((await finishedCall(stack, id)).result.outcome).toBe(how);
      await eventually(() => expect(backend.requestsOf('closing', id)).toMatchObject([{ outcome: how }]));
    },
  );

  test('to a voicemail goes to on_machine after the beep', async ({ expect }) => {
    const { id } = await dial(numberThat('voicemail'));
    expect(await finishedCall(stack, id)).toMatchObject({ spoken: ['Call us.'], result: { answeredBy: 'machine' } });
  });

  test('is refused for another country, a bad number or an unknown input', async ({ expect }) => {
    expect(JSON.stringify(await dial(NUMBERS.abroad))).toMatch(/"ok":false.*is in GB.*allows US/);
    expect(JSON.stringify(await dial('+18765550142'))).toMatch(/"ok":false.*is in JM/);
    expect(JSON.stringify(await dial('sip:desk@example.com'))).toMatch(/"ok":false.*not a phone number/);
    expect(JSON.stringify(await dial(NUMBERS.staff, { pin: 1 }))).toMatch(/"ok":false.*Its inputs are target/);
    expect(telnyx.legs.filter(({ to }) => to === NUMBERS.abroad || to === NUMBERS.staff)).toEqual([]);
  });

  test('from the command line needs a yes', async ({ expect }) => {
    const to = numberThat('busy');
    const run = (input) => riff(['dial', 'desk', to, '--json', '--data', stack.dataDir], { env: stack.env, input });
    expect((await run('')).status).toBe(1);
    const { id } = JSON.parse((await run('y\n')).stdout);
    expect((await finishedCall(stack, id)).outcome).toBe('busy');
    expect(telnyx.legs.filter((leg) => leg.to === to)).toHaveLength(1);
  });
});

describe.concurrent('a transfer', () => {
  const pressing = (key: string) => async (leg) => {
    await leg.until(() => leg.onKey);
    leg.press(key);
  };

  test.for([
    ['cold', '6', () => {}, []],
    ['warm', '7', pressing('#'), ['A caller for you.']],
  ])('%s keeps the bridge, and stops listening', async ([, key, staff, announced], { expect }) => {
    const target = numberThat(staff);
    const { id, leg } = await callThatReaches(target, key);
    expect((await finishedCall(stack, id)).outcome).toBe('transferred');
    expect(leg).toMatchObject({ state: 'up', stream: undefined });
    expect([leg.bridgedTo.to, leg.bridgedTo.state, leg.bridgedTo.announcements]).toEqual([target, 'up', announced]);
  });

  test.for([
    ['busy', '6', 'busy', 'busy'],
    ['unanswered', '7', 'no_answer', 'Nobody'],
    ['met with another key', '7', pressing('2'), 'not accepted'],
    ['picked up by a voicemail', '7', 'voicemail', 'not accepted'],
    ['to another country', '5', 'busy', 'is in GB'],
  ])('comes back to the flow when %s', async ([, key, staff, why], { expect }) => {
    const target = numberThat(staff);
    const { id, leg, goodbye } = await callThatReaches(target, key);
    await goodbye();
    const { path, eventsOf } = await finishedCall(stack, id);
    expect(path.slice(-3)).toEqual(['sorry', 'menu', 'bye']);
    expect(eventsOf('tool_result')[0].error).toContain(why);
    expect(leg.bridgedTo).toBeUndefined();
    expect(telnyx.legs.filter(({ to, state }) => to === target && state !== 'ended')).toEqual([]);
  });

  test.for([
    ['cold', '6'],
    ['warm', '7'],
  ])('%s is dropped when an interrupt is heard while it rings', async ([, key], { expect }) => {
    const target = numberThat('ringing');
    const { id, leg, goodbye } = await callThatReaches(target, key);
    const other = await eventually(() => telnyx.legs.find(({ to }) => to === target) ?? Promise.reject());
    leg.press('*');
    await other.ended();
    expect([other.ending.by, leg.state]).toEqual(['riff', 'up']);
    await goodbye();
    expect((await finishedCall(stack, id)).path.slice(-2)).toEqual(['menu', 'bye']);
  });

  test('whose caller hangs up leaves nobody waiting', async ({ expect }) => {
    let staff;
    const { id, leg } = await callThatReaches(
      numberThat((answered) => (staff = answered)),
      '7',
    );
    await leg.until(() => staff);
    leg.hangUp();
    expect((await finishedCall(stack, id)).outcome).toBe('caller_hung_up');
    expect(staff.ending.by).toBe('riff');
  });
});

// These change the carrier for everyone, so they run one at a time.
describe('when the carrier misbehaves', () => {
  test('a text whose effect is unknown is not sent again', async () => {
    telnyx.failNext('messages', { status: 500, afterActing: true });
    const { id, leg } = await callThatReaches(NUMBERS.staff, '8');
    await pressAtMenu(stack, leg, id, 2, '9');
    expect((await finishedCall(stack, id)).eventsOf('tool_result')).toMatchObject([{ status: 'unknown' }]);
    expect(telnyx.texts).toEqual([{ from: OUR_NUMBER, to: NUMBERS.staff, text: `Call ${id}` }]);
  });

  test('a dial whose reply is lost rings once', async () => {
    telnyx.failNext('dial', { status: 500, afterActing: true });
    const to = numberThat('busy');
    expect((await finishedCall(stack, (await stack.gateway.control.dial({ flow: 'desk', to })).id)).outcome).toBe(
      'busy',
    );
    expect(telnyx.legs.filter((leg) => leg.to === to)).toHaveLength(1);
  });

  test("a refused dial fails, with the carrier's own error in the trace", async () => {
    telnyx.failNext('dial', { status: 403, code: '90041' });
    const { id } = await stack.gateway.control.dial({ flow: 'desk', to: numberThat('busy') });
    const { outcome, eventsOf } = await finishedCall(stack, id);
    expect([outcome, eventsOf('warning')[0].message]).toEqual(['failed', expect.stringContaining('403, 90041')]);
  });

  test('a stream that cannot be opened is asked for again', async () => {
    const { network } = telnyx;
    const { nextGateway } = network;
    // The stand-in's own port takes no WebSockets.
    network.nextGateway = (use) => {
      if (use === 'webhook') return nextGateway.call(network, use);
      network.nextGateway = nextGateway;
      return telnyx.env.RIFF_PUBLIC_URL;
    };
    const leg = telnyx.callIn();
    await pressEach(leg, '9');
    expect((await finished(leg)).path).toEqual(['greeting', 'menu', 'bye']);
  });
});

test("the probe for riff doctor prints the carrier's own error", async () => {
  const { config } = stack.context;
  const probe = async (publicUrl, env) =>
    (await openTelephony(CARRIERS, { ...config, publicUrl, env: { ...config.env, ...env } })).probe();
  expect((await probe(stack.url, {})).map(({ status }) => status)).toEqual(['ok', 'ok', 'ok', 'ok']);
  const wrong = await probe(telnyx.env.RIFF_PUBLIC_URL, { TELNYX_API_KEY: 'wrong', TELNYX_PUBLIC_KEY: 'x' });
  expect(wrong.map(({ status }) => status)).toEqual(['failed', 'failed', 'ok', 'failed']);
  expect(wrong[0]).toMatchObject({
    detail: expect.stringContaining('10009'),
    fix: expect.stringContaining('TELNYX_API_KEY'),
  });
});
