import { Router } from 'express';
import { z } from 'zod';
import { UsageError } from '../../adapters/user-error.js';
import { MAX_TYPED_CHARS } from '../../line/browser.js';
import { evidenceOf } from '../../postflow/archive/evidence.js';
import { simulate } from '../../simulator/simulate.js';
import { parseStep, type Step } from '../../simulator/steps.js';
import type { CallerView, World } from '../../simulator/types.js';
import { callDetail } from './call-detail.js';
import type { ConsoleDependencies } from './dependencies.js';
import { parsed } from './errors.js';
import { listedFlow } from './flows.js';
import type { Simulated } from './types.js';

/** A simulation runs on the thread that carries calls, so it is kept to a length that a person would step through. */
const MAX_STEPS = 100;
const MAX_KEYS_A_STEP = 32;

const stubResult = z.discriminatedUnion('status', [
  z.strictObject({ status: z.literal('ok'), value: z.json() }),
  z.strictObject({ status: z.literal('failed') }),
]);

const simulationRequest = z.strictObject({
  steps: z.array(z.string().max(MAX_TYPED_CHARS)).max(MAX_STEPS).default([]),
  now: z.iso.datetime({ offset: true }).optional(),
  from: z.e164().optional(),
  tools: z.record(z.string(), stubResult).default({}),
});

function stepOf(text: string): Step {
  const step = parseStep(text);
  if (step.kind === 'audio') throw new UsageError('A simulation has no audio. Write the words as say:WORDS.');
  if (step.kind === 'press' && step.keys.length > MAX_KEYS_A_STEP) {
    throw new UsageError(`A step presses at most ${MAX_KEYS_A_STEP} keys.`);
  }
  return step;
}

/** The whole call is run again for each new step, so no tool is ever really run, and nothing is stored. */
export function simulationRoutes({ catalog, dialPolicy }: ConsoleDependencies): Router {
  return Router().post('/flows/:name/simulate', async ({ params, body }, response) => {
    const { plan, content, config } = listedFlow(catalog, params.name);
    const request = parsed(simulationRequest, body);
    const steps = request.steps.map(stepOf);
    const results = new Map(Object.entries(request.tools));
    const reached = new Set<string>();
    const tool: World['tool'] = (job) => {
      reached.add(job.tool);
      const result = results.get(job.tool) ?? { status: 'ok', value: {} };
      return result.status === 'ok' ? result : { status: 'failed', message: 'Failed in the simulation, as asked.' };
    };

    // A caller with no steps left hangs up. The record is cut just before that, where the line waits for the next.
    let lastSeq = Number.POSITIVE_INFINITY;
    const caller = ({ state }: CallerView) => {
      if (steps.length === 0) lastSeq = Math.min(lastSeq, state.seq);
      return steps.shift();
    };
    const now = request.now ? Date.parse(request.now) : Date.now();
    const call = { from: request.from ?? null };
    const { record } = await simulate({ plan, content, config, now, call, caller, dialPolicy, world: { tool } });
    const journal = record.journal.filter(({ seq }) => seq <= lastSeq);
    const evidence = evidenceOf({ ...record, journal }, { simulated: true });
    const detail = callDetail(evidence, { archived: false, temporal_url: null });
    response.json({ ...detail, tools: [...reached] } satisfies Simulated);
  });
}
