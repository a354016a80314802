import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { silentLogger } from '../../adapters/logger.js';
import { findScenarios, readScenario } from '../../simulator/scenarios/file.js';
import { failuresOf, qualityOf } from '../../simulator/scenarios/reports.js';
import { runScenario } from '../../simulator/scenarios/run.js';

const here = import.meta.dirname;
const files = findScenarios(here).map((file) => relative(here, file));

async function run(file: string, changes = {}) {
  return qualityOf(
    await runScenario({ ...(await readScenario(join(here, file))), ...changes }, { logger: silentLogger }),
  );
}

describe.each(files)('%s', (file) => {
  test('passes', async () => expect(failuresOf(await run(file))).toEqual([]));

  test('holds only phone numbers that are reserved for fiction', () => {
    const numbers = readFileSync(join(here, file), 'utf8').match(/\d{10,}/g) ?? [];
    expect(numbers.filter((number) => !/55501\d\d$/.test(number))).toEqual([]);
  });
});

test.each([
  [
    'updates_wrong_request',
    /Step 4: Pick, read and update the first\n {2}Expected: .*sink\]\.notes is \["it drips faster now"\]\n {2}Actual: {3}\[\]/,
  ],
  ['drops_from_list', /Step 3: List and hear both\n {2}Expected: spoken contains .*kitchen sink.*\n {2}Actual: /],
])('the main scenario fails when the backend %s', async (fault, failure) => {
  const quality = await run('two-requests.yaml', { seed: { fault } });
  expect(quality.passed).toBe(false);
  expect(failuresOf(quality).join('\n')).toMatch(failure);
});
