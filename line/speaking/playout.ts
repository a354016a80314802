import { type Codec, FRAME_MS, lengthMs, SAMPLES_PER_MS, SILENCE } from '../../engine/audio/g711.js';
import type { AudioDone, Played } from '../../engine/call/input.js';
import type { Stage } from '../../engine/call/stage.js';
import { idOf } from '../../engine/wording/speakable.js';
import { earliest, type Output } from '../output.js';
import { type Clip, type ClipEvent, ClipQueue, type Voice } from './clip-queue.js';

/** Ten frames to a message: a tenth of the writes and timers that one frame each would cost. */
const MESSAGE_MS = 200;
/** More is sent when the far end holds this much, so the gateway can stall this long unheard. */
const REFILL_MS = 300;
export const MAX_LEAD_MS = REFILL_MS + MESSAGE_MS;
/** How long past the end of the audio to wait for its mark. Before a hang-up, going on early would cut off words. */
const ACK_WAIT_MS = 800;
const LAST_ACK_WAIT_MS = 2_000;

const FRAME_SAMPLES = FRAME_MS * SAMPLES_PER_MS;
const wholeFrames = (samples: number): number => Math.ceil(samples / FRAME_SAMPLES) * FRAME_SAMPLES;

/** Part of a clip, and when the far end should play it. */
export interface SentAudio {
  at: number;
  audio: Uint8Array;
  codec: Codec;
  clip: Clip;
  /** Samples into the clip. */
  offset: number;
}

/** Something that keeps track of what the caller hears. */
export interface Tap {
  sent(piece: SentAudio): void;
  /** What was to be played from `now` on never will be. */
  cleared(now: number): void;
}

interface Playing {
  clip: Clip;
  caption: string;
  partOf?: string;
  startedAt: number;
  /** Samples sent, and when the last of them will have been played. */
  sent: number;
  endsAt: number;
}

interface Speech {
  stage: Stage;
  codec: Codec;
  queue: ClipQueue;
  clips: Playing[];
  /** The first of `clips` that is not all sent. */
  cursor: number;
  mark?: string;
}

/** Sends one stage's speech a little ahead of real time, and reports how much of it was played. */
export class Playout {
  /** When the far end will have played all that was sent. */
  playsUntil = 0;
  /** While set, the speech waits where it was stopped. */
  private paused = false;
  private speech: Speech | undefined;

  constructor(
    private readonly output: Output,
    private readonly taps: Tap[],
  ) {}

  /** True until the speech has been reported done. */
  get active(): boolean {
    return this.speech !== undefined;
  }

  /** An apology is playing in place of a yes or no question, so a "yes" now would agree to words never said. */
  get failedToAsk(): boolean {
    return this.speech?.queue.failed === true && this.speech.stage.listen.expect.kind === 'yes_no';
  }

  get deadline(): number | undefined {
    const { speech } = this;
    if (!speech) return undefined;
    if (this.paused) return speech.queue.deadline;
    if (speech.mark) return this.ackTimesOutAt(speech);
    return earliest(speech.queue.deadline, speech.queue.starved ? undefined : this.playsUntil - REFILL_MS);
  }

  /** Whether any speech is still to be heard after `time`. */
  goesOnAfter(time: number): boolean {
    return this.playsUntil > time || (this.speech !== undefined && !this.speech.mark);
  }

  start(stage: Stage, voice: Voice, now: number): void {
    const queue = new ClipQueue(stage, voice, this.output, now);
    this.speech = { stage, codec: voice.codec, queue, clips: [], cursor: 0 };
  }

  handle(event: ClipEvent, now: number): void {
    this.speech?.queue.handle(event, now);
  }

  pump(now: number): void {
    const { speech } = this;
    if (!speech) return;
    speech.queue.tick(now);
    if (this.paused) return;
    if (!speech.mark) {
      while (this.playsUntil - now <= REFILL_MS && this.sendNext(speech, now));
      if (speech.cursor === speech.clips.length && speech.queue.finished) this.conclude(speech, now);
    }
    if (speech.mark && now >= this.ackTimesOutAt(speech)) this.finish(speech, 'timer');
  }

  /** A carrier returns the marks that a clear dropped too. Those have other names, and mean nothing. */
  acknowledged(name: string, now: number): void {
    if (name !== this.speech?.mark) return;
    this.playsUntil = Math.min(this.playsUntil, now);
    this.finish(this.speech, 'acknowledged');
  }

