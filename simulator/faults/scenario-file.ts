import { Document, isMap, visit } from 'yaml';
import { z } from 'zod';
import { UsageError } from '../../adapters/user-error.js';
import { MAX_CALL_MS } from '../../engine/call/limits.js';
import type { Problem } from '../../engine/compile/problem.js';
import { readDocument } from '../../engine/compile/source/document.js';
import { formatStep, parseStep } from '../steps.js';
import { type WireKind, wireName } from '../wires.js';
import { FAULT_KINDS } from './injector.js';
import type { FaultScenario } from './trial.js';

const SCHEMA = 'riff_fault_scenario_v1';

const milliseconds = z.int().min(0).max(MAX_CALL_MS);

const step = z.string().transform((text, context) => {
  try {
    return parseStep(text);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    context.addIssue(error.message);
    return z.NEVER;
  }
});

const fault = z
  .strictObject({
    kind: z.enum(FAULT_KINDS),
    nth: z.int().min(1).default(1),
    ms: milliseconds.default(0),
    for_ms: milliseconds.optional(),
  })
  .transform(({ for_ms: forMs, ...rest }) => ({ ...rest, ...(forMs !== undefined && { forMs }) }));

const scenarioFile = z.strictObject({
  schema: z.literal(SCHEMA),
  now: z.iso.datetime({ offset: true, error: 'Write it like 2026-03-02T09:30:00Z.' }).transform(Date.parse).optional(),
  steps: z.array(step).default([]),
  mishaps: z.array(fault).default([]),
});

/** `now` is for a file that gives no time of its own. */
export function readScenario(
  text: string,
  file: string,
  { now, carriers = [] }: { now: number; carriers?: WireKind[] },
): { scenario?: FaultScenario; problems: Problem[] } {
  const names = z.enum(['browser', ...carriers.map(wireName)]).default('browser');
  const { data, problems } = readDocument(scenarioFile.extend({ wire: names }), { text, file });
  if (!data || problems.length > 0) return { problems };
  const { steps, mishaps: faults } = data;
  const wire = carriers.find((kind) => wireName(kind) === data.wire) ?? 'browser';
  return { scenario: { wire, steps, faults, now: data.now ?? now }, problems };
}

export function writeScenario({ wire, now, steps, faults }: FaultScenario, comment: string): string {
  const document = new Document({
    schema: SCHEMA,
    wire: wireName(wire),
    now: new Date(now).toISOString(),
    steps: steps.map(formatStep),
    mishaps: faults.map(({ kind, nth, ms, forMs }) => ({ kind, nth, ms: ms || undefined, for_ms: forMs })),
  });
  document.commentBefore = ` ${comment.replace(/\s+/g, ' ')}`;
  visit(document, (_key, node) => {
    if (isMap(node) && node.has('kind')) node.flow = true;
  });
  return document.toString();
}
