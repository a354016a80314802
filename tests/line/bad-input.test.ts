import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { telnyx } from '../../adapters/carriers/telnyx/telnyx.js';
import { PHRASES } from '../../engine/languages/english/speaking/sentences.js';
import { MAX_MESSAGE_BYTES } from '../../line/transport.js';
import { openWire } from '../../simulator/wires.js';
import { WIRE_NAMES, WIRES } from '../support/wires.js';
import { asking, MENU } from './flows.js';
import { Rig } from './rig.js';

const scraps = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom('', '-1', '1e400', '999999999999', 2 ** 53, '__proto__'),
);

/** Well-formed messages with one field changed, since pure noise never gets past the first check. */
function damaged(wireName) {
  const wire = openWire(WIRES[wireName], 'rig');
  const texts = [wire.key('1', 1, 0), wire.mark('m'), wire.audio(0, new Uint8Array(160))];
  const samples = [
    ...texts.filter((text) => typeof text === 'string'),
    '{"type":"text","text":"hi"}',
    '{"event":"connected","version":"1.0.0"}',
    '{"event":"start","sequence_number":"1","start":{"call_control_id":"rig","media_format":{"encoding":"PCMU"}}}',
    '{"event":"error","payload":{"code":1}}',
  ];
  const paths = (value) =>
    value && typeof value === 'object'
      ? Object.keys(value).flatMap((key) => [[key], ...paths(value[key]).map((rest) => [key, ...rest])])
      : [];
  const changed = fc.tuple(fc.constantFrom(...samples), fc.nat(), scraps).map(([text, pick, scrap]) => {
    const message = JSON.parse(text);
    const all = paths(message);
    const path = all[pick % all.length];
    path.slice(0, -1).reduce((part, key) => part[key], message)[path.at(-1)] = scrap;
    return JSON.stringify(message);
  });
  const audio = fc
    .tuple(fc.nat(2 ** 24), fc.uint8Array({ minLength: 1, maxLength: 900 }))
    .map(([index, bytes]) => wire.audio(index, bytes));
  return fc.oneof({ arbitrary: changed, weight: 4 }, audio, fc.json(), fc.string({ unit: 'binary' }), fc.uint8Array());
}

