import type { Json, JsonObject } from '../../engine/json.js';
import type { ToolSpec } from '../../engine/plan/plan.js';
import { inspectTemplate } from '../../engine/templates/inspect.js';
import { type HttpScope, renderHeader, renderUrl } from '../../engine/tools/http-target.js';
import { messageOf } from '../user-error.js';
import { ToolError } from './define.js';
import { BusyBackend, codeOf, MAX_RESULT_BYTES, unusableResult, wasNeverSent } from './failures.js';

export type HttpSpec = Extract<ToolSpec, { kind: 'http' }>;

const MOST_REDIRECTS = 3;
const REDIRECTS = [301, 302, 303, 307, 308];
/** The server says that it did nothing. */
const TURNED_AWAY = [408, 425, 429, 503];
/** A proxy gave up on a server that may have acted. */
const LOST_BEHIND_PROXY = [502, 504];

const onlyReads = (method: string) => ['GET', 'HEAD'].includes(method.toUpperCase());

export const isIdempotent = (spec: HttpSpec): boolean => spec.idempotent ?? onlyReads(spec.method);

/** The environment variables that the tool's templates name. */
export const envNames = ({ url, headers }: HttpSpec): string[] =>
  [url, ...Object.values(headers)]
    .flatMap((template) => inspectTemplate(template).paths)
    .flatMap(([root, name]) => (root === 'env' && name ? [name] : []));

interface Outgoing {
  url: URL;
  method: string;
  headers: Headers;
  body?: string;
}

function prepare(spec: HttpSpec, { args, scope, key, timezone }: HttpCall): Outgoing {
  const method = spec.method.toUpperCase();
  const url = renderUrl(spec.url, scope, { timezone });
  const headers = new Headers({ accept: 'application/json', 'idempotency-key': key });
  if (url.username || url.password) {
    const credentials = decodeURIComponent(`${url.username}:${url.password}`);
    headers.set('authorization', `Basic ${Buffer.from(credentials).toString('base64')}`);
    url.username = url.password = '';
  }
  if (!onlyReads(method)) headers.set('content-type', 'application/json');
  for (const [name, template] of Object.entries(spec.headers))
    headers.set(name, renderHeader(template, scope, timezone));
  if (!onlyReads(method)) return { url, method, headers, body: JSON.stringify(args) };

  const inTemplates = [spec.url, ...Object.values(spec.headers)].flatMap((template) => inspectTemplate(template).paths);
  for (const [name, value] of Object.entries(args)) {
    if (inTemplates.some(([root, member]) => root === 'args' && member === name)) continue;
    for (const item of [value].flat()) {
      if (item !== null) url.searchParams.append(name, typeof item === 'object' ? JSON.stringify(item) : String(item));
    }
  }
  return { url, method, headers };
}

/** Undefined if it is longer than a result may be. */
async function readText(response: Response): Promise<string | undefined> {
  const reader = response.body?.getReader();
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for (let next = await reader?.read(); next && !next.done; next = await reader?.read()) {
    bytes += next.value.length;
    if (bytes > MAX_RESULT_BYTES) return void (await reader?.cancel());
    chunks.push(next.value);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** The error names no address, since that may come from `env`. */
export async function exchange({ url, ...init }: Outgoing, signal: AbortSignal) {
  try {
    const response = await fetch(url, { ...init, redirect: 'manual', signal });
    return { response, text: await readText(response) };
  } catch (error) {
    if (signal.aborted) throw error;
    const code = codeOf(error) ?? 'network';
    if (wasNeverSent(error)) throw new ToolError(`The server could not be reached (${code}).`, { code, retry: true });
    if (error instanceof Error && messageOf(error.cause) === 'bad port') {
      throw new ToolError('The url names a port that is reserved for another protocol.', { code: 'bad_request' });
    }
    throw new ToolError(`The connection was lost before the reply was complete (${code}).`, { code, unknown: true });
  }
}

function refusal({ status, headers }: Response, text: string | undefined, idempotent: boolean): ToolError {
  const code = String(status);
  const message = `HTTP ${status}${text?.trim() ? `: ${text.trim()}` : ''}`;
  if (TURNED_AWAY.includes(status))
    return new BusyBackend(message, code, Number(headers.get('retry-after')) * 1000 || 0);
  if (LOST_BEHIND_PROXY.includes(status)) return new ToolError(message, { code, unknown: true });
  return new ToolError(message, { code, retry: status >= 500 && idempotent });
}

function resultOf({ headers }: Response, text: string | undefined, idempotent: boolean): Json {
  if (text === undefined) {
    throw unusableResult(`The reply is larger than ${MAX_RESULT_BYTES / 1024} KB.`, 'too_large', idempotent);
  }
  if (text.trim() === '') return null;
  try {
    return JSON.parse(text);
  } catch {
    if (!headers.get('content-type')?.includes('json')) return text;
    throw unusableResult('The reply claims to be JSON and is not.', 'bad_output', idempotent);
  }
}

async function send(request: Outgoing, idempotent: boolean, signal: AbortSignal, redirects: number): Promise<Json> {
  const { response, text } = await exchange(request, signal);
  if (response.ok) return resultOf(response, text, idempotent);
  const location = response.headers.get('location');
  if (!REDIRECTS.includes(response.status) || location === null) throw refusal(response, text, idempotent);

  // These two answer a write with "done, now look there"; the others mean "ask there instead".
  const acted = !onlyReads(request.method) && [302, 303].includes(response.status);
  const url = URL.canParse(location, request.url) ? new URL(location, request.url) : undefined;
  if (url?.origin !== request.url.origin || redirects === MOST_REDIRECTS) {
    const why = redirects === MOST_REDIRECTS ? 'too many redirects' : 'a redirect to another host is not followed';
    throw unusableResult(`HTTP ${response.status}: ${why}.`, String(response.status), idempotent || !acted);
  }
  if (!acted) return send({ ...request, url }, idempotent, signal, redirects + 1);
  return send({ url, method: 'GET', headers: request.headers }, idempotent, signal, redirects + 1).catch((error) => {
    throw unusableResult(`After a redirect: ${messageOf(error)}`, String(response.status), idempotent);
  });
}

export interface HttpCall {
  args: JsonObject;
  scope: HttpScope;
  key: string;
  timezone: string;
  signal: AbortSignal;
}

/** One request. It rejects with a `ToolError` that says what is known of its effect, or with the signal's reason. */
export async function callHttp(spec: HttpSpec, call: HttpCall): Promise<Json> {
  let request: Outgoing;
  try {
    request = prepare(spec, call);
  } catch (error) {
    throw new ToolError(messageOf(error), { code: 'bad_request' });
  }
  return send(request, isIdempotent(spec), call.signal, 0);
}
