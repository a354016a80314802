import { z } from 'zod';
import { telephonyConfigShape } from '../adapters/carriers/config.js';
import type { Problem } from '../engine/compile/problem.js';
import { readDocument } from '../engine/compile/source/document.js';
import { gatewayConfigShape } from '../gateway/config.js';
import { actionsConfigShape } from '../postflow/actions/config.js';
import { dreamingConfigShape } from '../postflow/dreaming/config.js';
import { CARRIERS } from './carriers.js';
import { modelApisConfigShape } from './model-apis.js';

const projectSchema = z.strictObject({
  riff: z.literal([1, '1'], 'This release of Riff reads version 1 of riff.yaml.').optional(),
  /** What templates and tools see as `config`. */
  config: z.record(z.string(), z.json()).default({}),
  backup_transcript: z.boolean().default(true),
  ...telephonyConfigShape(CARRIERS),
  ...gatewayConfigShape,
  ...actionsConfigShape,
  ...dreamingConfigShape,
  ...modelApisConfigShape,
});

/** riff.yaml, with its defaults filled in. */
export type ProjectSettings = z.output<typeof projectSchema>;

export const defaultSettings = (): ProjectSettings => projectSchema.parse({});

export function parseProjectFile(text: string, file: string): { settings?: ProjectSettings; problems: Problem[] } {
  const { data: settings, problems } = readDocument(projectSchema, { text, file, asWritten: ['config'] });
  return { settings, problems };
}
