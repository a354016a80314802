import express, { Router } from 'express';
import helmet from 'helmet';
import { requireOperatorToChange, requireToken, roleOf } from './access.js';
import { actionRoutes } from './actions.js';
import { callRoutes } from './calls.js';
import { type ConsoleDependencies, temporalUrl } from './dependencies.js';
import { errorReplies, MAX_BODY_KB, notFound } from './errors.js';
import { flowRoutes } from './flows.js';
import { pageRoutes } from './pages.js';
import { phoneRoutes } from './phone.js';
import { qualityRoutes } from './quality.js';
import { simulationRoutes } from './simulations.js';
import type { Session } from './types.js';

const securityHeaders = helmet({
  contentSecurityPolicy: {
    useDefaults: false,
    directives: {
      defaultSrc: "'none'",
      scriptSrc: "'self'",
      styleSrc: "'self'",
      imgSrc: "'self'",
      connectSrc: "'self'",
      workerSrc: "'self'",
      // Recordings need the token, so they are fetched and then played from memory.
      mediaSrc: 'blob:',
      baseUri: "'none'",
      formAction: "'none'",
      frameAncestors: "'none'",
    },
  },
  // Riff speaks plain HTTP, so this is for whatever ends TLS in front of it to decide.
  strictTransportSecurity: false,
});

function apiRoutes(dependencies: ConsoleDependencies): Router {
  const { tokens } = dependencies;
  return Router()
    .use(requireToken(tokens), (_request, response, next) => {
      response.set('Cache-Control', 'no-store');
      next();
    })
    .use(express.json({ limit: MAX_BODY_KB * 1000, type: () => true }))
    .get('/session', (request, response) => {
      const role = roleOf(tokens, request.headers.authorization) ?? 'read_only';
      const session: Session = { role, temporal_url: temporalUrl(dependencies), carrier: dependencies.hasCarrier };
      response.json(session);
    })
    .use(simulationRoutes(dependencies))
    .use(requireOperatorToChange(tokens))
    .use(phoneRoutes(dependencies), callRoutes(dependencies), flowRoutes(dependencies), actionRoutes(dependencies))
    .use(qualityRoutes(dependencies))
    .use(() => {
      throw notFound('route');
    });
}

/** The API under /api, the web app, and the call button's scripts. Mount it at /, after everything else. */
export function createConsole(dependencies: ConsoleDependencies): Router {
  return Router()
    .use(securityHeaders)
    .use('/api', apiRoutes(dependencies))
    .use(pageRoutes())
    .use(errorReplies(dependencies.logger));
}
