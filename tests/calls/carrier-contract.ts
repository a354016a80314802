import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { type CarrierDefinition, inboundCallId } from '../../adapters/carriers/carrier.js';
import { openTelephony } from '../../adapters/carriers/telephony.js';
import { CARRIERS } from '../../cli/carriers.js';
import { eventually, finishedCall } from '../support/calls.js';
import { riff } from '../support/riff.js';
import { startStack } from '../support/stack.js';
import { callContract } from './contract.js';
import { DESK, NUMBERS, pressAtMenu, reachedMenu, startBackend } from './desk.js';

const OUR_NUMBER = '+12025550100';

/**
 * What every carrier must do, against a loopback stand-in with the methods of the one in stand-ins/telnyx.ts. It returns
 * the stack and the stand-in, for tests of what is that carrier's alone.
 */
export function carrierContract({ name, webhookPaths }: CarrierDefinition, startStandIn) {
  // These tests spend their time listening to prompts, so many can run at once.
  vi.setConfig({ maxConcurrency: 6 });

  let stack;
  let carrier;
  let backend;
  let numbersUsed = 0;

  beforeAll(async () => {
    [carrier, backend] = await Promise.all([startStandIn(), startBackend()]);
    const project = JSON.stringify({ numbers: { [OUR_NUMBER]: 'desk' }, [name]: carrier.config });
    const files = {
      'desk/flow.yaml': DESK,
      'other/flow.yaml': DESK.replace('name: desk', 'name: other'),
      'riff.yaml': project,
    };
    stack = await startStack({ files, env: { ...carrier.env, ...backend.env } });
    // With two gateways, a webhook often reaches the one that does not hold its call.
    carrier.sendTo(stack.url, (await stack.addGateway()).url);
    carrier.repeatWebhooks();
  });
  afterAll(async () => {
    await carrier?.stop();
    await stack?.stop();
    backend?.stop();
    expect(carrier.violations).toEqual([]);
  });

  const finished = (leg) => finishedCall(stack, inboundCallId(leg.id));

  /** A number of the test's own, so that tests can share the carrier. */
  function numberThat(...script) {
    const number = `+120255501${50 + numbersUsed++}`;
    carrier.whenDialled(number, ...script);
    return number;
  }

  async function pressEach(leg, keys: string) {
    for (const key of keys) {
      await leg.prompted();
      leg.press(key);
    }
  }

  async function answeredCall(inputs: object) {
    const to = numberThat(() => {});
    const { id } = await stack.gateway.control.dial({ flow: 'desk', to, inputs });
    return { id, leg: await eventually(() => carrier.legs.find((leg) => leg.to === to) ?? Promise.reject()) };
  }

  /** An outbound call whose callee presses `key`, to reach `target`, and says goodbye if the menu comes back. */
  async function callThatReaches(target: string, key: string) {
    const { id, leg } = await answeredCall({ target });
    await pressAtMenu(stack, leg, id, 1, key);
    return { id, leg, goodbye: () => pressAtMenu(stack, leg, id, 2, '9') };
  }

  const partyOn = (leg, id: string) => ({
    id,
    press: (key) => leg.press(key),
    speak: (samples) => leg.speak(samples),
    greeted: () => leg.until(() => leg.playedMs > 0),
    isOver: () => leg.state === 'ended',
    dropSocket: () => leg.dropStream(),
    hangUp: () => leg.hangUp(),
  });

  callContract(name, () => ({
    stack,
    backend,
    // Words come in A-law, which is not what Riff asks for, so the codec must be read from the stream.
    callIn({ speaks }) {
      const leg = carrier.callIn(speaks ? { codec: 'PCMA' } : {});
      return partyOn(leg, inboundCallId(leg.id));
    },
    async pickUp() {
      const { id, leg } = await answeredCall({});
      return partyOn(leg, id);
    },
    decline: async () => (await stack.gateway.control.dial({ flow: 'desk', to: numberThat('busy') })).id,
    texts: async () => carrier.texts,
  }));

  describe.concurrent('an inbound call', () => {
    test.for([
      ['+12025550142', '+12025550142'],
      ['anonymous', null],
    ])(
      'from %s has its numbers, and is hung up only after the goodbye was heard',
      async ([given, from], { expect }) => {
        const leg = carrier.callIn({ from: given });
        await pressEach(leg, '9');
        await leg.ended();
        expect((await finished(leg)).record.start.call).toMatchObject({ from, to: OUR_NUMBER });
        expect(leg.ending.by).toBe('riff');
        const loudness = (frames) => Math.max(...frames.flatMap(({ samples }) => [...samples]));
        expect(loudness(leg.played.slice(-25))).toBeGreaterThan(1000);
      },
    );

    test.for([true, false])(
      'is asked for a new stream unless the carrier reconnects: %s',
      async (reconnects, { expect }) => {
        const leg = carrier.callIn({ reconnects });
        await reachedMenu(stack, inboundCallId(leg.id), 1);
        leg.dropStream();
        await pressAtMenu(stack, leg, inboundCallId(leg.id), 2, '9');
        expect((await finished(leg)).path).toEqual(['greeting', 'menu', 'bye']);
        expect(carrier.wasAskedForStream(leg.id)).toBe(!reconnects);
      },
    );

    test('to a number with no flow is rejected', async ({ expect }) => {
      const leg = carrier.callIn({ to: '+12025550199' });
      await leg.ended();
      expect(leg.ending.cause).toContain('rejected');
    });

    test("cannot be joined by another leg that has its stream's address", async ({ expect }) => {
      const leg = carrier.callIn();
      await leg.prompted();
      const other = carrier.callIn({ to: '+12025550199' });
      await other.ended();
      other.startStream(leg.stream.settings);
      await eventually(() => expect([other.streams, other.stream]).toEqual([1, undefined]));
      leg.press('9');
      expect((await finished(leg)).eventsOf('line_attached')).toHaveLength(1);
    });
  });

  describe.concurrent('a webhook', () => {
    test('that is forged is refused, and nothing is done', async ({ expect }) => {
      expect(await carrier.announceCall('never', { forged: true })).toBe(401);
      expect(carrier.commandsTo('never')).toEqual([]);
    });

    test('that is unsigned or too large is refused', async ({ expect }) => {
      const post = async (body) => (await fetch(stack.url + webhookPaths[0], { method: 'POST', body })).status;
      expect([await post(undefined), await post('{}'), await post('x'.repeat(100_000))]).toEqual([401, 401, 413]);
    });

    test('that begins a call which has ended already is acknowledged', async ({ expect }) => {
      const leg = carrier.callIn();
      leg.hangUp();
      expect(await carrier.announceCall(leg.id)).toBe(200);
      expect(leg.streams).toBe(0);
    });
  });

  describe.concurrent('an outbound call', () => {
    const dial = async (to: string, inputs?: object) => {
      const response = await stack.api('/api/calls', { flow: 'desk', to, inputs });
      return { ok: response.ok, ...(await response.json()) };
    };

    test.for(['no_answer', 'failed'])(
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
      expect(carrier.legs.filter(({ to }) => to === NUMBERS.abroad || to === NUMBERS.staff)).toEqual([]);
    });

    test('from the command line needs a yes', async ({ expect }) => {
      const to = numberThat('busy');
      const run = (input) => riff(['dial', 'desk', to, '--json', '--data', stack.dataDir], { env: stack.env, input });
      expect((await run('')).status).toBe(1);
      const { id } = JSON.parse((await run('y\n')).stdout);
      expect((await finishedCall(stack, id)).outcome).toBe('busy');
      expect(carrier.legs.filter((leg) => leg.to === to)).toHaveLength(1);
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
      expect(carrier.legs.filter(({ to, state }) => to === target && state !== 'ended')).toEqual([]);
    });

    test.for([
      ['cold', '6'],
      ['warm', '7'],
    ])('%s is dropped when an interrupt is heard while it rings', async ([, key], { expect }) => {
      const target = numberThat('ringing');
      const { id, leg, goodbye } = await callThatReaches(target, key);
      const other = await eventually(() => carrier.legs.find(({ to }) => to === target) ?? Promise.reject());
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
      carrier.loseNextReply('text');
      const { id, leg } = await callThatReaches(NUMBERS.staff, '8');
      await pressAtMenu(stack, leg, id, 2, '9');
      expect((await finishedCall(stack, id)).eventsOf('tool_result')).toMatchObject([{ status: 'unknown' }]);
      expect(carrier.texts.filter(({ text }) => text.includes(id))).toEqual([
        { from: OUR_NUMBER, to: NUMBERS.staff, text: `Call ${id}` },
      ]);
    });

    test('a dial whose reply is lost rings once', async () => {
      carrier.loseNextReply('dial');
      const to = numberThat('busy');
      expect((await finishedCall(stack, (await stack.gateway.control.dial({ flow: 'desk', to })).id)).outcome).toBe(
        'busy',
      );
      expect(carrier.legs.filter((leg) => leg.to === to)).toHaveLength(1);
    });

    test("a refused dial fails, with the carrier's own error in the trace", async () => {
      const words = carrier.refuseNextDial();
      const { id } = await stack.gateway.control.dial({ flow: 'desk', to: numberThat('busy') });
      const { outcome, eventsOf } = await finishedCall(stack, id);
      expect([outcome, eventsOf('warning')[0].message]).toEqual(['failed', expect.stringContaining(words)]);
    });

    test('a stream that cannot be opened is asked for again', async () => {
      carrier.failNextStream();
      const leg = carrier.callIn();
      await pressEach(leg, '9');
      expect((await finished(leg)).path).toEqual(['greeting', 'menu', 'bye']);
    });
  });

  test('riff doctor finds nothing wrong', async () => {
    const probes = await (await openTelephony(CARRIERS, { ...stack.context.config, publicUrl: stack.url })).probe();
    expect(new Set(probes.map(({ status }) => status))).toEqual(new Set(['ok']));
  });

  return () => ({ stack, carrier });
}
