import { LRUCache } from 'lru-cache';
import { type Codec, encodeG711, LINE_RATE } from '../../engine/audio/g711.js';
import type { Played } from '../../engine/call/input.js';
import type { Sentence, Stage } from '../../engine/call/stage.js';
import { hasSealed, maskText, openSpeech, type Vault } from '../../engine/sealed.js';
import { sentencesIn } from '../../engine/wording/sentences.js';
import { builtIn, type Speakable } from '../../engine/wording/speakable.js';
import type { SessionEvent } from '../messages.js';
import { earliest, type Output } from '../output.js';
import { TalkerStream } from './talker.js';

/** Enough that the next sentence is ready when this one ends, and little is wasted when the caller cuts in. */
const RENDER_AHEAD = 2;
/** Counted from when the line falls silent for it. A hosted voice takes up to 3 s. */
const RENDER_WAIT_MS = 4_000;
/** A caller who has waited this long for a sentence is asked to hold. */
const HOLD_AFTER_MS = 2_500;
/** The apology is prerendered, so it comes at once or not at all. */
const APOLOGY_WAIT_MS = 500;

/** Splitting is the line's largest cost between a key and its audio. Only prerendered text is kept, which no caller's is. */
const splitPrompts = new LRUCache<string, Sentence[]>({ max: 2_000 });

export interface Clip {
  /** Masked, for captions and the trace. */
  text: string;
  /** What the audio says. */
  spoken: string;
  secret: boolean;
  audio: Uint8Array;
  source: Played['source'];
  partOf?: Speakable;
}

export interface Voice {
  codec: Codec;
  vault: Vault;
  peekClip(sentence: Sentence, codec: Codec): Uint8Array | undefined;
}

export type ClipEvent = Extract<SessionEvent, { type: `render${string}` | `talker_${string}` }>;

interface Entry {
  sentence: Sentence;
  partOf?: Speakable;
  /** When it cannot be made: `filler` is dropped, `talker` gives way to the fallback, `fixed` to an apology, and that to a tone. */
  role: 'fixed' | 'filler' | 'talker' | 'apology';
  render?: number;
  clip?: Clip;
  problem?: string;
}

/** The clips of one stage, in order: from memory, rendered while the ones before play, or worded by the Talker. */
export class ClipQueue {
  /** A sentence could not be made. Those after it are dropped, since they may make no sense without it. */
  failed = false;
  private entries: Entry[];
  private talker: TalkerStream | undefined;
  private fillerDue: boolean;
  private holdDue = true;
  private talked = false;
  /** Since when the line has wanted a clip that is not ready. */
  private waitingSince: number | undefined;

  constructor(
    private readonly stage: Stage,
    private readonly voice: Voice,
    private readonly output: Output,
    now: number,
  ) {
    this.entries = this.entriesOf(stage.speech, 'fixed');
    this.fillerDue = stage.talk?.filler !== undefined;
    if (!stage.talk) return;
    this.talker = new TalkerStream(output.nextId(), stage.talk, stage.listen.language, now);
    output.request({ type: 'talk', id: this.talker.id, request: stage.talk });
  }

  get finished(): boolean {
    return this.entries.length === 0 && !this.talker;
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
    const entry = this.entries[0];
    if (entry?.problem) {
      this.giveUp(entry, entry.problem);
      return this.take(silentAt);
    }
    if (!entry?.clip) {
      this.waitingSince = this.finished ? undefined : (this.waitingSince ?? silentAt);
      return undefined;
    }
    this.entries.shift();
    this.waitingSince = undefined;
    if (entry.role === 'talker') {
      this.talked = true;
      this.fillerDue = false;
    }
    this.fetch();
    return entry.clip;
  }

  handle(event: ClipEvent, now: number): void {
    if (event.type === 'rendered' || event.type === 'render_failed') {
      const entry = this.entries.find(({ render }) => render === event.id);
      if (!entry) return;
      if (event.type === 'render_failed') entry.problem = event.message;
      else if (event.audio.length === 0) entry.problem = 'the voice gave no audio';
      else entry.clip = this.clip(entry, event.audio, event.live);
    } else if (event.id === this.talker?.id) {
      if (event.type === 'talker_text') this.say(this.talker.add(event.text, now));
      else this.endTalk(now, event.type === 'talker_failed' ? event.message : undefined);
      if (this.talker?.overlong) this.endTalk(now, undefined);
    }
    if (this.starved && this.entries[0]) this.fetch();
  }

  tick(now: number): void {
    if (this.talker) this.say(this.talker.rested(now));
    if (this.talker && now >= this.talker.givesUpAt) this.endTalk(now, 'it took too long');
    const [next] = this.entries;
    if (next && now >= (this.renderTimesOutAt ?? Infinity)) {
      next.problem = `no audio came in ${RENDER_WAIT_MS / 1000} s`;
    }
    if (now >= (this.holdAt ?? Infinity)) {
      this.holdDue = false;
      const hold = this.entriesOf([builtIn('hold')], 'filler');
      if (hold.every(({ sentence }) => this.isReady(sentence))) this.entries.unshift(...hold);
    }
    if (now >= (this.fillerAt ?? Infinity)) {
      this.fillerDue = false;
      const filler = this.stage.talk?.filler?.speech ?? [];
      if (!next?.clip) this.entries.unshift(...this.entriesOf(filler, 'filler'));
    }
  }

