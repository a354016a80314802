import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createJiti } from 'jiti';
import * as kysely from 'kysely';
import * as zod from 'zod';
import type { ModuleSpec, ToolSpec } from '../../engine/plan/plan.js';
import { messageOf } from '../user-error.js';
import type { Tool } from './define.js';

type Exports = Record<string, unknown>;

/** A module whose top level waits for ever must not hang a check or a call. */
const LOAD_TIMEOUT_MS = 60_000;

/**
 * Imports a user's TypeScript or JavaScript with no build step. `riff-voice`, `zod` and `kysely` are the running
 * package's own, so they need no install. With `fresh`, edits since the last import are seen.
 */
export async function importUserModule(path: string, { fresh = false } = {}): Promise<Exports> {
  const virtualModules = { 'riff-voice': await import('./public-api.js'), zod, 'zod/v4': zod, kysely };
  const jiti = createJiti(import.meta.url, { virtualModules, moduleCache: !fresh });
  const loaded = new AbortController();
  const tooSlow = sleep(LOAD_TIMEOUT_MS, undefined, { signal: loaded.signal }).then((): never => {
    throw new Error(`it did not finish loading in ${LOAD_TIMEOUT_MS / 1000} s`);
  });
  try {
    return await Promise.race([jiti.import<Exports>(path), tooSlow]);
  } catch (error) {
    const [reason = ''] = messageOf(error).split('\nRequire stack');
    throw new Error(reason.replace(/\s+/g, ' ').trim());
  } finally {
    loaded.abort();
  }
}

const modules = new Map<string, Promise<Exports>>();

/** Attempts that come together share one import, rather than one seeing the other's half-loaded module. */
function importOnce(path: string): Promise<Exports> {
  const loading = modules.get(path) ?? importUserModule(path);
  modules.set(path, loading);
  loading.catch(() => modules.delete(path));
  return loading;
}

const hasRun = (value: unknown): value is Tool =>
  typeof value === 'object' && value !== null && 'run' in value && typeof value.run === 'function';

/** A plain function is a tool with no schemas. */
function asTool(value: unknown): Tool | undefined {
  if (typeof value === 'function') return { run: (input, context) => value(input, context) };
  return hasRun(value) ? value : undefined;
}

export async function loadTool(folder: string, spec: ModuleSpec, importModule = importOnce): Promise<Tool> {
  const path = resolve(folder, spec.module);
  if (!existsSync(path)) throw new Error(`${spec.module} does not exist. A path starts at the file that holds it.`);
  const exports = await importModule(path).catch((error: unknown) => {
    throw new Error(`${spec.module} could not be loaded: ${messageOf(error)}`);
  });
  const tool = asTool(exports[spec.export]);
  if (tool) return tool;
  if (exports[spec.export] !== undefined) {
    throw new Error(
      `"${spec.export}" in ${spec.module} is not a tool. Make it with defineTool({ input, output, run }).`,
    );
  }
  const tools = Object.keys(exports).filter((name) => asTool(exports[name]));
  const hint = tools.length > 0 ? ` It exports ${tools.join(', ')}.` : '';
  throw new Error(`${spec.module} has no export named "${spec.export}".${hint}`);
}

/** A module that cannot load is reported by the attempt that needs it. */
export async function preloadTool(folder: string, spec: ToolSpec | undefined): Promise<void> {
  if (spec?.kind === 'module') await loadTool(folder, spec).catch(() => {});
}

export type ToolDescription =
  /** `input` is absent if the tool declares none. */
  { ok: true; input?: zod.core.JSONSchema.BaseSchema; idempotent: boolean } | { ok: false; message: string };

/** What `riff check` needs to know of a tool, as its files are now. The module is loaded; the tool is not run. */
export async function describeTool(folder: string, spec: ModuleSpec): Promise<ToolDescription> {
  try {
    const tool = await loadTool(folder, spec, (path) => importUserModule(path, { fresh: true }));
    if ([tool.input, tool.output].some((schema) => schema && typeof schema.safeParseAsync !== 'function'))
      throw new Error(`The input and output of "${spec.export}" must be zod schemas, such as z.object({}).`);
    const input = tool.input && zod.toJSONSchema(tool.input, { io: 'input', unrepresentable: 'any' });
    return { ok: true, input, idempotent: spec.idempotent ?? tool.idempotent ?? false };
  } catch (error) {
    return { ok: false, message: messageOf(error) };
  }
}
