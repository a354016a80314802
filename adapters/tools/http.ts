import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { envOfPlaybook, looksSecret } from '../../engine/compile/playbook/env.js';
import { isJsonObject, type Json, type JsonObject, valueAt } from '../../engine/json.js';
import type { HttpSpec } from '../../engine/plan/plan.js';
import { inspectTemplate } from '../../engine/templates/inspect.js';
import { type HttpScope, renderBody, renderHeader, renderUrl } from '../../engine/tools/http-target.js';
import { messageOf } from '../user-error.js';
import type { Callable, ToolAttempt } from './callable.js';
import { ToolError } from './define.js';
import { BusyBackend, codeOf, MAX_RESULT_BYTES, tooLarge, unusableResult, wasNeverSent } from './failures.js';

const MOST_REDIRECTS = 3;
const REDIRECTS = [301, 302, 303, 307, 308];
/** The server says that it did nothing. */
const TURNED_AWAY = [408, 425, 429, 503];
/** A proxy gave up on a server that may have acted. */
const LOST_BEHIND_PROXY = [502, 504];

interface Outgoing {
  url: URL;
  method: string;
  headers: Headers;
  body?: string;
}

type Reply = Awaited<ReturnType<typeof exchange>>;

const onlyReads = (method: string) => ['GET', 'HEAD'].includes(method);
const mapOf = (value: Json | undefined): JsonObject => (isJsonObject(value) ? value : {});

/** The members of `root` that the tool's templates name. */
const namesRead = ({ url, headers, body = {} }: HttpSpec, root: string): string[] =>
  [url, ...Object.values(headers), ...Object.values(body)]
    .flatMap((template) => (typeof template === 'string' ? inspectTemplate(template).paths : []))
    .flatMap(([first, name]) => (first === root && name ? name : []));

/** What earlier tools wrote wins over the process's environment, which wins over the tool's file. */
async function envOf(spec: HttpSpec, written: JsonObject, { folder, env, secrets }: ToolAttempt): Promise<JsonObject> {
  const inFile = spec.envFile ? envOfPlaybook(await readFile(join(folder, spec.envFile), 'utf8')) : undefined;
  const seen: JsonObject = {};
  for (const name of namesRead(spec, 'env')) {
    const value = valueAt(written, [name]) ?? (inFile ? env[name] || inFile.get(name) : env[name]);
    if (typeof value !== 'string') continue;
    seen[name] = value;
    // A plain setting, such as a branch's name, may well come back in a reply that the caller should hear.
    if (looksSecret(name) || !(inFile?.has(name) || Object.hasOwn(written, name))) secrets.addEnv(value);
  }
  return seen;
}

async function scopeOf(spec: HttpSpec, attempt: ToolAttempt): Promise<HttpScope> {
  const { request, secrets } = attempt;
  const args = secrets.open(request.args);
  const seen: JsonObject & Pick<HttpScope, 'config'> = spec.body
    ? { slots: mapOf(args.slots), results: mapOf(args.results), config: {} }
    : { ...secrets.open(request.scope ?? {}), args, config: request.config };
  return { ...seen, env: await envOf(spec, spec.body ? mapOf(args.env) : {}, attempt) };
}

function prepare(spec: HttpSpec, scope: HttpScope, { request, env }: ToolAttempt): Outgoing {
  const { method, dialect, originEnv = '' } = spec;
  const rendering = { dialect, timezone: request.timezone };
  const written = renderUrl(spec.url, scope, rendering);
  const origin = env[originEnv];
  const url = origin ? new URL(new URL(origin).origin + written.pathname + written.search) : written;
  const headers = new Headers({ accept: 'application/json', 'idempotency-key': request.key });
  if (url.username || url.password) {
    const credentials = decodeURIComponent(`${url.username}:${url.password}`);
    headers.set('authorization', `Basic ${Buffer.from(credentials).toString('base64')}`);
    url.username = url.password = '';
  }
  let body: string | undefined;
  if (onlyReads(method)) appendQuery(url, mapOf(scope.args), namesRead(spec, 'args'));
  else body = spec.body ? renderBody(spec.body, scope) : JSON.stringify(scope.args);
  if (body !== undefined) headers.set('content-type', 'application/json');
  for (const [name, template] of Object.entries(spec.headers))
    headers.set(name, renderHeader(template, scope, rendering));
  return { url, method, headers, body };
}

