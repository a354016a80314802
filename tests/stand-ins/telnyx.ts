import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import express from 'express';
import { z } from 'zod';
import { type Callee, Exchange } from './telnyx/exchange.js';
import { CONNECTION_ID, type LegOptions } from './telnyx/leg.js';
import { type Delivery, Network } from './telnyx/network.js';
import { ApiError, REQUESTS, type RequestName } from './telnyx/requests.js';
import { FRAME_MS } from './telnyx/stream.js';

const API_KEY = 'KEY-stand-in';
export const OUR_NUMBER = '+12025550100';
const CALLER = '+12025550142';
const COMMAND_MEMORY_MS = 60_000;

interface Failure {
  status: number;
  code?: string;
  /** The request takes effect, and only its reply is an error. */
  afterActing?: boolean;
}

/** A loopback carrier for the real Telnyx SDK. It refuses what the real one refuses, and plays audio in real time. */
export async function startTelnyx(defaults: Partial<LegOptions> = {}) {
  const network = new Network();
  const exchange = new Exchange(network);
  exchange.defaults = defaults;
  const requests: { name: RequestName; leg?: string; body }[] = [];
  const failures: (Failure & { name: RequestName })[] = [];
  const commands = new Map<string, { at: number; data: object }>();

  function perform(name: RequestName, legId: string | undefined, given: unknown) {
    const parsed = REQUESTS[name]?.safeParse(given);
    if (!parsed?.success) {
      const problem = parsed ? z.prettifyError(parsed.error) : 'no such request';
      network.violations.push(`${name}: ${problem}`);
      throw new ApiError(parsed ? 422 : 404, '10015', problem);
    }
    const body = Object(parsed.data);
    const key = body.command_id && `${legId} ${body.command_id}`;
    const earlier = commands.get(key);
    if (earlier && Date.now() - earlier.at < COMMAND_MEMORY_MS) return earlier.data;
    let data: object = { result: 'ok' };
    if (legId) exchange.act(exchange.find(legId), name, body);
    else if (name === 'dial') data = exchange.dial(body);
    else
      data = name === 'messages' ? exchange.text(body) : { record_type: 'balance', balance: '10.00', currency: 'USD' };
    if (key) commands.set(key, { at: Date.now(), data });
    return data;
  }

  const serve = (fixedName?: RequestName) => (request, response) => {
    const { action: name = fixedName, leg } = request.params;
    try {
      if (request.headers.authorization !== `Bearer ${API_KEY}`)
        throw new ApiError(401, '10009', 'Authentication failed');
      requests.push({ name, leg, body: request.body });
      const index = failures.findIndex((failure) => failure.name === name);
      const [failure] = index < 0 ? [] : failures.splice(index, 1);
      const data = !failure || failure.afterActing ? perform(name, leg, request.body) : undefined;
      if (failure) throw new ApiError(failure.status, failure.code ?? '10007', 'Failure on demand');
      response.json({ data });
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      response.status(error.status).json({ errors: [{ code: error.code, title: error.message }] });
    }
  };

  const server = express()
    .use(express.json())
    .post('/v2/calls', serve('dial'))
    .post('/v2/calls/:leg/actions/:action', serve())
    .post('/v2/messages', serve('messages'))
    .get('/v2/balance', serve('balance'))
    .listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const clock = setInterval(() => {
    for (const leg of exchange.legs) if (leg.state !== 'ended') leg.advance(performance.now());
  }, FRAME_MS / 2);

  return {
    /** For Riff's processes. Streams go to the gateways given to `sendTo`, whatever host their address names. */
    env: {
      TELNYX_API_KEY: API_KEY,
      TELNYX_PUBLIC_KEY: network.publicKey,
      TELNYX_BASE_URL: `${url}/v2`,
      RIFF_PUBLIC_URL: url,
    },
    /** The `telnyx` key of riff.yaml. */
    config: { connection_id: CONNECTION_ID, from: OUR_NUMBER, countries: ['US'] },
    network,
    requests,
    legs: exchange.legs,
    texts: exchange.texts,
    violations: network.violations,

    sendTo(...gateways: string[]) {
      network.gateways = gateways;
    },

    callIn: (options: Partial<LegOptions> = {}) =>
      exchange.open('incoming', { from: CALLER, to: OUR_NUMBER, ...options }),

    /** What each call to a number meets, in turn. The last repeats. A number with no script is not answered. */
    whenDialled: (number: string, ...script: Callee[]) => void exchange.callees.set(number, script),

    failNext: (name: RequestName, failure: Failure) => void failures.push({ name, ...failure }),

    // The rest is what the carriers' contract needs in words that are not Telnyx's.
    repeatWebhooks() {
      network.repeats = true;
    },

    /** Delivers the webhook that begins a call, and resolves to its status. */
    announceCall: (leg: string, how?: Delivery) =>
      network.deliver(
        network.event('call.initiated', { call_control_id: leg, direction: 'incoming', to: OUR_NUMBER }),
        how,
      ),

    commandsTo: (leg: string) => requests.filter((request) => request.leg === leg).map(({ name }) => name),

    wasAskedForStream: (leg: string) => requests.some((one) => one.leg === leg && one.name === 'streaming_start'),

    loseNextReply: (to: 'dial' | 'text') =>
      void failures.push({ name: to === 'text' ? 'messages' : to, status: 500, afterActing: true }),

    /** Returns the carrier's own words for it. */
    refuseNextDial() {
      failures.push({ name: 'dial', status: 403, code: '90041' });
      return '403, 90041';
    },

    failNextStream() {
      const { nextGateway } = network;
      network.nextGateway = (use) => {
        if (use === 'webhook') return nextGateway.call(network, use);
        network.nextGateway = nextGateway;
        // The stand-in's own port takes no WebSockets.
        return url;
      };
    },

    async stop() {
      network.closed = true;
      clearInterval(clock);
      for (const leg of exchange.legs) leg.end('normal_clearing', 'carrier');
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}
