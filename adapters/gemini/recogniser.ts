import { lengthMs } from '../../engine/audio/g711.js';
import type { Listen } from '../../engine/call/listening.js';
import type { ModelUse } from '../../engine/call/models.js';
import { startMeter } from '../models/metering.js';
import type { Endpoint } from '../models/providers.js';
import type { HostedRecogniser } from '../speech/hosted.js';
import type { Recogniser, RecogniserEvents } from '../speech/types.js';
import { GeminiClient } from './client.js';
import { LiveConnection } from './live-connection.js';
import { type Lease, LiveConnections } from './live-connections.js';

/** A final takes about 300 ms and sometimes never comes. The line waits twice this, which leaves time to hear it offline. */
const FINAL_WAIT_MS = 2000;
/** No flag need mark the last piece of a final, so it is whole after this long with no more. */
const PIECE_WAIT_MS = 400;
/** Past any transcript that the engine keeps. */
const MAX_TEXT_LENGTH = 4000;

/** An utterance that the service is hearing. */
interface Hearing {
  id: number;
  lease: Lease;
  audioMs: number;
  interim: string;
  final: string;
  ended: boolean;
  /** The line has moved on, but the final is still awaited so that the connection can be used again. */
  cancelled: boolean;
  timer?: NodeJS.Timeout;
  /** Started again at the utterance's end, since that is when the caller begins to wait. */
  meter: ReturnType<typeof startMeter>;
}

export function geminiRecogniser(endpoint: Endpoint): HostedRecogniser {
  const client = new GeminiClient(endpoint);
  return {
    open: (events) => new LiveRecogniser(client, events),
    probe: () =>
      new Promise((resolve, reject) => {
        const events = { onReady: () => resolve(connection.close()), onLost: reject };
        const connection: LiveConnection = new LiveConnection(client, { language: 'en-US', vocabulary: [] }, events);
      }),
  };
}

/** One call's utterances, heard by Gemini Live. */
class LiveRecogniser implements Recogniser {
  private readonly hearings = new Map<number, Hearing>();
  private readonly connections: LiveConnections;
  private lastError: string | undefined;

  constructor(
    private readonly client: GeminiClient,
    private readonly events: RecogniserEvents,
  ) {
    this.connections = new LiveConnections(client, ({ message }) => {
      if (message !== this.lastError) this.report(this.startMeter()({}, message));
    });
  }

  expect(listen: Listen): void {
    this.connections.expect(listen);
  }

  begin(id: number, listen: Listen): void {
    for (const earlier of this.hearings.values()) if (!earlier.ended) this.cancel(earlier.id);
    const lease = this.connections.lease(listen, {
      onInterim: (text) => this.hearInterim(hearing, text),
      onText: (text) => this.hearFinal(hearing, text),
      onComplete: () =>
        hearing.ended && (hearing.final ? this.finish(hearing) : this.wait(hearing, PIECE_WAIT_MS, true)),
      onLost: ({ message }) => this.fail(hearing, message),
    });
    if (!lease) {
      this.events.onFailed(id, 'The transcriber failed a moment ago, and is not being asked yet.');
      return;
    }
    const meter = this.startMeter();
    const hearing: Hearing = { id, lease, audioMs: 0, interim: '', final: '', ended: false, cancelled: false, meter };
    this.hearings.set(id, hearing);
    lease.connection.send({ activityStart: {} });
  }

  audio(id: number, samples: Int16Array): void {
    const hearing = this.hearings.get(id);
    if (!hearing || hearing.ended) return;
    hearing.audioMs += lengthMs(samples);
    hearing.lease.connection.audio(samples);
  }

  /** The service is not told: ending an utterance at a short pause splits numbers, and loses words at the join. */
  pause(): void {}

  end(id: number): void {
    const hearing = this.hearings.get(id);
    if (!hearing || hearing.ended) return;
    hearing.ended = true;
    hearing.meter = this.startMeter();
    this.wait(hearing, FINAL_WAIT_MS);
    hearing.lease.connection.send({ activityEnd: {} });
  }

  cancel(id: number): void {
    const hearing = this.hearings.get(id);
    if (hearing) hearing.cancelled = true;
    this.end(id);
  }

  close(): void {
    for (const { timer } of this.hearings.values()) clearTimeout(timer);
    this.hearings.clear();
    this.connections.close();
  }

  private hearInterim(hearing: Hearing, heard: string): void {
    const { previous } = hearing.lease;
    // The last utterance's words are sometimes repeated in front, with no space after them.
    const repeats = previous && heard.startsWith(previous) && /^[\p{L}\d]/u.test(heard.slice(previous.length));
    const glued = repeats && (/[.?!]$/.test(previous) || /^\p{Lu}/u.test(heard.slice(previous.length)));
    hearing.interim = (glued ? heard.slice(previous.length) : heard).trim().slice(0, MAX_TEXT_LENGTH);
    if (!hearing.final) this.tell(hearing, 'interim', hearing.interim);
  }

  private hearFinal(hearing: Hearing, piece: string): void {
    // Before this utterance has ended, the last one's words can only be a late duplicate.
    if (!hearing.ended && piece.trim() === hearing.lease.previous) return;
    hearing.final = (hearing.final + piece).slice(0, MAX_TEXT_LENGTH);
    if (hearing.ended) this.wait(hearing, PIECE_WAIT_MS);
    else this.tell(hearing, 'interim', hearing.final.trim());
  }

  /** `answered`: the service has said that it is done, so no words means that it heard none. */
  private wait(hearing: Hearing, ms: number, answered = false): void {
    clearTimeout(hearing.timer);
    hearing.timer = setTimeout(() => {
      const settled = answered || hearing.final !== '';
      if (settled || hearing.interim || hearing.cancelled) this.finish(hearing, settled);
      else this.fail(hearing, `The transcriber gave no words within ${FINAL_WAIT_MS} ms of the utterance's end.`);
    }, ms);
  }

  private finish(hearing: Hearing, settled = true): void {
    const final = hearing.final.trim();
    this.release(hearing, { final: settled ? final : undefined });
    this.tell(hearing, 'final', final || hearing.interim);
  }

  private fail(hearing: Hearing, error: string): void {
    this.release(hearing, { error });
    if (!hearing.cancelled) this.events.onFailed(hearing.id, error);
  }

  private release({ id, timer, lease, meter, audioMs }: Hearing, outcome: { final?: string; error?: string }): void {
    clearTimeout(timer);
    this.hearings.delete(id);
    lease.release(outcome.final);
    this.report(meter({ audioMs }, outcome.error));
  }

  private tell({ id, cancelled }: Hearing, kind: 'interim' | 'final', text: string): void {
    if (cancelled || (kind === 'interim' && !text)) return;
    this.events.onWords({ utterance: id, kind, text, source: this.client.endpoint.model });
  }

  private report(use: ModelUse): void {
    this.lastError = use.error;
    this.events.onModelUse(use);
  }

  private startMeter(): Hearing['meter'] {
    return startMeter('transcriber', this.client.endpoint);
  }
}
