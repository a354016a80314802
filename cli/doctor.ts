import { randomUUID } from 'node:crypto';
import { relative } from 'node:path';
import { modelsInUse } from '../adapters/catalog/models-in-use.js';
import { findFlows, loadFlow } from '../adapters/flow-files.js';
import type { Probe } from '../adapters/models/types.js';
import { probeSpeech } from '../adapters/speech/probe.js';
import { probeTelephony } from '../adapters/telnyx/probe.js';
import { installedTemporal } from '../adapters/temporal/binary.js';
import { probeTemporal } from '../adapters/temporal/client.js';
import { messageOf } from '../adapters/user-error.js';
import type { Plan } from '../engine/plan.js';
import type { Context } from './context.js';
import { projectModels } from './preflow.js';
import { externalTemporal } from './temporal.js';

type Finding = Omit<Probe, 'name'>;

const ok = (detail: string): Finding => ({ status: 'ok', detail });

/** Node reports a refused connection to a name with several addresses as an error with no message of its own. */
const rawError = (error: unknown): string =>
  error instanceof AggregateError ? error.errors.map(messageOf).join('; ') : messageOf(error);

async function tried(name: string, fix: string, attempt: () => Promise<Finding>): Promise<Probe> {
  try {
    return { name, ...(await attempt()) };
  } catch (error) {
    return { name, status: 'failed', detail: rawError(error), fix };
  }
}

function temporal(context: Context): Promise<Probe> {
  const { env } = context.config;
  const fix = env.TEMPORAL_ADDRESS
    ? 'Check TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE, and the API key or TLS variables. Unset the address to use the embedded server.'
    : 'Install the Temporal CLI, or set TEMPORAL_ADDRESS.';
  return tried('Temporal', fix, async () => {
    if (!externalTemporal(context.config) && !installedTemporal(env)) {
      return { status: 'off', detail: 'The Temporal CLI is not installed yet. The first riff dev installs it.' };
    }
    const { settings, isEmbedded } = await context.temporal();
    await probeTemporal(settings);
    return ok(
      isEmbedded ? 'The embedded server answers.' : `${settings.address} answers, namespace ${settings.namespace}.`,
    );
  });
}

const database = (context: Context) =>
  tried(
    'Database',
    'Check that the server runs and that DATABASE_URL is right, or unset it to use SQLite.',
    async () => {
      const published = await (await context.releases()).current();
      const kind = (await context.database()).dialect === 'postgres' ? 'PostgreSQL' : 'SQLite';
      return ok(`${kind} answers. Published flows: ${published.map(({ flow }) => flow).join(', ') || 'none'}.`);
    },
  );

const blobStore = (context: Context) =>
  tried('Blob store', 'Check RIFF_BLOBS, its credentials and permissions, and the free space.', async () => {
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
  return [
    recording
      ? { name: 'Recording', ...ok(`On${except}. Callers may have to be told.`) }
      : { name: 'Recording', status: 'off', detail: 'Off: no audio of any call is kept.' },
    payloadKeys.length > 0
      ? {
          name: 'Encryption',
          ...ok(`Payloads are encrypted. Older keys that can still be read: ${payloadKeys.length - 1}.`),
        }
      : { name: 'Encryption', status: 'off', detail: 'No RIFF_PAYLOAD_KEY, so Temporal holds plain JSON.' },
    file
      ? { name: 'riff.yaml', ...ok(`${relative('.', file)} is valid.`) }
      : { name: 'riff.yaml', status: 'off', detail: 'There is none, so the defaults apply.' },
  ];
}

/** Tries every configured service at once. */
export async function examine(context: Context, paths: string[]): Promise<Probe[]> {
  const { config } = context;
  const probes = await Promise.all([
    temporal(context),
    database(context),
    blobStore(context),
    probeSpeech(config, config.env),
    languageModels(context, paths),
    probeTelephony(config.telephony),
  ]);
  return [...probes.flat(), ...settings(context)];
}
