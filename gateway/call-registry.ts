import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Ticket } from '../adapters/carriers/tickets.js';
import { UNVERSIONED } from '../adapters/temporal/builds.js';
import { GatewayHalf } from '../engine/protocol/gateway-half.js';
import type { ClaimReply } from '../engine/protocol/messages.js';
import { understand } from '../engine/understanding/understand.js';
import type { CallArguments } from '../workflows/messages.js';
import { callStart } from './call-start.js';
import { type Connection, reconnect, refuseSocket } from './connection.js';
import type { CallServices } from './dependencies.js';
import { playApology, playHoldLine } from './hold-line.js';
import { LiveCall } from './live-call.js';
import { Refusal } from './refusal.js';

/** A ticket this young is almost surely on its first socket, so its caller is not kept waiting for Temporal's word. */
const FRESH_TICKET_MS = 10_000;
const LOOK_UP_MS = { fresh: 500, older: 3000 };
/** A socket waits this long for a claim. By then the watchdog has acted. */
const CLAIM_FOR_MS = 45_000;
const CLAIM_RETRY_MS = 250;
/** A place is kept for a call that was accepted, until its socket has had time to come, here or to another gateway. */
const RESERVATION_MS = 5000;
/** Calls move one by one, since each costs the next gateway a claim, and a worker perhaps a replay. */
const MOVE_EVERY_MS = 20;
/** For how long a drain waits for a call to be between turns, and then for it at least to be recorded. */
const WAIT_MS = { forPause: 3000, forRecord: 6000 };
/** A load balancer that sends a call here this often has no gateway of its build to offer. */
const MAX_REDIRECTS = 3;
const REDIRECTS_MS = 10_000;

/** Which calls this gateway holds, and what becomes of each new socket. */
export class CallRegistry {
  draining = false;
  private readonly calls = new Map<string, LiveCall>();
  /** Sockets of one call are accepted one at a time, in the order they came. */
  private readonly accepting = new Map<string, Promise<void>>();
  private readonly reserved = new Set<string>();
  private readonly redirects = new LRUCache<string, number>({ max: 10_000, ttl: REDIRECTS_MS });

  constructor(private readonly services: CallServices) {}

  get size(): number {
    return this.calls.size;
  }

  held(callId: string): LiveCall | undefined {
    const call = this.calls.get(callId);
    return call?.isLeaving ? undefined : call;
  }

  /** Why a new call cannot be taken now, if it cannot. */
  whyUnavailable(): Refusal | undefined {
    if (this.draining) return new Refusal(503, 'draining', 'This gateway is shutting down. Try again.');
    if (!this.services.isReady()) return new Refusal(503, 'starting', 'Riff is still starting. Try again in a moment.');
    const full = this.calls.size + this.reserved.size >= this.services.config.gateway.max_calls;
    return full ? new Refusal(503, 'at_capacity', 'All lines are busy. Try again in a moment.') : undefined;
  }

  /** Keeps a place for a new call, or throws the reason why there is none. */
  reserve(callId: string): void {
    if (this.reserved.has(callId) || this.calls.has(callId)) return;
    const refusal = this.whyUnavailable();
    if (refusal) {
      this.services.metrics.refused.inc({ reason: refusal.code });
      throw refusal;
    }
    this.reserved.add(callId);
    setTimeout(() => this.reserved.delete(callId), RESERVATION_MS).unref();
  }

  accept(connection: Connection, known?: 'running'): void {
    const id = connection.ticket.call;
    const accepted = (this.accepting.get(id) ?? Promise.resolve())
      .then(() => this.route(connection, known))
      .catch((err: unknown) => {
        if (err instanceof Refusal) return refuseSocket(connection, 'refused', err.message);
        this.services.logger.error({ call: id, err }, 'A socket could not be joined to its call');
        connection.socket.close('moved');
      })
      .finally(() => this.accepting.get(id) === accepted && this.accepting.delete(id));
    this.accepting.set(id, accepted);
  }

  /**
   * Hands over each call that comes to a good moment for it within a few seconds. A call that moves with inputs
   * unrecorded resumes at an earlier stage, and would say again what it has said.
   */
  async handOverGently(): Promise<void> {
    const staying = () => [...this.calls.values()].filter((call) => !call.isLeaving);
    const startedAt = Date.now();
    const moves: Promise<void>[] = [];
    for (; staying().length > 0 && Date.now() - startedAt < WAIT_MS.forRecord; await sleep(MOVE_EVERY_MS)) {
      const next = staying().find((call) => call.mayMove(Date.now() - startedAt < WAIT_MS.forPause));
      if (next) moves.push(next.handOver());
    }
    await Promise.all(moves);
  }

  async handOverAll(): Promise<void> {
    await Promise.all([...this.calls.values()].map((call) => call.handOver()));
  }

