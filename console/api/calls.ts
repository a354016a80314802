import { pipeline } from 'node:stream/promises';
import { Router } from 'express';
import { z } from 'zod';
import { callStore } from '../../adapters/database/calls.js';
import { Refusal } from '../../gateway/refusal.js';
import { type Note, openArchive } from '../../postflow/archive/archive.js';
import { evidenceOf } from '../../postflow/archive/evidence.js';
import { archiveKey, isCallId } from '../../postflow/archive/files.js';
import { runCommand } from '../../postflow/debugger/commands.js';
import { callWorkflowId } from '../../workflows/names.js';
import { callDetail, flowOfCall } from './call-detail.js';
import { type ConsoleDependencies, temporalUrl } from './dependencies.js';
import { found, notFound, parsed, queryText } from './errors.js';
import { optionRoutes } from './options.js';
import { readPeaks } from './peaks.js';
import { replayPage } from './replay-page.js';
import type { CallList } from './types.js';

const flag = z.stringbool().optional();
const listQuery = z.object({
  ...{ search: queryText, flow: queryText, version: queryText, outcome: queryText, number: queryText },
  ...{ live: flag, diagnosed: flag, simulated: flag },
  after: queryText,
  limit: z.coerce.number().int().min(1).max(1000).optional(),
});
const dialRequest = z.strictObject({
  flow: z.string().min(1).max(200),
  to: z.string().min(1).max(40),
  inputs: z.record(z.string(), z.json()).optional(),
});
const target = z.string().min(1).max(200);
/** What an operator can tell a live call, by the last part of the route. */
const COMMANDS = {
  end: () => ({ action: 'end' }) as const,
  events: (body: unknown) => ({ action: 'event', ...parsed(z.strictObject({ name: target }), body) }) as const,
  redirect: (body: unknown) => ({ action: 'redirect', ...parsed(z.strictObject({ to: target }), body) }) as const,
};

export function callRoutes(dependencies: ConsoleDependencies): Router {
  const { blobs, gateway } = dependencies;
  const calls = callStore(dependencies.database);
  const archive = openArchive(dependencies);
  const linkTo = (id: string, simulated: boolean) => (simulated ? null : temporalUrl(dependencies, callWorkflowId(id)));

  /** A call from its archive, else from its workflow. */
  async function find(id: string) {
    const stored = await archive.read(id);
    if (stored) return { evidence: stored, archived: true };
    const evidence = evidenceOf(found(await gateway.control.record(id), 'call'));
    // Temporal may still remember a call that has been erased, or that retention has removed.
    if (evidence.manifest.outcome !== null) found(await calls.get(id), 'call');
    return { evidence, archived: false };
  }

  const router = Router()
    .use('/calls/:id', (request, _response, next) => next(isCallId(request.params.id) ? undefined : notFound('call')))
    .get('/calls', async (request, response) => {
      const page = await calls.list(parsed(listQuery, request.query));
      const linked = page.calls.map((call) => ({ ...call, temporal_url: linkTo(call.id, call.simulated) }));
      response.json({ calls: linked, next: page.next } satisfies CallList);
    })
    .get('/calls/:id', async ({ params: { id } }, response) => {
      const { evidence, archived } = await find(id);
      response.json(callDetail(evidence, { archived, temporal_url: linkTo(id, evidence.manifest.simulated) }));
    })
    .get('/calls/:id/replay.html', async ({ params: { id } }, response) => {
      const page = await replayPage((await find(id)).evidence, dependencies);
      await pipeline(page, response.attachment('replay.html'));
    })
    .post('/calls/:id/debug', async ({ params: { id }, body }, response) => {
      const { evidence, archived } = await find(id);
      const annotate = (note: Note) => {
        if (archived) return archive.annotate(id, note);
        throw new Refusal(409, 'not_archived', 'Notes can be added once the call has ended and been archived.');
      };
      response.json(await runCommand(evidence, body, annotate));
    })
    .get('/calls/:id/audio', async ({ params: { id } }, response) => {
      await pipeline(found(await blobs.stream(archiveKey(id, 'audio_replay.wav')), 'recording'), response.type('wav'));
    })
    .get('/calls/:id/peaks', async ({ params: { id } }, response) => {
      response.json(found(await readPeaks(blobs, id), 'recording'));
    })
    .post('/calls', async (request, response) => {
      const { id } = await gateway.control.dial(parsed(dialRequest, request.body));
      response.status(201).location(`/api/calls/${id}`).json({ id });
    })
    .use(optionRoutes('/calls', dependencies.clips, async (id) => flowOfCall((await find(id)).evidence)));
  for (const [name, commandOf] of Object.entries(COMMANDS)) {
    router.post(`/calls/:id/${name}`, async ({ params: { id }, body }, response) => {
      response.status(202).json({ id, ...(await gateway.control.command(id, commandOf(body))) });
    });
  }
  return router;
}
