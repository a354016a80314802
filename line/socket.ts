import type { CallState } from '../engine/call/state.js';
import type { Caption } from './browser.js';
import { keysOf } from './display.js';
import type { Line } from './line.js';
import type { FromFarEnd, ToFarEnd, Translator, WireMessage } from './transport.js';

/** A carrier says which call a stream is for at once. */
const START_WAIT_MS = 10_000;
/** A few are a client's slip. This many are a client that will never work. */
const MAX_MALFORMED = 25;

/** What a session remembers about its current socket. */
export class Socket {
  /** Whether the call has been put through to it. */
  attached = false;
  private malformed = 0;
  private shown = '';
  /** They wait for the audio that the same input starts. */
  private readonly captions: Caption[] = [];

  constructor(
    readonly translator: Translator,
    private readonly write: (data: WireMessage) => void,
    private readonly openedAt: number,
  ) {}

  /** When to give up on a far end that has not started. */
  get deadline(): number | undefined {
    return this.attached ? undefined : this.openedAt + START_WAIT_MS;
  }

  attach(): void {
    this.attached = true;
    this.send({ type: 'ready' });
  }

  read(data: WireMessage): FromFarEnd | undefined {
    return this.translator.read(data);
  }

  send(message: ToFarEnd): void {
    if (message.type !== 'caption') this.transmit(message);
    else if (this.translator.displays) this.captions.push(message);
  }

  end(outcome: string): void {
    this.showCaptions();
    this.transmit({ type: 'end', outcome });
  }

  /** True for the one that is too many. */
  countMalformed(): boolean {
    return ++this.malformed === MAX_MALFORMED;
  }

  show({ activity, counts }: Line, { stage, visit }: CallState): void {
    if (!this.attached || !this.translator.displays) return;
    this.showCaptions();
    const shown = `${activity} ${stage.id} ${counts.heard} ${counts.timeouts}`;
    if (shown === this.shown) return;
    this.shown = shown;
    this.send({
      type: 'status',
      line: activity,
      state: visit.state,
      stage: stage.id,
      keys: keysOf(stage.listen),
      ...counts,
    });
  }

  private showCaptions(): void {
    for (let caption = this.captions.shift(); caption; caption = this.captions.shift()) this.transmit(caption);
  }

  private transmit(message: ToFarEnd): void {
    const data = this.translator.write(message);
    if (data !== undefined) this.write(data);
  }
}
