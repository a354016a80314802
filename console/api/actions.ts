import { Router } from 'express';
import { z } from 'zod';
import { doNotCallList } from '../../adapters/database/do-not-call.js';
import { ACTION_VIEWS } from '../../engine/actions/messages.js';
import type { ActionDetail } from '../../postflow/actions/types.js';
import { type ConsoleDependencies, temporalUrl } from './dependencies.js';
import { found, parsed, queryText } from './errors.js';
import type { ActionBacklog, ActionList, ActionReply, DoNotCallList } from './types.js';

const listQuery = z.object({
  view: z.enum(ACTION_VIEWS).optional(),
  ...{ callId: queryText, flow: queryText, search: queryText },
  limit: z.coerce.number().int().min(1).max(1000).optional(),
  offset: z.coerce.number().int().min(0).optional(),
});

// Everyone shares one token, so a person says who they are.
const staff = z.strictObject({ by: z.string().trim().min(1).max(100).default('api'), note: z.string().optional() });
const answer = staff.extend({ choice: z.string() });
const resolution = staff.extend({ note: z.string() });
const listing = staff.extend({ number: z.string().max(40), note: z.string().max(1000).optional() });

export function actionRoutes(dependencies: ConsoleDependencies): Router {
  const { queue } = dependencies;
  const doNotCall = doNotCallList(dependencies.database);
  function linked(detail: ActionDetail | undefined): ActionReply {
    const action = found(detail, 'action');
    return { ...action, temporal_url: action.workflowId && temporalUrl(dependencies, action.workflowId) };
  }

  return Router()
    .get('/actions', async (request, response) => {
      response.json({ actions: await queue.list(parsed(listQuery, request.query)) } satisfies ActionList);
    })
    .get('/actions.csv', async (request, response) => {
      const csv = await queue.csv(parsed(listQuery, request.query));
      response.attachment('actions.csv').send(csv);
    })
    .get('/actions/counts', async (_request, response) => {
      response.json(await queue.counts());
    })
    .get('/actions/backlog', (_request, response) => {
      response.json({ queues: dependencies.backlog() } satisfies ActionBacklog);
    })
    .get('/actions/:id', async ({ params }, response) => {
      response.json(linked(await queue.get(params.id)));
    })
    .post('/actions/:id/retry', async ({ params, body }, response) => {
      response.json(linked(await queue.retry(params.id, parsed(staff, body))));
    })
    .post('/actions/:id/cancel', async ({ params, body }, response) => {
      response.json(linked(await queue.cancel(params.id, parsed(staff, body))));
    })
    .post('/actions/:id/answer', async ({ params, body }, response) => {
      response.json(linked(await queue.answer(params.id, parsed(answer, body))));
    })
    .post('/actions/:id/resolve', async ({ params, body }, response) => {
      response.json(linked(await queue.resolve(params.id, parsed(resolution, body))));
    })
    .get('/do-not-call', async (_request, response) => {
      response.json({ numbers: await doNotCall.list() } satisfies DoNotCallList);
    })
    .post('/do-not-call', async (request, response) => {
      await doNotCall.add(parsed(listing, request.body));
      response.status(201).json({});
    })
    .post('/do-not-call/:number/remove', async (request, response) => {
      found(await doNotCall.remove(request.params.number), 'number on the list');
      response.json({});
    });
}
