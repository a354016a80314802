import type { Payload } from '@temporalio/common';
import pMap from 'p-map';
import { callStore } from '../../adapters/database/calls.js';
import { references } from '../../adapters/database/references.js';
import { keyIdOf } from '../../adapters/keyring.js';
import { createPayloadCodec } from '../../adapters/temporal/codec.js';
import { holdsCallData } from '../../adapters/temporal/forget.js';
import { fetchListedHistory, openWorkflows, type Temporal } from '../../adapters/temporal/workflows.js';
import { sealingKeysIn } from '../../adapters/vault.js';
import type { Storage } from '../archive/files.js';
import { archiveKey } from '../archive/files.js';

/** One stored thing that cannot be read without a key. */
export interface KeyNeed {
  keyId: string;
  by: 'workflow' | 'retry' | 'archive';
  /** All of it is encrypted, where otherwise only sensitive values are sealed. */
  isPayload?: boolean;
}

/** Whichever key has been sealing shows among the latest calls. */
const ARCHIVES_SEARCHED = 500;
const HISTORIES_AT_ONCE = 20;

const sealedIn = (text: string, by: KeyNeed['by']): KeyNeed[] =>
  [...new Set(sealingKeysIn(text))].map((keyId) => ({ keyId, by }));

const encryptingKeyOf = ({ metadata }: Payload) => Buffer.from(metadata?.['encryption-key-id'] ?? []).toString();

function payloadsIn(value: unknown): Payload[] {
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return [];
  return 'data' in value && 'metadata' in value ? [value as Payload] : Object.values(value).flatMap(payloadsIn);
}

/** Of the calls and actions that are still going on. It stops after `limit` of them. */
export async function neededByWorkflows(
  { client, queues }: Temporal,
  payloadKeys: readonly string[],
  limit: number,
): Promise<KeyNeed[]> {
  const readable = new Set(payloadKeys.map((key) => keyIdOf(key, 'payloads')));
  const codec = payloadKeys.length > 0 ? createPayloadCodec(payloadKeys) : undefined;
  async function neededBy(workflowId: string): Promise<KeyNeed[]> {
    const payloads = payloadsIn((await fetchListedHistory(client, workflowId)).events);
    const encrypting = new Set(payloads.map(encryptingKeyOf).filter(Boolean));
    const unreadable = [...encrypting].filter((keyId) => !readable.has(keyId));
    if (unreadable.length > 0) return unreadable.map((keyId) => ({ keyId, by: 'workflow', isPayload: true }));
    const plain = (await codec?.decode(payloads)) ?? payloads;
    return sealedIn(plain.map(({ data }) => Buffer.from(data ?? []).toString()).join(), 'workflow');
  }
  const ids: string[] = [];
  for await (const { workflowId } of openWorkflows(client, 'TaskQueue', Object.values(queues))) {
    if (holdsCallData(workflowId) && ids.push(workflowId) >= limit) break;
  }
  return (await pMap(ids, neededBy, { concurrency: HISTORIES_AT_ONCE })).flat();
}

export async function neededByRetries({ database }: Storage): Promise<KeyNeed[]> {
  return (await references(database).sealedRequests()).flatMap((request) => sealedIn(request, 'retry'));
}

export async function neededByArchives({ database, blobs }: Storage): Promise<KeyNeed[]> {
  const needs: KeyNeed[] = [];
  for (const { id } of (await callStore(database).list({ simulated: false, limit: ARCHIVES_SEARCHED })).calls) {
    needs.push(...sealedIn(String(await blobs.get(archiveKey(id, 'record.json'))), 'archive'));
  }
  return needs;
}
