import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../support/calls.js';
import { Caller } from './caller.js';
import type { Deployment } from './deployment.js';
import type { Fault } from './faults.js';

export interface TrialSize {
  calls: number;
  outageMs: number;
  /** How long the calls run before the fault, and again after it. */
  marginMs: number;
}

const RING_EVERY_MS = 100;

/** Compares what each caller was told with what the backend got. A retry under the same key is the same job. */
function auditJobs({ requests }: Deployment['backend'], callers: Caller[]) {
  const tally = { jobs: 0, lost: 0, doubled: 0, losses: [] };
  for (const { handset, turns } of callers) {
    const told = (prompt) => turns.filter(({ heard }) => heard[prompt] !== undefined).length;
    for (const [url, owed] of [
      ['/save', told('saved')],
      ['/promise', told('promised')],
      ['/closing', 1],
    ] as const) {
      const own = requests.filter((request) => request.url === url && request.json.call === handset.id);
      const [done, keys] = [new Set(own.map(({ json }) => json.lap)).size, new Set(own.map(({ key }) => key)).size];
      tally.jobs += done;
      tally.lost += Math.max(0, owed - done);
      if (owed > done) tally.losses.push({ call: handset.id, url, owed, done, turns });
      tally.doubled += keys - done;
    }
  }
  return tally;
}

async function buildsThatStepped({ cluster }: Deployment, id: string): Promise<string[]> {
  const { events } = await cluster.client.workflow.getHandle(`call-${id}`).fetchHistory();
  return [
    ...new Set(events.flatMap((event) => event.workflowTaskCompletedEventAttributes?.deploymentVersion.buildId ?? [])),
  ];
}

/** Half the calls are phones, and half of those are on a carrier that does not reconnect a stream by itself. */
const ring = ({ telnyx, urls }: Deployment, number: number) =>
  number % 2 === 0 ? Caller.inBrowser(urls, number / 2) : Caller.onPhone(telnyx, number % 8 < 4);

/** Brings calls up, strikes, lets the callers finish, and waits for all the work that they left. */
export async function runTrial(deployment: Deployment, faults: Fault[], { calls, outageMs, marginMs }: TrialSize) {
  const callers: Caller[] = [];
  const running: Promise<boolean>[] = [];
  async function bringUp(count: number) {
    for (const last = callers.length + count; callers.length < last; await sleep(RING_EVERY_MS)) {
      const number = callers.length;
      callers.push(await ring(deployment, number));
      running.push(callers[number].run(number));
    }
  }
  function turnOver() {
    const half = callers.slice(0, Math.floor(calls / 2));
    for (const caller of half) caller.finishing = true;
    return bringUp(half.length);
  }
  await bringUp(calls);
  await eventually(() =>
    Promise.all(
      callers.map(({ handset }) => deployment.cluster.client.workflow.getHandle(`call-${handset.id}`).describe()),
    ),
  );
  await sleep(marginMs);
  const struckAt = performance.now();
  for (const fault of faults) await fault.strike(deployment, outageMs, turnOver).then(() => sleep(marginMs));
  const calmAt = performance.now();
  for (const caller of callers) caller.finishing = true;
  const dropped = (await Promise.all(running)).filter((finished) => !finished).length;
  await eventually(() => {
    if (auditJobs(deployment.backend, callers).lost > 0) throw new Error('Some work is not done yet.');
  }).catch(() => {});

  const turns = callers
    .flatMap((caller) => caller.turns)
    .filter(({ key, pressedAt, heard }) => key && pressedAt < calmAt && (heard.menu ?? calmAt) >= struckAt);
  const worst = (values: number[]) => (values.length > 0 ? Math.max(...values) : undefined);
  const resumed = (transport) =>
    worst(
      callers.flatMap((caller) =>
        caller.transport === transport ? caller.resumedAt.slice(0, 1).map((at) => at - struckAt) : [],
      ),
    );
  const builds = await Promise.all(callers.map(({ handset }) => buildsThatStepped(deployment, handset.id)));
  return {
    dropped,
    builds: new Set(builds.flat()).size,
    mixed: builds.filter((own) => own.length > 1).length,
    ...auditJobs(deployment.backend, callers),
    moved: callers.filter(({ resumedAt }) => resumedAt.length > 0).length,
    refused: turns.filter(({ heard }) => heard.sorry !== undefined).length,
    silenceMs: worst(turns.map(({ silenceMs }) => silenceMs)),
    menuSilenceMs: worst(turns.filter(({ key }) => key === '1').map(({ silenceMs }) => silenceMs)),
    doMs: worst(turns.flatMap(({ heard, pressedAt }) => (heard.saved === undefined ? [] : [heard.saved - pressedAt]))),
    resumedMs: { browser: resumed('browser'), phone: resumed('phone') },
  };
}
