import { createHmac } from 'node:crypto';
import type { Payload } from '@temporalio/common';
import express, { type ErrorRequestHandler, type RequestHandler, Router } from 'express';
import { z } from 'zod';
import { payloadCodecs } from '../../adapters/temporal/codec.js';
import type { ValueStore } from '../../adapters/temporal/large-values.js';
import { messageOf } from '../../adapters/user-error.js';
import { requireToken, roleOf, type Tokens } from '../../console/api/access.js';

/** Temporal's largest message, in base64. */
const MAX_BODY = '6mb';

const bytes = z.base64().transform((text) => Buffer.from(text, 'base64'));
const request = z.object({
  payloads: z.array(z.object({ metadata: z.record(z.string(), bytes).nullish(), data: bytes.nullish() })),
});
const base64 = (value: Uint8Array | null | undefined) => Buffer.from(value ?? []).toString('base64');

/** The Temporal UI cannot be given a header to send, so its address carries a secret that is good for decoding only. */
const uiSecret = ({ operator }: Tokens) => createHmac('sha256', operator).update('codec').digest('base64url');

export const codecPathForUi = (tokens: Tokens): string => `/codec/${uiSecret(tokens)}`;

// Any page may ask, because nothing is granted by a cookie.
const allowBrowsers: RequestHandler = ({ method }, response, next) => {
  response.set('Access-Control-Allow-Origin', '*');
  response.set('Access-Control-Allow-Headers', 'authorization, authorization-extras, content-type, x-namespace');
  if (method === 'OPTIONS') response.sendStatus(204);
  else next();
};

const replyToFailure: ErrorRequestHandler = (error: Error & { status?: number }, _request, response, _next) => {
  const message = error instanceof z.ZodError ? 'Send { payloads: [{ metadata, data }] }.' : messageOf(error);
  response.status(error.status ?? 400).json({ error: { code: 'bad_request', message } });
};

/** Temporal's codec server protocol, to be mounted at `/codec`. */
export function codecEndpoint(keys: readonly string[], tokens: Tokens, values?: ValueStore): Router {
  const codecs = payloadCodecs(keys, values);
  const router = Router().use(allowBrowsers);
  router.get('/', requireToken(tokens), (_request, response) => void response.json({ path: codecPathForUi(tokens) }));
  for (const direction of ['encode', 'decode'] as const) {
    const authorise: RequestHandler<{ secret?: string }> = ({ params, headers }, response, next) => {
      const isUi = roleOf({ operator: uiSecret(tokens) }, `Bearer ${params.secret ?? ''}`) !== undefined;
      const role = roleOf(tokens, headers.authorization) ?? (isUi ? 'read_only' : undefined);
      if (role === 'operator' || (role && direction === 'decode')) return next();
      const message = role ? 'This token may only decode.' : 'Send the token as "Authorization: Bearer TOKEN".';
      response.status(role ? 403 : 401).json({ error: { code: role ? 'forbidden' : 'unauthorized', message } });
    };
    router.post(`{/:secret}/${direction}`, authorise, express.json({ limit: MAX_BODY }), async ({ body }, response) => {
      let coded: Payload[] = request.parse(body).payloads;
      for (const codec of direction === 'encode' ? codecs : codecs.toReversed()) coded = await codec[direction](coded);
      const payloads = coded.map(({ metadata, data }) => ({
        metadata: Object.fromEntries(Object.entries(metadata ?? {}).map(([name, value]) => [name, base64(value)])),
        data: base64(data),
      }));
      response.set('Cache-Control', 'no-store').json({ payloads });
    });
  }
  return router.use(replyToFailure);
}
