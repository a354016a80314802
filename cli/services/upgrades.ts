import { setTimeout as sleep } from 'node:timers/promises';
import { callStore } from '../../adapters/database/calls.js';
import { Peers } from '../../adapters/peers.js';
import { abandonedCalls } from '../../adapters/temporal/abandoned-calls.js';
import { currentBuild, makeCurrent, runsOf, untilRegistered } from '../../adapters/temporal/builds.js';
import type { RunningWorkers } from '../../adapters/temporal/worker.js';
import { idIn } from '../../workflows/names.js';
import type { Context } from '../context.js';

const REPORT_EVERY_MS = 1000;
const SWEEP_EVERY_MS = 10_000;
/** Longer than workers take to find a server that has restarted. */
const WORKERLESS_MS = 15_000;
/** How long a build stays for a call that has ended, if archives are behind. */
const ARCHIVE_WAIT_MS = 60_000;

export async function openPeers(context: Context, role: 'gateway' | 'worker'): Promise<Peers> {
  const [database, { version }] = await Promise.all([context.database(), context.temporal()]);
  const peers = new Peers(database, role, version.buildId);
  context.defer(() => peers.leave());
  return peers;
}

/** Reports this process to the others until the context closes. */
export async function keepReporting(context: Context, peers: Peers, isReady: () => boolean): Promise<void> {
  await peers.reportNow(isReady());
  const report = () => peers.report(isReady());
  context.repeat(report, REPORT_EVERY_MS, 'Could not learn which other processes run');
}

/**
 * A callback's stream must find a gateway of its own build, so gateways choose which build gets callbacks: that of
 * the last to become ready, or any ready one once that build has none.
 */
export async function attractCallbacks(context: Context, peers: Peers, isReady: () => boolean): Promise<void> {
  const { client, queues, version } = await context.temporal();
  let settledFor: string | undefined;
  async function attract(): Promise<void> {
    const builds = peers.readyBuilds('gateway');
    if (!isReady() || settledFor === String(builds)) return;
    const current = await currentBuild(client, queues);
    const isServed = settledFor !== undefined && builds.some((build) => build === current);
    if (current !== version.buildId && !isServed) await makeCurrent(client, version);
    settledFor = String(builds);
  }
  context.repeat(attract, REPORT_EVERY_MS, "Could not send callbacks to this gateway's build");
}

export async function endAbandonedCalls(context: Context): Promise<void> {
  const { logger } = context;
  const { client, queues, version, isEmbedded } = await context.temporal();
  const sweep = abandonedCalls({ client, queues, buildId: version.buildId, graceMs: isEmbedded ? 0 : WORKERLESS_MS });
  async function endThem(): Promise<void> {
    for (const workflow of await sweep()) logger.warn({ workflow }, 'A call was ended, because its build is gone');
  }
  context.repeat(endThem, SWEEP_EVERY_MS, 'Could not look for calls whose build is gone');
}

/** A build's work on a call ends with its archive. */
async function hasUnfinishedCalls(context: Context): Promise<boolean> {
  const [{ client, version }, database] = await Promise.all([context.temporal(), context.database()]);
  for await (const { status, workflowId } of runsOf(client, version, new Date(Date.now() - ARCHIVE_WAIT_MS))) {
    if (status.name === 'RUNNING') return true;
    if ((await callStore(database).get(idIn(workflowId)))?.outcome === null) return true;
  }
  return false;
}

/** Whether this worker is the last that its build's calls have. If nobody can tell, it is. */
async function isNeeded(context: Context, peers: Peers): Promise<boolean> {
  if (peers.readyBuilds('worker').includes(peers.build)) return false;
  return peers.alive('gateway') || hasUnfinishedCalls(context).catch(() => true);
}

/** Announces a worker for live calls. The function that it returns resolves when no call of its build needs it. */
export async function serveBuild(context: Context, workers: RunningWorkers): Promise<() => Promise<void>> {
  const { client, queues, version } = await context.temporal();
  await untilRegistered(client, version);
  const peers = await openPeers(context, 'worker');
  let isReady = true;
  await keepReporting(context, peers, () => isReady);
  return async function drain() {
    isReady = false;
    await peers.reportNow(false);
    if (!peers.isUpgrading('worker') || !(await isNeeded(context, peers))) return;
    context.logger.info({ build: peers.build }, "Staying until this build's gateways and calls have finished");
    workers.keepOnly(queues.live);
    while (await isNeeded(context, peers)) await sleep(REPORT_EVERY_MS);
  };
}
