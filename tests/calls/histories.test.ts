import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replayRecord } from '../../adapters/temporal/replay.js';
import { fold } from '../../engine/fold.js';

const FOLDER = 'tests/histories/calls';
const names = readdirSync(FOLDER).flatMap((file) => /^(.+)\.history\.json$/.exec(file)?.[1] ?? []);
const read = (file: string) => readFileSync(join(FOLDER, file), 'utf8');

test.for(names)('the history %s replays, and gives the trace that it gave when it was recorded', async (name) => {
  const record = await replayRecord(read(`${name}.history.json`));
  const recorded = read(`${name}.trace.jsonl`).trim().split('\n');
  expect(fold(record).events).toEqual(recorded.map((line) => JSON.parse(line)));
});

test('a history that the code would not have made is refused', async () => {
  const changed = read('menu-and-tool.history.json').replace('"name":"runTool"', '"name":"somethingElse"');
  await expect(replayRecord(changed)).rejects.toThrow(/nondeterminism/i);
});
