import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { packagePath } from '../../adapters/package-paths.js';
import { UsageError, UserError } from '../../adapters/user-error.js';
import type { Report } from '../output.js';

const STARTER = packagePath('cli/starter');

/** The data folder holds recordings, the token and a key, none of which belongs in a repository. */
function ignoreDataFolder(folder: string): void {
  const file = join(folder, '.gitignore');
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  if (!/^\/?\.riff\/?\s*$/m.test(text)) appendFileSync(file, `${text && !text.endsWith('\n') ? '\n' : ''}.riff/\n`);
}

/** Writes all of the starter project or, if that would replace a file, none of it. */
function writeProject(folder: string): string[] {
  if (statSync(folder, { throwIfNoEntry: false })?.isFile())
    throw new UsageError(`${folder} is a file. Name a folder.`);
  const files = readdirSync(STARTER, { recursive: true, encoding: 'utf8' })
    .filter((name) => statSync(join(STARTER, name)).isFile())
    .map((name) => join(folder, name))
    .sort();
  const taken = files.filter((file) => existsSync(file));
  if (taken.length > 0) {
    throw new UserError(`Nothing was written, because this would replace ${taken.join(', ')}. Name a new folder.`);
  }
  cpSync(STARTER, folder, { recursive: true });
  ignoreDataFolder(folder);
  return files;
}

export function run(folder: string): Report {
  const files = writeProject(folder);
  const here = relative('.', folder) === '' ? '.' : folder;
  const steps = [
    `npx riff dev ${here}`,
    `npx riff sim ${here} press:1 press:1234`,
    `npx riff scenario ${join(here, 'scenarios/order-status.yaml')}`,
  ];
  const indented = (lines: string[]) => lines.map((line) => `  ${line}\n`).join('');
  return { json: { files }, text: `Wrote:\n${indented(files)}\nTry it:\n${indented(steps)}` };
}
