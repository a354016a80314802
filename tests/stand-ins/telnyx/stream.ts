import { randomUUID } from 'node:crypto';
import { WebSocket } from 'ws';
import { decodeG711, encodeG711 } from '../../../engine/audio/g711.js';
import type { StreamSettings } from './requests.js';

export const FRAME_MS = 20;
export const FRAME_BYTES = 160;
const MAX_CHUNK_BYTES = 240_000;

/** One media socket. Like the carrier, it queues what it is sent and plays it a frame at a time. */
export class MediaStream {
  readonly id = randomUUID();
  readonly socket: WebSocket;
  /** Frames of audio, and the names of marks between them. */
  private queue: (Uint8Array | string)[] = [];
  private sequence = 0;
  private frames = 0;
  private openedAt = 0;

  constructor(
    private readonly leg,
    readonly settings: StreamSettings,
    address: string,
  ) {
    this.socket = new WebSocket(address);
    this.socket.on('error', () => {});
    this.socket.on('open', () => this.start());
    this.socket.on('message', (data) => this.read(String(data)));
  }

  get open() {
    return this.socket.readyState === WebSocket.OPEN;
  }

  get idle() {
    return this.queue.length === 0;
  }

  /** Returns the message as it was sent, so that a test can send it again. */
  send(event: string, body: object) {
    const message = JSON.stringify({ event, sequence_number: String(++this.sequence), stream_id: this.id, ...body });
    if (this.open) this.socket.send(message);
    return message;
  }

  /** Sends and plays every frame that is due by now. */
  advance(now: number) {
    while (this.open && (this.frames + 1) * FRAME_MS <= now - this.openedAt) {
      const payload = Buffer.from(encodeG711(this.leg.nextFrame(), this.leg.codec)).toString('base64');
      const timestamp = String(this.frames * FRAME_MS);
      this.send('media', { media: { track: 'inbound', chunk: String(++this.frames), timestamp, payload } });
      const frame = this.queue.shift();
      const codec = this.settings.stream_bidirectional_codec === 'PCMA' ? 'PCMA' : 'PCMU';
      if (frame instanceof Uint8Array) this.leg.hear(decodeG711(frame, codec));
      this.returnMarks();
    }
  }

  stop() {
    this.send('stop', { stop: { user_id: 'stand-in', call_control_id: this.leg.id } });
    this.socket.close(1000);
  }

  private start() {
    const { id, from, to, clientState, codec } = this.leg;
    this.openedAt = performance.now();
    this.socket.send(JSON.stringify({ event: 'connected', version: '1.0.0' }));
    const media_format = { encoding: codec, sample_rate: 8000, channels: 1 };
    this.send('start', {
      start: { user_id: 'stand-in', call_control_id: id, from, to, client_state: clientState, media_format },
    });
  }

  private read(text: string) {
    let message;
    try {
      message = JSON.parse(text);
    } catch {
      return this.complain(100003, 'malformed_frame');
    }
    if (message.event === 'media') return this.enqueue(message.media?.payload);
    if (message.event === 'mark' && typeof message.mark?.name === 'string') this.queue.push(message.mark.name);
    else if (message.event === 'clear') {
      this.leg.clears++;
      // Every pending mark comes back, with nothing to say that its audio was never played.
      this.queue = this.queue.filter((item) => typeof item === 'string');
    } else return this.complain(100003, 'malformed_frame');
    this.returnMarks();
  }

  private enqueue(payload: unknown) {
    const audio = Buffer.from(String(payload), 'base64');
    if (audio.toString('base64') !== payload) return this.complain(100004, 'invalid_media');
    if (audio.length % FRAME_BYTES !== 0 || audio.length === 0 || audio.length > MAX_CHUNK_BYTES) {
      return this.complain(100004, `a chunk of ${audio.length} bytes is not whole 20 ms frames`);
    }
    const { stream_bidirectional_mode: mode, stream_bidirectional_target_legs: legs } = this.settings;
    if (mode !== 'rtp' || legs === 'opposite') return;
    for (let at = 0; at < audio.length; at += FRAME_BYTES) this.queue.push(audio.subarray(at, at + FRAME_BYTES));
  }

  private returnMarks() {
    while (typeof this.queue[0] === 'string') {
      const name = this.queue.shift();
      if (!this.leg.losesMarks) this.send('mark', { mark: { name } });
    }
  }

  private complain(code: number, title: string) {
    this.leg.network.violations.push(`stream: ${title}`);
    this.socket.send(JSON.stringify({ event: 'error', stream_id: this.id, payload: { code, title, detail: title } }));
  }
}
