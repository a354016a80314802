import { lengthMs } from '../../../engine/audio/g711.js';
import type { Listen, Utterance } from '../../../engine/call/listening.js';
import { hearsUrgent } from '../../../engine/call/urgent.js';
import { joinSamples, loudness } from '../../audio/samples.js';
import { messageOf } from '../../user-error.js';
import type { Recogniser, RecogniserEvents } from '../types.js';

/** `signal` drops the request if it has not started. */
export type Hear = (samples: Int16Array, listen: Listen, signal: AbortSignal) => Promise<Utterance>;

/**
 * At a pause after this much speech, the words so far are kept and never heard again. Otherwise a long message would
 * cost the square of its length.
 */
const SETTLE_AFTER_MS = 5000;
/** Past the longest dictation that the line allows. It takes 1.5 MB. */
const MAX_UTTERANCE_MS = 95_000;
/** Sound 20 dB under the utterance's loudest is the room, not the caller. */
const QUIET_SHARE = 0.1;

interface Reading {
  /** How many pieces of the utterance's audio it covers. */
  pieces: number;
  durationMs: number;
  /** It ends between words, so what follows can be heard apart from it. */
  endsQuietly: boolean;
  words: Promise<Utterance>;
  abort: AbortController;
}

interface Hearing {
  id: number;
  listen: Listen;
  audio: Int16Array[];
  durationMs: number;
  latest?: Reading;
  settled?: Reading;
  pause?: number;
  /** The latest pause whose reading has been given out. */
  answered: number;
  ended: boolean;
}

function isQuietFrom(audio: Int16Array[], piece: number): boolean {
  const levels = audio.map(loudness);
  return Math.max(0, ...levels.slice(piece)) <= QUIET_SHARE * Math.max(0, ...levels);
}

function joined(before: Utterance, after: Utterance): Utterance {
  if (!before.text || !after.text) return before.text ? before : after;
  const text = `${before.text} ${after.text}`;
  const other = [before, after].map((part) => part.alternatives?.[0] ?? part.text).join(' ');
  const confidence = Math.min(before.confidence ?? 1, after.confidence ?? 1);
  return { text, confidence, ...(other !== text && { alternatives: [other] }) };
}

/** One call's utterances, heard by the offline models. It starts at the first pause, so the final is usually ready. */
export class OfflineRecogniser implements Recogniser {
  private readonly hearings = new Map<number, Hearing>();

  constructor(
    private readonly hear: Hear,
    private readonly events: RecogniserEvents,
  ) {}

  expect(): void {}

  begin(id: number, listen: Listen): void {
    for (const hearing of this.hearings.values()) if (!hearing.ended) this.cancel(hearing.id);
    this.hearings.set(id, { id, listen, audio: [], durationMs: 0, answered: -1, ended: false });
  }

  audio(id: number, samples: Int16Array): void {
    const hearing = this.open(id);
    if (!hearing || hearing.durationMs + lengthMs(samples) > MAX_UTTERANCE_MS) return;
    hearing.audio.push(samples.slice());
    hearing.durationMs += lengthMs(samples);
  }

  pause(id: number, pause: number): void {
    const hearing = this.open(id);
    if (!hearing) return;
    hearing.pause = pause;
    const reading = hearing.latest?.pieces === hearing.audio.length ? hearing.latest : this.read(hearing);
    reading.words.then(
      (words) => {
        // On a busy machine each reading is overtaken by the next request, and urgent words cannot wait for the last.
        const wanted = hearing.pause === pause || (hearsUrgent(hearing.listen) && pause > hearing.answered);
        if (!this.open(id) || !wanted) return;
        hearing.answered = pause;
        this.events.onWords({ ...words, utterance: id, kind: 'interim', source: 'offline', pause });
      },
      // The end of the utterance tries again, and reports the failure if it lasts.
      () => {},
    );
  }

  end(id: number): void {
    const hearing = this.open(id);
    if (!hearing) return;
    hearing.ended = true;
    const { latest, audio } = hearing;
    const early = latest && isQuietFrom(audio, latest.pieces) ? latest.words : undefined;
    const afresh = () => (this.hearings.has(id) ? this.read(hearing).words : { text: '' });
    Promise.resolve(early?.catch(afresh) ?? afresh()).then(
      (words) =>
        this.hearings.delete(id) && this.events.onWords({ ...words, utterance: id, kind: 'final', source: 'offline' }),
      (error) => this.hearings.delete(id) && this.events.onFailed(id, messageOf(error)),
    );
  }

  cancel(id: number): void {
    this.hearings.get(id)?.latest?.abort.abort();
    this.hearings.get(id)?.settled?.abort.abort();
    this.hearings.delete(id);
  }

  close(): void {
    for (const id of this.hearings.keys()) this.cancel(id);
  }

  private open(id: number): Hearing | undefined {
    const hearing = this.hearings.get(id);
    return hearing?.ended ? undefined : hearing;
  }

  private read(hearing: Hearing): Reading {
    const { latest, audio, durationMs, listen } = hearing;
    const unsettledMs = (latest?.durationMs ?? 0) - (hearing.settled?.durationMs ?? 0);
    if (latest?.endsQuietly && unsettledMs >= SETTLE_AFTER_MS) hearing.settled = latest;
    else if (latest !== hearing.settled) latest?.abort.abort();
    const { settled } = hearing;
    const abort = new AbortController();
    const rest = this.hear(joinSamples(audio.slice(settled?.pieces)), listen, abort.signal);
    const words = settled
      ? Promise.all([settled.words, rest]).then(
          ([before, after]) => joined(before, after),
          () => this.hear(joinSamples(audio), listen, abort.signal),
        )
      : rest;
    const pieces = audio.length;
    hearing.latest = { pieces, durationMs, endsQuietly: isQuietFrom(audio, pieces - 1), words, abort };
    return hearing.latest;
  }
}
