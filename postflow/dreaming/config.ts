import { z } from 'zod';
import { parseDuration } from '../../engine/time/duration.js';

const model = z.string().trim().min(1);

/** The `dreaming` key of riff.yaml. With no model named, dreaming spends nothing. */
export const dreamingConfigShape = {
  dreaming: z
    .strictObject({
      /** Tried in place of each state's classifier or Director. */
      models: z.array(model).default([]),
      /** Rewords the questions that callers stumble on. */
      writer: model.optional(),
      /** Scores tone. */
      judge: model.optional(),
      /** US dollars for one run. */
      max_spend: z.number().nonnegative().default(1),
      margin: z.number().gt(0).max(0.5).default(0.05),
      latency: z
        .string()
        .refine((text) => (parseDuration(text) ?? 0) > 0, 'Write a duration, such as 1500ms.')
        .default('1500ms'),
      runs: z.int().min(1).max(20).default(3),
      /** How many of the newest calls are studied. All are held in memory. */
      calls: z.int().min(1).max(20_000).default(2000),
    })
    .prefault({}),
};

export type DreamingSettings = z.output<typeof dreamingConfigShape.dreaming>;
