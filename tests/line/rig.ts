import { createVault } from '../../adapters/vault.js';
import { decodeG711, encodeG711 } from '../../engine/audio/g711.js';
import { ENGINE_VERSION } from '../../engine/call/state.js';
import { GatewayHalf } from '../../engine/protocol/gateway-half.js';
import { understand } from '../../engine/understanding/understand.js';
import { Session } from '../../line/session.js';
import { VirtualClock } from '../../simulator/clock.js';
import { NO_FAULTS, scriptedFaults } from '../../simulator/faults/injector.js';
import { Phone } from '../../simulator/phone.js';
import { openWire } from '../../simulator/wires.js';
import { SimulatedWorkflow } from '../../simulator/workflow.js';
import { planFrom } from '../support/plans.js';
import { WIRES } from '../support/wires.js';

export const START = Date.UTC(2026, 2, 2, 15);
const FRAME = 160;

export const tone = (hz, ms, size = 8000) =>
  Int16Array.from({ length: ms * 8 }, (_, index) => size * Math.sin((2 * Math.PI * hz * index) / 8000));

/** Loud, and like nothing that the line plays. */
export function babble(ms, seed = 1) {
  return Int16Array.from({ length: ms * 8 }, () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return (seed % 8000) - 4000;
  });
}

/** The share of the samples' energy that is at one frequency. */
export function shareAt(samples, hz) {
  let [real, imaginary, energy] = [0, 0, 0];
  for (const [index, sample] of samples.entries()) {
    real += sample * Math.cos((2 * Math.PI * hz * index) / 8000);
    imaginary += sample * Math.sin((2 * Math.PI * hz * index) / 8000);
    energy += sample * sample;
  }
  return (2 * (real ** 2 + imaginary ** 2)) / (samples.length * energy || 1);
}

export const isSilent = (mulaw) => mulaw.every((byte) => byte === 0xff);

/**
 * A real session on a virtual clock, with a far end that buffers audio and a microphone that streams it. The detector
 * takes any loud sound for speech, and the test plays the recogniser. Times are milliseconds from the start of the call.
 */
export class Rig {
  clock = new VirtualClock(START);
  vault = createVault();
  effects = [];
  events = [];
  received = [];
  phones = [];
  /** Gives the words of an utterance when the line pauses or ends it. Unset, the recogniser is mute. */
  words;
  /** While set, frames are captured and not delivered. */
  stalled = false;
  microphone = new Int16Array(8 * 120_000);

  constructor(wireName, flow, options = {}) {
    Object.assign(this, { wireName, options, inject: scriptedFaults(options.faults ?? []) });
    const call = { id: 'rig', from: null, to: null, direction: 'inbound', transport: wireName };
    const plan = planFrom(`riff: 1\nname: rig\n${flow}`);
    this.start = { engine: ENGINE_VERSION, plan, call, startedAt: START, config: {}, content: {}, slots: {} };
    this.workflow = new SimulatedWorkflow(this.start, {
      clock: this.clock,
      inject: NO_FAULTS,
      runJob: options.runJob ?? (() => ({ status: 'ok', value: null })),
      onEvents: () => {},
      onWatchdog: (verdict) => this.effects.push({ type: 'watchdog', verdict, at: this.now }),
    });
    this.half = GatewayHalf.begin(this.start, { understand, vault: this.vault });
    this.open(this.half);
  }

  open(half) {
    this.session = new Session({
      half,
      understand,
      vault: this.vault,
      peekClip: ({ text }, codec) => (this.options.live?.test(text) ? undefined : this.clip(text, codec)),
      send: (data) => this.phone.deliver(data),
      record: true,
    });
    this.connect();
  }

  /** A sentence lasts two seconds, or as many as it says. */
  clip(text, codec = 'PCMU') {
    const seconds = Number(/(\d+) seconds/.exec(text)?.[1] ?? 2);
    return encodeG711(this.options.audioOf?.(text) ?? tone(1000, seconds * 1000), codec);
  }

  connect() {
    const wire = openWire(WIRES[this.wireName], 'rig', this.options.codec);
    const phone = new Phone(wire, this.clock, this.inject, { latencyMs: 0, jitterMs: 0 });
    this.phones.push(phone);
    this.phone = phone;
    this.presses ??= 0;
    phone.onReceived = (message) => this.received.push({ ...message, at: this.now });
    const current = (event) => this.phone === phone && this.tell(event);
    phone.near = {
      message: (data) => current({ type: 'message', data }),
      closed: () => current({ type: 'disconnected' }),
    };
    this.tell({ type: 'connected', translator: wire.translator });
    if (this.options.microphone !== false) this.stream(phone, this.now, 0, []);
  }

