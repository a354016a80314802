import { describe, expect, it } from 'vitest';
import { decodeG711 } from '../../engine/audio/g711.js';
import { chunkName, decodeChunk, encodeChunk } from '../../engine/audio/recording.js';
import { GatewayHalf } from '../../engine/protocol/gateway-half.js';
import { understand } from '../../engine/understanding/understand.js';
import { WIRE_NAMES } from '../support/wires.js';
import { asking, MENU, saying } from './flows.js';
import { babble, isSilent, Rig, shareAt, tone } from './rig.js';

const isTone = (mulaw, hz) => shareAt(decodeG711(mulaw, 'PCMU'), hz) > 0.99;

const PIN = `
start: name
states:
  name:
    collect: { name: { type: name, ask: "Your name?" } }
    next: notice
  notice: { say: A notice of 8 seconds., barge_in: false, next: pin }
  pin:
    collect: { pin: { type: digits, length: 4, sensitive: true, ask: "Your PIN?" } }
    next: back
  back: { say: "Thanks. It is {{ slots.pin }}. Now wait 5 seconds.", next: more }
  more:
    collect: { more: { type: text, ask: "Anything else?" } }
    next: done
  done: { end: completed }
`;

async function ended(rig) {
  rig.hangUp();
  await rig.wait(6000);
  return rig.recording;
}

