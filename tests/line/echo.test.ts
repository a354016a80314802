import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { speakAsCaller } from '../../cli/caller/script.js';
import { decodeG711 } from '../../engine/audio/g711.js';
import { openSpeech } from '../support/speech.js';
import { WIRE_NAMES } from '../support/wires.js';
import { MENU } from './flows.js';
import { Rig } from './rig.js';

const PROMPT = 'For billing, press two, and for technical support, press three, within 6 seconds.';
const speech = openSpeech();
let prompt;
let billing;

beforeAll(async () => {
  const { audio } = await speech.clips.render({ text: PROMPT }, 'PCMU', { version: '', cache: false });
  prompt = decodeG711(audio, 'PCMU');
  billing = await speakAsCaller(speech, 'billing');
});
afterAll(() => speech.close());

/** A speakerphone: what is played comes back late, softer, thinner and with two reflections. */
const speakerphone = (delayMs, gain) => (samples, from, rig) => {
  const played = rig.played(from / 8 - delayMs - 40, from / 8 - delayMs + 20);
  const thin = (index) => played[index] - 0.7 * played[index - 1];
  for (let index = 0; index < samples.length; index++) {
    samples[index] += gain * (thin(320 + index) + 0.4 * thin(230 + index) + 0.2 * thin(70 + index));
  }
};

describe.each(WIRE_NAMES)('a synthetic voice on the %s transport', (wire) => {
  const call = (room) => new Rig(wire, MENU, { audioOf: () => prompt, room });

  it.each([
    [60, 0.3],
    [250, 1],
    [600, 0.5],
  ])('is not taken for the caller when it comes back after %d ms, whatever it is heard as', async (delayMs, gain) => {
    const rig = call(speakerphone(delayMs, gain));
    rig.words = 'billing';
    await rig.until(prompt.length / 8 + 2000);
    expect(rig.path).toEqual(['menu']);
    expect(rig.of('input_ignored')).toMatchObject([{ reason: 'echo' }]);
    expect(rig.of('audio_done')).toMatchObject([{ how: 'acknowledged' }]);
  });

  it('does not drown a caller who talks over its echo', async () => {
    const rig = await call(speakerphone(200, 0.3)).until(2500);
    rig.say('billing', billing);
    await rig.wait(2000);
    expect(rig.path).toEqual(['menu', 'billing']);
  });

  it.each([0, 300, 700, 1500, 2600])('is not found in a caller who says its own word at %d ms', async (at) => {
    const rig = await call(undefined).until(at);
    rig.say('billing', billing);
    await rig.wait(2000);
    expect(rig.path).toEqual(['menu', 'billing']);
  });
});
