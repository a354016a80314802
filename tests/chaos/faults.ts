import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Deployment } from './deployment.js';

export interface Fault {
  /** Runs before the calls come up. */
  prepare?(deployment: Deployment): Promise<unknown>;
  /** `turnOver` has half of the callers finish, and as many new ones ring. */
  strike(deployment: Deployment, outageMs: number, turnOver: () => Promise<void>): Promise<unknown>;
  /** The longest that a caller may wait for any sound. */
  silenceMs?: number;
  /** Runs once the calls are over, so that a process that is starting takes no CPU from them. */
  repair?(deployment: Deployment): Promise<unknown>;
}

/** As where new processes start on other machines, and take no CPU from the calls. */
async function startReplacements({ addWorker, addSpareGateway }: Deployment): Promise<void> {
  for (const _each of [1, 2]) await addWorker().then(addSpareGateway);
}

/** The exits of the old build's processes, which outlast their calls. */
const leaving: Promise<unknown>[] = [];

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
  // No process stops. Each call that ends starts its promises, its archive and its transcript.
  'mass-hangup': { strike: (_deployment, _outageMs, turnOver) => turnOver() },
  'roll-gateways': {
    prepare: ({ addSpareGateway }) => addSpareGateway().then(addSpareGateway),
    async strike({ addGateway, stopGateway }) {
      for (const _each of [1, 2]) await addGateway().then(() => stopGateway('SIGTERM'));
    },
    silenceMs: 1500,
  },
  'roll-everything': {
    prepare: startReplacements,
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
  // Every old process is told to stop while it has calls. Last, since the deployment is then of the next build.
  'roll-build': {
    prepare(deployment) {
      deployment.switchToNextBuild();
      return startReplacements(deployment);
    },
    async strike({ stopWorker, addGateway, stopGateway }, outageMs, turnOver) {
      for (const _each of [1, 2]) {
        await addGateway();
        leaving.push(stopGateway('SIGTERM'), stopWorker('SIGTERM'));
        await sleep(outageMs / 4);
      }
      await turnOver();
    },
    repair: () => Promise.all(leaving),
  },
};
