import { Router } from 'express';
import { z } from 'zod';
import { browserPhoneStore } from '../../adapters/database/browser-phone.js';
import type { ConsoleDependencies } from './dependencies.js';
import { parsed } from './errors.js';
import type { PhoneInbox } from './types.js';

const TEXTS_SHOWN = 20;

const callRequest = z.strictObject({ flow: z.string().min(1).max(200), from: z.string().max(32).nullish() });

export function phoneRoutes({ gateway, database }: ConsoleDependencies): Router {
  const inbox = browserPhoneStore(database);
  return Router()
    .get('/phone', async (_request, response) => {
      const [ringing, texts] = await Promise.all([inbox.ringing(Date.now()), inbox.texts(TEXTS_SHOWN)]);
      response.json({ ringing, texts } satisfies PhoneInbox);
    })
    .post('/phone/calls', async (request, response) => {
      response.status(201).json(await gateway.browserCall(parsed(callRequest, request.body)));
    })
    .post('/phone/ringing/:id/answer', async (request, response) => {
      response.json(await gateway.answer(request.params.id));
    })
    .post('/phone/ringing/:id/decline', async (request, response) => {
      await gateway.control.decline(request.params.id);
      response.json({});
    });
}
