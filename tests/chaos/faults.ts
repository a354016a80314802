import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Deployment } from './deployment.js';

export interface Fault {
  /** Runs before the calls come up. */
  prepare?(deployment: Deployment): Promise<unknown>;
  strike(deployment: Deployment, outageMs: number): Promise<unknown>;
  /** Runs once the calls are over, so that a process that is starting takes no CPU from them. */
  repair?(deployment: Deployment): Promise<unknown>;
}

export const FAULTS: Record<string, Fault> = {
  none: { strike: (_deployment, outageMs) => sleep(outageMs / 2) },
  'kill-worker': { strike: ({ stopWorker }) => stopWorker('SIGKILL'), repair: ({ addWorker }) => addWorker() },
  'kill-gateway': { strike: ({ stopGateway }) => stopGateway('SIGKILL'), repair: ({ addGateway }) => addGateway() },
  'kill-temporal': {
    async strike({ cluster: { temporal } }, outageMs) {
      await temporal.kill();
      await sleep(outageMs).then(temporal.restart);
    },
  },
  'freeze-temporal': {
    async strike({ cluster: { temporal } }, outageMs) {
      temporal.freeze();
      await sleep(outageMs).then(temporal.thaw);
    },
  },
  'stop-database': {
    async strike({ postgres }, outageMs) {
      await postgres.pause();
      await sleep(outageMs).then(postgres.resume);
    },
  },
  // A file stands where the folder was, so every write fails, as on a full or missing disk.
  'remove-recordings': {
    async strike({ cluster: { dataDir } }, outageMs) {
      const folder = join(dataDir, 'calls');
      mkdirSync(folder, { recursive: true });
      renameSync(folder, `${folder}-removed-${Date.now()}`);
      writeFileSync(folder, '');
      await sleep(outageMs);
      rmSync(folder);
    },
  },
  // As where new processes start on other machines, and take no CPU from the calls.
  'roll-everything': {
    async prepare({ addWorker, addSpareGateway }) {
      for (const _each of [1, 2]) await addWorker().then(addSpareGateway);
    },
    async strike({ stopWorker, addGateway, stopGateway }, outageMs) {
      for (const _each of [1, 2]) await stopWorker('SIGTERM').then(() => sleep(outageMs / 4));
      for (const _each of [1, 2]) await addGateway().then(() => stopGateway('SIGTERM'));
    },
  },
  'roll-starved': {
    async strike({ addWorker, stopWorker, addGateway, stopGateway }) {
      for (const _each of [1, 2]) await addWorker().then(() => stopWorker('SIGTERM'));
      for (const _each of [1, 2]) await addGateway().then(() => stopGateway('SIGTERM'));
    },
  },
};
