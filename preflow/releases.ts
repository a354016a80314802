import { hash } from 'node:crypto';
import type { Release, ReleaseStore } from '../adapters/database/releases.js';
import { UserError } from '../adapters/user-error.js';

async function append(store: ReleaseStore, release: Release): Promise<Release> {
  if (await store.append(release)) return release;
  throw new UserError(`Someone else changed the release of ${release.flow} just now. Look at it, then try again.`);
}

/** Makes a stored, prepared version answer new calls: all of them, or with `share` that part of the callers. */
export async function release(store: ReleaseStore, flow: string, version: string, share = 1): Promise<Release> {
  const history = await store.history(flow);
  const [latest] = history;
  const next = { flow, number: (latest?.number ?? 0) + 1, at: Date.now() };
  if (latest?.version === version && !latest.canary) {
    // Recorded again, so that it takes over from a draft; what a rollback goes back to stays the same.
    return append(store, { ...latest, ...next, action: 'publish' });
  }
  // A canary is a trial on top of a release, so going back from it, or from its end, reaches that release.
  const previous = latest?.canary ? latest.previous : latest?.number;
  if (share >= 1 || latest?.version === version) {
    const isCanaryCalledOff = latest?.version === version;
    const earlier = isCanaryCalledOff ? history.find(({ number }) => number === previous) : undefined;
    return append(store, { ...next, action: 'publish', version, previous: earlier ? earlier.previous : previous });
  }
  if (!latest) throw new UserError(`${flow} has no published version to share its callers with. Publish one first.`);
  return append(store, { ...next, action: 'canary', version: latest.version, canary: { version, share }, previous });
}

/** Undoes the latest publish or canary. Doing it again goes further back. */
export async function rollBack(store: ReleaseStore, flow: string): Promise<{ from: Release; to: Release }> {
  const history = await store.history(flow);
  const [from] = history;
  if (!from) {
    const published = (await store.current()).map((current) => current.flow).join(', ');
    throw new UserError(`No flow named "${flow}" has been published.${published && ` Published: ${published}.`}`);
  }
  const target = history.find((candidate) => candidate.number === from.previous);
  if (!target) throw new UserError(`${flow} is at its first published version, ${from.version}: nothing came before.`);
  const to = await append(store, { ...target, number: from.number + 1, action: 'rollback', at: Date.now() });
  return { from, to };
}

/** A caller keeps their side for as long as one canary runs, and raising its share moves no one back. */
export function versionFor({ version, canary }: Pick<Release, 'version' | 'canary'>, caller?: string | null): string {
  if (!canary) return version;
  const position = caller
    ? hash('sha256', `${canary.version}\n${caller}`, 'buffer').readUInt32BE(0) / 2 ** 32
    : Math.random();
  return position < canary.share ? canary.version : version;
}
