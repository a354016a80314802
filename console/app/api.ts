import useSWR, { type SWRConfiguration, type SWRResponse } from 'swr';
import type { ErrorReply } from '../api/types.js';
import { currentToken } from './shell/token.js';

export class ApiError extends Error {
  /** 0 when the server could not be reached. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** A path under /api, with every interpolated value encoded. */
export function route(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw({ raw: parts }, ...values.map((value) => encodeURIComponent(value)));
}

/** A query string, without the fields that are empty. */
export function query(fields: Record<string, string | number | null | undefined>): string {
  const given = Object.entries(fields).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
}

async function request(path: string, body?: object): Promise<Response> {
  const response = await fetch(`/api${path}`, {
    method: body ? 'POST' : 'GET',
    headers: { Authorization: `Bearer ${currentToken()}`, ...(body && { 'Content-Type': 'application/json' }) },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new ApiError(0, 'Riff is not answering. Is it still running?');
  });
  if (response.ok) return response;
  const reply: ErrorReply | undefined = await response.json().catch(() => undefined);
  throw new ApiError(response.status, reply?.error?.message ?? `The server answered ${response.status}.`);
}

const getJson = async <Reply>(path: string): Promise<Reply> => (await request(path)).json();

export const post = async <Reply>(path: string, body: object = {}): Promise<Reply> =>
  (await request(path, body)).json();

export const getBlob = async (path: string): Promise<Blob> => (await request(path)).blob();

export type Resource<Reply> = SWRResponse<Reply, ApiError>;

/** Reads `path`, or nothing while it is null. */
export function useApi<Reply>(path: string | null, options?: SWRConfiguration<Reply, ApiError>): Resource<Reply> {
  return useSWR<Reply, ApiError>(path, getJson, { dedupingInterval: 200, errorRetryInterval: 1500, ...options });
}

/** A plain link cannot carry the token, so the file is fetched first. */
export async function download(path: string, filename: string): Promise<void> {
  const href = URL.createObjectURL(await getBlob(path));
  Object.assign(document.createElement('a'), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