  private async route(connection: Connection, known?: 'running'): Promise<void> {
    const { ticket } = connection;
    const held = this.calls.get(ticket.call);
    if (held?.isLeaving) return connection.socket.close('moved');
    if (held && !held.over) return held.connect(connection);
    const status = held ? 'closed' : (known ?? (await this.lookUp(connection)));
    if (status === 'none' && ticket.begin) return this.begin(connection, ticket.begin);
    if (status === 'running' && (await this.claim(connection))) return;
    this.services.metrics.refused.inc({ reason: 'call_over' });
    refuseSocket(connection, held?.outcome ?? 'ended', 'This call has ended.');
  }

  /**
   * With Temporal away, a call that may be new is begun: a second greeting is better than silence. If it was not new,
   * its workflow fences this gateway later, and the call is claimed.
   */
  private async lookUp(connection: Connection) {
    const { ticket } = connection;
    if (!ticket.begin) return 'running';
    const status = (withinMs: number) =>
      this.services.workflows.status(ticket.call, withinMs).catch(() => 'none' as const);
    if (Date.now() - ticket.issuedAt < FRESH_TICKET_MS) return status(LOOK_UP_MS.fresh);
    return status(LOOK_UP_MS.older).finally(playHoldLine(connection, this.services.speech.clips));
  }

  private async begin(connection: Connection, { flow, from, to }: NonNullable<Ticket['begin']>): Promise<void> {
    const { call: id, transport } = connection.ticket;
    const { vault, metrics, logger } = this.services;
    // A phone call has been answered by now, so it is taken even past the limit.
    if (transport === 'browser') this.reserve(id);
    const start = await callStart(this.services, flow, { id, from, to, direction: 'inbound', transport });
    const half = GatewayHalf.begin(start, { understand, vault });
    this.hold(connection, half, { start, attached: true, leg: connection.phone?.leg });
    metrics.started.inc({ flow: start.plan.name, transport });
    logger.info({ call: id, flow: start.plan.name, version: start.plan.version, transport }, 'Call began');
  }

  private async claim(connection: Connection): Promise<boolean> {
    const { ticket } = connection;
    const { speech, vault, metrics, logger } = this.services;
    const reply = await this.askForCall(connection).finally(playHoldLine(connection, speech.clips));
    if ('pinnedTo' in reply) return this.redirect(connection, reply.pinnedTo).then(() => true);
    if (!reply.granted) return false;
    this.hold(connection, GatewayHalf.resume(reply, { understand, vault }));
    metrics.claimed.inc({ transport: ticket.transport });
    logger.info({ call: ticket.call, epoch: reply.epoch, transport: ticket.transport }, 'Call taken over');
    return true;
  }

  /** What becomes of a socket whose call is pinned to another build, which alone may step it. */
  private async redirect(connection: Connection, build: string): Promise<void> {
    const { peers, speech, metrics, logger } = this.services;
    const { call } = connection.ticket;
    const times = this.redirects.get(call) ?? 0;
    this.redirects.set(call, times + 1);
    // Gateways from before calls were pinned do not report themselves.
    const mayHaveGateway = build === UNVERSIONED || peers.readyBuilds('gateway').includes(build);
    if (mayHaveGateway && times < MAX_REDIRECTS) return reconnect(this.services, connection);
    metrics.refused.inc({ reason: 'build_gone' });
    logger.warn({ call, build }, 'A call is being ended, because no gateway of its build is left to resume it');
    await playApology(connection, speech.clips);
    await connection.phone?.hangUp();
    refuseSocket(connection, 'lost', 'This call could not be resumed. Please call again.');
  }

  private async askForCall({ socket, ticket }: Connection): Promise<ClaimReply | { pinnedTo: string }> {
    const { workflows, metrics, version } = this.services;
    const claim = { id: randomUUID(), connectedAt: socket.connectedAt, build: version.buildId };
    // Asked first, since the call's own build may have no worker left to refuse the claim.
    const ask = async () => {
      const pinnedTo = await workflows.otherBuild(ticket.call);
      return pinnedTo === undefined ? workflows.claim(ticket.call, claim) : { pinnedTo };
    };
    const giveUpAt = Date.now() + CLAIM_FOR_MS;
    while (socket.open && Date.now() < giveUpAt) {
      const reply = await ask().catch(() => undefined);
      if (reply) return reply;
      metrics.temporalFailures.inc({ request: 'claim' });
      await sleep(CLAIM_RETRY_MS);
    }
    throw new Error('Temporal, or every worker, did not answer the claim while the socket waited.');
  }

  private hold(connection: Connection, half: GatewayHalf, begin?: CallArguments): void {
    const id = connection.ticket.call;
    const call = new LiveCall(this.services, half, begin, (reclaim) => {
      this.calls.delete(id);
      if (reclaim) this.accept(reclaim, 'running');
    });
    this.reserved.delete(id);
    this.calls.set(id, call);
    call.connect(connection);
  }
}
