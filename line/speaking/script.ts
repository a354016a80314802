import { type Codec, encodeG711, LINE_RATE } from '../../engine/audio/g711.js';
import type { Played } from '../../engine/input.js';
import { PHRASES } from '../../engine/phrases.js';
import { hasSealed, maskText, openSpeech, type Vault } from '../../engine/sealed.js';
import type { Sentence, Stage } from '../../engine/stage.js';
import type { SessionEvent } from '../messages.js';
import { earliest, type Outlet } from '../outlet.js';
import { TalkerStream } from './talker.js';

/** Enough that the next sentence is ready when this one ends, and little is wasted when the caller cuts in. */
const RENDER_AHEAD = 2;
/** Counted from when the line falls silent for it. A hosted voice takes up to 3 s. */
const RENDER_WAIT_MS = 4_000;
/** A caller who has waited this long for a sentence is asked to hold. */
const HOLD_AFTER_MS = 2_500;
/** The apology is prerendered, so it comes at once or not at all. */
const APOLOGY_WAIT_MS = 500;

export interface Clip {
  /** Masked, for captions and the trace. */
  text: string;
  /** What the audio says. */
  spoken: string;
  secret: boolean;
  audio: Uint8Array;
  source: Played['source'];
}

export interface Voice {
  codec: Codec;
  vault: Vault;
  peekClip(sentence: Sentence, codec: Codec): Uint8Array | undefined;
}

export type ScriptEvent = Extract<SessionEvent, { type: `render${string}` | `talker_${string}` }>;

interface Cue {
  sentence: Sentence;
  /** When it cannot be made: `filler` is dropped, `talker` gives way to the fallback, `fixed` to an apology, and that to a tone. */
  role: 'fixed' | 'filler' | 'talker' | 'apology';
  render?: number;
  clip?: Clip;
  problem?: string;
}

/** The clips of one stage, in order: from memory, rendered while the ones before play, or worded by the Talker. */
export class Script {
  /** A sentence could not be made. Those after it are dropped, since they may make no sense without it. */
  failed = false;
  private cues: Cue[];
  private talker: TalkerStream | undefined;
  private fillerDue: boolean;
  private holdDue = true;
  private talked = false;
  /** Since when the line has wanted a clip that is not ready. */
  private waitingSince: number | undefined;

  constructor(
    private readonly stage: Stage,
    private readonly voice: Voice,
    private readonly outlet: Outlet,
    now: number,
  ) {
    this.cues = stage.speech.map((sentence) => ({ sentence, role: 'fixed' }));
    this.fillerDue = stage.talk?.filler !== undefined;
    if (!stage.talk) return;
    this.talker = new TalkerStream(outlet.nextId(), stage.talk, now);
    outlet.request({ type: 'talk', id: this.talker.id, request: stage.talk });
  }

  get finished(): boolean {
    return this.cues.length === 0 && !this.talker;
  }

  get starved(): boolean {
    return this.waitingSince !== undefined;
  }

  get deadline(): number | undefined {
    return earliest(this.talker?.deadline, this.fillerAt, this.holdAt, this.renderTimesOutAt);
  }

  /** The next clip, if it is ready. `silentAt` is when the line runs out of audio. */
  take(silentAt: number): Clip | undefined {
    this.fetch();
    const cue = this.cues[0];
    if (cue?.problem) {
      this.giveUp(cue, cue.problem);
      return this.take(silentAt);
    }
    if (!cue?.clip) {
      this.waitingSince = this.finished ? undefined : (this.waitingSince ?? silentAt);
      return undefined;
    }
    this.cues.shift();
    this.waitingSince = undefined;
    if (cue.role === 'talker') {
      this.talked = true;
      this.fillerDue = false;
    }
    this.fetch();
    return cue.clip;
  }

  handle(event: ScriptEvent, now: number): void {
    if (event.type === 'rendered' || event.type === 'render_failed') {
      const cue = this.cues.find(({ render }) => render === event.id);
      if (!cue) return;
      if (event.type === 'render_failed') cue.problem = event.message;
      else if (event.audio.length === 0) cue.problem = 'the voice gave no audio';
      else cue.clip = this.clip(cue, event.audio, event.live);
    } else if (event.id === this.talker?.id) {
      if (event.type === 'talker_text') this.say(this.talker.add(event.text, now));
      else this.endTalk(now, event.type === 'talker_failed' ? event.message : undefined);
      if (this.talker?.overlong) this.endTalk(now, undefined);
    }
    if (this.starved && this.cues[0]) this.fetch();
  }

  tick(now: number): void {
    if (this.talker) this.say(this.talker.rested(now));
    if (this.talker && now >= this.talker.givesUpAt) this.endTalk(now, 'it took too long');
    const [next] = this.cues;
    if (next && now >= (this.renderTimesOutAt ?? Infinity)) {
      next.problem = `no audio came in ${RENDER_WAIT_MS / 1000} s`;
    }
    if (now >= (this.holdAt ?? Infinity)) {
      this.holdDue = false;
      const sentence = { text: PHRASES.hold };
      if (this.voice.peekClip(sentence, this.voice.codec)) this.cues.unshift({ sentence, role: 'filler' });
    }
    if (now >= (this.fillerAt ?? Infinity)) {
      this.fillerDue = false;
      const filler = this.stage.talk?.filler?.speech ?? [];
      if (!next?.clip) this.cues.unshift(...filler.map((sentence): Cue => ({ sentence, role: 'filler' })));
    }
  }