describe.each(WIRE_NAMES)('bad input on the %s transport', (wire) => {
  it('never makes the translator throw', () => {
    const { translator } = openWire(WIRES[wire], 'rig');
    const kinds = new Set();
    fc.assert(
      fc.property(damaged(wire), (message) => {
        kinds.add(translator.read(message)?.type);
        WIRES[wire].openStream?.(message);
      }),
      { seed: 1, numRuns: 3000 },
    );
    expect([...kinds]).toEqual(expect.arrayContaining(['malformed', 'audio', 'key', 'mark']));
  });

  it('never breaks a session, whose call still ends', async () => {
    const property = fc.asyncProperty(
      fc.array(fc.tuple(damaged(wire), fc.nat(300)), { minLength: 20, maxLength: 60 }),
      async (messages) => {
        const rig = new Rig(wire, MENU, { microphone: false });
        for (const [message, afterMs] of messages) (await rig.wait(afterMs)).send(message);
        await rig.wait(120_000);
        expect(rig.of('error').filter(({ message }) => message.includes('The line failed'))).toEqual([]);
        expect(rig.of('finished')).toHaveLength(1);
        expect(rig.workflow.half.mismatches).toEqual([]);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('is noted, without its content, and the call goes on', async () => {
    const rig = new Rig(wire, MENU);
    for (const message of [
      '{"secret',
      JSON.stringify({ secret: 'x'.repeat(MAX_MESSAGE_BYTES) }),
      '{"type":"key","key":"secret"}',
    ])
      rig.send(message);
    rig.press('2');
    expect(rig.warnings).toEqual(Array(3).fill('malformed_message'));
    expect(JSON.stringify(rig.events)).not.toContain('secret');
    expect(rig.path).toEqual(['menu', 'billing']);
  });

  it('ends the call politely when it does not stop', async () => {
    const rig = new Rig(wire, MENU);
    for (let count = 0; count < 1000; count++) rig.send('nonsense');
    await rig.wait(10_000);
    expect(rig.spoken).toEqual([PHRASES.trouble, PHRASES.callAgain, PHRASES.goodbye]);
    expect(rig.of('hang_up')).toHaveLength(1);
    expect(rig.session.state.seq).toBeLessThan(20);
  });

  it('drops a flood of audio past a bound', () => {
    const rig = new Rig(wire, MENU, { microphone: false });
    for (let index = 0; index < 600; index++) rig.send(rig.phone.wire.audio(index, new Uint8Array(8000).fill(0x10)));
    expect(rig.of('detect').length).toBeLessThan(40);
    expect(rig.warnings).toContain('audio_flood');
  });
});

describe('a Telnyx stream', () => {
  const start = (start) => JSON.stringify({ event: 'start', sequence_number: '1', start });

  it("is refused when it turns out to be another call's", () => {
    const rig = new Rig('telnyx', MENU, { microphone: false });
    rig.send(start({ call_control_id: 'other' }));
    expect(rig.of('close')).toMatchObject([{ reason: 'refused' }]);
  });

  it('in a codec that Riff cannot read leaves the keypad working, and says why', () => {
    const rig = new Rig('telnyx', MENU, { microphone: false });
    const media_format = { encoding: 'OPUS', sample_rate: 16_000 };
    const { translator } = telnyx.openStream(start({ call_control_id: 'rig', media_format }));
    rig.tell({ type: 'connected', translator });
    rig.send(rig.phone.wire.audio(0, new Uint8Array(160).fill(0x10)));
    rig.press('2');
    expect(rig.of('warning')[0].message).toContain('OPUS at 16000 Hz');
    expect(rig.of('detect')).toEqual([]);
    expect(rig.path.at(-1)).toBe('billing');
  });

  it('has its keys sorted when one overtakes another', async () => {
    const rig = new Rig('telnyx', asking('type: digits, length: 3'), { microphone: false });
    const [one, two, three] = [...'123'].map((key, index) => rig.phone.wire.key(key, index, rig.clock.now + index));
    for (const message of [two, one, three]) (await rig.wait(10)).send(message);
    expect(rig.session.state.slots).toEqual({ answer: '123' });
  });

  it("puts the carrier's own complaint in the trace", () => {
    const rig = new Rig('telnyx', MENU);
    rig.send(JSON.stringify({ event: 'error', payload: { code: 100005, title: 'rate_limit_reached' } }));
    expect(rig.of('warning')).toMatchObject([{ code: 'carrier_error', message: 'Telnyx: 100005 rate_limit_reached' }]);
  });
});

describe('a session', () => {
  it('tells a browser what is said, whose turn it is and how the call ended', async () => {
    const rig = await new Rig('browser', MENU).until(6500);
    rig.send(JSON.stringify({ type: 'text', text: 'goodbye', id: 1 }));
    rig.send(JSON.stringify({ type: 'text', text: 'goodbye', id: 1 }));
    await rig.wait(5000);
    expect(rig.received[0].type).toBe('ready');
    expect(rig.got('status').map(({ line, heard }) => `${line} ${heard}`)).toEqual([
      'speaking 0',
      'listening 0',
      'speaking 1',
    ]);
    expect(rig.got('status')[0].keys).toContainEqual({ key: '2', name: 'billing' });
    expect(rig.got('caption').map(({ who }) => who)).toEqual(['riff', 'caller', 'riff']);
    expect(rig.received.at(-1)).toMatchObject({ type: 'end', outcome: 'completed' });
  });

  it('apologises and hangs up when its own code throws', async () => {
    const audioOf = (text) => {
      if (text.startsWith('Billing')) throw new Error('Broken.');
    };
    const rig = new Rig('browser', MENU, { audioOf });
    rig.press('2');
    await rig.wait(10_000);
    expect(rig.spoken).toEqual([PHRASES.trouble, PHRASES.callAgain, PHRASES.goodbye]);
    expect(rig.workflow.half.state).toMatchObject({ phase: 'over', outcome: 'error' });
  });

  it('answers keys while Temporal is away, and catches up when it is back', async () => {
    const rig = await new Rig('browser', MENU, { microphone: false }).until(100);
    rig.workflow.goAway(20_000);
    for (const key of '2329') (await rig.wait(1000)).press(key);
    await rig.until(19_000);
    expect(rig.of('hang_up')).toHaveLength(1);
    expect(rig.of('signal').length).toBeLessThan(15);
    await rig.until(25_000);
    expect(rig.workflow.half.state).toEqual(rig.session.state);
    expect(rig.of('finished')).toMatchObject([{ why: 'over' }]);
  });

  it('takes the caller off the line when the workflow has been ended from outside', () => {
    const rig = new Rig('telnyx', MENU);
    rig.tell({ type: 'poll_replied', reply: { status: 'over' } });
    expect(rig.effects.slice(-3).map(({ type }) => type)).toEqual(['hang_up', 'close', 'finished']);
  });
});
