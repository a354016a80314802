import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { projectFolder } from '../support/project-folder.js';
import { riff } from '../support/riff.js';
import { sharedTemporal } from '../support/temporal.js';

const blocks = [...readFileSync('docs/tutorial.md', 'utf8').matchAll(/```(\w+)\n(?:(?:#|\/\/) (\S+)\n)?(.*?)```/gs)];

/** One side of a diff: its lines but for those marked `without`. */
const side = (diff: string, without: string) => diff.replace(new RegExp(`^\\${without}.*\n|^.`, 'gm'), '');

const argumentsOf = (command: string) =>
  [...command.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);

test("the tutorial's files and commands, in order, give what it shows and end in a published flow", async () => {
  const [cwd, temporal] = await Promise.all([projectFolder(), sharedTemporal()]);
  onTestFinished(temporal.stop);
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  rmSync(join(cwd, 'riff.yaml'));
  const read = (file: string) => readFileSync(join(cwd, file), 'utf8');
  const ran: string[] = [];
  for (const [, language, file, text] of blocks) {
    if (language === 'diff') {
      expect(read(file)).toContain(side(text, '+'));
      writeFileSync(join(cwd, file), read(file).replace(side(text, '+'), side(text, '-')));
    } else if (file) writeFileSync(join(cwd, file), text);
    else if (language === 'yaml') expect(read('flow.yaml')).toContain(text);
    else if (language === 'console') {
      for (const run of text.split('$ npx riff ').slice(1)) {
        const [command, ...shown] = run.trimEnd().split('\n');
        const { status, stdout, stderr } = await riff(argumentsOf(command), { cwd, env: temporal.env });
        expect(status, `riff ${command}\n${stdout}${stderr}`).toBe(0);
        for (const line of shown) expect(stdout).toContain(line);
        ran.push(argumentsOf(command)[0]);
      }
    }
  }
  expect([...new Set(ran)]).toEqual(['init', 'check', 'sim', 'scenario', 'publish', 'versions']);
}, 240_000);
