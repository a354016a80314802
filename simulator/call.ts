import type { RecordingChunk } from '../engine/audio/recording.js';
import type { Stage } from '../engine/call/stage.js';
import type { CallState } from '../engine/call/state.js';
import type { TraceEvent } from '../engine/call/trace.js';
import { sentencesOf } from '../engine/wording/sentences.js';
import type { Session } from '../line/session.js';
import { type Handset, ScriptedCaller } from './caller.js';
import { VirtualClock } from './clock.js';
import { type GatewayDependencies, SimulatedGateway } from './gateway.js';
import { Phone } from './phone.js';
import type { Spoken } from './recogniser.js';
import type { Caller } from './types.js';
import { SimulatedVoice, speakingMs } from './voice.js';
import { openWire, type WireKind } from './wires.js';
import { SimulatedWorkflow, type WorkflowDependencies } from './workflow.js';

/** Past the call's own limit, this is time enough for its goodbye, the watchdog and the last job. */
const WIND_DOWN_MS = 30 * 60_000;
const ECHO_WORDS = 4;

export interface CallOptions extends Pick<GatewayDependencies, 'start' | 'inject' | 'talk' | 'onEvents'> {
  caller: Caller;
  wire: WireKind;
  record: boolean;
  runJob: WorkflowDependencies['runJob'];
  /** For a call that a carrier's machine detection reports on. */
  answeredBy?: 'human' | 'machine';
}

/** What went on outside the engine, to hold its record against. */
export interface Observations {
  /** Each socket: when a gateway took the call on it, and when it closed. */
  sockets: { phone: Phone; takenAt?: number; to: number }[];
  /** Keys that reached a gateway, and utterances that one began to hear. */
  keys: { key: string; at: number }[];
  utterances: (Spoken & { echo: boolean })[];
  stages: { stage: Stage; state: CallState; at: number }[];
  /** The events of every gateway, those that never reached the workflow included. */
  events: TraceEvent[];
  /** When a gateway was killed, left behind or fenced, taking with it what it had not yet reported. */
  handovers: number[];
  hungUpAt?: number;
}

/** One call: a caller with a phone, one gateway or a succession of them, and the workflow. */
export class SimulatedCall implements Handset {
  readonly clock: VirtualClock;
  readonly workflow: SimulatedWorkflow;
  readonly caller: ScriptedCaller;
  readonly voice: SimulatedVoice;
  readonly recording: RecordingChunk[] = [];
  readonly observed: Observations = { sockets: [], keys: [], utterances: [], stages: [], events: [], handovers: [] };
  readonly network: { latencyMs: number; jitterMs: number };
  private gateway: SimulatedGateway;
  private phone: Phone | undefined;
  private presses = 0;

  constructor(private readonly options: CallOptions) {
    const { start, inject, runJob } = options;
    const clock = new VirtualClock(start.startedAt);
    this.clock = clock;
    this.voice = new SimulatedVoice(start);
    this.network = { latencyMs: inject('latency')?.ms ?? 0, jitterMs: inject('jitter')?.ms ?? 0 };
    this.caller = new ScriptedCaller(options.caller, clock, this);
    this.workflow = new SimulatedWorkflow(start, {
      clock,
      inject,
      runJob,
      onWatchdog: (verdict) => {
        if (verdict === 'hang_up') this.lineDown();
        else if (options.wire !== 'browser') this.connect();
      },
    });
    this.gateway = this.newGateway();
  }

  /** True if the call came to an end. */
  run(): Promise<boolean> {
    const { clock, workflow, observed, options } = this;
    this.connect();
    this.caller.begin();
    this.scheduleFaults();
    if (options.answeredBy) workflow.offer({ type: 'answered_by', by: options.answeredBy });
    if (options.answeredBy === 'machine') workflow.offer({ type: 'beep' });
    const unrecorded = () => !workflow.exists && !this.gateway.session;
    const over = () => observed.hungUpAt !== undefined && (workflow.half.finished || unrecorded());
    return clock.run(over, workflow.half.state.endsBy + WIND_DOWN_MS);
  }

  press(key: string): number {
    const { phone, clock } = this;
    if (!phone?.open) return clock.now;
    const message = phone.wire.key(key, ++this.presses, clock.now);
    phone.send(message, () => this.observed.keys.push({ key, at: clock.now }));
    if (this.options.inject('key_repeated')) phone.send(message);
    return phone.deliveredAt;
  }

  say(utterance: Spoken, echo = false): number {
    const { latencyMs } = this.network;
    const heard = { ...utterance, from: utterance.from + latencyMs, to: utterance.to + latencyMs, echo };
    const { phone, gateway } = this;
    if (phone?.open && gateway.session) {
      this.observed.utterances.push(heard);
      gateway.recogniser?.hear(heard);
    }
    return heard.to;
  }

