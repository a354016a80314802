import { createHash } from 'node:crypto';
import type { Payload, PayloadCodec, SerializationContext } from '@temporalio/common';
import proto from '@temporalio/proto';
import { z } from 'zod';
import type { Blobs } from '../blobs/blobs.js';
import { atMost } from '../retry.js';
import { UserError } from '../user-error.js';

const { Payload: PayloadMessage } = proto.temporal.api.common.v1;
const PLAIN = 'json/plain';
const WITH_REFERENCES = 'json/riff-references-v1';

/** Smaller values stay in the history, so that an ordinary call needs no blob store. */
const LARGE_VALUE_BYTES = 16 * 1024;
/** One workflow task may answer ten Updates and start work besides, in a message of at most 4 MB. */
export const LARGE_PAYLOAD_BYTES = 256 * 1024;
/** Temporal refuses a payload of 2 MiB. The rest is room for encryption and metadata. */
const MAX_PAYLOAD_BYTES = 2000 * 1024;
/** Well within a workflow task's timeout. */
const STORE_WAIT_MS = 2000;

/** Each member of these is one value, such as the result of one Do. */
const MAPS_OF_VALUES = new Set(['results', 'slots', 'args']);

export type ValueStore = Pick<Blobs, 'get' | 'put' | 'stat'>;

const valuesFolder = (callId: string): string => `calls/${callId}/values`;

/** A history may come from anywhere, so it can name no other kind of blob. */
const referencing = z.object({
  rest: z.unknown(),
  references: z.array(z.object({ path: z.array(z.string()), key: z.string().regex(/^calls\/[^/]+\/values\/\w+$/) })),
});
type Reference = z.infer<typeof referencing>['references'][number];

/** The call that a workflow belongs to. A callback is a call of its own, whose id goes on from that of its cause. */
function callOf(workflowId: string): string | undefined {
  const [, ofCall, ofOther] =
    /^(?:call-(.+)|(?:action|after|archive|webhook)-(.+-call\d+|[^-]+))/.exec(workflowId) ?? [];
  return ofCall ?? ofOther;
}

const isContainer = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;
const encodingOf = ({ metadata }: Payload) => Buffer.from(metadata?.encoding ?? []).toString();
const parse = ({ data }: Payload): unknown => JSON.parse(Buffer.from(data ?? []).toString());
const payloadOf = (encoding: string, text: string): Payload => ({
  metadata: { encoding: Buffer.from(encoding) },
  data: Buffer.from(text),
});

type Found = { owner: Record<string, unknown>; path: string[]; text: string };

/** A call keeps a plan of ordinary size, so that its history can be read alone. Any other is a value like the rest. */
function findLarge(owner: unknown, path: string[], keepsPlan: boolean): Found[] {
  if (!isContainer(owner)) return [];
  return Object.entries(owner).flatMap(([name, member]) => {
    if (name === 'plan' && keepsPlan) return [];
    const isValue = name === 'value' || name === 'plan' || MAPS_OF_VALUES.has(path.at(-1) ?? '');
    if (!isValue) return findLarge(member, [...path, name], keepsPlan);
    const text = JSON.stringify(member);
    return Buffer.byteLength(text) > LARGE_VALUE_BYTES ? [{ owner, path: [...path, name], text }] : [];
  });
}

function putBack(rest: unknown, [name, ...deeper]: string[], value: unknown): unknown {
  if (name === undefined) return value;
  if (!isContainer(rest) || !Object.hasOwn(rest, name))
    throw new UserError('A payload refers to a place that it lacks.');
  rest[name] = putBack(rest[name], deeper, value);
  return rest;
}

/**
 * Keeps a call's large values in its folder of the blob store, and references to them in Temporal. A value is named by
 * its content, so it is stored once however many payloads hold it. `inner` is the codec that encrypts payloads, if any.
 */
