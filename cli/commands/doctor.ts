import { randomUUID } from 'node:crypto';
import { relative } from 'node:path';
import { DamageError, saysDiskIsFull } from '../../adapters/damage.js';
import type { Probe } from '../../adapters/models/types.js';
import { probeSpeech } from '../../adapters/speech/hosted.js';
import { installedTemporal } from '../../adapters/temporal/binary.js';
import { probeTemporal } from '../../adapters/temporal/client.js';
import { messageOf } from '../../adapters/user-error.js';
import type { Plan } from '../../engine/plan/plan.js';
import { findFlows, loadFlow } from '../../preflow/flow-files.js';
import { modelsInUse } from '../../preflow/models-in-use.js';
import { projectModels } from '../config.js';
import type { Context } from '../context.js';
import { checkFreeSpace, fullDisk } from '../disk.js';
import * as stored from '../doctor-storage.js';
import { modelSetup } from '../model-apis.js';
import { formatTable, type Report } from '../output.js';
import { withProgress } from '../progress.js';
import { damagedTemporal } from '../storage-checks.js';
import { externalTemporal } from '../temporal.js';

type Finding = Omit<Probe, 'name'>;

const ok = (detail: string): Finding => ({ status: 'ok', detail });
const off = (detail: string): Finding => ({ status: 'off', detail });

/** Node reports a refused connection to a name with several addresses as an error with no message of its own. */
const rawError = (error: unknown): string =>
  error instanceof AggregateError ? error.errors.map(messageOf).join('; ') : messageOf(error);

/** `fix` is for a service's own error. Damage brings its fix with it, and a full disk is behind whatever fails on it. */
async function tried(context: Context, name: string, fix: string, attempt: () => Promise<Finding>): Promise<Probe> {
  try {
    return { name, ...(await attempt()) };
  } catch (error) {
    const damage = error instanceof DamageError ? error : fullDisk(context.config);
    if (damage) return { name, status: 'failed', detail: damage.problem, fix: damage.fix };
    const advice = saysDiskIsFull(error) ? 'Its disk is full: free some space.' : fix;
    return { name, status: 'failed', detail: rawError(error), fix: advice };
  }
}

function temporal(context: Context): Promise<Probe> {
  const { env } = context.config;
  const fix = env.TEMPORAL_ADDRESS
    ? 'Check TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE, and the API key or TLS variables. Unset the address to use the embedded server.'
    : 'Read temporal/server.log in the data folder, or set TEMPORAL_ADDRESS to use another server.';
  return tried(context, 'Temporal', fix, async () => {
    const isExternal = externalTemporal(context.config) !== undefined;
    const damage = !isExternal && damagedTemporal(context.config);
    if (damage) throw damage;
    if (!isExternal && !installedTemporal(env))
      return off('The Temporal CLI is not installed yet. The first riff dev installs it.');
    const { settings, isEmbedded } = await context.temporal();
    await probeTemporal(settings);
    return ok(
      isEmbedded
        ? 'The embedded server answers, and its file is whole.'
        : `${settings.address} answers, namespace ${settings.namespace}.`,
    );
  });
}

const database = (context: Context) =>
  tried(
    context,
    'Database',
    'Check that the server runs and that DATABASE_URL is right, or unset it to use SQLite.',
    async () => ok(await stored.checkDatabase(context)),
  );

const blobStore = (context: Context) =>
  tried(context, 'Blob store', 'Check RIFF_BLOBS, its credentials and permissions, and the free space.', async () => {
    const [blobs, key] = [await context.blobs(), `doctor-${randomUUID()}`];
    await blobs.put(key, key);
    const read = await blobs.get(key).finally(() => blobs.delete(key));
    if (read?.toString() !== key) throw new Error('What was read back differs from what was written.');
    return ok(`${context.config.env.RIFF_BLOBS || context.dataDir} can be written and read.`);
  });