  hangUp(): void {
    this.phone?.send(this.phone.wire.hangup());
    if (this.options.wire !== 'browser') {
      this.clock.at(this.phone?.deliveredAt ?? 0, () => this.workflow.offer({ type: 'hangup', by: 'caller' }));
    }
    this.lineDown();
  }

  private newGateway(): SimulatedGateway {
    const { options, clock, voice, workflow } = this;
    const gateway: SimulatedGateway = new SimulatedGateway({
      ...options,
      clock,
      voice,
      workflow,
      recording: options.record ? this.recording : undefined,
      onEvents: (events) => {
        this.observed.events.push(...events);
        this.caller.notice(events);
        options.onEvents(events);
      },
      onChange: (session) => gateway === this.gateway && this.observe(session),
      onHangUp: () => this.lineDown(),
      onFenced: () => this.observed.handovers.push(clock.now),
    });
    return gateway;
  }

  private observe(session: Session): void {
    const { stage } = session.state;
    const socket = this.observed.sockets.at(-1);
    if (socket) socket.takenAt ??= this.clock.now;
    if (stage !== this.observed.stages.at(-1)?.stage) {
      this.observed.stages.push({ stage, state: session.state, at: this.clock.now });
      this.maybeEcho(stage);
    }
    // A bridged caller is no longer ours to hang up on.
    if (stage.after === 'leave' && session.state.phase === 'over') this.lineDown();
    this.caller.watch(this.phone?.open ? session : undefined);
  }

  private maybeEcho({ speech, listen }: Stage): void {
    const words = sentencesOf(speech, listen.language)[0]?.text.split(' ') ?? [];
    const echo = words.length > ECHO_WORDS && this.options.inject('echo');
    if (!echo) return;
    const text = words.slice(0, ECHO_WORDS).join(' ');
    const from = this.clock.now + echo.ms;
    this.clock.at(from, () => this.say({ text, from, to: from + speakingMs(text) }, true));
  }

  private connect(): void {
    if (this.observed.hungUpAt !== undefined) return;
    const { start, wire, inject } = this.options;
    const first = this.phone === undefined;
    this.dropSocket();
    const phone = new Phone(openWire(wire, start.call.id), this.clock, inject, this.network);
    phone.onReceived = ({ type }) => type === 'end' && this.lineDown();
    this.phone = phone;
    this.observed.sockets.push({ phone, to: Infinity });
    this.gateway.accept(phone, first);
  }

  private dropSocket(): void {
    const socket = this.observed.sockets.at(-1);
    if (socket) socket.to = Math.min(socket.to, this.clock.now);
    this.phone?.close();
    this.caller.watch(undefined);
  }

  private lineDown(): void {
    this.observed.hungUpAt ??= this.clock.now;
    this.caller.stop();
    this.dropSocket();
  }

  private scheduleFaults(): void {
    const { clock, options } = this;
    const outage = options.inject('temporal_outage');
    if (outage) clock.after(outage.ms, () => this.workflow.goAway(outage.forMs ?? 0));
    for (const kind of ['socket_drop', 'other_gateway', 'gateway_killed'] as const) {
      const fault = options.inject(kind);
      if (!fault) continue;
      clock.after(fault.ms, () => {
        // A real gateway tells two that both began a call apart by their starts, and here there is only one start.
        if (!this.phone?.open || (kind !== 'socket_drop' && !this.workflow.exists)) return;
        if (kind === 'gateway_killed') this.gateway.kill();
        this.dropSocket();
        if (kind !== 'socket_drop') {
          this.observed.handovers.push(clock.now);
          this.gateway = this.newGateway();
        }
        clock.after(fault.forMs ?? 0, () => !this.phone?.open && this.connect());
      });
    }
  }
}

/** Playout that stops for a caller's words goes on from where it thinks it stopped, which is off by the network's delay. */
const REJOIN_MS = 400;

/** One sentence as the far end played it, known from the audio alone. */
export interface HeardSentence {
  /** Undefined for audio that is no sentence's. */
  text: string | undefined;
  at: number;
  /** How far into the sentence it got. */
  ms: number;
  /** Its first moments were cleared on their way here, so the gateway began it before `at`. */
  resumed: boolean;
}

export function heardSentences({ observed, voice }: SimulatedCall): HeardSentence[] {
  return observed.sockets.flatMap(({ phone }) => {
    const heard: HeardSentence[] = [];
    for (const { at, ms, audio } of phone.sounds) {
      const { text, fromMs } = voice.identify(audio);
      const last = heard.at(-1);
      const goesOn =
        last && last.text === text && (text === undefined || (fromMs > 0 && Math.abs(fromMs - last.ms) <= REJOIN_MS));
      if (goesOn) last.ms = text === undefined ? last.ms + ms : fromMs + ms;
      else heard.push({ text, at, ms, resumed: fromMs > 0 && fromMs <= REJOIN_MS });
    }
    return heard;
  });
}
