import { DamageError } from '../../adapters/damage.js';
import { messageOf, UserError } from '../../adapters/user-error.js';
import type { Context } from '../context.js';
import { findRunning } from '../running.js';

/** Where the operator's token makes a gateway catch up with the database before it replies. */
export const REFRESH_PATH = '/api/flows/refresh';
const REFRESH_TIMEOUT_MS = 10_000;

/** A damaged database, or one of a newer release, stops the start. One that is away does not: it is tried again when it is needed. */
export async function checkDatabase(context: Context): Promise<void> {
  await (await context.database()).ready().catch((err: unknown) => {
    if (err instanceof UserError) throw err;
    context.logger.warn({ err }, 'The database does not answer');
  });
}

/** For a command that is nothing without the database. */
export async function requireDatabase(context: Context): Promise<void> {
  await (await context.database()).ready().catch((error: unknown) => {
    throw error instanceof DamageError ? error : new UserError(`The database cannot be used: ${messageOf(error)}`);
  });
}

/** What a process that shares a database with other machines must share with them too. */
export function warnOfUnsharedState({ config: { env, payloadKeys }, logger }: Context): void {
  if (!/^postgres/i.test(env.DATABASE_URL ?? '')) return;
  const unset = [
    ...(payloadKeys.length > 0 ? [] : ['RIFF_PAYLOAD_KEY']),
    ...['RIFF_BLOBS', 'RIFF_TOKEN'].filter((name) => !env[name]),
  ];
  if (unset.length > 0) logger.warn({ unset }, 'Without these variables, every process must share one data folder');
}

export async function warnOfUnservedNumbers(context: Context): Promise<void> {
  const served = new Set((await context.catalog()).flows().map(({ name }) => name));
  for (const flow of new Set(Object.values(context.config.numbers))) {
    if (!served.has(flow)) context.logger.warn({ flow }, 'riff.yaml gives a number to a flow that is not being served');
  }
}

/** So that a call made right after a publish gets the new version. Gateways elsewhere catch up within a second. */
export async function untilGatewaysKnow({ dataDir }: Context): Promise<void> {
  const signal = AbortSignal.timeout(REFRESH_TIMEOUT_MS);
  const refreshes = findRunning(dataDir).map(({ url, token }) =>
    fetch(`${url}${REFRESH_PATH}`, { method: 'POST', headers: { authorization: `Bearer ${token}` }, signal }),
  );
  await Promise.allSettled(refreshes);
}