function appendQuery({ searchParams }: URL, args: JsonObject, inTemplates: string[]): void {
  for (const [name, value] of Object.entries(args)) {
    for (const item of inTemplates.includes(name) ? [] : [value].flat()) {
      if (item !== null) searchParams.append(name, typeof item === 'object' ? JSON.stringify(item) : String(item));
    }
  }
}

/** Undefined if it is longer than a result may be. */
async function readText({ body }: Response): Promise<string | undefined> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_RESULT_BYTES) return undefined;
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** The error names no address, since that may come from `env`. */
async function exchange({ url, ...init }: Outgoing, signal: AbortSignal) {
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

function refusal({ response: { status, headers }, text }: Reply, idempotent: boolean): ToolError {
  const code = String(status);
  const message = `HTTP ${status}${text?.trim() ? `: ${text.trim()}` : ''}`;
  if (TURNED_AWAY.includes(status))
    return new BusyBackend(message, code, Number(headers.get('retry-after')) * 1000 || 0);
  if (LOST_BEHIND_PROXY.includes(status)) return new ToolError(message, { code, unknown: true });
  return new ToolError(message, { code, retry: status >= 500 && idempotent });
}

function parseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function resultOf({ response, text }: Reply, idempotent: boolean): Json {
  if (text === undefined) throw tooLarge('reply', idempotent);
  const value = text.trim() === '' ? null : parseJson(text);
  if (value !== undefined) return value;
  if (!response.headers.get('content-type')?.includes('json')) return text;
  throw unusableResult('The reply claims to be JSON and is not.', 'bad_output', idempotent);
}

/** The flow decides what follows each status, so it is given them all and none is tried again here. */
function rawResultOf({ response: { ok, status }, text }: Reply, idempotent: boolean, seal: (data: Json) => void): Json {
  if (text === undefined && ok) throw tooLarge('reply', idempotent);
  const parsed = parseJson(text ?? '');
  const value = { status, data: parsed === undefined ? { text: text ?? '' } : parsed };
  seal(value.data);
  if (!ok)
    throw new ToolError(`HTTP ${status}`, {
      code: String(status),
      value,
      unknown: !idempotent && LOST_BEHIND_PROXY.includes(status),
    });
  return value;
}

/** A token that a reply carries would otherwise lie in the call's history for anyone to read. */
function sealSecrets(data: Json, { sealed = [] }: HttpSpec, { secrets, request }: ToolAttempt): void {
  for (const path of sealed.map((dotted) => dotted.split('.'))) {
    const [owner, value] = [valueAt(data, path.slice(0, -1)), valueAt(data, path)];
    if (typeof value !== 'string' || !owner || typeof owner !== 'object') continue;
    Object.assign(owner, { [path.at(-1) ?? '']: secrets.seal(value, request.callId) });
  }
}

async function send(request: Outgoing, idempotent: boolean, signal: AbortSignal, redirects = 0): Promise<Json> {
  const reply = await exchange(request, signal);
  const { response } = reply;
  if (response.ok) return resultOf(reply, idempotent);
  const location = response.headers.get('location');
  if (!REDIRECTS.includes(response.status) || location === null) throw refusal(reply, idempotent);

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

export async function httpTool(spec: HttpSpec, attempt: ToolAttempt): Promise<Callable> {
  const scope = await scopeOf(spec, attempt);
  const idempotent = spec.idempotent ?? onlyReads(spec.method);
  const call: Callable['call'] = async ({ abandoned }) => {
    let request: Outgoing;
    try {
      request = prepare(spec, scope, attempt);
    } catch (error) {
      throw new ToolError(messageOf(error), { code: 'bad_request' });
    }
    if (!spec.rawReply) return send(request, idempotent, abandoned);
    return rawResultOf(await exchange(request, abandoned), idempotent, (data) => sealSecrets(data, spec, attempt));
  };
  return { idempotent, call };
}
