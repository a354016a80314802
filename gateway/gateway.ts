import { setTimeout as sleep } from 'node:timers/promises';
import express, { type ErrorRequestHandler } from 'express';
import { browserCallRoutes, browserCalls } from './browser-calls.js';
import { CallRegistry } from './call-registry.js';
import { CallWorkflows } from './call-workflows.js';
import { createCallControl } from './control.js';
import type { CallServices, GatewayDependencies } from './dependencies.js';
import { createMetrics } from './metrics.js';
import { RecordingQueue } from './recording-queue.js';
import { Refusal } from './refusal.js';
import { serveSockets } from './sockets.js';
import { webhookRoutes } from './webhooks.js';

/**
 * A signal costs Temporal much the same CPU whatever it holds. So past a handful of calls, inputs that start no job
 * wait to share one, for longer as calls are added.
 */
const LINGER = { fromCalls: 10, perCallMs: 25, atMostMs: 1000 };
const DRAIN_CHECK_MS = 100;

/** Refusals, and the body parsers' errors, as JSON. Anything else is a bug, and is not described to a stranger. */
function errorReplies({ logger }: GatewayDependencies): ErrorRequestHandler {
  return (err: Error & { status?: number; limit?: number }, _request, response, _next) => {
    const reply = (status: number, code: string, message: string) =>
      void response.status(status).json({ error: { code, message } });
    if (err instanceof Refusal) return reply(err.status, err.code, err.message);
    if (err.status === 413)
      return reply(413, 'too_large', `The body is over this route's limit of ${err.limit} bytes.`);
    if (err.status && err.status < 500)
      return reply(400, 'bad_request', 'The body could not be read. Send JSON, in UTF-8.');
    logger.error({ err }, 'A request to the gateway failed');
    reply(500, 'internal', "Riff failed to handle this. The gateway's log has the cause.");
  };
}

export function createGateway(dependencies: GatewayDependencies) {
  const { config, catalog, peers, telephony, logger } = dependencies;
  const recordings = new RecordingQueue(dependencies.blobs);
  const metrics = createMetrics({
    calls: (): number => calls.size,
    capacity: () => config.gateway.max_calls,
    recordingBacklogBytes: () => recordings.backlogBytes,
  });
  const services: CallServices = {
    ...dependencies,
    recordings,
    metrics,
    workflows: new CallWorkflows(dependencies),
    lingerMs: () => {
      const crowd = calls.draining ? 0 : Math.max(0, calls.size - LINGER.fromCalls);
      return Math.min(LINGER.atMostMs, crowd * LINGER.perCallMs);
    },
  };
  const calls: CallRegistry = new CallRegistry(services);
  const sockets = serveSockets(services, calls);
  const { browserCall, answer } = browserCalls(services, calls);

  function readiness(): string {
    if (catalog.flows().length === 0) return 'no_flows';
    return peers.lacksWorker ? 'no_worker' : 'ready';
  }

  const routes = express()
    .disable('x-powered-by')
    .set('trust proxy', config.gateway.proxies)
    .get('/healthz', (_request, response) => void response.json({ status: 'ok' }))
    // Temporal and the database are not asked: calls go on without them, and every gateway would fail at once.
    .get('/readyz', (_request, response) => {
      const status = calls.whyUnavailable()?.code ?? readiness();
      response.status(status === 'ready' ? 200 : 503).json({ status });
    })
    .get('/metrics', async (_request, response) => {
      response.type(metrics.registry.contentType).send(await metrics.registry.metrics());
    })
    .use(telephony.accounts.map((account) => webhookRoutes(services, calls, account)))
    .use(browserCallRoutes(services, browserCall))
    .use(errorReplies(dependencies));

  /** Stops at once. Live calls are recorded up to now, and their far ends are asked to connect to another gateway. */
  async function close(): Promise<void> {
    calls.draining = true;
    await calls.handOverAll();
    sockets.close();
  }

  return {
    /** Mount this before any body parser: a webhook's signature is over its raw bytes. */
    routes,
    /** For the HTTP server's `upgrade` event. False if the socket is not a call's. */
    upgrade: sockets.upgrade,
    /** What `/metrics` serves. */
    registry: metrics.registry,
    control: createCallControl(services),
    browserCall,
    answer,
    close,

    /** As `/readyz`, but also while it is full, since it then still takes over other gateways' calls. */
    isInService: () => !calls.draining && readiness() === 'ready',

    /** Takes no new calls, lets live ones finish for `gateway.drain_for`, hands the rest over, and closes. */
    async drain(): Promise<void> {
      calls.draining = true;
      logger.info({ calls: calls.size }, 'Draining');
      await peers.reportNow(false);
      const waitWhile = async (isWanted: () => boolean) => {
        while (calls.size > 0 && isWanted()) await sleep(DRAIN_CHECK_MS);
      };
      const until = Date.now() + config.gateway.drain_for;
      await waitWhile(() => Date.now() < until);
      if (calls.size > 0 && peers.isUpgrading('gateway')) {
        logger.info({ calls: calls.size }, 'Keeping these calls until they end, since no other build may step them');
        await waitWhile(() => true);
      }
      await calls.handOverGently();
      await close();
    },
  };
}

export type Gateway = ReturnType<typeof createGateway>;
