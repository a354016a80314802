import { readFile, stat } from 'node:fs/promises';
import { decodeWaveToFloat32Channels } from '@echogarden/wave-codec';
import { LINE_RATE } from '../../engine/audio/g711.js';
import { messageOf, UserError } from '../user-error.js';
import { resample } from './resample.js';
import { toInt16 } from './samples.js';

/** About nine minutes of stereo at CD quality. Decoding takes several times a file's size in memory. */
const MAX_FILE_MB = 100;
const RATES = { least: 4000, most: 384_000 };
const HEADER_BYTES = 44;
const ADVICE = 'Save it as an uncompressed WAV, such as 16-bit PCM.';

/** Only the format and the samples. The decoder loses its place in editors' tags of odd length, or after the end. */
function withoutTags(file: Buffer): Buffer {
  if (file.toString('latin1', 0, 4) !== 'RIFF' || file.toString('latin1', 8, 12) !== 'WAVE') {
    throw new Error(file.length === 0 ? 'It is empty' : 'It is not a WAV file');
  }
  const kept = [file.subarray(0, 12)];
  for (let at = 12; at + 8 <= file.length; ) {
    const id = file.toString('latin1', at, at + 4);
    const size = file.readUInt32LE(at + 4);
    if (id === 'fmt ' || id === 'data') kept.push(file.subarray(at, at + 8 + size));
    if (id === 'data') break;
    at += 8 + size + (size % 2);
  }
  const plain = Buffer.concat(kept);
  plain.writeUInt32LE(plain.length - 8, 4);
  return plain;
}

function mixDown(channels: Float32Array[]): Float32Array {
  const mono = new Float32Array(channels[0]?.length ?? 0);
  for (const channel of channels) {
    for (let i = 0; i < mono.length; i++) mono[i] = (mono[i] ?? 0) + (channel[i] ?? 0) / channels.length;
  }
  return mono;
}

/** PCM, float or G.711 of any usual rate and depth, as 8 kHz mono. `name` is for the error. */
export async function readWav(bytes: Uint8Array, name = 'The audio'): Promise<Int16Array> {
  try {
    const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    const { audioChannels, sampleRate } = decodeWaveToFloat32Channels(withoutTags(file));
    if (sampleRate < RATES.least || sampleRate > RATES.most) throw new Error(`Its sample rate is ${sampleRate} Hz`);
    const mono = mixDown(audioChannels);
    if (mono.length === 0) throw new Error('It holds no samples');
    return toInt16(await resample(mono, sampleRate, LINE_RATE));
  } catch (error) {
    throw new UserError(`${name} cannot be read. ${messageOf(error).replace(/\.$/, '')}. ${ADVICE}`);
  }
}

export async function readWavFile(path: string, name = path): Promise<Int16Array> {
  const found = await stat(path).catch(() => undefined);
  if (!found?.isFile()) throw new UserError(`${name} cannot be read. There is no such file.`);
  if (found.size > MAX_FILE_MB * 1e6) throw new UserError(`${name} is larger than the limit of ${MAX_FILE_MB} MB.`);
  return readWav(await readFile(path), name);
}

/** What comes before `frames` interleaved frames of 16-bit PCM, for a file that is written as a stream. */
export function wavHeader(frames: number, channels: number, rate = LINE_RATE): Buffer {
  const frameBytes = 2 * channels;
  const header = Buffer.alloc(HEADER_BYTES);
  header.write('RIFF', 0);
  header.writeUInt32LE(HEADER_BYTES - 8 + frames * frameBytes, 4);
  header.write('WAVEfmt ', 8);
  header.writeUInt32LE(16, 16);
  header.writeUInt16LE(1, 20);
  header.writeUInt16LE(channels, 22);
  header.writeUInt32LE(rate, 24);
  header.writeUInt32LE(rate * frameBytes, 28);
  header.writeUInt16LE(frameBytes, 32);
  header.writeUInt16LE(16, 34);
  header.write('data', 36);
  header.writeUInt32LE(frames * frameBytes, 40);
  return header;
}

/** 16-bit PCM. Shorter channels end in silence. */
export function writeWav(channels: Int16Array[], rate = LINE_RATE): Buffer {
  const frames = Math.max(...channels.map((channel) => channel.length));
  const interleaved = new Int16Array(frames * channels.length);
  channels.forEach((channel, index) => {
    for (let i = 0; i < channel.length; i++) interleaved[i * channels.length + index] = channel[i] ?? 0;
  });
  return Buffer.concat([wavHeader(frames, channels.length, rate), new Uint8Array(interleaved.buffer)]);
}
