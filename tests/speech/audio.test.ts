import { encodeWaveFromFloat32Channels, SampleFormat } from '@echogarden/wave-codec';
import { describe, expect, test } from 'vitest';
import { toFloat } from '../../adapters/audio/samples.js';
import { readWav, readWavFile, writeWav } from '../../adapters/audio/wav.js';
import { speakable } from '../../adapters/speech/offline/speakable.js';
import { speechSpans } from '../../adapters/speech/speech-spans.js';
import { amplitudeAt, tones } from '../support/speech.js';

function chunk(id, body) {
  const header = Buffer.from(`${id}....`);
  header.writeUInt32LE(body.length, 4);
  return Buffer.concat([header, Buffer.from(body), Buffer.alloc(body.length % 2)]);
}

describe('reading a WAV', () => {
  test('frame pacing and resampling: 30 s at 24 kHz gives 1,500 frames and no alias', async () => {
    const samples = await readWav(writeWav([tones([1000, 6000], 30_000, 24_000)], 24_000));
    expect(samples.length / 160).toBe(1500);
    expect(amplitudeAt(samples, 1000)).toBeCloseTo(8000, -2);
    expect(amplitudeAt(samples, 2000)).toBeLessThan(1);
    expect(amplitudeAt(samples.subarray(-160), 1000)).toBeGreaterThan(7500);
  });

  test.each([
    [8000, 8, 'Mulaw', 1],
    [8000, 8, 'Alaw', 1],
    [11_025, 8, 'PCM', 1],
    [16_000, 16, 'PCM', 1],
    [22_050, 16, 'PCM', 2],
    [44_100, 24, 'PCM', 2],
    [48_000, 32, 'PCM', 6],
    [96_000, 32, 'Float', 2],
    [192_000, 64, 'Float', 1],
  ])('%i Hz, %i-bit %s in %i channels is the same second of tone', async (rate, depth, format, channels) => {
    const tone = toFloat(tones([440], 1000, rate));
    const samples = await readWav(
      encodeWaveFromFloat32Channels(Array(channels).fill(tone), rate, depth, SampleFormat[format]),
    );
    expect(samples).toHaveLength(8000);
    expect(Math.abs(amplitudeAt(samples, 440) - 8000)).toBeLessThan(150);
  });

  const tone = tones([440], 100);
  const clean = writeWav([tone]);
  const streamed = Buffer.from(clean);
  for (const at of [4, 40]) streamed.writeUInt32LE(0xffffffff, at);

  test.each([
    ['a tag of odd length first', Buffer.concat([clean.subarray(0, 36), chunk('LIST', 'INFOx'), clean.subarray(36)])],
    ['a tag after the end', Buffer.concat([clean, Buffer.from('TAG a title')])],
    ['no length in its header', streamed],
  ])('with %s gives the same samples', async (_name, file) => expect(await readWav(file)).toEqual(tone));

  const compressed = Buffer.from(clean);
  compressed.writeUInt16LE(17, 20);

  test.each([
    [Buffer.alloc(0), 'It is empty'],
    [Buffer.from('ID3 an MP3 under another name'), 'It is not a WAV file'],
    [compressed, 'format id 17 is not supported'],
    [clean.subarray(0, 44), 'It holds no samples'],
    [writeWav([tone], 1), 'Its sample rate is 1 Hz'],
  ])('names the file, the cause and the fix (%#)', async (file, cause) => {
    await expect(readWav(file, 'hello.wav')).rejects.toThrow(
      new RegExp(`^hello.wav cannot be read.*${cause}.*16-bit PCM`),
    );
  });

  test('names a file that is not there', () => expect(readWavFile('absent.wav')).rejects.toThrow('no such file'));
});

test.each([
  ['Zoë’s café — it’s 20°C', "Zoe's cafe, it's 20 degrees Celsius"],
  ['José and Zoë'.normalize('NFD'), 'Jose and Zoe'],
  ['Peña, Yıldız, Þóra, Łukasz, Søren and Дарья', "Penya, Yildiz, Thora, Lukasz, Soren and Dar'ya"],
  ['Tues. Jan. 5, Apt. 4, Ste. B, No. 7, ext. 12', 'Tuesday January 5, apartment 4, suite B, number 7, extension 12'],
  ['Ask for Jan. It is apt.', 'Ask for Jan. It is apt.'],
  ['Press # when done, or *.', 'Press pound when done, or star.'],
  ['Request #12 is **ready** 🎉', 'Request number 12 is ready'],
  ['Open 9–5, £20 & up\0', 'Open 9 to 5, 20 pounds and up'],
])('the offline voice reads "%s" as words', (text, spoken) => expect(speakable(text)).toBe(spoken));

test('a long utterance is cut where speech is least likely, and a click is no utterance', () => {
  const chances = [...Array(20).fill(0), 0.9, ...Array(29).fill(0), ...Array(700).fill(0.9), ...Array(50).fill(0)];
  chances[400] = 0.4;
  expect(speechSpans(chances)).toEqual([
    { from: 44, to: 400 },
    { from: 400, to: 756 },
  ]);
});
