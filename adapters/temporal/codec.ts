import type { DataConverter, Payload, PayloadCodec } from '@temporalio/common';
import proto from '@temporalio/proto';
import { createKeyring } from '../keyring.js';
import { packagePath } from '../package-paths.js';
import { createLargeValueCodec, type ValueStore } from './large-values.js';

const { Payload: PayloadMessage } = proto.temporal.api.common.v1;
const ENCODING = 'binary/riff-encrypted-v1';

const metadataOf = (payload: Payload, name: string) => Buffer.from(payload.metadata?.[name] ?? []).toString();

/** Encrypts whole payloads with the first key. Those written with an older key, or with none, are still read. */
export function createPayloadCodec(keys: readonly string[]): PayloadCodec {
  const keyring = createKeyring(keys, 'payloads');

  function encode(payload: Payload): Payload {
    const { keyId, bytes } = keyring.encrypt(PayloadMessage.encode(payload).finish());
    return { metadata: { encoding: Buffer.from(ENCODING), 'encryption-key-id': Buffer.from(keyId) }, data: bytes };
  }

  function decode(payload: Payload): Payload {
    if (metadataOf(payload, 'encoding') !== ENCODING) return payload;
    const keyId = metadataOf(payload, 'encryption-key-id');
    return PayloadMessage.decode(keyring.decrypt({ keyId, bytes: Buffer.from(payload.data ?? []) }));
  }

  return { encode: async (payloads) => payloads.map(encode), decode: async (payloads) => payloads.map(decode) };
}

/** In the order in which they encode. */
export function payloadCodecs(keys: readonly string[], values?: ValueStore): PayloadCodec[] {
  const encrypting = keys.length > 0 ? createPayloadCodec(keys) : undefined;
  return [values && createLargeValueCodec(values, encrypting), encrypting].filter((codec) => codec !== undefined);
}

/** For every client, worker and replay of a deployment. With no keys, payloads are plain JSON. */
export function dataConverterFor(keys: readonly string[], values?: ValueStore): DataConverter {
  const failureConverterPath = packagePath('dist/adapters/temporal/failure-converter.js');
  return { payloadCodecs: payloadCodecs(keys, values), ...(keys.length > 0 && { failureConverterPath }) };
}
