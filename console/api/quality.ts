import { Router } from 'express';
import { z } from 'zod';
import { qualityReport } from '../../postflow/quality/report.js';
import type { ConsoleDependencies } from './dependencies.js';
import { found, parsed, queryText } from './errors.js';
import type { CandidateList } from './types.js';

const time = z.coerce.number().int().min(0).optional();
const reportQuery = z.object({
  flow: queryText,
  version: queryText,
  simulated: z.stringbool().optional(),
  since: time,
  until: time,
});
const candidateQuery = z.object({ flow: queryText });
const promotion = z.strictObject({
  confirm: z.literal(true, 'A promotion needs a yes: send "confirm": true'),
  share: z.number().gt(0).max(1).optional(),
});

export function qualityRoutes({ database, improvements }: ConsoleDependencies): Router {
  const review = async (id: string) => found(await improvements.review(id), 'candidate');
  return Router()
    .get('/quality', async (request, response) => {
      response.json(await qualityReport(database, parsed(reportQuery, request.query)));
    })
    .get('/candidates', async (request, response) => {
      const candidates = await improvements.list(parsed(candidateQuery, request.query).flow);
      response.json({ candidates } satisfies CandidateList);
    })
    .get('/candidates/:id', async ({ params }, response) => {
      response.json(await review(params.id));
    })
    .post('/candidates/:id/promote', async ({ params, body }, response) => {
      const { share } = parsed(promotion, body);
      response.json(await improvements.promote((await review(params.id)).candidate.id, { share }));
    })
    .post('/candidates/:id/dismiss', async ({ params }, response) => {
      response.json(await improvements.dismiss((await review(params.id)).candidate.id));
    });
}