  /** Drops all that is not yet taken. */
  cancel(): void {
    for (const { render, clip } of this.cues) if (render && !clip) this.outlet.request({ type: 'cancel', id: render });
    if (this.talker) this.outlet.request({ type: 'cancel', id: this.talker.id });
    this.cues = [];
    this.talker = undefined;
    this.fillerDue = false;
    this.waitingSince = undefined;
  }

  private get fillerAt(): number | undefined {
    if (!this.fillerDue || this.waitingSince === undefined || this.cues[0]?.role === 'fixed') return undefined;
    return this.waitingSince + (this.stage.talk?.filler?.afterMs ?? 0);
  }

  private get holdAt(): number | undefined {
    const stuck = this.holdDue && !this.fillerDue && this.renderTimesOutAt !== undefined;
    return stuck ? (this.waitingSince ?? 0) + HOLD_AFTER_MS : undefined;
  }

  private get renderTimesOutAt(): number | undefined {
    const [next] = this.cues;
    if (this.waitingSince === undefined || !next || next.clip || next.problem) return undefined;
    return this.waitingSince + (next.role === 'apology' ? APOLOGY_WAIT_MS : RENDER_WAIT_MS);
  }

  private fetch(): void {
    for (const cue of this.cues.slice(0, RENDER_AHEAD)) {
      if (cue.clip || cue.render || cue.problem) continue;
      const { codec } = this.voice;
      const cache = cue.role !== 'talker' && !hasSealed(cue.sentence.text);
      const audio = cache ? this.voice.peekClip(cue.sentence, codec) : undefined;
      if (audio?.length) {
        cue.clip = this.clip(cue, audio, false);
        continue;
      }
      cue.render = this.outlet.nextId();
      const sentence = { ...cue.sentence, text: this.spoken(cue) };
      this.outlet.request({ type: 'render', id: cue.render, sentence, codec, cache });
    }
  }

  private spoken({ sentence: { text } }: Cue): string {
    return hasSealed(text) ? openSpeech(this.voice.vault, text) : text;
  }

  private clip(cue: Cue, audio: Uint8Array, live: boolean): Clip {
    const { text } = cue.sentence;
    const source = cue.role === 'talker' ? 'talker' : live ? 'live' : 'prerendered';
    return { text: maskText(text), spoken: this.spoken(cue), secret: hasSealed(text), audio, source };
  }

  private say(sentences: string[]): void {
    if (sentences.length === 0) return;
    this.cues.push(...sentences.map((text): Cue => ({ sentence: { text }, role: 'talker' })));
    this.fetch();
  }

  private endTalk(now: number, problem: string | undefined): void {
    if (!this.talker) return;
    this.outlet.request({ type: 'cancel', id: this.talker.id });
    this.say(this.talker.finish(now, problem === undefined && !this.talker.overlong));
    this.talker = undefined;
    const saidNothing = !this.talked && !this.cues.some(({ role }) => role === 'talker');
    if (problem !== undefined || saidNothing) this.fallBack(problem ?? 'it said nothing');
  }

  private fallBack(problem: string): void {
    this.outlet.warn('talker_failed', `The fallback line was said in the Talker's place: ${problem}`);
    this.cues.push(...(this.stage.talk?.fallback ?? []).map((sentence): Cue => ({ sentence, role: 'fixed' })));
    this.fillerDue = false;
    this.waitingSince = undefined;
  }

  private giveUp(cue: Cue, problem: string): void {
    // The voice's own error may quote the sentence.
    const reason = hasSealed(cue.sentence.text) ? 'the voice failed' : problem;
    if (cue.role === 'filler') {
      this.cues.shift();
      return;
    }
    this.cancel();
    if (cue.role === 'talker') {
      this.fallBack(reason);
      return;
    }
    if (cue.role === 'apology') {
      this.cues = [{ ...cue, problem: undefined, clip: troubleTone(this.voice.codec) }];
      return;
    }
    this.failed = true;
    this.outlet.warn('render_failed', `No audio could be made for "${maskText(cue.sentence.text)}": ${reason}`);
    this.cues = [{ sentence: { text: PHRASES.trouble }, role: 'apology' }];
  }
}

/** Half a second at 440 Hz: with no voice at all, the caller still hears that the line is alive. */
function troubleTone(codec: Codec): Clip {
  const samples = Int16Array.from(
    { length: LINE_RATE / 2 },
    (_, index) => 4_000 * Math.sin((2 * Math.PI * 440 * index) / LINE_RATE),
  );
  return { text: '(tone)', spoken: '', secret: false, audio: encodeG711(samples, codec), source: 'live' };
}