export function createLargeValueCodec(store: ValueStore, inner?: PayloadCodec): PayloadCodec {
  async function keep(callId: string, text: string): Promise<string> {
    const key = `${valuesFolder(callId)}/${createHash('sha256').update(callId).update(text).digest('hex')}`;
    if (await store.stat(key)) return key;
    const plain = payloadOf(PLAIN, text);
    const [payload = plain] = (await inner?.encode([plain])) ?? [];
    await store.put(key, PayloadMessage.encode(payload).finish());
    return key;
  }

  async function fetchValue(key: string): Promise<unknown> {
    const bytes = await store.get(key);
    if (!bytes) throw new UserError(`The history refers to ${key}, which is not in the blob store.`);
    const stored = PayloadMessage.decode(bytes);
    const [payload = stored] = (await inner?.decode([stored])) ?? [];
    return parse(payload);
  }

  async function withReferences(payload: Payload, callId: string, keepsPlan: boolean): Promise<Payload> {
    const rest = parse(payload);
    const references = await Promise.all(
      findLarge(rest, [], keepsPlan).map(async ({ owner, path, text }): Promise<Reference> => {
        owner[path.at(-1) ?? ''] = null;
        return { path, key: await keep(callId, text) };
      }),
    );
    const slim = references.length > 0 ? payloadOf(WITH_REFERENCES, JSON.stringify({ rest, references })) : payload;
    if ((slim.data?.length ?? 0) <= LARGE_PAYLOAD_BYTES) return slim;
    const whole = { path: [], key: await keep(callId, JSON.stringify(rest)) };
    return payloadOf(WITH_REFERENCES, JSON.stringify({ rest: null, references: [whole, ...references] }));
  }

  async function encode(payload: Payload, context?: SerializationContext): Promise<Payload> {
    const bytes = payload.data?.length ?? 0;
    const workflowId = (context && 'workflowId' in context && context.workflowId) || '';
    const callId = bytes > LARGE_VALUE_BYTES && encodingOf(payload) === PLAIN && callOf(workflowId);
    if (!callId) return payload;
    const slim = withReferences(payload, callId, workflowId.startsWith('call-') && bytes <= LARGE_PAYLOAD_BYTES);
    if (bytes > MAX_PAYLOAD_BYTES) return slim;
    // A caller's Do does not fail with the blob store, as long as Temporal can take the value itself.
    return (await atMost(STORE_WAIT_MS, slim).catch(() => undefined)) ?? payload;
  }

  async function decode(payload: Payload): Promise<Payload> {
    if (encodingOf(payload) !== WITH_REFERENCES) return payload;
    const { rest, references } = referencing.parse(parse(payload));
    const values = await Promise.all(references.map(({ key }) => fetchValue(key)));
    const whole = references.reduce((partial, { path }, index) => putBack(partial, path, values[index]), rest);
    return payloadOf(PLAIN, JSON.stringify(whole));
  }

  return {
    encode: (payloads, context) => Promise.all(payloads.map((payload) => encode(payload, context))),
    decode: (payloads) => Promise.all(payloads.map(decode)),
  };
}

/** A history's JSON with the call's large values added under `values`, in base64, so that the file stands alone. */
export async function* withItsValues(history: string, blobs: Blobs, callId: string): AsyncIterable<string> {
  const stored = await blobs.list(valuesFolder(callId));
  if (stored.length === 0) return yield history;
  yield `${history.slice(0, history.lastIndexOf('}'))},"values":{`;
  for (const [index, { key }] of stored.entries())
    yield `${index > 0 ? ',' : ''}\n${JSON.stringify(key)}:"${(await blobs.get(key))?.toString('base64') ?? ''}"`;
  yield '}}\n';
}

/** The values that came in a history's file, else those of the store. A replay writes nothing. */
export const valuesToReplay = (values: Record<string, string>, store?: ValueStore): ValueStore => ({
  get: async (key) => (values[key] ? Buffer.from(values[key], 'base64') : store?.get(key)),
  stat: async () => undefined,
  put: async () => {},
});
