import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** A file itself, or every YAML file under a folder. None if there is no such path. */
export function findScenarios(path: string): string[] {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found?.isDirectory()) return found ? [path] : [];
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' });
  return names
    .filter((name) => /\.ya?ml$/i.test(name))
    .sort()
    .map((name) => join(path, name));
}