  /** Drops all that is not yet taken. */
  cancel(): void {
    for (const { render, clip } of this.entries)
      if (render && !clip) this.output.request({ type: 'cancel', id: render });
    if (this.talker) this.output.request({ type: 'cancel', id: this.talker.id });
    this.entries = [];
    this.talker = undefined;
    this.fillerDue = false;
    this.waitingSince = undefined;
  }

  private get fillerAt(): number | undefined {
    if (!this.fillerDue || this.waitingSince === undefined || this.entries[0]?.role === 'fixed') return undefined;
    return this.waitingSince + (this.stage.talk?.filler?.afterMs ?? 0);
  }

  private get holdAt(): number | undefined {
    const stuck = this.holdDue && !this.fillerDue && this.renderTimesOutAt !== undefined;
    return stuck ? (this.waitingSince ?? 0) + HOLD_AFTER_MS : undefined;
  }

  private get renderTimesOutAt(): number | undefined {
    const [next] = this.entries;
    if (this.waitingSince === undefined || !next || next.clip || next.problem) return undefined;
    return this.waitingSince + (next.role === 'apology' ? APOLOGY_WAIT_MS : RENDER_WAIT_MS);
  }

  private entriesOf(speech: Speakable[], role: Entry['role']): Entry[] {
    return speech.flatMap((partOf) => this.sentences(partOf).map((sentence) => ({ sentence, partOf, role })));
  }

  private sentences(speakable: Speakable): Sentence[] {
    const { language } = this.stage.listen;
    const isPlain = 'text' in speakable && !speakable.values && !speakable.file && !hasSealed(speakable.text);
    if (!isPlain) return sentencesIn(speakable, language);
    const key = `${language} ${speakable.text}`;
    const known = splitPrompts.get(key);
    if (known) return known;
    const sentences = sentencesIn(speakable, language);
    if (sentences.every((sentence) => this.isReady(sentence))) splitPrompts.set(key, sentences);
    return sentences;
  }

  private isReady(sentence: Sentence): boolean {
    return this.voice.peekClip(sentence, this.voice.codec) !== undefined;
  }

  private fetch(): void {
    for (const entry of this.entries.slice(0, RENDER_AHEAD)) {
      if (entry.clip || entry.render || entry.problem) continue;
      const { codec } = this.voice;
      const cache = entry.role !== 'talker' && !hasSealed(entry.sentence.text);
      const audio = cache ? this.voice.peekClip(entry.sentence, codec) : undefined;
      if (audio?.length) {
        entry.clip = this.clip(entry, audio, false);
        continue;
      }
      entry.render = this.output.nextId();
      const sentence = { ...entry.sentence, text: this.spoken(entry) };
      this.output.request({ type: 'render', id: entry.render, sentence, codec, cache });
    }
  }

  private spoken({ sentence: { text } }: Entry): string {
    return hasSealed(text) ? openSpeech(this.voice.vault, text, this.stage.listen.language) : text;
  }

  private clip(entry: Entry, audio: Uint8Array, live: boolean): Clip {
    const { text } = entry.sentence;
    const source = entry.role === 'talker' ? 'talker' : live ? 'live' : 'prerendered';
    const { partOf } = entry;
    return { text: maskText(text), spoken: this.spoken(entry), secret: hasSealed(text), audio, source, partOf };
  }

  private say(sentences: string[]): void {
    if (sentences.length === 0) return;
    this.entries.push(...sentences.map((text): Entry => ({ sentence: { text }, role: 'talker' })));
    this.fetch();
  }

  private endTalk(now: number, problem: string | undefined): void {
    if (!this.talker) return;
    this.output.request({ type: 'cancel', id: this.talker.id });
    this.say(this.talker.finish(now, problem === undefined && !this.talker.overlong));
    this.talker = undefined;
    const saidNothing = !this.talked && !this.entries.some(({ role }) => role === 'talker');
    if (problem !== undefined || saidNothing) this.fallBack(problem ?? 'it said nothing');
  }

  private fallBack(problem: string): void {
    this.output.warn('talker_failed', `The fallback line was said in the Talker's place: ${problem}`);
    this.entries.push(...this.entriesOf(this.stage.talk?.fallback ?? [], 'fixed'));
    this.fillerDue = false;
    this.waitingSince = undefined;
  }

  private giveUp(entry: Entry, problem: string): void {
    // The voice's own error may quote the sentence.
    const reason = hasSealed(entry.sentence.text) ? 'the voice failed' : problem;
    if (entry.role === 'filler') {
      this.entries.shift();
      return;
    }
    this.cancel();
    if (entry.role === 'talker') this.fallBack(reason);
    else if (entry.role === 'apology')
      this.entries = [{ ...entry, problem: undefined, clip: troubleTone(this.voice.codec) }];
    else {
      this.failed = true;
      this.output.warn('render_failed', `No audio could be made for "${maskText(entry.sentence.text)}": ${reason}`);
      this.entries = this.entriesOf([builtIn('trouble')], 'apology');
    }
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
