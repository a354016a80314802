import { Router } from 'express';
import { z } from 'zod';
import { writeWav } from '../../adapters/audio/wav.js';
import type { ClipLibrary } from '../../adapters/speech/types.js';
import { decodeG711 } from '../../engine/audio/g711.js';
import type { ServedFlow } from '../../preflow/content.js';
import { describePrepared } from '../../preflow/option-table.js';
import { notFound, parsed } from './errors.js';

const audioQuery = z.object({ state: z.string(), option: z.string() });

/** The option table and its audio: of a flow as it is now, or as a call met it. */
export function optionRoutes(
  collection: '/calls' | '/flows',
  clips: ClipLibrary,
  find: (id: string) => Promise<{ flow: ServedFlow; at: number }>,
): Router {
  return Router()
    .get(`${collection}/:id/options`, async (request, response) => {
      const { flow, at } = await find(request.params.id);
      response.json(await describePrepared(flow, clips, at));
    })
    .get(`${collection}/:id/options/audio`, async (request, response) => {
      const { state, option } = parsed(audioQuery, request.query);
      const { flow, at } = await find(request.params.id);
      const { options } = await describePrepared(flow, clips, at);
      const row = options.find((candidate) => candidate.state === state && candidate.option === option);
      if (!row) throw notFound('option');
      const parts: Uint8Array[] = [];
      for (const { text, file } of row.sentences.filter((sentence) => sentence.text !== '…')) {
        parts.push((await clips.render({ text, file }, 'PCMU', { version: flow.plan.version, cache: true })).audio);
      }
      response.type('wav').send(writeWav([decodeG711(Buffer.concat(parts), 'PCMU')]));
    });
}
