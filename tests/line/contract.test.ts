import { describe, expect, it } from 'vitest';
import { readWav, writeWav } from '../../adapters/audio/wav.js';
import { decodeG711 } from '../../engine/audio/g711.js';
import { MAX_LEAD_MS } from '../../line/speaking/playout.js';
import { WIRE_NAMES } from '../support/wires.js';
import { asking, MENU, saying } from './flows.js';
import { babble, isSilent, Rig, START, shareAt, tone } from './rig.js';

const joined = (parts) => Int16Array.from(parts.flatMap((part) => [...part]));
const slotsOf = (rig) => rig.session.state.slots;

describe.each(WIRE_NAMES)('the %s transport', (wire) => {
  describe('media', () => {
    it('codec assumed, not read from the stream', async () => {
      const rig = new Rig(wire, saying('Hello.'), { codec: 'PCMA', audioOf: () => tone(440, 2000) });
      rig.say(undefined, tone(440, 300));
      await rig.until(2000);
      rig.hangUp();
      await rig.wait(8000);
      const heard = joined(rig.of('detect').map(({ samples }) => samples)).subarray(0, 2400);
      expect(shareAt(heard, 440)).toBeGreaterThan(0.99);
      expect(shareAt(rig.played(0, 2000), 440)).toBeGreaterThan(0.99);
      expect(shareAt(decodeG711(rig.recording.caller(0, 300), 'PCMU'), 440)).toBeGreaterThan(0.99);
    });

    it('frame pacing and resampling', async () => {
      const wave = (hz, index) => 8000 * Math.sin((2 * Math.PI * hz * index) / 24_000);
      const studio = Int16Array.from({ length: 30 * 24_000 }, (_, index) => wave(1000, index) + wave(6000, index));
      const clip = await readWav(writeWav([studio], 24_000));
      const rig = await new Rig(wire, saying('Music.'), { audioOf: () => clip }).until(29_990);
      const { sounds } = rig.phone;
      expect(sounds.every(({ audio }) => audio.length % 160 === 0)).toBe(true);
      expect(sounds.reduce((frames, { audio }) => frames + audio.length / 160, 0)).toBe(1500);
      expect(sounds.slice(1).every(({ at }, index) => at === sounds[index].at + sounds[index].ms)).toBe(true);
      const leads = rig.got('audio').map(({ at }, index) => sounds[index].at + sounds[index].ms - START - at);
      expect(Math.max(...leads)).toBeLessThanOrEqual(MAX_LEAD_MS);
      expect(shareAt(rig.played(5000, 6000), 1000)).toBeGreaterThan(0.99);
      expect(shareAt(rig.played(5000, 6000), 2000)).toBeLessThan(0.001);
    });

    it('pads the last frame of a clip with silence', async () => {
      const rig = await new Rig(wire, saying('Hi.'), { audioOf: () => tone(500, 30) }).until(10);
      expect(rig.phone.sounds.map(({ ms }) => ms)).toEqual([40]);
      expect(isSilent(rig.phone.sounds[0].audio.subarray(240))).toBe(true);
    });

    it('sends the first frame in answer to the key itself, before anything else is asked for', async () => {
      const rig = await new Rig(wire, MENU).until(7000);
      const before = rig.received.length;
      rig.session.handle({ type: 'message', data: rig.phone.wire.key('2', 1, 0) }, rig.clock.now);
      expect(rig.received[before].type).toBe('audio');
    });

    it.each([
      ['in the middle', 1000],
      ['after the last frame was sent', 5900],
    ])('carrier buffer not cleared, %s', async (_when, at) => {
      const audioOf = (text) => tone(text.startsWith('For') ? 1000 : 500, text.startsWith('For') ? 6000 : 3000);
      const rig = await new Rig(wire, MENU, { audioOf }).until(at);
      rig.press('2');
      await rig.wait(1000);
      expect(rig.got('clear').map((clear) => clear.at)).toEqual([at]);
      expect(shareAt(rig.played(at, at + 1000), 500)).toBeGreaterThan(0.99);
      expect(rig.of('audio_done')[0]).toMatchObject({ how: 'cut', played: [{ played_ms: at, length_ms: 6000 }] });
    });

    it('"sent" taken for "played"', async () => {
      const rig = new Rig(wire, MENU, { faults: [{ kind: 'ack_late', nth: 1, ms: 300 }] });
      rig.press('9');
      await rig.until(10_000);
      expect(rig.of('hang_up').map(({ when }) => when)).toEqual([4300]);
    });

    it('hangs up after a bounded wait when the goodbye is never acknowledged', async () => {
      const rig = new Rig(wire, MENU, { faults: [{ kind: 'ack_lost', nth: 1, ms: 0 }] });
      rig.press('9');
      await rig.until(10_000);
      expect(rig.of('hang_up').map(({ when }) => when)).toEqual([6000]);
    });

    it('cleared or stale mark taken for completion', async () => {
      const rig = await new Rig(wire, MENU).until(5900);
      const [{ name }] = rig.got('mark');
      rig.press('2');
      await rig.wait(100);
      rig.send(rig.phone.wire.mark(name));
      await rig.until(8890);
      expect(rig.path).toEqual(['menu', 'billing']);
      await rig.until(9000);
      expect(rig.of('audio_done').map(({ how }) => how)).toEqual(['cut', 'acknowledged']);
    });

    it('closing the stream is not hanging up', async () => {
      const rig = new Rig(wire, MENU);
      rig.press('9');
      await rig.until(5000);
      const last = rig.effects.map(({ type }) => type).filter((type) => /hang_up|record|close|finished/.test(type));
      expect(last).toEqual(['hang_up', 'record', 'close', 'finished']);
      expect(rig.workflow.half.finished).toBe(true);
    });

    it('a lost acknowledgement', async () => {
      const rig = await new Rig(wire, saying('Hello.'), { faults: [{ kind: 'ack_lost', nth: 1, ms: 0 }] }).until(6000);
      expect(rig.of('transition_committed')[1].when).toBeLessThan(3000);
      expect(rig.warnings).toEqual(['acknowledgement_missing']);
      expect(rig.recording.chunks[0].alignment).toEqual({ caller: 'aligned', riff: 'unverified' });
    });

    it('one state entered again', async () => {
      const audioOf = (text) => tone({ B: 400, S: 800 }[text[0]] ?? 1200, 1000);
      const rig = new Rig(wire, MENU, { audioOf });
      for (const [key, hz] of [
        ['2', 400],
        ['2', 400],
        ['3', 800],
      ]) {
        await rig.wait(1500);
        rig.press(key);
        await rig.wait(1000);
        expect(shareAt(rig.played(rig.now - 1000, rig.now), hz)).toBeGreaterThan(0.99);
      }
    });

    it('recording clock counts a stall twice', async () => {
      const rig = await new Rig(wire, saying('A tone of 20 seconds.'), { detector: false }).until(4000);
      rig.stalled = true;
      await rig.until(4500);
      rig.say(undefined, tone(300, 1000));
      await rig.until(5000);
      rig.stalled = false;
      await rig.until(10_000);
      rig.hangUp();
      await rig.wait(100);
      const { ms, caller, riff, chunks } = rig.recording;
      expect(ms).toBe(10_000);
      expect(isSilent(caller(0, 4500)) && isSilent(caller(5500, 10_000))).toBe(true);
      expect(shareAt(decodeG711(caller(4500, 5500), 'PCMU'), 300)).toBeGreaterThan(0.99);
      expect(shareAt(decodeG711(riff(0, 10_000), 'PCMU'), 1000)).toBeGreaterThan(0.99);
      expect(chunks.flatMap(({ alignment }) => Object.values(alignment))).not.toContain('unverified');
    });

    it('plays the current prompt again on a second socket, with no second greeting', async () => {
      const flow = MENU.replace('start: menu', 'start: hello').concat('  hello: { say: Hello., next: menu }');
      const rig = await new Rig(wire, flow).until(3000);
      rig.phone.close();
      await rig.wait(9000);
      expect(rig.of('timeout')).toEqual([]);
      rig.connect();
      await rig.wait(6500);
      expect(rig.spoken.map((text) => text.slice(0, 5))).toEqual(['Hello', 'For b', 'For b']);
      expect(rig.of('audio_done').map(({ how }) => how)).toEqual(['acknowledged', 'cut', 'acknowledged']);
    });

    it('leaves a call whose socket stays down to the watchdog', async () => {
      const rig = await new Rig(wire, MENU).until(1000);
      rig.phone.close();
      await rig.wait(90_000);
      expect(rig.of('watchdog').map(({ verdict }) => verdict)).toEqual(['restart_stream', 'hang_up']);
      expect(rig.of('hang_up')).toEqual([]);
      expect(rig.of('finished')).toMatchObject([{ why: 'fenced' }]);
    });
  });

  describe('keypad', () => {
    it('a setting leaks between states', async () => {
      const rig = new Rig(wire, MENU);
      rig.press('4');
      await rig.until(1000);
      rig.press('2');
      rig.say('billing');
      await rig.until(4500);
      expect(rig.path).toEqual(['menu', 'notice', 'menu']);
      expect(rig.of('audio_done').at(-1)).toMatchObject({ how: 'acknowledged', played: [{ played_ms: 4000 }] });
      expect(rig.of('input_ignored').map(({ reason }) => reason)).toEqual(['no_barge_in', 'no_barge_in']);
      rig.press('2');
      expect(rig.path.at(-1)).toBe('billing');
    });

    it('keeps a key pressed after a notice whose acknowledgement is lost', async () => {
      const rig = new Rig(wire, MENU, { faults: [{ kind: 'ack_lost', nth: 1, ms: 0 }] });
      rig.press('4');
      await rig.until(4200);
      rig.press('2');
      await rig.until(5000);
      expect(rig.path).toEqual(['menu', 'notice', 'menu', 'billing']);
    });

    it('wrong identity used to drop duplicates', async () => {
      const rig = await new Rig(wire, asking('type: digits, length: 3')).until(2500);
      const [four, zero, zeroAgain] = [...'400'].map((key, index) => rig.phone.wire.key(key, index, START));
      for (const message of [four, zero, zero]) rig.send(message);
      expect(rig.path).toEqual(['ask']);
      rig.send(zeroAgain);
      expect(slotsOf(rig)).toEqual({ answer: '400' });
    });

    it('drops keys that no finger could press, with a warning, and goes on', async () => {
      const rig = new Rig(
        wire,
        asking('type: digits, min_length: 1, max_length: 3')
          .replace('next: done', 'next: wait')
          .concat('  wait: { say: Wait 9 seconds., barge_in: false, next: done }'),
      );
      rig.press('1'.repeat(5000));
      await rig.wait(12_000);
      expect(rig.of('key_pressed').length + rig.of('input_ignored').length).toBe(64);
      expect(new Set(rig.warnings)).toEqual(new Set(['key_rate']));
      expect(rig.session.state.seq).toBeLessThan(100);
      expect(rig.session.state.outcome).toBe('completed');
    });

    it('completion races with queued input', async () => {
      const flow = asking('type: digits, length: 1 }\n      note: { ask: "Anything else?", type: text');
      const rig = await new Rig(wire, flow).until(2500);
      rig.press('7');
      await rig.wait(2500);
      rig.say('call me tomorrow');
      await rig.wait(600);
      rig.hangUp();
      await rig.wait(1000);
      expect(rig.workflow.half.state).toMatchObject({
        phase: 'over',
        slots: { answer: '7', note: 'call me tomorrow' },
      });
    });
  });

  describe('turn-taking', () => {
    it('acts on a clear word at the first pause', async () => {
      const rig = await new Rig(wire, MENU).until(7000);
      rig.say('billing');
      await rig.wait(1500);
      expect(rig.path).toEqual(['menu', 'billing']);
      expect(rig.of('transcription')[0].when - 7500).toBeLessThanOrEqual(300);
      expect(rig.of('utterance_end')).toEqual([]);
    });

    it('waits out a pause when the words so far settle nothing', async () => {
      const rig = await new Rig(wire, MENU).until(7000);
      rig.say('I would like');
      await rig.wait(1000);
      rig.say('I would like billing');
      await rig.wait(1500);
      expect(rig.of('transcription').map(({ text }) => text)).toEqual(['I would like billing']);
    });

    it('turn end depends on a voice-activity event that never fired', async () => {
      const rig = await new Rig(wire, asking('type: yes_no')).until(3000);
      rig.say(undefined);
      await rig.wait(200);
      rig.transcript('final', 'yes');
      expect(slotsOf(rig)).toEqual({ answer: true });
    });

    it('echo taken for input', async () => {
      const rig = await new Rig(wire, MENU).until(1000);
      rig.say(undefined, babble(200));
      await rig.wait(300);
      rig.transcript('final', 'for billing');
      await rig.until(2300);
      rig.say('press 2 and for');
      await rig.until(6500);
      expect(rig.path).toEqual(['menu']);
      expect(rig.of('input_ignored').map(({ reason }) => reason)).toEqual(['echo', 'echo']);
      expect(rig.got('clear')).toEqual([]);
    });

    it.each([
      ['billing', 600, 'billing'],
      ['technical support', 2600, 'support'],
      ['two', 1200, 'billing'],
    ])('hears a caller who says "%s" while the prompt says it too', async (words, at, state) => {
      const rig = await new Rig(wire, MENU).until(at);
      rig.say(words);
      await rig.wait(1000);
      expect(rig.path).toEqual(['menu', state]);
    });

    it.each(['uh-huh', 'Mm-hmm.', 'okay', 'yeah', 'I see', "That's right."])('goes on through "%s"', async (words) => {
      const rig = await new Rig(wire, MENU).until(1000);
      rig.say(words);
      await rig.until(6500);
      expect(rig.of('input_ignored')).toMatchObject([{ reason: 'backchannel' }]);
      expect(rig.of('audio_done')).toMatchObject([{ how: 'acknowledged' }]);
    });

    it.each([
      [0.15, []],
      [0.9, ['no_match']],
    ])(
      'stops for a short word that matches nothing only if the recogniser is sure (%d)',
      async (confidence, reprompts) => {
        const rig = await new Rig(wire, MENU).until(1000);
        rig.say(undefined);
        await rig.wait(1400);
        rig.transcript('final', 'Amen.', { confidence });
        expect(rig.of('reprompt').map(({ reason }) => reason)).toEqual(reprompts);
      },
    );

    it('takes "yes" as the answer while a yes or no question still plays', async () => {
      const rig = await new Rig(wire, asking('type: yes_no')).until(400);
      rig.say('yes', babble(300));
      await rig.until(1200);
      expect(slotsOf(rig)).toEqual({ answer: true });
    });

    it('stops talking while the caller is still saying real words', async () => {
      const rig = await new Rig(wire, MENU).until(500);
      rig.say('I have a question about', babble(4000));
      await rig.until(4000);
      expect(rig.got('clear')[0].at).toBeLessThan(1700);
      expect(rig.played(1700, 4000).some(Boolean)).toBe(false);
      rig.words = 'I have a question about billing';
      await rig.until(5500);
      expect(rig.path).toEqual(['menu', 'billing']);
    });

    it('goes on from where it stopped when the words come to nothing', async () => {
      const rig = await new Rig(wire, MENU).until(500);
      rig.say('what about', babble(1500));
      await rig.until(1900);
      rig.words = '';
      await rig.until(9000);
      expect(rig.of('audio_done')).toMatchObject([{ how: 'acknowledged', played: [{ played_ms: 6000 }] }]);
      expect(rig.phone.sounds.reduce((ms, sound) => ms + sound.ms, 0)).toBeCloseTo(6000, -2);
    });

    it.each(['interim', 'final'])("routing tied to the model's turn end; late duplicate input (%s)", async (kind) => {
      const rig = await new Rig(wire, MENU.replace('6s', '90s')).until(7000);
      rig.say(undefined);
      await rig.wait(500);
      rig.transcript(kind, 'billing');
      await rig.wait(400);
      expect(rig.path).toEqual(['menu', 'billing']);
      await rig.wait(55_000);
      rig.transcript(kind, 'Billing.');
      await rig.wait(2000);
      expect(rig.path).toEqual(['menu', 'billing', 'menu']);
      expect(rig.of('transcription')).toHaveLength(1);
    });

    it('takes the same word twice when the caller says it twice', async () => {
      const rig = new Rig(wire, MENU);
      for (const at of [7000, 17_000]) {
        await rig.until(at);
        rig.say(undefined);
        await rig.wait(600);
        rig.transcript('final', 'billing');
      }
      expect(rig.path).toEqual(['menu', 'billing', 'menu', 'billing']);
    });

    it('relying on an optional finality flag', async () => {
      const rig = await new Rig(wire, MENU).until(7000);
      rig.say(undefined, babble(750));
      for (const text of ['tech', 'technical sup', 'technical support']) {
        await rig.wait(250);
        rig.transcript('interim', text);
      }
      await rig.wait(1000);
      expect(rig.of('transcription').map(({ text }) => text)).toEqual(['technical support']);
    });

    it('early endpointing splits an answer', async () => {
      const rig = await new Rig(wire, asking('type: phone')).until(2500);
      rig.say('two oh two, five five five', babble(1500));
      await rig.wait(2500);
      rig.say('two oh two, five five five oh one four two', babble(1000));
      await rig.wait(3000);
      expect(rig.of('transcription')).toHaveLength(1);
      expect(slotsOf(rig)).toEqual({ answer: '+12025550142' });
    });

    it("joins a recogniser's early final to what the caller says next", async () => {
      const rig = await new Rig(wire, asking('type: phone')).until(2500);
      for (const words of ['two oh two five five five', 'oh one four two']) {
        rig.say(undefined, babble(1000));
        await rig.wait(1300);
        rig.transcript('final', words);
        await rig.wait(700);
      }
      await rig.wait(1000);
      expect(slotsOf(rig)).toEqual({ answer: '+12025550142' });
    });

    it("keeps dictation open for the author's end_silence", async () => {
      const rig = await new Rig(wire, asking('type: text, end_silence: 3s')).until(2500);
      rig.say('the sink leaks');
      await rig.until(5900);
      expect(rig.of('transcription')).toEqual([]);
      await rig.until(6300);
      expect(slotsOf(rig)).toEqual({ answer: 'the sink leaks' });
    });

    it('falls back on the last interim when the final never comes', async () => {
      const rig = await new Rig(wire, asking('type: text')).until(2500);
      rig.say(undefined);
      await rig.wait(600);
      rig.transcript('interim', 'the sink leaks');
      await rig.wait(3000);
      expect(slotsOf(rig)).toEqual({ answer: 'the sink leaks' });
      rig.transcript('final', 'The sink leaks.');
      await rig.wait(3000);
      expect(rig.of('transcription')).toHaveLength(1);
    });

    it('asks again, and says why in the trace, when the recogniser gives nothing', async () => {
      const rig = await new Rig(wire, MENU).until(7000);
      rig.say(undefined);
      await rig.until(13_000);
      expect(rig.warnings).toEqual(['recognition_failed']);
      expect(rig.of('reprompt')).toMatchObject([{ reason: 'no_match' }]);
    });

    it('holds the no-input timer for speech that began in time, and not for endless noise', async () => {
      const rig = await new Rig(wire, MENU).until(11_500);
      rig.say('', babble(60_000));
      await rig.until(40_000);
      expect(rig.of('timeout')[0].when).toBeGreaterThan(30_000);
      expect(rig.of('timeout')[0].when).toBeLessThan(33_000);
    });

    it('does not end a turn on a stall in the middle of it', async () => {
      const rig = await new Rig(wire, MENU).until(7000);
      rig.say('the', babble(2000));
      await rig.wait(500);
      rig.stalled = true;
      await rig.wait(1000);
      Object.assign(rig, { stalled: false, words: 'the billing department' });
      await rig.wait(2000);
      expect(rig.of('transcription').map(({ text }) => text)).toEqual(['the billing department']);
    });

    it('ends a turn when the far end sends no audio in silence', async () => {
      const rig = await new Rig(wire, MENU).until(7000);
      rig.say('billing');
      await rig.wait(500);
      rig.stalled = true;
      await rig.wait(1000);
      expect(rig.path).toEqual(['menu', 'billing']);
    });

    it('a check-in taken for silence', async () => {
      const rig = new Rig(wire, MENU.replace('6s }', '2s, attempts: 2 }'), { audioOf: () => tone(1000, 500) });
      await rig.until(4000);
      rig.say('hello?');
      await rig.until(9500);
      expect(rig.of('reprompt').map(({ reason }) => reason)).toEqual(['no_input', 'check_in', 'no_input']);
      expect(rig.session.state.outcome).toBeNull();
    });

    it('speech while a verdict is pending', async () => {
      const flow = MENU.replace('    options:', '    fallback: model\n    models: { classifier: any }\n    options:');
      const runJob = ({ request }) => ({
        status: 'ok',
        value: { [request.schema.required[0]]: 'billing' },
        tookMs: 2200,
      });
      const rig = await new Rig(wire, flow, { runJob }).until(7000);
      rig.say('why was I charged twice');
      await rig.wait(1500);
      rig.say('technical support');
      await rig.wait(9000);
      expect(rig.path.slice(0, 4)).toEqual(['menu', 'billing', 'menu', 'support']);
      expect(rig.spoken).toContain('Billing takes 3 seconds.');
    });

    it('gives the detector nothing from a quiet line, or from a steady hiss', async () => {
      const rig = await new Rig(wire, MENU.replace('6s', '90s')).until(10_000);
      expect(rig.of('detect')).toEqual([]);
      rig.say(
        undefined,
        babble(30_000).map((sample) => sample / 30),
      );
      await rig.until(40_000);
      expect(rig.of('detect').at(-1).when).toBeLessThan(20_000);
    });
  });
});
