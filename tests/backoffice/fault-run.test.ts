import { expect, test } from 'vitest';
import { faultRun } from './fault-run.js';

test('no promise is lost or doubled when the worker and Temporal are killed', { timeout: 600_000 }, async () => {
  expect(await faultRun({ promises: 9, kills: 2 })).toMatchObject({
    promised: 9,
    lost: 0,
    doubled: 0,
    workerKills: 1,
    temporalKills: 1,
  });
});
