import { lengthMs } from '../engine/audio/g711.js';
import type { ToFarEnd, Wire, WireMessage } from '../line/transport.js';
import type { Task, VirtualClock } from './clock.js';
import type { FaultInjector } from './faults/injector.js';

export interface Sound {
  at: number;
  /** Shorter than the audio if it was cleared. */
  ms: number;
  audio: Uint8Array;
}

/** What is at the gateway's end of a socket. */
export interface NearEnd {
  message(data: WireMessage): void;
  closed(): void;
}

/** One socket as a buffering far end sees it: it queues audio, plays it in time, and returns marks. */
export class Phone {
  /** All that was played, or is queued to be. */
  readonly sounds: Sound[] = [];
  open = true;
  near: NearEnd | undefined;
  /** Told of everything that arrives. */
  onReceived: ((message: ToFarEnd) => void) | undefined;
  private playsUntil = 0;
  private marks: { name: string; task: Task }[] = [];
  private readonly arrives = { near: 0, far: 0 };
  private messages = 0;

  constructor(
    readonly wire: Wire,
    private readonly clock: VirtualClock,
    private readonly inject: FaultInjector,
    private readonly network: { latencyMs: number; jitterMs: number },
  ) {}

  /** When all that has been sent will have reached the gateway. */
  get deliveredAt(): number {
    return this.arrives.near;
  }

  send(data: WireMessage, delivered?: () => void): void {
    if (!this.open) return;
    this.clock.at(this.arrival('near'), () => {
      if (!this.near) return;
      delivered?.();
      this.near.message(data);
    });
  }

  /** From the gateway. */
  deliver(data: WireMessage): void {
    const at = this.arrival('far');
    if (at === this.clock.now && this.network.jitterMs === 0) this.receive(data);
    else this.clock.at(at, () => this.receive(data));
  }

  /** The gateway closed the socket, or hung up, after all that it had sent. */
  closedByGateway(then?: () => void): void {
    this.near = undefined;
    this.clock.at(this.arrival('far'), () => {
      this.close();
      then?.();
    });
  }

  close(): void {
    if (!this.open) return;
    this.open = false;
    this.clear();
    this.clock.at(this.arrival('near'), () => {
      this.near?.closed();
      this.near = undefined;
    });
  }

  /** Delays vary, but a socket keeps its order. */
  private arrival(end: 'near' | 'far'): number {
    const { latencyMs, jitterMs } = this.network;
    const jitter = jitterMs && (++this.messages * 7_919) % (jitterMs + 1);
    this.arrives[end] = Math.max(this.arrives[end], this.clock.now + latencyMs + jitter);
    return this.arrives[end];
  }

  private receive(data: WireMessage): void {
    if (!this.open) return;
    const message = this.wire.parse(data);
    if (message.type === 'audio') {
      const [at, ms] = [Math.max(this.clock.now, this.playsUntil), lengthMs(message.audio)];
      this.sounds.push({ at, ms, audio: message.audio });
      this.playsUntil = at + ms;
    } else if (message.type === 'mark') this.queueMark(message.name);
    else if (message.type === 'clear') {
      const dropped = this.clear();
      if (this.wire.returnsClearedMarks) for (const name of dropped) this.send(this.wire.mark(name));
    }
    this.onReceived?.(message);
  }

  private queueMark(name: string): void {
    if (this.inject('ack_lost')) return;
    const lateMs = this.inject('ack_late')?.ms ?? 0;
    const task = this.clock.at(Math.max(this.clock.now, this.playsUntil) + lateMs, () => {
      this.marks = this.marks.filter((mark) => mark.task !== task);
      this.send(this.wire.mark(name));
    });
    this.marks.push({ name, task });
  }

  /** Returns the marks that were waiting. */
  private clear(): string[] {
    const { now } = this.clock;
    while ((this.sounds.at(-1)?.at ?? -Infinity) >= now) this.sounds.pop();
    const last = this.sounds.at(-1);
    if (last) last.ms = Math.min(last.ms, now - last.at);
    this.playsUntil = now;
    for (const { task } of this.marks) this.clock.cancel(task);
    return this.marks.splice(0).map(({ name }) => name);
  }
}
