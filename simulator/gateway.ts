import type { RecordingChunk } from '../engine/audio/recording.js';
import type { CallStart } from '../engine/call/state.js';
import type { TraceEvent } from '../engine/call/trace.js';
import { GatewayHalf } from '../engine/protocol/gateway-half.js';
import { understand } from '../engine/understanding/understand.js';
import type { Effect, SessionEvent } from '../line/messages.js';
import { Session } from '../line/session.js';
import type { Translator, WireMessage } from '../line/transport.js';
import type { Task, VirtualClock } from './clock.js';
import type { FaultInjector } from './faults/injector.js';
import type { Phone } from './phone.js';
import { SimulatedRecogniser } from './recogniser.js';
import type { World } from './types.js';
import { simulationVault } from './vault.js';
import type { SimulatedVoice } from './voice.js';
import type { SimulatedWorkflow } from './workflow.js';

/** What the offline voice takes for a sentence. */
const RENDER_MS = 120;
/** As a busy gateway lingers, which also spares the simulation most signals. */
const LINGER_MS = 1_000;
const INTERPRETERS = { understand, vault: simulationVault };

export interface GatewayDependencies {
  start: CallStart;
  clock: VirtualClock;
  inject: FaultInjector;
  voice: SimulatedVoice;
  workflow: SimulatedWorkflow;
  talk: World['talk'];
  /** Where chunks go, if the call is recorded. */
  recording: RecordingChunk[] | undefined;
  onEvents(events: TraceEvent[]): void;
  /** After everything that the session handles. */
  onChange(session: Session): void;
  /** The gateway ended the call, or closed a socket that the far end should not open again. */
  onHangUp(): void;
  onFenced(): void;
}

/** A browser or carrier translator, under the name that marks a call as simulated. */
function asSimulated(real: Translator): Translator {
  return {
    transport: 'simulator',
    codec: real.codec,
    displays: real.displays,
    read: (message) => real.read(message),
    write: (message) => real.write(message),
  };
}

/** Stands in for the shell of one gateway process around the real `Session`. */
export class SimulatedGateway {
  session: Session | undefined;
  recogniser: SimulatedRecogniser | undefined;
  private half: GatewayHalf | undefined;
  private phone: Phone | undefined;
  /** What the socket has carried while the call was being claimed. */
  private early: WireMessage[] = [];
  private timer: Task | undefined;
  private dead = false;

  constructor(private readonly deps: GatewayDependencies) {}

  accept(phone: Phone, first: boolean): void {
    this.phone = phone;
    this.early = [];
    phone.near = {
      message: (data) => (this.session ? this.tell({ type: 'message', data }) : this.early.push(data)),
      closed: () => {
        if (this.phone !== phone) return;
        this.phone = undefined;
        this.recogniser?.cutOff();
        this.tell({ type: 'disconnected' });
      },
    };
    if (this.session) this.tell({ type: 'connected', translator: asSimulated(phone.wire.translator) });
    else if (first) this.open(GatewayHalf.begin(this.deps.start, INTERPRETERS), phone);
    else this.claim(phone);
  }

  kill(): void {
    this.dead = true;
    this.session = undefined;
    if (this.phone) this.phone.near = undefined;
  }

  private claim(phone: Phone): void {
    const { workflow, clock, start } = this.deps;
    workflow.claim({ id: `claim-${clock.now}`, connectedAt: clock.now }, (reply) => {
      if (this.dead || this.phone !== phone) return;
      if (!reply) this.open(GatewayHalf.begin(start, INTERPRETERS), phone);
      else if (reply.granted) this.open(GatewayHalf.resume(reply, INTERPRETERS), phone);
      else phone.closedByGateway(this.deps.onHangUp);
    });
  }

  private open(half: GatewayHalf, phone: Phone): void {
    const { voice, clock, inject, recording } = this.deps;
    const session = new Session({
      half,
      ...INTERPRETERS,
      peekClip: ({ text }) => voice.peek(text),
      send: (data) => this.phone?.deliver(data),
      record: recording !== undefined,
      lingerMs: () => LINGER_MS,
    });
    this.half = half;
    this.session = session;
    this.recogniser = new SimulatedRecogniser(clock, inject, (event) => this.tell(event, session));
    this.tell({ type: 'connected', translator: asSimulated(phone.wire.translator) });
    for (const data of this.early.splice(0)) this.tell({ type: 'message', data });
  }

  /** An answer meant for a session that has since gone is dropped. */
  private tell(event: SessionEvent, session = this.session): void {
    if (!session || session !== this.session) return;
    const { clock } = this.deps;
    for (const effect of session.handle(event, clock.now)) this.carryOut(effect, session);
    const { deadline } = session;
    if (deadline !== this.timer?.at) {
      clock.cancel(this.timer);
      this.timer = deadline === undefined ? undefined : clock.at(deadline, () => this.wake());
    }
    this.deps.onChange(session);
  }

  private wake(): void {
    this.timer = undefined;
    this.tell({ type: 'tick' });
  }

  private carryOut(effect: Effect, session: Session): void {
    const { workflow } = this.deps;
    const tell = (event: SessionEvent) => this.tell(event, session);
    switch (effect.type) {
      case 'trace':
        this.deps.onEvents(effect.events);
        break;
      case 'signal':
        workflow.signal(effect.batch, (delivered) => tell({ type: delivered ? 'signal_delivered' : 'signal_failed' }));
        break;
      case 'poll':
        workflow.poll(effect.poll, (reply) => tell(reply ? { type: 'poll_replied', reply } : { type: 'poll_failed' }));
        break;
      case 'render':
        this.render(effect, tell);
        break;
      case 'talk':
        this.talk(effect, tell);
        break;
      case 'record':
        this.deps.recording?.push(effect.chunk);
        break;
      case 'hang_up':
        this.phone?.closedByGateway(this.deps.onHangUp);
        break;
      case 'close':
        this.phone?.closedByGateway();
        this.phone = undefined;
        break;
      case 'finished':
        this.session = undefined;
        if (this.half?.fenced) this.deps.onFenced();
        if (this.phone && this.half?.mayReclaim) this.claim(this.phone);
        else this.phone?.closedByGateway();
        break;
      default:
        if ('utterance' in effect) this.recogniser?.request(effect);
    }
  }

  private render({ id, sentence }: Extract<Effect, { type: 'render' }>, tell: (event: SessionEvent) => void): void {
    const { clock, inject, voice } = this.deps;
    const event: SessionEvent = inject('render_fails')
      ? { type: 'render_failed', id, message: 'Simulated failure.' }
      : { type: 'rendered', id, audio: voice.render(sentence.text), live: true };
    clock.after(RENDER_MS + (inject('render_slow')?.ms ?? 0), () => tell(event));
  }

  private talk({ id, request }: Extract<Effect, { type: 'talk' }>, tell: (event: SessionEvent) => void): void {
    const { clock, inject, talk } = this.deps;
    const delayMs = inject('talker_slow')?.ms ?? 0;
    if (!talk || inject('talker_fails')) {
      const message = talk ? 'Simulated failure.' : 'No model is configured.';
      clock.after(delayMs, () => tell({ type: 'talker_failed', id, message }));
      return;
    }
    clock.with(talk(request), ({ text, use, tookMs = 0 }) =>
      clock.after(tookMs + delayMs, () => {
        tell({ type: 'talker_text', id, text });
        if (use) tell({ type: 'model_used', use });
        tell(use?.error ? { type: 'talker_failed', id, message: use.error } : { type: 'talker_done', id });
      }),
    );
  }
}
