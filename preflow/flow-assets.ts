import { hash } from 'node:crypto';
import { readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Needs } from '../engine/compile/draft.js';
import { type Problem, quote } from '../engine/compile/problem.js';
import type { Place } from '../engine/plan/plan.js';

/** Each version keeps a copy of its files, so larger data belongs in a database. */
const MAX_ASSETS = 2000;
const MAX_ASSET_BYTES = 256 * 1024 * 1024;
const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*['"](\.\.?\/[^'"]+)['"]/g;
/** A whole string that could be a file's name, or the folder at the start of `samples/${name}`. */
const QUOTED_PATH = /['"`]([\w./ -]{1,200}\.\w{1,8}|[\w./ -]{1,200}\/)(?:['"`]|[\w-]*\$\{)/g;

export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export const isFile = (path: string): boolean => statOf(path)?.isFile() === true;
export const isHidden = (name: string): boolean => name.startsWith('.') || name === 'node_modules';

/** What a version holds besides flow files: recordings, tool modules, what they import, and the data that they name. `names` are from `folder`. */
export function findAssets(folder: string, needs: Needs, top: Place) {
  const problems: Problem[] = [];
  const report = (rule: string, message: string, place: Place) =>
    problems.push({ severity: 'error', rule, message, ...place });
  const modules = modulesOf(folder, needs);
  const found = new Set([...modules.keys(), ...namedData(folder, modules, needs)]);
  problems.push(...misplacedData(folder, modules, needs));
  for (const { file, place } of [...needs.recordings, ...needs.files]) {
    if (statOf(join(folder, file))) found.add(posix.normalize(file));
    else report('missing-file', `There is no file ${quote(file)}. A path starts at the file that holds it.`, place);
  }
  const names: string[] = [];
  let bytes = 0;
  for (const name of found) {
    const stat = statOf(join(folder, name));
    if (stat?.isDirectory()) {
      for (const child of readdirSync(join(folder, name))) if (!isHidden(child)) found.add(posix.join(name, child));
    } else if (stat?.isFile()) names.push(name);
    bytes += stat?.size ?? 0;
    if (names.length <= MAX_ASSETS && bytes <= MAX_ASSET_BYTES) continue;
    const limits = `${MAX_ASSETS} files and ${MAX_ASSET_BYTES / 2 ** 20} MiB`;
    report('limit', `At ${quote(name)} the flow's files pass ${limits}. Keep large data in a database.`, top);
    return { names: [], hashes: [], problems };
  }
  for (const { file, place } of needs.recordings) {
    if (!isFile(join(folder, file)) || readFileSync(join(folder, file)).toString('latin1', 8, 12) === 'WAVE') continue;
    report(
      'unreadable-file',
      `${quote(file)} is not a WAV file. Convert it to WAV, at any usual rate and depth.`,
      place,
    );
  }
  const hashOf = (name: string) => hash('sha256', readFileSync(join(folder, name)));
  return { names: names.sort(), hashes: names.map((name) => `${name} ${hashOf(name)}`), problems };
}

/** Each tool module, and what it imports by a relative path, with its text. */
function modulesOf(folder: string, { tools }: Needs): Map<string, string> {
  const modules = new Map<string, string>();
  const add = (...spellings: string[]) => {
    const name = spellings.find((spelling) => isFile(join(folder, spelling)));
    if (name !== undefined && !modules.has(name)) modules.set(name, readFileSync(join(folder, name), 'utf8'));
  };
  for (const { spec } of tools) if (spec.kind === 'module') add(posix.normalize(spec.module));
  for (const [module, text] of modules) {
    for (const [, reference = ''] of text.matchAll(RELATIVE_IMPORT)) {
      const path = posix.join(posix.dirname(module), reference);
      add(path, path.replace(/js$/, 'ts'), `${path}.ts`, `${path}.js`, `${path}/index.ts`);
    }
  }
  return modules;
}

const pathsIn = (text: string): string[] =>
  [...text.matchAll(QUOTED_PATH)].flatMap(([, path = '']) => (path.startsWith('/') ? [] : path));

/** Strings in modules and in `with` that may name data inside a flow's folder. Those that name nothing drop out later. */
function namedData(root: string, modules: Map<string, string>, { tools }: Needs): string[] {
  const given = tools.flatMap(({ spec, uses }) => (spec.kind === 'module' ? uses.map((use) => use.with) : []));
  const folders = new Set(['.', ...tools.flatMap(({ spec }) => (spec.kind === 'module' && spec.folder) || [])]);
  return [...folders].flatMap((folder) => {
    const besideModules = [...modules].flatMap(([module, text]) => {
      const home = posix.relative(posix.join(root, folder), posix.join(root, module, '..'));
      return pathsIn(text).flatMap((path) => [path, posix.join(home, path)]);
    });
    return [...besideModules, ...pathsIn(JSON.stringify(given))]
      .map((path) => posix.normalize(path).replace(/\/$/, ''))
      .filter((path) => !path.split('/').some(isHidden))
      .map((path) => posix.join(folder, path));
  });
}

/** A tool that a flow in another folder declares, and whose data lies beside the root flow, where it will not look. */
function misplacedData(root: string, modules: Map<string, string>, { tools }: Needs): Problem[] {
  return tools.flatMap(({ name, spec, place }): Problem[] => {
    if (spec.kind !== 'module' || !spec.folder) return [];
    const { folder } = spec;
    const text = modules.get(posix.normalize(spec.module)) ?? '';
    const isMisplaced = (path: string) =>
      !/\.[cm]?[jt]s$/.test(path) && isFile(join(root, path)) && !isFile(join(root, folder, path));
    const path = /\bfolder\b/.test(text) && pathsIn(text).find(isMisplaced);
    const cause = `The context.folder of "${name}" is this file's folder, and ${quote(path || '')} is not in it.`;
    const message = `${cause} If the tool reads that file, move it here or declare the tool in the main flow.`;
    return path ? [{ severity: 'warning', rule: 'missing-file', message, ...place }] : [];
  });
}
