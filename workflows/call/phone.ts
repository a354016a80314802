import { condition, setHandler } from '@temporalio/workflow';
import type { JobResult } from '../../engine/call/job.js';
import type { CarrierEvent, EndCause } from '../../engine/protocol/carrier-event.js';
import { carrierSignal, type Leg, type PhoneCheckpoint } from '../messages.js';
import { carrier, carrierFailure } from '../telephony/carrier.js';
import type { CallRun } from './call-run.js';

/** The end of a call stops its stream too, in either order, and a carrier may reconnect by itself. Give both a moment. */
const STREAM_GRACE_MS = 1000;
/** A stream that fails as soon as it starts would otherwise be restarted for ever. */
const MAX_STREAM_RESTARTS = 20;

/** The call as the carrier has it. On a browser call there is no leg, and nothing here does anything. */
export class Phone {
  /** All that a new run needs. */
  readonly checkpoint: PhoneCheckpoint;
  readonly own: Leg;
  lastTransfer: Promise<JobResult> | undefined;
  private recovering = false;
  /** When the carrier last said so, by its own clock. */
  private readonly stream = { startedAt: 0, lostAt: 0 };

  constructor(private readonly callRun: CallRun) {
    const { leg, start, continued } = callRun.args;
    const own = { id: leg, carrier: leg && start.call.transport };
    this.checkpoint = continued?.phone ?? { own, bridged: false, secondLegs: {}, seen: [], restarts: 0 };
    this.own = this.checkpoint.own;
    setHandler(carrierSignal, (event) => this.hear(event));
  }

  /** Our own number on this call. */
  get number(): string | null {
    const { direction, from, to } = this.callRun.args.start.call;
    return this.own.id === undefined ? null : direction === 'inbound' ? to : from;
  }

  /** Names one of the call's legs in a command. They are all at one carrier. */
  on(leg: string) {
    return { carrier: this.own.carrier, leg };
  }

  secondLeg(job: string): Leg {
    this.checkpoint.secondLegs[job] ??= {};
    return this.checkpoint.secondLegs[job];
  }

  private hear(event: CarrierEvent): void {
    if (this.checkpoint.seen.includes(event.id)) return;
    this.checkpoint.seen.push(event.id);
    const leg = event.job === undefined ? this.own : this.secondLeg(event.job);
    leg.id ??= event.leg;
    leg.carrier ??= event.carrier;
    if (event.type === 'answered') leg.answered = true;
    if (event.type === 'announced') leg.announced = true;
    if (event.type === 'gathered') leg.digits = event.digits;
    if (event.type === 'ended') leg.ended = event.cause;
    if (leg.unwanted) void this.callRun.during(() => this.hangUp(leg, 'Hang up a late leg'));
    if (leg === this.own && !this.callRun.over) this.tellFlow(event);
  }

  private tellFlow(event: CarrierEvent): void {
    if (event.type === 'answered_by') this.callRun.offer({ type: 'answered_by', by: event.by });
    if (event.type === 'beep') this.callRun.offer({ type: 'beep' });
    if (event.type === 'ended') this.ended(event.cause);
    if (event.type === 'stream_started') this.stream.startedAt = Math.max(this.stream.startedAt, event.at);
    if (event.type === 'stream_lost') void this.callRun.during(() => this.recoverStream(event.at));
  }

  private ended(cause: EndCause): void {
    const pickedUp = this.own.answered || this.callRun.connectedAt !== undefined || this.callRun.args.leg !== undefined;
    if (pickedUp) this.callRun.offer({ type: 'hangup', by: cause === 'hung_up' ? 'caller' : 'carrier' });
    else this.callRun.offer({ type: 'hangup', by: 'carrier', outcome: cause === 'hung_up' ? 'no_answer' : cause });
  }

  private async recoverStream(lostAt: number): Promise<void> {
    const { stream, callRun } = this;
    stream.lostAt = Math.max(stream.lostAt, lostAt);
    // A stream that has started may still be waiting for its claim, and another would cut it off.
    const isBack = () => stream.startedAt > stream.lostAt || (callRun.connectedAt ?? 0) >= stream.lostAt;
    const needless = () => callRun.over || this.checkpoint.bridged || isBack();
    if (this.recovering || needless()) return;
    this.recovering = true;
    if (!(await condition(needless, STREAM_GRACE_MS, { summary: 'Wait for the stream' }))) await this.restartStream();
    this.recovering = false;
  }

  /** Asks the carrier for a new socket, which any gateway may take. */
  async restartStream(): Promise<void> {
    const { id, ended } = this.own;
    if (id === undefined || ended || this.checkpoint.bridged || ++this.checkpoint.restarts > MAX_STREAM_RESTARTS)
      return;
    const call = this.callRun.args.start.call.id;
    try {
      await carrier('Restart the media stream').restartStream({ ...this.on(id), call });
    } catch (error) {
      const { code, message } = carrierFailure(error);
      if (code !== 'ended') return this.callRun.warn('stream_not_restarted', message);
      this.own.ended = 'hung_up';
      if (!this.callRun.over) this.ended('hung_up');
    }
  }

  async hangUp(leg: Leg, summary: string): Promise<void> {
    leg.unwanted = leg.id === undefined;
    if (leg.id === undefined || leg.ended) return;
    // The failure is in the history, and the carrier's own time limit ends the leg at last.
    await carrier(summary).hangUpLeg(this.on(leg.id)).catch(carrierFailure);
  }

  /** Makes sure that nobody is left on a silent line. A gateway has usually hung up already, but may have died first. */
  async release(): Promise<void> {
    if (!this.checkpoint.bridged) return this.hangUp(this.own, 'Hang up');
    if (this.own.id === undefined || this.own.ended) return;
    await carrier('Stop listening to the transferred call').stopStream(this.on(this.own.id)).catch(carrierFailure);
  }
}
