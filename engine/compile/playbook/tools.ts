import { type Json, mapValues } from '../../json.js';
import type { StepTool, ToolSpec, ToolStep } from '../../plan/plan.js';
import { printAsPython } from '../../python/values.js';
import { inspectTemplate } from '../../templates/inspect.js';
import { isBuiltIn } from '../../tools/built-ins.js';
import { hostProblem } from '../../tools/http-target.js';
import type { Project } from '../draft.js';
import { folderOf, resolvePath } from '../paths.js';
import { quote } from '../problem.js';
import { declareSlot } from '../slots.js';
import type { Read } from '../source/read.js';
import type { Spot } from '../source/spot.js';
import { type Book, recordOf, type Tool } from './book.js';
import { looksSecret } from './env.js';
import type { stepSchema } from './schema.js';

const DEFAULT_TIMEOUT_SECONDS = 30;
const FUNCTIONS_FILE = 'tools.ts';

/** A Playbook may call its own tool `sms`, which in a plan is Riff's. */
export const toolKey = (id: string): string => (isBuiltIn(id) ? `playbook.${id}` : id);

export function templatesOf({ $, url, headers, body }: Tool): { source: string; spot: Spot }[] {
  const written = Object.entries({ headers, body }).flatMap(([key, values]) =>
    [...(values ?? [])].map(([name, source]) => ({ source, spot: $.at(key).at(name) })),
  );
  return [{ source: url, spot: $.at('url') }, ...written].flatMap(({ source, spot }) =>
    typeof source === 'string' ? { source, spot } : [],
  );
}

export function buildTools(book: Book, project: Project): Record<string, StepTool> {
  const { draft } = book;
  const built = [...book.tools].map(([id, tool]) => {
    const { $, slot_updates, store_response_as } = tool;
    const spec = tool.type === 'python' ? functionSpec(id, $, project) : httpSpec(tool);
    if (spec) {
      draft.plan.tools[toolKey(id)] = spec;
      draft.toolSpots.set(toolKey(id), $);
    }
    for (const slot of slot_updates?.keys() ?? []) declareSlot(draft, slot, {}, $.at('slot_updates'));
    const reserved = '"pipeline" is reserved for conditions. Store it under another name.';
    if (store_response_as === 'pipeline') $.at('store_response_as').error('invalid-name', reserved);
    return [toolKey(id), stepToolOf(tool)];
  });
  return Object.fromEntries(built);
}

function stepToolOf(tool: Tool): StepTool {
  const paths = templatesOf(tool).flatMap(({ source }) => inspectTemplate(source).paths);
  const reads = new Map(paths.map((path) => [path.slice(0, 2).join('.'), path.slice(0, 2)]));
  return {
    when: tool.when || undefined,
    runOnce: tool.run_once === true,
    needsSlots: tool.tier === 'compensable' || tool.tier === 'irreversible',
    deadlineMs: Math.ceil((tool.timeout ?? DEFAULT_TIMEOUT_SECONDS) * 1000),
    reads: tool.type === 'python' ? [['slots'], ['results']] : [...reads.values()],
    storeAs: tool.store_response_as,
    slotUpdates: recordOf(tool.slot_updates, ''),
    envUpdates: recordOf(tool.env_updates, ''),
  };
}

function functionSpec(id: string, spot: Spot, project: Project): ToolSpec | undefined {
  const module = resolvePath(spot.file, FUNCTIONS_FILE);
  if (project.exists(module)) return { kind: 'module', module, export: id, folder: folderOf(spot.file) };
  const fix = `Export a function "${id}" from a ${FUNCTIONS_FILE} beside this file: it is given { slots, results }.`;
  spot.at('type').warn('ignored-field', `Riff runs no Python, so the tool "${id}" will fail when it is used. ${fix}`);
  return undefined;
}

function httpSpec({ $, method = 'GET', url = '', headers, body, env_updates }: Tool): ToolSpec {
  const problem = url.trim() === '' ? 'It has no "url". Add one.' : hostProblem(url);
  if (problem) $.at('url').warn('tool-host', `This tool will fail when it is used. ${problem}`);
  if (body?.size && /^(GET|HEAD)$/i.test(method)) {
    $.at('body').warn('ignored-field', `Riff sends no body with ${method}. Put the values in the url, or use POST.`);
  }
  const sealed = [...(env_updates ?? [])].flatMap(([name, path = '']) =>
    looksSecret(name) || looksSecret(path) ? path : [],
  );
  return {
    kind: 'http',
    method: method.toUpperCase(),
    idempotent: /^(GET|HEAD)$/i.test(method),
    url,
    headers: mapValues(recordOf<Json>(headers, null), printAsPython),
    body: recordOf<Json>(body, null),
    envFile: $.file,
    originEnv: 'RIFF_PLAYBOOK_ORIGIN',
    dialect: 'python',
    rawReply: true,
    sealed,
  };
}

function stepOf(book: Book, pipeline: string, { $, tool, on }: Read<typeof stepSchema>): ToolStep[] {
  const step: ToolStep = { tool: toolKey(tool ?? ''), pipeline, onFailure: {} };
  for (const [outcome, route = 'continue'] of on ?? []) {
    const spot = $.at('on').at(outcome);
    const { on_exhaust: ref, retry: retries = 0 } = typeof route === 'string' ? { on_exhaust: route } : route;
    const to = ref === undefined || ref === 'continue' ? undefined : book.target(ref, spot);
    const status = outcome === 'failed' ? outcome : /^http_([13-5]\d\d)$/.exec(outcome)?.[1];
    const fix = 'Write "ok" for success, else "failed" or such as "http_404".';
    if (outcome === 'ok') step.onOk = to;
    else if (status) step.onFailure[status] = { retries, to, carryOn: ref === 'continue' };
    else spot.warn('ignored-field', `${quote(outcome)} never matches. ${fix}`);
  }
  return book.has('tools', tool, $.at('tool')) ? [step] : [];
}

export const buildPipelines = (book: Book): Map<string, ToolStep[]> =>
  new Map([...book.pipelines].map(([id, { steps = [] }]) => [id, steps.flatMap((step) => stepOf(book, id, step))]));
