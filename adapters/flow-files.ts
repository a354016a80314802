import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, posix, resolve } from 'node:path';
import { compile, withVersion } from '../engine/compile/compile.js';
import { MAX_FILE_BYTES } from '../engine/compile/limits.js';
import { checkToolInput } from '../engine/compile/lint/tool-input.js';
import type { Needs } from '../engine/compile/needs.js';
import { formatProblem, hasErrors, type Problem, quote, sortProblems } from '../engine/compile/problem.js';
import type { Models, Plan } from '../engine/plan.js';
import { UsageError, UserError } from './user-error.js';

export interface LoadedFlow {
  /** Absent if any problem is an error. Its version is a hash of `files` and the project's models. */
  plan?: Plan;
  /** Their paths start where the path that was asked for does, so an editor can open them. */
  problems: Problem[];
  /** The root flow's file and its folder, as absolute paths. */
  file: string;
  folder: string;
  /** From `folder`: flow files, recordings, tool modules and what those import by a relative path. */
  files: string[];
}

export interface LoadOptions {
  models?: Models;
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
const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*['"](\.\.?\/[^'"]+)['"]/g;

function statOf(path: string) {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}
const isFile = (path: string) => statOf(path)?.isFile() === true;

/** The flows that a path stands for: a file, a flow's folder, or a folder of those. */
export function findFlows(path: string, levels = SEARCH_LEVELS): string[] {
  if (!statOf(path)?.isDirectory()) return statOf(path) ? [path] : [];
  const main = [...MAIN_FILES, `${basename(resolve(path))}.yaml`].map((name) => join(path, name)).find(isFile);
  if (main && basename(main) !== 'riff.yaml') return [main];
  const names = readdirSync(path).filter((name) => !name.startsWith('.') && name !== 'node_modules');
  const paths = names.sort().map((name) => join(path, name));
  const folders = levels > 0 ? paths.filter((entry) => statOf(entry)?.isDirectory()) : [];
  return [...paths.filter(looksLikeFlow), ...folders.flatMap((folder) => findFlows(folder, levels - 1))];
}

function looksLikeFlow(path: string): boolean {
  if (!/\.ya?ml$/i.test(path) || !isFile(path) || (statOf(path)?.size ?? 0) > MAX_FILE_BYTES) return false;
  return /^\uFEFF?(states|journeys|playbook):/m.test(readFileSync(path, 'utf8'));
}

/** Compiles the flow at a path, a file or its folder. Whatever is wrong with it comes back as problems. */
export async function loadFlow(path: string, { models, checkTools = true }: LoadOptions = {}): Promise<LoadedFlow> {
  const [found = statOf(path) ? join(path, 'flow.yaml') : path, ...others] = findFlows(path);
  const [file, folder] = [resolve(found), dirname(resolve(found))];
  if (others.length > 0) {
    const message = `This folder holds several flows. Name one: ${[found, ...others].join(', ')}.`;
    return {
      problems: [{ severity: 'error', rule: 'missing-file', message, file: path, line: 1 }],
      file,
      folder,
      files: [],
    };
  }
  const compiled = compile({ file: basename(file), read: (name) => readText(join(folder, name)), models });
  const { needs } = compiled;
  const problems = sortProblems([
    ...compiled.problems,
    ...checkRecordings(folder, needs),
    ...(checkTools ? await checkModules(folder, needs) : []),
  ]).map((problem) => ({ ...problem, file: join(dirname(found), problem.file) }));
  const assets = assetsOf(folder, needs);
  const hashes = assets.map((name) =>
    createHash('sha256')
      .update(readFileSync(join(folder, name)))
      .digest('hex'),
  );
  const plan = compiled.plan && !hasErrors(problems) ? withVersion(compiled.plan, hashes) : undefined;
  return { plan, problems, file, folder, files: [...compiled.files, ...assets] };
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

function checkRecordings(folder: string, { recordings }: Needs): Problem[] {
  return recordings.flatMap(({ file, place }): Problem[] => {
    if (!isFile(join(folder, file))) {
      const message = `There is no recording ${quote(file)}. A path starts at the file that holds it.`;
      return [{ severity: 'error', rule: 'missing-file', message, ...place }];
    }
    if (readFileSync(join(folder, file)).toString('latin1', 8, 12) === 'WAVE') return [];
    const message = `${quote(file)} is not a WAV file. Convert it to WAV, at any usual rate and depth.`;
    return [{ severity: 'error', rule: 'unreadable-file', message, ...place }];
  });
}

async function checkModules(folder: string, { tools }: Needs): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const tool of tools) {
    if (tool.spec.kind !== 'module') continue;
    const { describeTool } = await import('./tools/describe.js');
    const described = await describeTool(folder, tool.spec);
    if (!described.ok)
      problems.push({ severity: 'error', rule: 'tool-module', message: described.message, ...tool.place });
    else if (described.input) problems.push(...checkToolInput(tool, described.input));
  }
  return problems;
}

function assetsOf(folder: string, { recordings, tools }: Needs): string[] {
  const exists = (name: string) => isFile(join(folder, name));
  const named = tools.flatMap(({ spec }) => (spec.kind === 'module' ? [posix.normalize(spec.module)] : []));
  const modules = new Set(named.filter(exists));
  for (const module of modules) {
    for (const [, reference = ''] of readFileSync(join(folder, module), 'utf8').matchAll(RELATIVE_IMPORT)) {
      const path = posix.join(posix.dirname(module), reference);
      const spellings = [path, path.replace(/js$/, 'ts'), `${path}.ts`, `${path}.js`, `${path}/index.ts`];
      const imported = spellings.find(exists);
      if (imported) modules.add(imported);
    }
  }
  return [...new Set([...recordings.map(({ file }) => posix.normalize(file)).filter(exists), ...modules])].sort();
}
