import { readFileSync } from 'node:fs';
import type { TLSConfig } from '@temporalio/client';
import { messageOf, UserError } from '../user-error.js';

type Environment = Readonly<Record<string, string | undefined>>;

export interface TemporalSettings {
  address: string;
  namespace: string;
  tls?: TLSConfig | boolean;
  apiKey?: string;
  metadata?: Record<string, string>;
}

function pem(env: Environment, name: string): Buffer | undefined {
  const [data, path] = [env[`${name}_DATA`], env[`${name}_PATH`]];
  if (data && path) throw new UserError(`Set ${name}_DATA or ${name}_PATH, not both.`);
  if (!path) return data ? Buffer.from(data) : undefined;
  try {
    return readFileSync(path);
  } catch (error) {
    throw new UserError(`${name}_PATH cannot be read: ${messageOf(error)}`);
  }
}

function tlsFrom(env: Environment): TLSConfig | boolean {
  const asked = env.TEMPORAL_TLS?.toLowerCase();
  if (asked === 'false' || asked === '0') return false;
  const [crt, key] = [pem(env, 'TEMPORAL_TLS_CLIENT_CERT'), pem(env, 'TEMPORAL_TLS_CLIENT_KEY')];
  if (!crt !== !key) throw new UserError('TEMPORAL_TLS_CLIENT_CERT and TEMPORAL_TLS_CLIENT_KEY go together: set both.');
  const authority = pem(env, 'TEMPORAL_TLS_SERVER_CA_CERT');
  const tls: TLSConfig = {
    ...(crt && key && { clientCertPair: { crt, key } }),
    ...(authority && { serverRootCACertificate: authority }),
    ...(env.TEMPORAL_TLS_SERVER_NAME && { serverNameOverride: env.TEMPORAL_TLS_SERVER_NAME }),
  };
  return Object.keys(tls).length > 0 ? tls : Boolean(asked || env.TEMPORAL_API_KEY);
}

function metadataFrom(env: Environment): Record<string, string> {
  const headers = Object.entries(env).flatMap(([name, value]) => {
    const header = /^TEMPORAL_GRPC_META_(.+)$/.exec(name)?.[1];
    return header && value ? [[header.toLowerCase().replaceAll('_', '-'), value]] : [];
  });
  return Object.fromEntries(headers);
}

/** The variables that Temporal's own tools read. Undefined without an address, which means the embedded server. */
export function temporalSettings(env: Environment): TemporalSettings | undefined {
  const address = env.TEMPORAL_ADDRESS?.trim();
  if (!address) return undefined;
  if (/[/\s]/.test(address)) {
    throw new UserError(`TEMPORAL_ADDRESS is written HOST:PORT, such as localhost:7233, not "${address}".`);
  }
  return {
    address,
    namespace: env.TEMPORAL_NAMESPACE || 'default',
    tls: tlsFrom(env),
    metadata: metadataFrom(env),
    ...(env.TEMPORAL_API_KEY && { apiKey: env.TEMPORAL_API_KEY }),
  };
}