describe.each(WIRE_NAMES)('a recording on the %s transport', (wire) => {
  it('holds only what was played before a cut', async () => {
    const rig = await new Rig(wire, asking('type: digits, length: 4')).until(1100);
    rig.press('1');
    await rig.until(2000);
    const { riff, ms } = await ended(rig);
    expect(ms).toBe(2000);
    expect(isTone(riff(0, 1100), 1000)).toBe(true);
    expect(isSilent(riff(1100, 2000))).toBe(true);
  });

  it('streams out as the call goes, in chunks that survive storage', async () => {
    const rig = await new Rig(wire, saying('Music for 60 seconds.')).until(30_000);
    const { chunks } = rig.recording;
    expect(chunks.map(({ offset }) => offset / 8000)).toEqual([0, 5, 10, 15, 20]);
    expect(chunks.map(chunkName).sort()).toEqual(chunks.map(chunkName));
    const stored = decodeChunk(encodeChunk(chunks[1]));
    expect({ ...stored, caller: isSilent(stored.caller), riff: isTone(stored.riff, 1000) }).toEqual({
      ...chunks[1],
      caller: true,
      riff: true,
    });
    expect(() => decodeChunk(encodeChunk(chunks[1]).subarray(0, 99))).toThrow('Not a whole recording chunk');
  });

  it('goes on, on the same clock, from a second gateway', async () => {
    const rig = await new Rig(wire, MENU, { detector: false }).until(2000);
    rig.phone.close();
    await rig.until(3000);
    const claim = rig.workflow.half.claim({ id: 'second', connectedAt: rig.clock.now }, rig.clock.now);
    rig.open(GatewayHalf.resume(claim, { understand, vault: rig.vault }));
    await rig.until(4000);
    rig.say(undefined, tone(300, 500));
    await rig.until(6000);
    const { riff, caller, ms } = await ended(rig);
    expect(ms).toBe(6000);
    expect([isTone(riff(0, 2000), 1000), isSilent(riff(2000, 3000)), isTone(riff(3000, 6000), 1000)]).toEqual([
      true,
      true,
      true,
    ]);
    expect(isTone(caller(4000, 4500), 300)).toBe(true);
  });

  it('puts frames that overtook each other in their place, for the recogniser too', async () => {
    const rig = new Rig(wire, MENU, { microphone: false });
    const frames = [0, 1, 2, 3].map((index) => rig.phone.wire.audio(index, new Uint8Array(160).fill(0x10 + index)));
    for (const index of [0, 2, 1, 3]) (await rig.wait(20)).send(frames[index]);
    const { caller } = await ended(rig);
    expect([0, 20, 40, 60].map((at) => caller(at, at + 20)[0])).toEqual([0x10, 0x11, 0x12, 0x13]);
    expect(rig.of('detect').map(({ at }) => at - rig.start.startedAt)).toEqual([0, 20, 40, 60]);
  });

  it('finds its place again, and says that it had to, when the far end skips time without counting it', async () => {
    const rig = new Rig(wire, saying('Music for 60 seconds.'), { microphone: false, detector: false });
    for (let index = 0; index < 200; index++) {
      await rig.wait(index === 50 ? 1520 : 20);
      rig.send(rig.phone.wire.audio(index, new Uint8Array(160).fill(index === 199 ? 0x10 : 0xff)));
    }
    const { caller, chunks } = await ended(rig);
    expect(caller(5480, 5500)[0]).toBe(0x10);
    expect(chunks[0].alignment).toEqual({ caller: 'unverified', riff: 'aligned' });
  });

  describe('of a sensitive value', () => {
    async function atNotice() {
      const rig = await new Rig(wire, PIN, { live: /It is/ }).until(2500);
      rig.say('Pat Example');
      await rig.until(4500);
      expect(rig.path).toEqual(['name', 'notice']);
      rig.noticeEndsAt = rig.of('transition_committed')[1].when + 8000;
      return rig;
    }
    const leaks = (rig) =>
      JSON.stringify([rig.workflow.half.journal, rig.events, rig.got('caption')]).match(/7391|7 3 9 1|seven/);

    it('has no key tone and no read-back, and keeps the rest of the call', async () => {
      const rig = await (await atNotice()).until(15_000);
      for (const key of '7391') {
        rig.say(undefined, tone(770, 300));
        await rig.wait(150);
        rig.press(key);
        rig.words = '';
        await rig.wait(250);
      }
      const [{ id, sentence, cache }] = rig.of('render');
      expect({ text: sentence.text, cache }).toEqual({ text: 'It is 7 3 9 1.', cache: false });
      rig.tell({ type: 'rendered', id, audio: rig.clip(''), live: true });
      await rig.until(19_000);
      rig.say('', tone(1000, 1500));
      await rig.until(28_000);
      rig.say('that is all');
      await rig.until(29_000);
      const { caller, riff } = await ended(rig);
      const [thanks, secret] = rig
        .of('audio_done')
        .find(({ played }) => played.length === 3)
        .played.map(({ started_at }) => started_at - rig.start.startedAt);
      expect(isSilent(caller(12_000, 22_000))).toBe(true);
      expect(isSilent(riff(secret, secret + 2000))).toBe(true);
      expect(isTone(riff(thanks, thanks + 2000), 1000)).toBe(true);
      expect([isSilent(caller(2500, 3000)), isSilent(caller(28_000, 28_500))]).toEqual([false, false]);
      expect(leaks(rig)).toBeNull();
    });

    it('has none of the speech that began, long before, ahead of the question', async () => {
      const rig = await (await atNotice()).until(4800);
      rig.say('seven three nine one', babble(9000));
      await rig.until(17_000);
      expect(isSilent((await ended(rig)).caller(4600, 17_000))).toBe(true);
      expect(leaks(rig)).toBeNull();
    });

    it('has no tone of a key that was pressed ahead of the question', async () => {
      const rig = await (await atNotice()).until(6000);
      rig.options.detector = false;
      rig.say(undefined, tone(770, 400));
      await rig.wait(400);
      rig.press('7');
      await rig.until(11_000);
      expect(isSilent((await ended(rig)).caller(4600, 11_000))).toBe(true);
    });

    it('has none of it when the socket drops in mid-word', async () => {
      const rig = await (await atNotice()).until(15_000);
      rig.say('seven three', babble(2000));
      await rig.wait(1000);
      rig.phone.close();
      await rig.wait(3000);
      expect(isSilent(rig.recording.caller(12_000, 16_000))).toBe(true);
      expect(leaks(rig)).toBeNull();
    });
  });
});