  stream(phone, since, index, held) {
    this.clock.after(20, () => {
      if (!phone.open) return;
      const from = since * 8 + index * FRAME;
      const samples = this.microphone.slice(from, from + FRAME);
      this.options.room?.(samples, from, this);
      held.push(phone.wire.audio(index, encodeG711(samples, phone.wire.codec)));
      if (!this.stalled) for (const frame of held.splice(0)) phone.send(frame);
      this.stream(phone, since, index + 1, held);
    });
  }

  get now() {
    return this.clock.now - START;
  }

  tell(event) {
    const { session, clock } = this;
    for (const effect of session.handle(event, clock.now)) this.carryOut(effect, session);
    clock.cancel(this.timer);
    if (session.deadline !== undefined) this.timer = clock.at(session.deadline, () => this.tell({ type: 'tick' }));
  }

  carryOut(effect, session) {
    const later = (event, ms = 0) => this.clock.after(ms, () => session === this.session && this.tell(event));
    this.effects.push({ ...effect, when: this.now });
    if (effect.type === 'trace') this.events.push(...effect.events.map((event) => ({ ...event, when: this.now })));
    if (effect.type === 'signal') {
      this.workflow.signal(effect.batch, (ok) => later({ type: ok ? 'signal_delivered' : 'signal_failed' }));
    }
    if (effect.type === 'poll') this.workflow.poll(effect.poll, (reply) => later({ type: 'poll_replied', reply }));
    if (effect.type === 'close') this.phone.closedByGateway();
    if (effect.type === 'detect' && this.options.detector !== false) {
      for (let start = 0; start < effect.samples.length; start += FRAME) {
        const window = effect.samples.subarray(start, start + FRAME);
        const speech = window.some((sample) => Math.abs(sample) > 200);
        later({ type: 'voice', at: effect.at + start / 8, durationMs: window.length / 8, speech });
      }
    }
    if ((effect.type === 'utterance_pause' || effect.type === 'utterance_end') && this.words !== undefined) {
      const { utterance, pause } = effect;
      later(
        { type: 'words', utterance, pause, kind: pause ? 'interim' : 'final', text: this.words, source: 'test' },
        100,
      );
    }
  }

  async until(ms) {
    this.clock.at(START + ms, () => {});
    await this.clock.run(() => false, START + ms);
    return this;
  }

  wait(ms) {
    return this.until(this.now + ms);
  }

  press(keys) {
    for (const key of keys) this.send(this.phone.wire.key(key, ++this.presses, this.clock.now));
  }

  send(data) {
    this.tell({ type: 'message', data });
  }

  /** Starts to make a sound, which the recogniser will take for `words`. */
  say(words, sound = babble(500)) {
    this.words = words;
    this.microphone.set(sound, this.now * 8);
  }

  /** Words from a recogniser that streams, for the latest utterance. */
  transcript(kind, text, more = {}) {
    const { utterance } = this.of('utterance_begin').at(-1);
    this.tell({ type: 'words', kind, text, utterance, source: 'test', ...more });
  }

  hangUp() {
    this.send(this.phone.wire.hangup());
    if (this.wireName !== 'browser') this.workflow.offer({ type: 'hangup', by: 'caller' });
  }

  of(type) {
    return [...this.events, ...this.effects].filter((item) => item.type === type);
  }

  got(type) {
    return this.received.filter((message) => message.type === type);
  }

  get path() {
    return this.of('transition_committed').map(({ to }) => to);
  }

  get spoken() {
    return this.of('audio_done').flatMap(({ played }) => played.map(({ text }) => text));
  }

  get warnings() {
    return this.of('warning').map(({ code }) => code);
  }

  /** What the far end played between two times, with silence where it played nothing. */
  played(from, to) {
    const samples = new Int16Array((to - from) * 8);
    for (const { at, ms, audio } of this.phones.flatMap(({ sounds }) => sounds)) {
      const place = Math.round((at - START - from) * 8);
      if (place >= samples.length || place + ms * 8 <= 0) continue;
      const part = audio.subarray(Math.max(0, -place), Math.min(ms * 8, samples.length - place));
      samples.set(decodeG711(part, 'PCMU'), Math.max(0, place));
    }
    return samples;
  }

  /** The chunks put together, with a way to look at a stretch of either track. */
  get recording() {
    const chunks = this.of('record').map(({ chunk }) => chunk);
    const length = Math.max(...chunks.map(({ offset, caller }) => offset + caller.length));
    const track = (name) => {
      const whole = new Uint8Array(length).fill(0xff);
      for (const chunk of chunks) whole.set(chunk[name], chunk.offset);
      return (from, to) => whole.subarray(from * 8, to * 8);
    };
    return { chunks, ms: length / 8, caller: track('caller'), riff: track('riff') };
  }
}
