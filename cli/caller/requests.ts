import { z } from 'zod';
import { messageOf, UserError } from '../../adapters/user-error.js';

const REPLY_MS = 30_000;
const refusalSchema = z.object({ error: z.object({ message: z.string() }) });

export interface RunningRiff {
  url: string;
  token: string;
}

async function post({ url, token }: RunningRiff, path: string, body: object): Promise<unknown> {
  const response = await fetch(url + path, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(REPLY_MS),
  }).catch((error: unknown) => {
    throw new UserError(`Riff at ${url} does not answer: ${messageOf(error)}`);
  });
  const reply: unknown = await response.json().catch(() => undefined);
  if (response.ok) return reply;
  throw new UserError(
    refusalSchema.safeParse(reply).data?.error.message ?? `${url}${path} answered ${response.status}.`,
  );
}

export const requestBrowserCall = async (riff: RunningRiff, body: { flow: string; from?: string }) =>
  z.object({ id: z.string(), socket: z.string() }).parse(await post(riff, '/phone/calls', body));

export const requestDial = async (riff: RunningRiff, body: { flow: string; to: string; inputs: object }) =>
  z.object({ id: z.string() }).parse(await post(riff, '/api/calls', body));
