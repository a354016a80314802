import { expect, onTestFinished, test } from 'vitest';
import { deploy } from './deployment.js';
import { FAULTS } from './faults.js';
import { runTrial } from './trial.js';

test('phone and browser calls outlive a killed worker, gateway and Temporal server, and no job is lost or doubled', {
  timeout: 300_000,
}, async () => {
  const deployment = await deploy();
  onTestFinished(deployment.stop);
  const faults = ['kill-worker', 'kill-gateway', 'kill-temporal'].map((name) => FAULTS[name]);
  const trial = await runTrial(deployment, faults, { calls: 8, outageMs: 1000, marginMs: 3000 });
  expect(trial).toMatchObject({ dropped: 0, lost: 0, doubled: 0 });
  expect(trial.moved).toBeGreaterThan(0);
  expect(trial.jobs).toBeGreaterThan(8);
});
