import type { JsonObject } from '../../json.js';
import type { StepFailure, StepTool, ToolSpec, ToolStep } from '../../plan/plan.js';
import { printAsPython } from '../../python/values.js';
import { inspectTemplate } from '../../templates/inspect.js';
import { isBuiltIn } from '../../tools/built-ins.js';
import { hostProblem } from '../../tools/http-target.js';
import type { Project } from '../draft.js';
import { folderOf, resolvePath } from '../paths.js';
import { quote } from '../problem.js';
import { declareSlot } from '../slots.js';
import type { Spot } from '../source/spot.js';
import type { Book, Tool } from './book.js';
import { looksSecret } from './env.js';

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
  const built = [...book.tools].map(([id, tool]): [string, StepTool] => {
    const { $, slot_updates = new Map(), env_updates = new Map() } = tool;
    const spec = tool.type === 'python' ? functionSpec(id, $, project) : httpSpec(tool);
    if (spec) {
      draft.plan.tools[toolKey(id)] = spec;
      draft.toolSpots.set(toolKey(id), $);
    }
    for (const slot of slot_updates.keys()) declareSlot(draft, slot, {}, $.at('slot_updates'));
    if (tool.store_response_as === 'pipeline') {
      $.at('store_response_as').error(
        'invalid-name',
        '"pipeline" is reserved for conditions. Store it under another name.',
      );
    }
    const paths = templatesOf(tool).flatMap(({ source }) =>
      inspectTemplate(source).paths.map((path) => path.slice(0, 2)),
    );
    const behaviour = {
      when: tool.when || undefined,
      runOnce: tool.run_once === true,
      needsSlots: tool.tier === 'compensable' || tool.tier === 'irreversible',
      deadlineMs: Math.ceil((tool.timeout ?? DEFAULT_TIMEOUT_SECONDS) * 1000),
      reads:
        tool.type === 'python'
          ? [['slots'], ['results']]
          : [...new Map(paths.map((path) => [path.join('.'), path])).values()],
      storeAs: tool.store_response_as,
      slotUpdates: Object.fromEntries([...slot_updates].map(([slot, path = '']) => [slot, path])),
      envUpdates: Object.fromEntries([...env_updates].map(([name, path = '']) => [name, path])),
    };
    return [toolKey(id), behaviour];
  });
  return Object.fromEntries(built);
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
  const data: JsonObject = Object.fromEntries([...(body ?? [])].map(([key, value]) => [key, value ?? null]));
  const sealed = [...(env_updates ?? [])].flatMap(([name, path = '']) =>
    looksSecret(name) || looksSecret(path) ? path : [],
  );
  return {
    kind: 'http',
    method: method.toUpperCase(),
    idempotent: /^(GET|HEAD)$/i.test(method),
    url,
    headers: Object.fromEntries([...(headers ?? [])].map(([name, value]) => [name, printAsPython(value ?? null)])),
    body: data,
    envFile: $.file,
    originEnv: 'RIFF_PLAYBOOK_ORIGIN',
    dialect: 'python',
    rawReply: true,
    sealed,
  };
}

export function buildPipelines(book: Book): Map<string, ToolStep[]> {
  const pipelines = [...book.pipelines].map(([pipeline, { steps = [] }]): [string, ToolStep[]] => [
    pipeline,
    steps.flatMap(({ $, tool, on }) => {
      const step: ToolStep = { tool: toolKey(tool ?? ''), pipeline, onFailure: {} };
      for (const [outcome, route = 'continue'] of on ?? []) {
        const spot = $.at('on').at(outcome);
        const ref = typeof route === 'string' ? route : route.on_exhaust;
        const to = ref === undefined || ref === 'continue' ? undefined : book.target(ref, spot);
        const failure: StepFailure = {
          retries: typeof route === 'string' ? 0 : (route.retry ?? 0),
          to,
          carryOn: ref === 'continue',
        };
        const status = /^http_([13-5]\d\d)$/.exec(outcome)?.[1] ?? (outcome === 'failed' ? outcome : undefined);
        if (outcome === 'ok') step.onOk = to;
        else if (status) step.onFailure[status] = failure;
        else
          spot.warn(
            'ignored-field',
            `${quote(outcome)} never matches. Write "ok" for success, else "failed" or such as "http_404".`,
          );
      }
      return book.has('tools', tool, $.at('tool')) ? step : [];
    }),
  ]);
  return new Map(pipelines);
}
