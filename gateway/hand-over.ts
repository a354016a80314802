import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { legHasEnded } from '../adapters/carriers/telnyx/errors.js';
import { socketPath } from '../adapters/carriers/tickets.js';
import { UNVERSIONED } from '../adapters/temporal/builds.js';
import { type Connection, refuseSocket } from './connection.js';
import { playApology } from './hold-line.js';
import type { CallServices, LiveCall } from './live-call.js';

/** Calls move one by one, since each costs the next gateway a claim, and a worker perhaps a replay. */
const MOVE_EVERY_MS = 20;
/** For how long a drain waits for a call to be between turns, and then for it at least to be recorded. */
const WAIT_MS = { forPause: 3000, forRecord: 6000 };
/** A load balancer that sends a call here this often has no gateway of its build to offer. */
const MAX_REDIRECTS = 3;
const REDIRECTS_MS = 10_000;

/** Closes a socket so that its far end connects again, through the load balancer. */
async function reconnect({ carrier, vault, logger }: CallServices, connection: Connection): Promise<void> {
  const { socket, leg, ticket } = connection;
  socket.close('moved');
  if (leg === undefined) return;
  // A carrier may not reconnect by itself, and the workflow would ask it to only after a webhook and a second's grace.
  await socket.closed;
  await carrier
    ?.startStream(leg, socketPath(vault, { call: ticket.call, transport: 'telnyx' }))
    .catch((err: unknown) => {
      if (!legHasEnded(err))
        logger.warn({ call: ticket.call, err }, 'No new stream was started; the workflow will try');
    });
}

/** With no other gateway ready, a new stream would fail, so asking for one is left to the workflow. */
export async function sendElsewhere(services: CallServices, connection: Connection): Promise<void> {
  if (services.peers.readyBuilds('gateway').length > 0) await reconnect(services, connection);
  else connection.socket.close('moved');
}

/**
 * Hands every call to another gateway, each at the moment that costs its caller least. A call that moves with inputs
 * unrecorded resumes at an earlier stage, and would say again what it has said.
 */
export async function moveCalls(calls: () => LiveCall[]): Promise<void> {
  const startedAt = Date.now();
  const moves: Promise<void>[] = [];
  for (; calls().length > 0 && Date.now() - startedAt < WAIT_MS.forRecord; await sleep(MOVE_EVERY_MS)) {
    const isChoosy = Date.now() - startedAt < WAIT_MS.forPause;
    const next = calls().find((call) => call.isRecorded && call.outcome === null && (!isChoosy || call.isListening));
    if (next) moves.push(next.handOver());
  }
  await Promise.all(moves);
}

/** What becomes of a socket whose call is pinned to another build, which alone may step it. */
export function otherBuilds(services: CallServices) {
  const { peers, speech, carrier, metrics, logger } = services;
  const redirects = new LRUCache<string, number>({ max: 10_000, ttl: REDIRECTS_MS });

  return async function decline(connection: Connection, build: string): Promise<void> {
    const { call } = connection.ticket;
    const times = redirects.get(call) ?? 0;
    redirects.set(call, times + 1);
    // Gateways from before calls were pinned do not report themselves.
    const mayHaveGateway = build === UNVERSIONED || peers.readyBuilds('gateway').includes(build);
    if (mayHaveGateway && times < MAX_REDIRECTS) return reconnect(services, connection);
    metrics.refused.inc({ reason: 'build_gone' });
    logger.warn({ call, build }, 'A call is being ended, because no gateway of its build is left to resume it');
    await playApology(connection, speech.clips);
    if (connection.leg !== undefined) await carrier?.hangUp(connection.leg);
    refuseSocket(connection, 'lost', 'This call could not be resumed. Please call again.');
  };
}
