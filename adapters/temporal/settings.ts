import { accessSync, constants } from 'node:fs';
import { type ClientConnectConfig, loadClientConnectConfig } from '@temporalio/envconfig';
import { messageOf, UserError } from '../user-error.js';

export interface TemporalSettings extends Pick<ClientConnectConfig['connectionOptions'], 'tls' | 'metadata'> {
  address: string;
  namespace: string;
  apiKey?: string;
}

/** The library would ignore half a pair, and names no variable in its errors. */
function checkPemFiles(env: NodeJS.ProcessEnv): void {
  const [hasCert, hasKey] = ['CLIENT_CERT', 'CLIENT_KEY', 'SERVER_CA_CERT'].map((kind) => {
    const name = `TEMPORAL_TLS_${kind}`;
    const [data, path] = [env[`${name}_DATA`], env[`${name}_PATH`]];
    if (data && path) throw new UserError(`Set ${name}_DATA or ${name}_PATH, not both.`);
    try {
      if (path) accessSync(path, constants.R_OK);
    } catch (error) {
      throw new UserError(`${name}_PATH cannot be read: ${messageOf(error)}`);
    }
    return Boolean(data || path);
  });
  if (hasCert !== hasKey)
    throw new UserError('TEMPORAL_TLS_CLIENT_CERT and TEMPORAL_TLS_CLIENT_KEY go together: set both.');
}

/** The library takes an empty variable as set, and makes only the first `_` of a header's name a `-`. */
function forLibrary(env: NodeJS.ProcessEnv): Record<string, string> {
  const dashed = (name: string) => name.replace(/(?<=^TEMPORAL_GRPC_META_.*)_/g, '-');
  return Object.fromEntries(Object.entries(env).flatMap(([name, value]) => (value ? [[dashed(name), value]] : [])));
}

/** The variables that Temporal's own tools read. Undefined without an address, which means the embedded server. */
export function temporalSettings(env: NodeJS.ProcessEnv): TemporalSettings | undefined {
  const address = env.TEMPORAL_ADDRESS?.trim();
  if (!address) return undefined;
  if (/[/\s]/.test(address))
    throw new UserError(`TEMPORAL_ADDRESS is written HOST:PORT, such as localhost:7233, not "${address}".`);
  const overrideEnvVars = forLibrary(env);
  // The library reads "TRUE" or "yes" as off, and would then send the API key in the clear.
  if (env.TEMPORAL_TLS) overrideEnvVars.TEMPORAL_TLS = String(!/^(false|0)$/i.test(env.TEMPORAL_TLS));
  if (overrideEnvVars.TEMPORAL_TLS !== 'false') checkPemFiles(env);
  // A temporal.toml in the home folder is for the user's other work, and must not lend its keys to this server.
  const { namespace = 'default', connectionOptions } = loadClientConnectConfig({ overrideEnvVars, disableFile: true });
  const { tls = false, metadata } = connectionOptions;
  return { address, namespace, tls, metadata, apiKey: overrideEnvVars.TEMPORAL_API_KEY };
}
