import { randomBytes, randomUUID } from 'node:crypto';
import type { Codec } from '../../../engine/audio/g711.js';
import type { Network } from './network.js';
import type { StreamSettings } from './requests.js';
import { FRAME_BYTES, MediaStream } from './stream.js';

export const CONNECTION_ID = '1000000000000000001';
const SILENCE = new Int16Array(FRAME_BYTES);
const RECONNECT_AFTER_MS = 100;
const RECONNECT_TRIES = 20;
/** Longer than the gap between two sentences. */
const PAUSE_MS = 500;

export interface LegOptions {
  from: string;
  to: string;
  /** What the stream carries to Riff, whatever was asked for. */
  codec?: Codec;
  /** Whether the carrier opens a dropped stream again by itself. Nobody has confirmed which it does. */
  reconnects?: boolean;
  /** False in a long run, where the audio would fill memory. */
  keepsAudio?: boolean;
}

/** One call at the carrier, and the person on its far end. */
export class Leg {
  readonly id = `v3:${randomBytes(18).toString('base64')}`;
  readonly from: string;
  readonly to: string;
  readonly codec: Codec;
  state: 'ringing' | 'up' | 'ended' = 'ringing';
  ending: { cause: string; by: 'riff' | 'person' | 'carrier'; at: number } | undefined;
  clientState: string | null = null;
  bridgedTo: Leg | undefined;
  stream: MediaStream | undefined;
  /** How many sockets have opened. */
  streams = 0;
  clears = 0;
  losesMarks = false;
  /** Every frame that reached the ear, with when, on the clock of `performance.now()`. */
  readonly played: { at: number; samples: Int16Array }[] = [];
  playedMs = 0;
  lastPlayedAt = 0;
  /** What the carrier's own voice said on this leg. */
  readonly announcements: string[] = [];
  /** Set while the carrier is gathering a key. */
  onKey: ((digit: string) => void) | undefined;
  private readonly ids = { call_leg_id: randomUUID(), call_session_id: randomUUID(), connection_id: CONNECTION_ID };
  private readonly waiters = new Set<() => void>();
  private voice: Int16Array[] = [];
  private promptsFrom = 0;

  constructor(
    readonly network: Network,
    readonly direction: 'incoming' | 'outgoing',
    private readonly options: LegOptions,
  ) {
    this.from = options.from;
    this.to = options.to;
    this.codec = options.codec ?? 'PCMU';
  }

  /** Resolves when `done` holds or the leg has ended. It is checked every frame. */
  until(done: () => unknown) {
    return new Promise<void>((resolve) => {
      const check = () => (done() || this.state === 'ended') && this.waiters.delete(check) && resolve();
      this.waiters.add(check);
      check();
    });
  }

  ended() {
    return this.until(() => false);
  }

  /** Resolves when something has played since this person last did anything, and the line has then gone quiet. */
  prompted(pauseMs = PAUSE_MS) {
    const quiet = () => this.stream?.idle && performance.now() - this.lastPlayedAt > pauseMs;
    return this.until(() => this.playedMs > this.promptsFrom && quiet());
  }

  /** Each key goes to the socket and to the webhook, since the real service may send both. */
  press(keys: string) {
    this.promptsFrom = this.playedMs;
    return [...keys].map((digit) => {
      this.emit('call.dtmf.received', { digit });
      this.onKey?.(digit);
      return this.stream?.send('dtmf', { occurred_at: new Date().toISOString(), dtmf: { digit } });
    });
  }

  /** Resolves once the last sample has been sent. */
  async speak(samples: Int16Array) {
    for (let at = 0; at < samples.length; at += FRAME_BYTES) {
      this.voice.push(Int16Array.from(SILENCE, (_, index) => samples[at + index] ?? 0));
    }
    this.promptsFrom = this.playedMs;
    await this.until(() => this.voice.length === 0);
  }

  hangUp() {
    this.end(this.state === 'ringing' ? 'originator_cancel' : 'normal_clearing', 'person');
  }

  /** Cuts the socket as a network would. The leg stays up. */
  dropStream() {
    this.stream?.socket.terminate();
  }

  /** All that was heard, with the pauses left out. */
  get heard() {
    return Int16Array.from(this.played.flatMap(({ samples }) => [...samples]));
  }

  emit(type: string, fields: object = {}) {
    const { id, from, to, clientState } = this;
    this.network.emit(type, { call_control_id: id, ...this.ids, client_state: clientState, from, to, ...fields });
  }

  end(cause: string, by: 'riff' | 'person' | 'carrier') {
    if (this.state === 'ended') return;
    this.state = 'ended';
    this.ending = { cause, by, at: performance.now() };
    this.stopStream();
    const hangup_source = (by === 'person') === (this.direction === 'incoming') ? 'caller' : 'callee';
    this.emit('call.hangup', {
      hangup_cause: cause,
      hangup_source,
      sip_hangup_cause: 'unspecified',
      call_quality_stats: null,
    });
    this.bridgedTo?.end('normal_clearing', 'carrier');
    this.advance(performance.now());
  }

  /** A leg has one stream, so this replaces any other. */
  startStream(settings: StreamSettings, triesLeft = 1) {
    this.stopStream();
    const { stream_url = '' } = settings;
    const stream = new MediaStream(
      this,
      settings,
      this.network.nextGateway('stream').replace(/^http/, 'ws') + new URL(stream_url).pathname,
    );
    this.stream = stream;
    let opened = false;
    stream.socket.on('open', () => {
      opened = true;
      this.streams++;
      this.network.emit('streaming.started', { call_control_id: this.id, stream_url });
    });
    stream.socket.on('close', (code) => {
      if (this.stream !== stream) return;
      this.stream = undefined;
      const tries = opened ? (this.options.reconnects && code !== 1000 ? RECONNECT_TRIES : 0) : triesLeft - 1;
      const again = () => this.state === 'up' && !this.stream && this.startStream(settings, tries);
      if (tries > 0) setTimeout(again, RECONNECT_AFTER_MS);
      else if (opened) this.network.emit('streaming.stopped', { call_control_id: this.id, stream_url });
      else this.emit('streaming.failed', { failure_reason: 'connection_failed', stream_params: { stream_url } });
    });
  }

  stopStream() {
    const { stream } = this;
    this.stream = undefined;
    stream?.stop();
    if (stream)
      this.network.emit('streaming.stopped', { call_control_id: this.id, stream_url: stream.settings.stream_url });
  }

  nextFrame() {
    return this.voice.shift() ?? SILENCE;
  }

  hear(samples: Int16Array) {
    this.lastPlayedAt = performance.now();
    this.playedMs += samples.length / 8;
    if (this.options.keepsAudio ?? true) this.played.push({ at: this.lastPlayedAt, samples });
  }

  advance(now: number) {
    this.stream?.advance(now);
    for (const check of [...this.waiters]) check();
  }
}
