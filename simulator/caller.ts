import { UsageError } from '../adapters/user-error.js';
import type { CallState } from '../engine/call/state.js';
import type { TraceEvent } from '../engine/call/trace.js';
import type { Session } from '../line/session.js';
import type { VirtualClock } from './clock.js';
import type { Spoken } from './recogniser.js';
import type { Step } from './steps.js';
import type { Caller } from './types.js';
import { speakingMs } from './voice.js';

const KEY_GAP_MS = 120;
/** Nobody starts to speak the instant that a question ends. */
const BREATH_MS = 200;
/** Long enough for what was just done to have reached the line and shown in what it is doing. */
const SETTLE_MS = 1;

/** What a caller can do. Each returns when the line will have got it. */
export interface Handset {
  press(key: string): number;
  say(utterance: Spoken): number;
  hangUp(): void;
}

/** Takes a caller's steps one by one, each when its time has come. */
export class ScriptedCaller {
  /** The steps not yet begun. */
  readonly steps: Step[];
  /** All the steps begun, in order, and when. */
  readonly taken: Step[] = [];
  readonly takenAt: number[] = [];
  /** When each had reached the line. */
  readonly doneAt: number[] = [];
  private state: CallState | undefined;
  private waitingFor: 'turn' | 'timeout' | undefined;
  private heard: string[] = [];
  private listening: CallState | undefined;
  private gone = false;

  constructor(
    private readonly caller: Caller,
    private readonly clock: VirtualClock,
    private readonly handset: Handset,
  ) {
    this.steps = Array.isArray(caller) ? [...caller] : [];
  }

  /** The call has been answered. */
  begin(): void {
    this.next();
  }

  /** The call is over. */
  stop(): void {
    this.gone = true;
  }

  notice(events: TraceEvent[]): void {
    for (const event of events) {
      if (event.type === 'audio_done') this.heard.push(...event.played.map(({ text }) => text));
      if (event.type === 'timeout' && this.waitingFor === 'timeout' && event.timer !== 'hold') {
        this.waitingFor = undefined;
        this.clock.after(SETTLE_MS, () => this.next());
      }
    }
  }

  /** With no session there is no line, and nothing to answer. */
  watch(session: Session | undefined): void {
    const listens = session?.activity === 'listening' && session.state.phase === 'live';
    this.state = session?.state;
    this.listening = listens ? session.state : undefined;
    this.takeTurn();
  }

  private next(): void {
    const [step] = this.steps;
    if (step?.atMs !== undefined) this.perform(step.atMs);
    else {
      this.waitingFor = 'turn';
      this.takeTurn();
    }
  }

  private takeTurn(): void {
    const { caller, clock } = this;
    const when = this.steps[0]?.when;
    const state = when ? (this.state && when(this.state) ? this.state : undefined) : this.listening;
    if (this.waitingFor !== 'turn' || !state || this.gone) return;
    this.waitingFor = undefined;
    const act = () => {
      const [step] = this.steps;
      this.perform(step?.atMs ?? step?.thinkMs ?? (step?.kind === 'say' && !when ? BREATH_MS : 0));
    };
    if (this.steps.length > 0 || Array.isArray(caller)) act();
    else {
      clock.with(caller({ state, heard: this.heard.splice(0), now: clock.now }), (steps) => {
        this.steps.push(...[steps ?? []].flat());
        act();
      });
    }
  }

  private perform(delayMs: number): void {
    this.clock.after(delayMs, () => {
      if (this.gone) return;
      const step = this.steps.shift() ?? { kind: 'hangup' };
      this.taken.push(step);
      this.takenAt.push(this.clock.now);
      if (step.kind === 'press') this.press([...step.keys]);
      else if (step.kind === 'silence') this.waitingFor = 'timeout';
      else if (step.kind === 'hangup') this.handset.hangUp();
      else if (step.kind === 'audio') throw new UsageError('A simulation hears no audio. Use say:WORDS, or riff call.');
      else {
        const { text, alternatives, confidence } = step;
        const from = this.clock.now;
        this.finishAt(this.handset.say({ text, alternatives, confidence, from, to: from + speakingMs(text) }));
      }
    });
  }

  private press([key, ...rest]: string[]): void {
    if (this.gone) return;
    const deliveredAt = key === undefined ? this.clock.now : this.handset.press(key);
    if (rest.length > 0) this.clock.after(KEY_GAP_MS, () => this.press(rest));
    else this.finishAt(deliveredAt);
  }

  private finishAt(time: number): void {
    this.doneAt[this.taken.length - 1] = time + SETTLE_MS;
    this.clock.at(time + SETTLE_MS, () => this.next());
  }
}
