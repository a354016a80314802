import express, { type Request, type RequestHandler, Router } from 'express';
import { rateLimit } from 'express-rate-limit';
import { z } from 'zod';
import { isE164 } from '../adapters/carriers/telephony.js';
import { socketPath } from '../adapters/carriers/tickets.js';
import { browserPhoneStore } from '../adapters/database/browser-phone.js';
import type { CallRegistry } from './call-registry.js';
import { callStart, newCallId } from './call-start.js';
import type { CallServices } from './dependencies.js';
import { notRinging, Refusal } from './refusal.js';

export interface BrowserCall {
  id: string;
  /** The path of the call's socket, on any gateway. After a drop the same path resumes the call. */
  socket: string;
}

/** `from` is the number that the caller pretends to have. */
const requestSchema = z.strictObject({ flow: z.string().min(1).max(200), from: z.string().max(32).nullish() });

type BrowserCallRequest = z.infer<typeof requestSchema>;

export function browserCalls(services: CallServices, calls: CallRegistry) {
  const browserPhone = browserPhoneStore(services.database);
  return {
    async browserCall({ flow, from = null }: BrowserCallRequest): Promise<BrowserCall> {
      if (from && !isE164(from)) {
        throw new Refusal(400, 'bad_number', '"from" must be a number with its country code, like +12025550100.');
      }
      const id = newCallId();
      const facts = { from: from || null, to: null };
      // A flow that cannot answer is refused here, where the reason can be shown, and not on the socket.
      await callStart(services, flow, { id, ...facts, direction: 'inbound', transport: 'browser' });
      calls.reserve(id);
      return { id, socket: socketPath(services.vault, { call: id, transport: 'browser', begin: { flow, ...facts } }) };
    },

    /** Picks up an outbound call that is ringing in the browser phone. */
    async answer(id: string): Promise<BrowserCall> {
      if (!(await browserPhone.stopRinging(id))) throw notRinging();
      return { id, socket: socketPath(services.vault, { call: id, transport: 'browser' }) };
    },
  };
}

/** `POST /phone/calls`: any flow with the token, and without it only the flows that riff.yaml opens to the page's origin. */
export function browserCallRoutes(
  { config, isOperator, metrics }: CallServices,
  open: (request: BrowserCallRequest) => Promise<BrowserCall>,
): Router {
  const publicFlows = new Map(Object.entries(config.public.flows));
  const origins = new Set([...publicFlows.values()].flat());
  const hasToken = (request: Request) => isOperator(request.headers.authorization);

  const allowOrigin: RequestHandler = (request, response, next) => {
    const { origin } = request.headers;
    response.vary('Origin');
    if (origin && origins.has(origin)) {
      response.set({ 'Access-Control-Allow-Origin': origin, 'Access-Control-Allow-Headers': 'content-type' });
    }
    if (request.method === 'OPTIONS') response.sendStatus(204);
    else next();
  };

  const limit = rateLimit({
    windowMs: 60_000,
    limit: config.public.calls_per_minute,
    skip: hasToken,
    validate: false,
    handler: (_request, _response, next) => {
      metrics.refused.inc({ reason: 'rate_limited' });
      next(new Refusal(429, 'rate_limited', 'Too many calls from this address. Try again in a minute.'));
    },
  });

  return Router()
    .use('/phone/calls', allowOrigin)
    .post('/phone/calls', limit, express.json({ limit: '2kb', type: () => true }), async (request, response) => {
      const wanted = requestSchema.safeParse(request.body).data;
      if (!wanted) throw new Refusal(400, 'bad_request', 'Send JSON such as {"flow": "NAME"}.');
      if (hasToken(request)) return void response.status(201).json(await open(wanted));
      if (!publicFlows.get(wanted.flow)?.includes(request.headers.origin ?? '')) {
        metrics.refused.inc({ reason: 'not_public' });
        throw new Refusal(403, 'not_public', 'This page may not call that flow. See public.flows in riff.yaml.');
      }
      // Flows trust a caller's number, so a stranger may not choose one, nor learn what else is running.
      const call = await open({ flow: wanted.flow }).catch((error: unknown) => {
        const unknown = error instanceof Refusal && error.code === 'unknown_flow';
        throw unknown ? new Refusal(404, 'unknown_flow', 'That flow is not running.') : error;
      });
      response.status(201).json(call);
    });
}
