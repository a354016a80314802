import type { z } from 'zod';
import type { Json, JsonObject } from '../../engine/json.js';
import type { Logger } from '../logger.js';
import { messageOf } from '../user-error.js';
import { type Tool, type ToolContext, ToolError, type ToolLogger } from './define.js';
import { MAX_RESULT_BYTES, unusableResult } from './failures.js';
import type { Secrets } from './secrets.js';

const listIssues = ({ issues }: z.ZodError): string =>
  issues.map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message)).join('; ');

/** An empty slot is null, which a field that is merely optional should take as "not given". */
async function parseInput(schema: z.ZodType, args: JsonObject): Promise<unknown> {
  const first = await schema.safeParseAsync(args);
  if (first.success) return first.data;
  const refused = new Set(first.error.issues.map(({ path }) => path[0]));
  const given = Object.entries(args).filter(([name, value]) => value !== null || !refused.has(name));
  const second = await schema.safeParseAsync(Object.fromEntries(given));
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
  throw unusableResult(`The result is larger than ${MAX_RESULT_BYTES / 1024} KB.`, 'too_large', idempotent);
}

export async function callModule(
  tool: Tool,
  args: JsonObject,
  context: ToolContext,
  idempotent: boolean,
): Promise<Json> {
  const input = tool.input ? await parseInput(tool.input, args) : args;
  const output = await tool.run(input, context);
  const checked = await tool.output?.safeParseAsync(output);
  if (checked?.error) {
    throw unusableResult(
      `The result does not fit the tool's output: ${listIssues(checked.error)}`,
      'bad_output',
      idempotent,
    );
  }
  return toJson(checked ? checked.data : output, idempotent);
}

/** A logger from which the attempt's secrets are masked. */
export function maskingLogger(logger: Logger, secrets: Secrets): ToolLogger {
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
