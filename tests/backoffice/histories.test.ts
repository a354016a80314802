import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replayRecord } from '../../adapters/temporal/replay.js';

const FOLDER = 'tests/histories/actions';
const read = (file: string) => readFileSync(join(FOLDER, file), 'utf8');

test.for(readdirSync(FOLDER))("%s replays under today's code", async (file) => {
  await expect(replayRecord(read(file))).resolves.toBeUndefined();
});

test('a waiting action that the code would not have made is refused', async () => {
  const changed = read('waiting-for-staff.history.json').replace('"name":"readOrder"', '"name":"somethingElse"');
  await expect(replayRecord(changed)).rejects.toThrow(/nondeterminism/i);
});
