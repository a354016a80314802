import { existsSync, rmSync } from 'node:fs';
import { DamageError } from '../adapters/damage.js';
import { findings } from '../adapters/database/findings.js';
import { keyIdOf } from '../adapters/keyring.js';
import type { Logger } from '../adapters/logger.js';
import { isEmptyFile, secretFile } from '../adapters/secret-file.js';
import { probeTemporal } from '../adapters/temporal/client.js';
import { openVault, vaultKeyFile } from '../adapters/vault.js';
import type { Storage } from '../postflow/archive/files.js';
import { type KeyNeed, neededByArchives, neededByRetries, neededByWorkflows } from '../postflow/storage/keys-needed.js';
import type { Config } from './config.js';
import { countOf } from './output.js';
import type { Temporal } from './temporal.js';

interface Context {
  config: Config;
  logger: Logger;
  storage(): Promise<Storage>;
  temporal(): Promise<Temporal>;
}

const FILE = 'vault.key';
const VARIABLE = 'RIFF_PAYLOAD_KEY';
/** For data that has never been checked, when no key is known to have gone. */
const WORKFLOWS_SAMPLED = 500;

/** By id, where each of this process's keys is kept. */
function keysHeld({ dataDir, payloadKeys }: Config): Record<string, string> {
  const file = vaultKeyFile(dataDir);
  return Object.fromEntries([
    ...(existsSync(file) && !isEmptyFile(file) ? [[keyIdOf(secretFile(file), 'vault'), FILE]] : []),
    ...payloadKeys.flatMap((key) => [keyIdOf(key, 'vault'), keyIdOf(key, 'payloads')].map((id) => [id, VARIABLE])),
  ]);
}

type KeyReview = Awaited<ReturnType<typeof reviewKeys>>;

/** Searches the stored data only if a key has gone since the last start, if it has never been searched, or if asked. */
export async function reviewKeys(context: Context, { always = false, askTemporal = true } = {}) {
  const { config } = context;
  const storage = await context.storage();
  const store = findings(storage.database);
  const before = await store.get('keys');
  const held = keysHeld(config);
  // Where each key that has been in use, and is now gone, was kept.
  const gone = Object.fromEntries(Object.entries(before?.known ?? {}).filter(([id]) => !held[id]));
  const isAnyGone = Object.keys(gone).length > 0;
  /** Notes the keys that this process has as the ones in use, and these as lost for good. */
  async function record(lost: string[] = []): Promise<void> {
    // Beside a payload key the file seals nothing new, so once it has been found unneeded, other machines may lack it.
    const isRetired = (id: string) => config.payloadKeys.length > 0 && before && !before.known[id];
    const inUse = Object.entries(keysHeld(config)).filter(([id, source]) => source !== FILE || !isRetired(id));
    const after = { known: Object.fromEntries(inUse), lost: [...(before?.lost ?? []), ...lost] };
    if (JSON.stringify(after) !== JSON.stringify(before)) await store.set('keys', after);
  }
  if (before && !isAnyGone && !always) return { needs: [], gone, sawWorkflows: true, record };

  const ofWorkflows = async () => {
    const temporal = await context.temporal();
    await probeTemporal(temporal.settings);
    return neededByWorkflows(temporal, config.payloadKeys, isAnyGone ? Number.POSITIVE_INFINITY : WORKFLOWS_SAMPLED);
  };
  const open = askTemporal ? await ofWorkflows().catch(() => undefined) : undefined;
  // A payload key is rotated on purpose, and archives outlive it. Nobody deletes the key file on purpose.
  const isFileInQuestion = config.payloadKeys.length === 0 && (!before || Object.values(gone).includes(FILE));
  const archived = isFileInQuestion ? await neededByArchives(storage) : [];
  // What needs a key that this process lacks. If Temporal did not answer, waiting actions are not among it.
  const needs = [...(open ?? []), ...(await neededByRetries(storage)), ...archived].filter(
    ({ keyId, by }) =>
      !held[keyId] && !before?.lost.includes(keyId) && (by !== 'archive' || !before || gone[keyId] === FILE),
  );
  return { needs, gone, sawWorkflows: open !== undefined, record };
}

const NEEDERS: Record<KeyNeed['by'], [string, string]> = {
  workflow: ['call or promise in progress', 'calls or promises in progress'],
  retry: ['failed action that staff can retry', 'failed actions that staff can retry'],
  archive: ['archived call', 'archived calls'],
};

/** Why this process must not start, if it must not. */
export function keyProblem({ dataDir }: Config, { needs, gone, sawWorkflows }: KeyReview): DamageError | undefined {
  const sources = needs.map(({ keyId, isPayload }) => gone[keyId] ?? (isPayload ? VARIABLE : undefined));
  const [source] = needs.length > 0 ? sources : Object.values(gone);
  if (needs.length === 0 && (sawWorkflows || !source)) return undefined;
  const file = vaultKeyFile(dataDir);
  const fault = isEmptyFile(file) ? 'is empty' : existsSync(file) ? 'is not the key that was in use' : 'is missing';
  const what = source === VARIABLE ? `${VARIABLE} lacks a key that was in use.` : `${file} ${fault}.`;
  const needers = Object.entries(NEEDERS).flatMap(([kind, names]) => {
    const { length } = needs.filter(({ by }) => by === kind);
    return length > 0 ? [countOf(length, ...names)] : [];
  });
  const why =
    needs.length > 0
      ? `Stored data needs it: ${needers.join(', ')}.`
      : 'Temporal does not answer, so Riff cannot tell whether waiting promises need it.';
  const restore = {
    [VARIABLE]: `Put the old key back in ${VARIABLE}, after the newest and a comma.`,
    [FILE]: 'Restore the file from a backup, or from the machine that has it.',
  }[source ?? ''];
  return new DamageError(
    `${what} ${why}`,
    `${restore ?? `Restore the file from a backup or, if the key was in ${VARIABLE}, put it back there.`} If it is lost for good, "riff doctor --accept-lost-keys" lets Riff start without that data.`,
  );
}

/** Rejects if stored data needs a key that this process lacks. A new key file is made only once that is known. */
export async function requireKeys(context: Context): Promise<void> {
  const { config, logger } = context;
  const review = await reviewKeys(context).catch((err: unknown) => {
    if (err instanceof DamageError) throw err;
    // A gateway answers menus while a store is away. The key that was in use stays on record for the next start.
    logger.warn({ err }, 'Could not check that no stored data needs another key');
  });
  const problem = review && keyProblem(config, review);
  if (problem) throw problem;
  if (Object.values(review?.gone ?? {}).includes(FILE))
    logger.warn(`${FILE} has gone or changed. No stored data needed it`);
  if (review && isEmptyFile(vaultKeyFile(config.dataDir))) rmSync(vaultKeyFile(config.dataDir), { force: true });
  openVault(config.dataDir, config.payloadKeys);
  if (review?.sawWorkflows) await review.record();
}
