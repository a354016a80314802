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
import { notFound, parsed, queryText } from './errors.js';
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
const eventRequest = z.strictObject({ name: z.string().min(1).max(200) });
const redirectRequest = z.strictObject({ to: z.string().min(1).max(200) });

/** A call from its archive, else from its workflow. */
function callFinder(dependencies: ConsoleDependencies) {
  const archive = openArchive(dependencies);
  const calls = callStore(dependencies.database);
  return async (id: string) => {
    const stored = await archive.read(id);
    if (stored) return { evidence: stored, archived: true };
    const record = await dependencies.gateway.control.record(id);
    if (!record) throw notFound('call');
    const evidence = evidenceOf(record);
    // Temporal may still remember a call that has been erased, or that retention has removed.
    if (evidence.manifest.outcome !== null && !(await calls.get(id))) throw notFound('call');
    return { evidence, archived: false };
  };
}

function recordingRoutes({ blobs }: ConsoleDependencies): Router {
  return Router()
    .get('/calls/:id/audio', async ({ params: { id } }, response) => {
      const audio = await blobs.stream(archiveKey(id, 'audio_replay.wav'));
      if (!audio) throw notFound('recording');
      await pipeline(audio, response.type('wav'));
    })
    .get('/calls/:id/peaks', async ({ params: { id } }, response) => {
      const peaks = await readPeaks(blobs, id);
      if (!peaks) throw notFound('recording');
      response.json(peaks);
    });
}

function controlRoutes({ gateway: { control } }: ConsoleDependencies): Router {
  return Router()
    .post('/calls', async (request, response) => {
      const { id } = await control.dial(parsed(dialRequest, request.body));
      response.status(201).location(`/api/calls/${id}`).json({ id });
    })
    .post('/calls/:id/end', async ({ params: { id } }, response) => {
      const reply = await control.command(id, { action: 'end' });
      response.status(202).json({ id, ...reply });
    })
    .post('/calls/:id/events', async ({ params: { id }, body }, response) => {
      const reply = await control.command(id, { action: 'event', ...parsed(eventRequest, body) });
      response.status(202).json({ id, ...reply });
    })
    .post('/calls/:id/redirect', async ({ params: { id }, body }, response) => {
      const reply = await control.command(id, { action: 'redirect', ...parsed(redirectRequest, body) });
      response.status(202).json({ id, ...reply });
    });
}

export function callRoutes(dependencies: ConsoleDependencies): Router {
  const calls = callStore(dependencies.database);
  const archive = openArchive(dependencies);
  const find = callFinder(dependencies);
  const linkTo = (id: string, simulated: boolean) => (simulated ? null : temporalUrl(dependencies, callWorkflowId(id)));

  return Router()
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
    .use(optionRoutes('/calls', dependencies.clips, async (id) => flowOfCall((await find(id)).evidence)))
    .use(recordingRoutes(dependencies), controlRoutes(dependencies));
}
