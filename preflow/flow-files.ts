import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { UsageError, UserError } from '../adapters/user-error.js';
import { compile, withVersion } from '../engine/compile/compile.js';
import type { Needs } from '../engine/compile/draft.js';
import { MAX_FILE_BYTES } from '../engine/compile/limits.js';
import { checkToolInput } from '../engine/compile/lint/tool-input.js';
import { formatProblem, hasErrors, type Problem, sortProblems } from '../engine/compile/problem.js';
import type { JsonObject } from '../engine/json.js';
import type { Models, ModuleSpec, Plan } from '../engine/plan/plan.js';
import type { DialPolicy } from '../engine/tools/phone-number.js';
import { findAssets, isFile, isHidden, statOf } from './flow-assets.js';

export interface LoadedFlow {
  /** Absent if any problem is an error. Its version is a hash of `files` and the project's models. */
  plan?: Plan;
  /** Their paths start where the path that was asked for does, so an editor can open them. */
  problems: Problem[];
  /** The root flow's file and its folder, as absolute paths. */
  file: string;
  folder: string;
  /** From `folder`: flow files, recordings, tool modules, and what those import or name. */
  files: string[];
}

export interface LoadOptions {
  models?: Models;
  /** With it, a prompt that reads a key that it lacks is an error. */
  config?: JsonObject;
  /** With it, a number that it would refuse is reported. */
  dialPolicy?: DialPolicy;
  /** Default true: load each tool's module, to check its export and its input. */
  checkTools?: boolean;
}

export class FlowError extends UserError {
  constructor(readonly problems: Problem[]) {
    super(problems.map(formatProblem).join('\n'));
  }
}

const MAIN_FILES = ['flow.yaml', 'flow.yml', 'playbook.yaml', 'playbook.yml', 'playbook.json'];
/** Reaches `flows/NAME/flow.yaml` from a project's folder. */
const SEARCH_LEVELS = 2;

/** The flows that a path stands for: a file, a flow's folder, or a folder of those. */
export function findFlows(path: string, levels = SEARCH_LEVELS): string[] {
  if (!statOf(path)?.isDirectory()) return statOf(path) ? [path] : [];
  const main = [...MAIN_FILES, `${basename(resolve(path))}.yaml`].map((name) => join(path, name)).find(isFile);
  if (main && basename(main) !== 'riff.yaml') return [main];
  const names = readdirSync(path).filter((name) => !isHidden(name));
  const paths = names.sort().map((name) => join(path, name));
  const folders = levels > 0 ? paths.filter((entry) => statOf(entry)?.isDirectory()) : [];
  return [...paths.filter(looksLikeFlow), ...folders.flatMap((folder) => findFlows(folder, levels - 1))];
}

function looksLikeFlow(path: string): boolean {
  if (!/\.ya?ml$/i.test(path) || !isFile(path) || (statOf(path)?.size ?? 0) > MAX_FILE_BYTES) return false;
  return /^\uFEFF?(states|journeys|playbook):/m.test(readFileSync(path, 'utf8'));
}

/** Compiles the flow at a path, a file or its folder. Whatever is wrong with it comes back as problems. */
export async function loadFlow(path: string, { checkTools = true, ...project }: LoadOptions = {}): Promise<LoadedFlow> {
  const [found = statOf(path) ? join(path, 'flow.yaml') : path, ...others] = findFlows(path);
  const [file, folder] = [resolve(found), dirname(resolve(found))];
  if (others.length > 0) {
    const message = `This folder holds several flows. Name one: ${[found, ...others].join(', ')}.`;
    const problem: Problem = { severity: 'error', rule: 'missing-file', message, file: path, line: 1 };
    return { problems: [problem], file, folder, files: [] };
  }
  const compiled = compile({
    file: basename(file),
    read: (name) => readText(join(folder, name)),
    ...project,
    folderName: basename(folder),
  });
  const { needs } = compiled;
  const assets = findAssets(folder, needs, { file: basename(file), line: 1 });
  const modules = await checkModules(folder, checkTools ? needs.tools : []);
  const problems = sortProblems([...compiled.problems, ...assets.problems, ...modules.problems]).map((problem) => ({
    ...problem,
    file: join(dirname(found), problem.file),
  }));
  const plan = compiled.plan && !hasErrors(problems) ? withVersion(compiled.plan, assets.hashes) : undefined;
  if (plan) markIdempotent(plan, modules.idempotent);
  return { plan, problems, file, folder, files: [...new Set([...compiled.files, ...assets.names])] };
}

/** As `loadFlow`, for a command that cannot go on without the plan. */
export async function requireFlow(path: string, options?: LoadOptions): Promise<LoadedFlow & { plan: Plan }> {
  if (!statOf(path)) throw new UsageError(`There is no file or folder ${path}.`);
  const { plan, ...flow } = await loadFlow(path, options);
  if (!plan) throw new FlowError(flow.problems);
  return { ...flow, plan };
}

function readText(path: string): string | undefined {
  const stat = statOf(path);
  if (!stat) return undefined;
  if (!stat.isFile()) throw new Error('it is not a file. Name the YAML file itself.');
  if (stat.size > MAX_FILE_BYTES) throw new Error(`it is larger than the limit of ${MAX_FILE_BYTES / 1024} KiB.`);
  const bytes = readFileSync(path);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Error('it is not UTF-8 text. Save it as UTF-8.');
  }
}

/** The engine never sees a module, and must know which tools it may run again. The version covers the modules already. */
function markIdempotent(plan: Plan, declared: ModuleSpec[]): void {
  for (const spec of [plan, ...Object.values(plan.flows)].flatMap(({ tools }) => Object.values(tools))) {
    if (spec.kind === 'module' && declared.some((one) => one.module === spec.module && one.export === spec.export))
      spec.idempotent ??= true;
  }
}

async function checkModules(folder: string, tools: Needs['tools']) {
  const problems: Problem[] = [];
  /** The tools that their own module declares idempotent. */
  const idempotent: ModuleSpec[] = [];
  for (const tool of tools) {
    if (tool.spec.kind !== 'module') continue;
    const { describeTool } = await import('../adapters/tools/load.js');
    const described = await describeTool(folder, tool.spec);
    if (!described.ok)
      problems.push({ severity: 'error', rule: 'tool-module', message: described.message, ...tool.place });
    else if (described.input) problems.push(...checkToolInput(tool, described.input));
    if (described.ok && described.idempotent && tool.spec.idempotent === undefined) idempotent.push(tool.spec);
  }
  return { problems, idempotent };
}

/** A file that a command names, such as a patch. A byte order mark is dropped. */
export function readNamedFile(path: string, maxBytes = MAX_FILE_BYTES): string {
  const stat = statOf(path);
  if (!stat?.isFile()) throw new UsageError(`There is no file ${path}.`);
  if (stat.size > maxBytes) throw new UserError(`${path} is larger than the limit of ${maxBytes / 1024} KiB.`);
  return new TextDecoder().decode(readFileSync(path));
}
