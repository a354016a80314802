import { isJsonObject, type JsonObject, valueAt } from '../../json.js';
import { testedPaths } from '../../templates/reads.js';
import type { Draft } from '../draft.js';
import { suggest } from '../problem.js';

/** A prompt that reads a missing key would be said with a hole in it: "Welcome to ." */
export function checkConfig({ names }: Draft, config: JsonObject): void {
  const uses = names.filter(({ paths }) => paths.some(([root]) => root === 'config'));
  // A condition anywhere in the flow may keep callers away from the prompt.
  const conditions = uses.filter(({ isCondition }) => isCondition).flatMap(({ source }) => testedPaths(source, true));
  for (const { spot, source, paths } of uses.filter(({ spoken }) => spoken)) {
    const tested = [...conditions, ...testedPaths(source, false)];
    const reported = new Set<string>();
    for (const [, ...keys] of paths.filter(([root]) => root === 'config')) {
      const depth = keys.findIndex((_, at) => (valueAt(config, keys.slice(0, at + 1)) ?? null) === null);
      const parent = valueAt(config, keys.slice(0, depth)) ?? null;
      // A member of a text or a list is Jinja's own, such as `length`.
      if (depth < 0 || (!isJsonObject(parent) && keys[depth] === 'length')) continue;
      const missing = ['config', ...keys.slice(0, depth + 1)];
      const name = missing.join('.');
      if (reported.has(name) || tested.some((path) => missing.every((key, at) => path[at] === key))) continue;
      reported.add(name);
      const others = Object.keys(isJsonObject(parent) ? parent : {}).filter((key) => key !== keys[depth]);
      const fix = suggest(keys[depth] ?? '', others, 'Add it under "config" there, or give it a default filter.');
      spot.error('missing-config', `${spot.name} reads ${name}, which riff.yaml does not set. ${fix}`);
    }
  }
}
