import { resolve } from 'node:path';
import type { z } from 'zod';
import { type Json, type JsonObject, pickBy } from '../../engine/json.js';
import type { ModuleSpec } from '../../engine/plan/plan.js';
import type { Logger } from '../logger.js';
import { messageOf } from '../user-error.js';
import type { Callable, ToolAttempt } from './callable.js';
import { type Backend, type ToolContext, ToolError, type ToolLogger } from './define.js';
import { MAX_RESULT_BYTES, tooLarge, unusableResult } from './failures.js';
import { loadTool } from './load.js';
import type { Secrets } from './secrets.js';

const listIssues = ({ issues }: z.ZodError): string =>
  issues.map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message)).join('; ');

/** An empty slot is null, which a field that is merely optional should take as "not given". */
async function parseInput(schema: z.ZodType, args: JsonObject): Promise<unknown> {
  const first = await schema.safeParseAsync(args);
  if (first.success) return first.data;
  const refused = new Set(first.error.issues.map(({ path }) => path[0]));
  const second = await schema.safeParseAsync(pickBy(args, (value, name) => value !== null || !refused.has(name)));
  if (second.success) return second.data;
  throw new ToolError(`The input does not fit the tool: ${listIssues(second.error)}`, { code: 'bad_input' });
}

function toJson(output: unknown, idempotent: boolean): Json {
  let text: string;
  try {
    text = JSON.stringify(output) ?? 'null';
  } catch (error) {
    throw unusableResult(`The result is not JSON: ${messageOf(error)}`, 'bad_output', idempotent);
  }
  if (Buffer.byteLength(text) <= MAX_RESULT_BYTES) return JSON.parse(text);
  throw tooLarge('result', idempotent);
}

export interface ModuleAttempt extends ToolAttempt, Pick<ToolContext, 'database' | 'now'> {
  number: number;
  logger: Logger;
  /** Clients that stand in for backends, by the name given to `defineBackend`. */
  backends?: Record<string, unknown>;
}

function contextOf(spec: ModuleSpec, attempt: ModuleAttempt, signal: AbortSignal): ToolContext {
  const { request, secrets, database, backends } = attempt;
  const context: ToolContext = {
    idempotencyKey: request.key,
    signal,
    callId: request.callId,
    attempt: attempt.number,
    log: maskingLogger(attempt.logger.child({ call: request.callId, tool: request.name }), secrets),
    database: { ...database, tables: (topic) => database.tables({ ...topic, ofFlow: true }) },
    config: request.config,
    env: new Proxy(attempt.env, {
      get(target, name: string) {
        if (typeof target[name] === 'string') secrets.addEnv(target[name], { mayBeReturned: true });
        return target[name];
      },
    }),
    folder: resolve(attempt.folder, spec.folder ?? '.'),
    timezone: request.timezone,
    now: attempt.now,
    // A stand-in comes from a user's module, where alone its type can be checked.
    use: <Client>(backend: Backend<Client>) =>
      (backends?.[backend.name] as Client | undefined) ?? backend.connect(context),
  };
  return context;
}

export async function moduleTool(spec: ModuleSpec, attempt: ModuleAttempt): Promise<Callable> {
  const tool = await loadTool(attempt.folder, spec);
  const idempotent = spec.idempotent ?? tool.idempotent ?? false;
  const args = attempt.secrets.open(attempt.request.args);
  const call: Callable['call'] = async ({ due }) => {
    const input = tool.input ? await parseInput(tool.input, args) : args;
    const output = await tool.run(input, contextOf(spec, attempt, due));
    const checked = await tool.output?.safeParseAsync(output);
    if (!checked?.error) return toJson(checked ? checked.data : output, idempotent);
    const message = `The result does not fit the tool's output: ${listIssues(checked.error)}`;
    throw unusableResult(message, 'bad_output', idempotent);
  };
  return { idempotent, call };
}

/** A logger from which the attempt's secrets are masked. */
function maskingLogger(logger: Logger, secrets: Secrets): ToolLogger {
  function mask(_key: string, value: unknown): unknown {
    const shown = value instanceof Error ? value.message : value;
    if (typeof shown !== 'string' && typeof shown !== 'number' && typeof shown !== 'bigint') return shown;
    const masked = secrets.mask(String(shown));
    return typeof shown === 'number' && masked === String(shown) ? shown : masked;
  }
  function maskFields(fields: object): object {
    try {
      return JSON.parse(JSON.stringify(fields instanceof Error ? { err: fields } : fields, mask));
    } catch {
      // Logging must never be what fails a tool.
      return { fields: 'not JSON' };
    }
  }
  const at =
    (level: keyof ToolLogger) =>
    (first: object | string, message = '') =>
      typeof first === 'string'
        ? logger[level](secrets.mask(first))
        : logger[level](maskFields(first), secrets.mask(String(message)));
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}
