import express from 'express';
import { dialPolicyOf } from '../../adapters/carriers/config.js';
import { roleOf } from '../../console/api/access.js';
import { createConsole } from '../../console/api/console.js';
import { createGateway } from '../../gateway/gateway.js';
import { createActionQueue } from '../../postflow/actions/queue.js';
import { CARRIERS } from '../carriers.js';
import type { Context } from '../context.js';
import { openParts } from '../context.js';
import { openImprovements } from '../improvements.js';
import { announce, type Running } from '../running.js';
import { watchBacklog } from './backlog.js';
import { codecEndpoint } from './codec-endpoint.js';
import type { Listening } from './http.js';
import { REFRESH_PATH } from './readiness.js';
import { attractCallbacks, keepReporting, openPeers } from './upgrades.js';

/** The gateway, the console and the codec endpoint on one port, until the context closes. */
export async function startGateway(context: Context, listening: Listening) {
  const { config, logger, vault } = context;
  const tokens = context.tokens();
  const parts = await openParts(context, 'temporal', 'catalog', 'speech', 'models', 'blobs', 'database', 'telephony');
  const { temporal, catalog, speech, blobs, database, telephony } = parts;
  const peers = await openPeers(context, 'gateway');
  const isOperator = (authorization: string | undefined) => roleOf(tokens, authorization) === 'operator';
  let isReady = false;
  const shared = { ...parts, config, vault, logger };
  const gateway = createGateway({ ...shared, ...temporal, peers, isOperator, isReady: () => isReady });
  context.defer(gateway.close);

  const app = express().disable('x-powered-by').set('trust proxy', config.gateway.proxies).use(gateway.routes);
  app.use('/codec', codecEndpoint(config.payloadKeys, tokens, blobs));
  app.post(REFRESH_PATH, async ({ headers }, response, next) => {
    if (!isOperator(headers.authorization)) return next();
    await catalog.refresh();
    response.sendStatus(204);
  });
  app.use(
    createConsole({
      ...shared,
      tokens,
      gateway,
      clips: speech.clips,
      improvements: openImprovements(context),
      queue: createActionQueue({ database, temporal: context.temporal }),
      backlog: watchBacklog(context, gateway.registry),
      hasCarrier: telephony.hasCarrier,
      dialPolicy: dialPolicyOf(CARRIERS, context.config),
      temporal: { uiUrl: temporal.uiUrl, namespace: temporal.settings.namespace },
    }),
  );
  listening.serve(app);
  listening.server.on('upgrade', (request, socket, head) => {
    if (!gateway.upgrade(request, socket, head)) socket.on('error', () => {}).end('HTTP/1.1 404 Not Found\r\n\r\n');
  });

  /** From now on it takes calls. With `command`, other commands find it through the data folder. */
  async function open(command?: Running['command']): Promise<void> {
    await speech.warm();
    if (command) {
      const { address, namespace } = temporal.settings;
      const running: Running = {
        ...{ format: 1, command, pid: process.pid, startedAt: Date.now() },
        url: listening.url,
        token: tokens.operator,
        temporal: temporal.isEmbedded ? undefined : { address, namespace },
        taskQueue: temporal.queues.name,
      };
      context.defer(await announce(config.dataDir, running));
    }
    isReady = true;
    await keepReporting(context, peers, gateway.isInService);
    await attractCallbacks(context, peers, gateway.isInService);
  }
  return { gateway, open };
}