  pause(paused: boolean, now: number): void {
    // Speech that has all been played has nothing to stop, and its mark is on the way.
    if (paused && !this.paused && this.speech && this.goesOnAfter(now)) this.rewind(this.speech, now);
    this.paused = paused;
  }

  cut(now: number): void {
    const { speech } = this;
    if (!speech) return;
    this.rewind(speech, now);
    speech.queue.cancel();
    this.finish(speech, 'cut');
  }

  private ackTimesOutAt({ stage }: Speech): number {
    return this.playsUntil + (stage.after === 'hang_up' ? LAST_ACK_WAIT_MS : ACK_WAIT_MS);
  }

  private sendNext(speech: Speech, now: number): boolean {
    const at = Math.max(now, this.playsUntil);
    const playing = speech.clips[speech.cursor] ?? this.begin(speech, at);
    if (!playing) return false;
    const { clip, sent: offset } = playing;
    const audio = padded(clip.audio.subarray(offset, offset + MESSAGE_MS * SAMPLES_PER_MS), speech.codec);
    this.output.send({ type: 'audio', audio });
    if (offset === 0) {
      playing.startedAt = at;
      // A hash, so it waits until the audio has left.
      playing.partOf ??= clip.partOf && idOf(clip.partOf);
      this.caption(playing, clip.text);
    }
    playing.sent += audio.length;
    playing.endsAt = at + lengthMs(audio);
    this.playsUntil = playing.endsAt;
    if (playing.sent >= clip.audio.length) speech.cursor += 1;
    for (const tap of this.taps) tap.sent({ at, audio, codec: speech.codec, clip, offset });
    return true;
  }

  private begin(speech: Speech, at: number): Playing | undefined {
    const clip = speech.queue.take(at);
    if (!clip) return undefined;
    const playing = { clip, caption: `${speech.stage.id}/${speech.clips.length}`, startedAt: at, sent: 0, endsAt: at };
    speech.clips.push(playing);
    return playing;
  }

  private conclude(speech: Speech, now: number): void {
    if (speech.clips.length === 0) {
      this.finish(speech, 'failed');
      return;
    }
    speech.mark = `${Math.round(now)}-${this.output.nextId()}`;
    // The Talker's stream can end well after its last sentence did, and the mark still needs time to come back.
    this.playsUntil = Math.max(this.playsUntil, now);
    this.output.send({ type: 'mark', name: speech.mark });
  }

  /** Takes back what the far end has not played yet. */
  private rewind(speech: Speech, now: number): void {
    // The far end may be behind our estimate, so its queue is cleared for as long as it has not acknowledged.
    if (!this.paused && speech.clips.length > 0) this.output.send({ type: 'clear' });
    for (const playing of speech.clips) {
      if (playing.endsAt <= now || playing.sent === 0) continue;
      playing.sent = Math.max(0, playing.sent - wholeFrames((playing.endsAt - now) * SAMPLES_PER_MS));
      playing.endsAt = now;
      if (playing.sent === 0) this.caption(playing, '');
    }
    const unsent = speech.clips.findIndex(({ sent, clip }) => sent < clip.audio.length);
    speech.cursor = unsent < 0 ? speech.clips.length : unsent;
    speech.mark = undefined;
    if (this.playsUntil <= now) return;
    this.playsUntil = now;
    for (const tap of this.taps) tap.cleared(now);
  }

  private caption({ caption }: Playing, text: string): void {
    this.output.send({ type: 'caption', id: caption, who: 'riff', text, final: true });
  }

  private finish(speech: Speech, how: AudioDone['how']): void {
    this.speech = undefined;
    const played = speech.clips
      .filter(({ sent }) => sent > 0)
      .map(
        ({ clip, startedAt, sent, partOf }): Played => ({
          text: clip.text,
          startedAt: Math.round(startedAt),
          playedMs: sent / SAMPLES_PER_MS,
          lengthMs: wholeFrames(clip.audio.length) / SAMPLES_PER_MS,
          source: clip.source,
          ...(partOf && { partOf }),
        }),
      );
    const failed = speech.queue.failed && how !== 'cut';
    this.output.report({ type: 'audio_done', stage: speech.stage.id, how: failed ? 'failed' : how, played });
  }
}

/** Carriers take whole frames only. */
export function padded(audio: Uint8Array, codec: Codec): Uint8Array {
  if (audio.length % FRAME_SAMPLES === 0) return audio;
  const whole = new Uint8Array(wholeFrames(audio.length)).fill(SILENCE[codec]);
  whole.set(audio);
  return whole;
}
