import type { ToolRunner } from '../../adapters/tools/runner.js';
import { inspectTemplate } from '../../engine/templates/inspect.js';
import { renderText, type Scope } from '../../engine/templates/render.js';
import { toolRequest } from '../../engine/tools/request.js';
import { runRealTool, timedOut } from '../real-world.js';
import { parseStep, type Step } from '../steps.js';
import type { Callee, Caller, World } from '../types.js';
import type { Moment } from './backend.js';
import type { ScenarioStep } from './file.js';

/** What a caller can only know once the call is under way, such as a code that was just sent. */
const LIVE_NAMES = ['texts', 'backend', 'spoken', 'operations'];

/** `taken` gets each step as it was really made, with its references filled in. */
export async function callerFor(written: string[], scope: () => Promise<Scope>, taken: string[]): Promise<Caller> {
  const resolve = async (templates: string[]): Promise<Step[]> => {
    const seen = await scope();
    const texts = templates.map((template) => renderText(template, seen));
    taken.push(...texts);
    return texts.map(parseStep);
  };
  const isLive = (template: string) => inspectTemplate(template).paths.some(([root = '']) => LIVE_NAMES.includes(root));
  if (!written.some(isLive)) return resolve(written);
  const left = [...written];
  return () => {
    const nextLive = left.findIndex((template, index) => index > 0 && isLive(template));
    return left.length === 0 ? undefined : resolve(left.splice(0, nextLive < 0 ? left.length : nextLive));
  };
}

function calleeOf(written: ScenarioStep['callees'][number] | undefined): Callee | undefined {
  if (written === 'machine') return { machine: true };
  return Array.isArray(written) ? written.map(parseStep) : written;
}

export function worldFor(step: ScenarioStep, runner: ToolRunner, folder: string, moment: Moment): World {
  const [callees, staff, fixed] = [[...step.callees], [...step.staff], structuredClone(step.tools)];
  return {
    callee: () => calleeOf(callees.shift()),
    staff: () => staff.splice(0, 1).map((choice) => ({ choice }))[0],
    async tool(job, { start, now, retryPolicy }) {
      const answer = Object.hasOwn(fixed, job.tool) ? fixed[job.tool]?.shift() : undefined;
      if (answer && 'value' in answer) return { status: 'ok', value: answer.value };
      if (answer) return { status: answer.fails, message: 'The scenario made it fail.', code: answer.code };
      const request = toolRequest(start, job);
      Object.assign(moment, { now, callId: request.callId, requestKey: request.key });
      const result = await runRealTool(runner, request, { folder, now, retryPolicy });
      // Only a timeout takes time, so a busy machine cannot change what a scenario hears.
      return { ...result, tookMs: timedOut(result) ? job.deadlineAt - now : 0 };
    },
  };
}
