import { canonicalJson, isJsonObject, type Json } from '../json.js';
import type { ToolSpec, Work } from '../plan/plan.js';
import { BUILT_IN_NAMES, builtIn, isBuiltIn } from '../tools/built-ins.js';
import { hostProblem } from '../tools/http-target.js';
import type { ToolUse } from './draft.js';
import { folderOf } from './paths.js';
import type { toolSchema } from './schema.js';
import { milliseconds, type Scope } from './scope.js';
import type { Read } from './source/read.js';
import type { Spot } from './source/spot.js';

const DEFAULT_REFRESH_MS = 15 * 60_000;
/** Content outlives this many failed refreshes before it is called unavailable. */
const DEFAULT_REFRESHES_KEPT = 12;
/** A source is fetched before any call exists. */
const CONTENT_ROOTS = ['config'];
/** What the url and headers of an HTTP tool see. `args` is the `with` of the state that uses it. */
const TOOL_ROOTS = ['env', 'config', 'args', 'call', 'slots', 'results'];

interface WrittenWork {
  $: Spot;
  do?: string;
  flow?: string;
  with?: Map<string, Json | undefined>;
  deadline?: string;
}

/** A subflow's tool keeps its name unless the flow around it has a different tool of that name. */
export function declareTools(scope: Scope): void {
  const { plan, toolSpots } = scope.draft;
  for (const [name, written] of scope.flow.tools ?? []) {
    const spot = scope.flow.$.at('tools').at(name);
    if (isBuiltIn(name)) {
      spot.error('invalid-name', `"${name}" is a built-in tool. Give yours another name.`);
      continue;
    }
    const spec = written && buildTool(scope, name, written);
    const taken = toolSpots.has(name) && canonicalJson(plan.tools[name]) !== canonicalJson(spec);
    const fullName = taken ? scope.fullName(name) : name;
    scope.tools.set(name, fullName);
    if (!spec) continue;
    plan.tools[fullName] = spec;
    toolSpots.set(fullName, spot);
  }
}

function buildTool(scope: Scope, name: string, written: Read<typeof toolSchema>): ToolSpec | undefined {
  const { $, module, http, idempotent } = written;
  if ($.has('module') === $.has('http')) $.error('missing-key', `${$.name} needs one of "module" and "http".`);
  const common = { idempotent, repeatWindowMs: milliseconds(written.repeat_window) };
  if (module) {
    const paths = { module: scope.path(module, $.at('module')), folder: folderOf($.file) };
    return { ...common, kind: 'module', ...paths, export: written.export ?? name };
  }
  if (!http?.url) return undefined;
  if ($.has('export')) $.at('export').error('unknown-key', '"export" goes with "module". Remove it.');
  const problem = hostProblem(http.url);
  if (problem) http.$.at('url').error('tool-host', problem);
  const use = { roots: TOOL_ROOTS };
  const headers = [...(http.headers ?? [])].map(([header, value = '']) => [
    header,
    scope.template(value, http.$.at('headers').at(header), use),
  ]);
  return {
    ...common,
    kind: 'http',
    method: http.method?.toUpperCase() ?? 'POST',
    url: scope.template(http.url, http.$.at('url'), use),
    headers: Object.fromEntries(headers),
  };
}

export function declareContent(scope: Scope): void {
  const { content } = scope.draft.plan;
  for (const [name, written] of scope.flow.content ?? []) {
    const $ = scope.flow.$.at('content').at(name);
    const args = scope.values(written?.with, $.at('with'), { roots: CONTENT_ROOTS });
    const refreshMs = milliseconds(written?.refresh) ?? DEFAULT_REFRESH_MS;
    const source = {
      tool: toolName(scope, written?.tool, $.at('tool'), { spot: $, with: args, when: 'content' }),
      with: args,
      text: scope.speech(written?.text ?? '', $.at('text'), { roots: [...CONTENT_ROOTS, 'result'] }),
      refreshMs,
      maxAgeMs: milliseconds(written?.max_age) ?? refreshMs * DEFAULT_REFRESHES_KEPT,
      unavailable: scope.speech(written?.unavailable ?? 'That is not available right now.', $.at('unavailable'), {
        roots: [],
      }),
    };
    if (written?.refresh && source.maxAgeMs < refreshMs) {
      $.at('max_age').warn('stale-content', `"${name}" expires before each refresh. Make "max_age" above "refresh".`);
    }
    if (Object.hasOwn(content, name) && canonicalJson(content[name]) !== canonicalJson(source)) {
      $.error('duplicate-key', `The flow around this one has other content named "${name}". Rename one of them.`);
    }
    content[name] = source;
  }
}

export function buildWork(scope: Scope, written: WrittenWork, when: ToolUse['when'], roots?: readonly string[]): Work {
  const { $ } = written;
  const args = scope.values(written.with, $.at('with'), roots && { roots });
  const common = { with: args, deadlineMs: milliseconds(written.deadline) };
  if (written.flow !== undefined) {
    return { flow: flowKey(scope, written.flow, $.at('flow'), 'defer', Object.keys(args)), ...common };
  }
  const tool = toolName(scope, written.do, $.at('do'), { spot: $, ...common, when });
  if (builtIn(tool)?.startsFlow && typeof args.flow === 'string') {
    const gives = isJsonObject(args.inputs) ? Object.keys(args.inputs) : [];
    args.flow = flowKey(scope, args.flow, $.at('with').at('flow'), 'callback', gives);
  }
  return { tool, ...common };
}

function flowKey(scope: Scope, reference: string, spot: Spot, how: 'defer' | 'callback', gives: string[]): string {
  const key = scope.path(reference, spot);
  scope.draft.flowUses.push({ spot, key, how, gives });
  return key;
}

function toolName(scope: Scope, name: string | undefined, spot: Spot, use: Omit<ToolUse, 'tool'>): string {
  if (name === undefined) return '';
  const tool = isBuiltIn(name) ? name : scope.tools.get(name);
  if (tool === undefined) {
    const known = [...scope.tools.keys(), ...BUILT_IN_NAMES];
    spot.undeclared('tool', name, known, 'Or declare it under "tools".', 'unknown-tool');
    return name;
  }
  scope.draft.toolUses.push({ ...use, tool });
  return tool;
}