/** The flows that were named, else those in the project's folder, and the published ones. */
async function plansInUse(context: Context, paths: string[]): Promise<Plan[]> {
  const options = { models: projectModels(context.config), checkTools: false };
  const files = (paths.length > 0 ? paths : context.config.file ? [context.config.projectDir] : []).flatMap((path) =>
    findFlows(path),
  );
  const drafts = await Promise.all(files.map((file) => loadFlow(file, options)));
  const published = async () => {
    const [releases, versions] = [await context.releases(), await context.versions()];
    return Promise.all((await releases.current()).map(({ version }) => versions.planOf(version)));
  };
  // A store that fails has a line of its own.
  return [...drafts.flatMap(({ plan }) => plan ?? []), ...(await published().catch(() => []))];
}

async function languageModels(context: Context, paths: string[]): Promise<Probe[]> {
  const used = (await plansInUse(context, paths)).flatMap(modelsInUse).map(({ model }) => model);
  const addresses = new Set([...Object.values(projectModels(context.config)), ...used]);
  const models = await context.models();
  return Promise.all([...addresses].map((address) => models.probe(address)));
}

function settings({ config: { file, recording, payloadKeys } }: Context): Probe[] {
  const except =
    typeof recording === 'object' && recording.except.length > 0 ? `, except for ${recording.except.join(', ')}` : '';
  const olderKeys = `Older keys that can still be read: ${payloadKeys.length - 1}.`;
  return Object.entries({
    Recording: recording ? ok(`On${except}. Callers may have to be told.`) : off('Off: no audio of any call is kept.'),
    Encryption:
      payloadKeys.length > 0
        ? ok(`Payloads are encrypted. ${olderKeys}`)
        : off('No RIFF_PAYLOAD_KEY, so Temporal holds plain JSON.'),
    'riff.yaml': file ? ok(`${relative('.', file)} is valid.`) : off('There is none, so the defaults apply.'),
  }).map(([name, finding]) => ({ name, ...finding }));
}

/** The services that hold data, and then the data, as far as they can give it. */
async function storage(context: Context, acceptLostKeys: boolean): Promise<Probe[]> {
  const [server, tables, blobs] = await Promise.all([temporal(context), database(context), blobStore(context)]);
  async function check(name: string, needs: Probe[], work: (context: Context) => Promise<string>): Promise<Probe> {
    const lacking = needs.find(({ status }) => status !== 'ok');
    if (lacking) return { name, status: 'off', detail: `Not checked without: ${lacking.name}.` };
    return tried(context, name, 'Check the lines above, then try again.', async () => ok(await work(context)));
  }
  const [space, keys, actions, archives, versions] = await Promise.all([
    check('Free space', [], async ({ config }) => checkFreeSpace(config)),
    check('Keys', [tables, blobs], () =>
      stored.checkKeys(context, { acceptLostKeys, askTemporal: server.status === 'ok' }),
    ),
    check('Promises', [server, tables], stored.checkActions),
    check('Archives', [tables, blobs], stored.checkArchives),
    check('Versions', [tables, blobs], stored.checkVersions),
  ]);
  const clips = await check('Clips', [tables, blobs, versions], stored.checkClips);
  return [server, tables, blobs, space, keys, actions, archives, versions, clips];
}

/** Tries every configured service at once. */
export async function run(context: Context, paths: string[], { acceptLostKeys = false }): Promise<Report> {
  const { config } = context;
  const probes = await withProgress('Trying each service', () =>
    Promise.all([
      storage(context, acceptLostKeys),
      probeSpeech(modelSetup(config, config.env)),
      languageModels(context, paths),
      context.telephony().then((telephony) => telephony.probe()),
    ]),
  );
  const checks = [...probes.flat(), ...settings(context)];
  const failed = checks.some(({ status }) => status === 'failed');
  const rows = checks.flatMap(({ status, name, detail, fix }) => [
    [status === 'failed' ? 'FAILED' : status, name, detail],
    ...(fix ? [['', '', `Fix: ${fix}`]] : []),
  ]);
  return { json: { ok: !failed, checks }, text: formatTable(rows), failed };
}
