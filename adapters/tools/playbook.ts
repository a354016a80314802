import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isJsonObject, type Json, type JsonObject, valueAt } from '../../engine/json.js';
import type { PlaybookRequest } from '../../engine/plan/plan.js';
import { printAsPython } from '../../engine/python/values.js';
import { seal, type Vault } from '../../engine/sealed.js';
import { inspectTemplate } from '../../engine/templates/inspect.js';
import { renderText, type Scope } from '../../engine/templates/render.js';
import { renderUrl } from '../../engine/tools/http-target.js';
import type { ToolRequest } from '../../engine/tools/request.js';
import { messageOf } from '../user-error.js';
import { type ToolContext, ToolError } from './define.js';
import { MAX_RESULT_BYTES, unusableResult } from './failures.js';
import { envNames, exchange, type HttpSpec, isIdempotent } from './http.js';
import type { Callable } from './runner.js';
import type { Secrets } from './secrets.js';

interface Surroundings {
  request: ToolRequest;
  folder: string;
  env?: ToolContext['env'];
  vault: Vault;
  secrets: Secrets;
}

const mapOf = (value: Json | undefined): JsonObject => (isJsonObject(value) ? value : {});

/** What earlier tools wrote wins over the process's environment, which wins over the file. */
async function envFor(spec: HttpSpec, { file, body }: PlaybookRequest, written: JsonObject, around: Surroundings) {
  const { envOfPlaybook, looksSecret } = await import('../../engine/compile/playbook/env.js');
  const inFile = envOfPlaybook(await readFile(join(around.folder, file), 'utf8'));
  const inBody = Object.values(body).flatMap((value) =>
    typeof value === 'string' ? inspectTemplate(value).paths : [],
  );
  const names = [...envNames(spec), ...inBody.flatMap(([root, name]) => (root === 'env' && name ? name : []))];
  const env: JsonObject = {};
  for (const name of names) {
    const value = valueAt(written, [name]) ?? ((around.env ?? process.env)[name] || inFile.get(name));
    if (typeof value !== 'string') continue;
    env[name] = value;
    // A plain setting, such as a branch's name, may well come back in a reply that the caller should hear.
    if (looksSecret(name) || !(inFile.has(name) || Object.hasOwn(written, name))) around.secrets.addEnv(value);
  }
  return env;
}

/** Each printed value stays one value, so a caller's quotation marks cannot add fields. */
function renderJson(template: string, scope: Scope): string {
  const printed: string[] = [];
  const print = (value: Json) =>
    `\uE000${printed.push(typeof value === 'string' ? value : (JSON.stringify(value ?? undefined) ?? '')) - 1}\uE000`;
  const fill = (text: string, encode: (value: string) => string) =>
    text.replace(/\uE000(\d+)\uE000/g, (_mark, index) => encode(printed[Number(index)] ?? ''));
  const json = renderText(template, scope, { print }).replace(/"(?:[^"\\]|\\.)*"|[^"]+/gs, (part) =>
    part.startsWith('"')
      ? fill(part, (value) => JSON.stringify(value).slice(1, -1))
      : fill(part, (value) => JSON.stringify(JSON.parse(value || 'null'))),
  );
  return JSON.stringify(JSON.parse(json));
}

/** Only top-level strings are templates, and they stay strings. A lone `_template` gives the whole body. */
function bodyOf(body: JsonObject, scope: Scope): string | undefined {
  const { _template: whole } = body;
  const keys = Object.keys(body);
  if (typeof whole === 'string' && keys.length === 1) return renderJson(whole, scope);
  const render = (value: Json) =>
    typeof value === 'string' ? renderText(value, scope, { print: printAsPython }) : value;
  return keys.length === 0
    ? undefined
    : JSON.stringify(Object.fromEntries(Object.entries(body).map(([key, value]) => [key, render(value)])));
}

function prepare(
  spec: HttpSpec,
  playbook: PlaybookRequest,
  scope: JsonObject & { env: JsonObject },
  around: Surroundings,
) {
  const url = renderUrl(spec.url, { ...scope, config: {} }, { blankInQuery: true });
  const { RIFF_PLAYBOOK_ORIGIN: origin } = around.env ?? process.env;
  const body = ['GET', 'HEAD'].includes(spec.method) ? undefined : bodyOf(playbook.body, scope);
  const headers = new Headers({ accept: 'application/json', 'idempotency-key': around.request.key });
  if (body !== undefined) headers.set('content-type', 'application/json');
  for (const [name, template] of Object.entries(spec.headers)) {
    headers.set(
      name,
      renderText(template, scope, { print: printAsPython })
        .trim()
        .toWellFormed()
        .replace(/[^\x20-\x7e]+/g, encodeURIComponent),
    );
  }
  return {
    url: origin ? new URL(new URL(origin).origin + url.pathname + url.search) : url,
    method: spec.method,
    headers,
    body,
  };
}

function dataOf(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return { text };
  }
}

/** A token that a reply carries would otherwise lie in the call's history for anyone to read. */
function sealSecrets(data: Json, paths: string[], { vault, request }: Surroundings): void {
  for (const path of paths.map((dotted) => dotted.split('.'))) {
    const [owner, value] = [valueAt(data, path.slice(0, -1)), valueAt(data, path)];
    if (typeof value !== 'string' || !owner || typeof owner !== 'object') continue;
    Object.assign(owner, { [path.at(-1) ?? '']: seal(vault, request.callId ?? '', { value, spoken: '' }) });
  }
}

/** A Playbook's pipeline decides what follows each HTTP status, so none is retried here. Its value is `{ status, data }`. */
export async function playbookTool(spec: HttpSpec, playbook: PlaybookRequest, around: Surroundings): Promise<Callable> {
  const { slots, results, env: written } = around.secrets.open(around.request.args);
  const scope = {
    slots: mapOf(slots),
    results: mapOf(results),
    env: await envFor(spec, playbook, mapOf(written), around),
  };
  const idempotent = isIdempotent(spec);
  const call: Callable['call'] = async ({ abandoned }) => {
    let outgoing: ReturnType<typeof prepare>;
    try {
      outgoing = prepare(spec, playbook, scope, around);
    } catch (error) {
      throw new ToolError(messageOf(error), { code: 'bad_request' });
    }
    const { response, text } = await exchange(outgoing, abandoned);
    const { ok, status } = response;
    if (text === undefined && ok)
      throw unusableResult(`The reply is larger than ${MAX_RESULT_BYTES / 1024} KB.`, 'too_large', idempotent);
    const data = dataOf(text ?? '');
    sealSecrets(data, playbook.sealed, around);
    if (!ok) throw new ToolError(`HTTP ${status}`, { code: String(status), value: { status, data } });
    return { status, data };
  };
  return { idempotent, call };
}
