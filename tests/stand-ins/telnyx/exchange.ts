import { randomUUID } from 'node:crypto';
import { CONNECTION_ID, Leg, type LegOptions } from './leg.js';
import type { Network } from './network.js';
import { ApiError } from './requests.js';

/** What happens when a number is dialled. A function is a person who picks up, and is handed their leg. */
export type Callee = 'busy' | 'no_answer' | 'failed' | 'voicemail' | 'ringing' | ((leg: Leg) => unknown);

const CAUSES = { busy: 'user_busy', no_answer: 'timeout', failed: 'not_found' };
/** Rings, greetings and announcements are cut short, so that tests need not sit through them. */
const MOMENT_MS = 150;
const GATHER_MS = 1500;

const later = (action: () => unknown, ms = MOMENT_MS) => void setTimeout(action, ms).unref();

/** What the carrier does with each command, once it has been checked. */
export class Exchange {
  readonly legs: Leg[] = [];
  readonly texts: { from: string; to: string; text: string }[] = [];
  readonly callees = new Map<string, Callee[]>();
  defaults: Partial<LegOptions> = {};

  constructor(private readonly network: Network) {}

  open(direction: Leg['direction'], options: LegOptions, clientState: string | null = null) {
    const leg = new Leg(this.network, direction, { ...this.defaults, ...options });
    leg.clientState = clientState;
    this.legs.push(leg);
    leg.emit('call.initiated', { direction, state: direction === 'incoming' ? 'parked' : 'bridging' });
    return leg;
  }

  find(id: string) {
    const leg = this.legs.find((candidate) => candidate.id === id);
    if (!leg) throw new ApiError(422, '90015', 'Invalid call control ID');
    if (leg.state === 'ended') throw new ApiError(422, '90018', 'Call has already ended');
    return leg;
  }

  dial(body) {
    if (body.connection_id !== CONNECTION_ID) throw new ApiError(422, '10015', 'Invalid value for connection_id');
    const leg = this.open('outgoing', { from: body.from, to: body.to }, body.client_state);
    this.ring(leg, (byMachine) => {
      if (body.stream_url) leg.startStream(body);
      if (body.answering_machine_detection === 'disabled') return;
      later(() => leg.emit('call.machine.detection.ended', { result: byMachine ? 'machine' : 'human' }));
      if (byMachine) later(() => leg.emit('call.machine.greeting.ended', { result: 'beep_detected' }), 6 * MOMENT_MS);
    });
    return { call_control_id: leg.id, is_alive: false, record_type: 'call' };
  }

  text(body) {
    this.texts.push(body);
    return { id: randomUUID(), record_type: 'message', to: [{ phone_number: body.to, status: 'queued' }], errors: [] };
  }

  act(leg: Leg, action: string, body) {
    leg.clientState = body.client_state ?? leg.clientState;
    if (action === 'hangup') return leg.end(leg.state === 'up' ? 'normal_clearing' : 'originator_cancel', 'riff');
    if (action === 'answer' || action === 'reject') return this.pickUp(leg, body);
    if (leg.state !== 'up') throw new ApiError(422, '90034', 'Call not answered yet');
    if (action === 'streaming_start') leg.startStream(body);
    if (action === 'streaming_stop' && !leg.stream) throw new ApiError(422, '90048', 'No stream is running');
    if (action === 'streaming_stop') leg.stopStream();
    if (action === 'bridge') this.bridge(leg, this.find(body.call_control_id));
    if (action === 'transfer') {
      const target = this.open('outgoing', { from: body.from ?? leg.to, to: body.to }, body.target_leg_client_state);
      // As documented, this comes before anyone has picked up.
      target.emit('call.bridged');
      this.ring(target, () => this.bridge(leg, target));
    }
    if (action === 'speak' || action === 'gather_using_speak') leg.announcements.push(body.payload);
    if (action === 'speak') later(() => leg.emit('call.speak.ended', { status: 'completed' }));
    if (action === 'gather_using_speak') this.gather(leg, body.terminating_digit);
  }

  private pickUp(leg: Leg, body) {
    if (leg.direction === 'outgoing') throw new ApiError(422, '90102', 'An outbound call cannot be answered');
    if (leg.state === 'up') throw new ApiError(422, '90000', 'The call has been answered already');
    if (body.cause) return leg.end(body.cause.toLowerCase(), 'riff');
    leg.state = 'up';
    leg.emit('call.answered');
    if (body.stream_url) leg.startStream(body);
  }

  private ring(leg: Leg, onAnswer: (byMachine: boolean) => void) {
    const script = this.callees.get(leg.to) ?? [];
    const callee = (script.length > 1 ? script.shift() : script[0]) ?? 'no_answer';
    later(() => {
      if (leg.state === 'ended' || callee === 'ringing') return;
      if (typeof callee === 'string' && callee !== 'voicemail') return leg.end(CAUSES[callee], 'carrier');
      leg.state = 'up';
      leg.emit('call.answered');
      onAnswer(callee === 'voicemail');
      if (callee !== 'voicemail') return callee(leg);
    });
  }

  private bridge(leg: Leg, other: Leg) {
    leg.bridgedTo = other;
    other.bridgedTo = leg;
    leg.emit('call.bridged');
    other.emit('call.bridged');
  }

  private gather(leg: Leg, terminator: string) {
    const finish = (status: string, digits: string) => {
      if (leg.onKey) leg.emit('call.gather.ended', { status, digits });
      leg.onKey = undefined;
    };
    leg.onKey = (digit) => finish('valid', digit === terminator ? '' : digit);
    later(() => finish('timeout', ''), GATHER_MS);
  }
}
