import { isJsonObject, type JsonObject, valueAt } from '../../json.js';
import { pathsRead } from '../../templates/inspect.js';
import { builtIn } from '../../tools/built-ins.js';
import type { Draft } from '../draft.js';
import { suggest } from '../problem.js';

/** Says which keys the template needs and `config` lacks. A key that is tested, or has a fallback, is not needed. */
function lacking(template: string, config: JsonObject, conditions: string[][]): string[] {
  const reads = pathsRead(template).filter(({ path }) => path[0] === 'config');
  const tested = [...conditions, ...reads.filter(({ reading }) => reading !== 'used').map(({ path }) => path)];
  const complaints = reads.flatMap(({ path: [, ...keys] }) => {
    const depth = keys.findIndex((_, at) => (valueAt(config, keys.slice(0, at + 1)) ?? null) === null);
    const parent = valueAt(config, keys.slice(0, depth)) ?? null;
    // Any other member of a text or a list is Jinja's own, such as `length` or `upper`.
    if (depth < 0 || !isJsonObject(parent) || keys[depth] === 'get' || keys[depth] === 'items') return [];
    const missing = ['config', ...keys.slice(0, depth + 1)];
    if (tested.some((path) => missing.every((key, at) => path[at] === key))) return [];
    const others = Object.keys(parent).filter((key) => key !== keys[depth]);
    const fix = suggest(keys[depth] ?? '', others, 'Add it under "config" there, or give it a default filter.');
    return `reads ${missing.join('.')}, which riff.yaml does not set. ${fix}`;
  });
  return [...new Set(complaints)];
}

/** A prompt that reads a missing key would be said with a hole in it: "Welcome to ." */
export function checkConfig({ names, toolUses }: Draft, config: JsonObject): void {
  // A condition anywhere in the flow may keep callers away from the prompt.
  const conditions = names.filter(({ isCondition }) => isCondition).flatMap(({ paths }) => paths);
  for (const { spot, source } of names.filter(({ spoken }) => spoken)) {
    for (const complaint of lacking(source, config, conditions))
      spot.error('missing-config', `${spot.name} ${complaint}`);
  }
  for (const { spot, tool, with: args } of toolUses) {
    for (const [key] of Object.entries(builtIn(tool)?.parameters ?? {}).filter(([, parameter]) => parameter.is)) {
      const at = spot.at('with').at(key);
      for (const complaint of lacking(String(args[key] ?? ''), config, conditions))
        at.warn('missing-config', `${at.name} ${complaint}`);
    }
  }
}
