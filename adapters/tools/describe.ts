import { z } from 'zod';
import type { ModuleSpec } from '../../engine/plan/plan.js';
import { messageOf } from '../user-error.js';
import { importUserModule, loadTool } from './load.js';

export type ToolDescription =
  /** `input` is absent if the tool declares none. */
  { ok: true; input?: z.core.JSONSchema.BaseSchema; idempotent: boolean } | { ok: false; message: string };

/** What `riff check` needs to know of a tool, as its files are now. The module is loaded; the tool is not run. */
export async function describeTool(folder: string, spec: ModuleSpec): Promise<ToolDescription> {
  try {
    const tool = await loadTool(folder, spec, (path) => importUserModule(path, { fresh: true }));
    if ([tool.input, tool.output].some((schema) => schema && typeof schema.safeParseAsync !== 'function')) {
      return {
        ok: false,
        message: `The input and output of "${spec.export}" must be zod schemas, such as z.object({}).`,
      };
    }
    return {
      ok: true,
      input: tool.input && z.toJSONSchema(tool.input, { io: 'input', unrepresentable: 'any' }),
      idempotent: spec.idempotent ?? tool.idempotent ?? false,
    };
  } catch (error) {
    return { ok: false, message: messageOf(error) };
  }
}
