import { hash } from 'node:crypto';
import type { Client } from '@temporalio/client';
import type { Blobs } from '../../adapters/blobs/blobs.js';
import { actionStore } from '../../adapters/database/actions.js';
import { callSentences } from '../../adapters/database/call-sentences.js';
import { callStore } from '../../adapters/database/calls.js';
import { dialLines } from '../../adapters/database/dial-lines.js';
import { leftNumbers } from '../../adapters/database/left-numbers.js';
import { qualityStore } from '../../adapters/database/quality.js';
import type { Database } from '../../adapters/database/topic.js';
import { folderOfCall, type Storage } from '../archive/files.js';

/** Every place where Riff keeps what callers said. */
export interface Stores extends Storage {
  client: Client;
}

export async function deleteCallFiles(blobs: Blobs, callId: string): Promise<void> {
  await blobs.discardUnfinished(folderOfCall(callId), Number.POSITIVE_INFINITY);
  await blobs.deletePrefix(folderOfCall(callId));
}

/** The rows by which a call is found go last, so that a deletion which broke off can be run again. */
export async function deleteCallRows(database: Database, callId: string): Promise<void> {
  await qualityStore(database).remove(callId);
  await actionStore(database).deleteForCall(callId);
  await leftNumbers(database).deleteForCall(callId);
  await callSentences(database).deleteForCall(callId);
  await dialLines(database, 0).release(callId);
  await callStore(database).remove(callId);
}

const keyOf = (callId: string): string => `erased/${hash('sha256', callId)}`;

/** An empty blob, by which a call that comes back is known: from a backup, or from a gateway that still held it. */
export const markErased = (blobs: Blobs, callId: string): Promise<void> => blobs.put(keyOf(callId), '');

export async function readErased(blobs: Blobs): Promise<(callId: string) => boolean> {
  const keys = new Set((await blobs.list('erased')).map(({ key }) => key));
  return (callId) => keys.has(keyOf(callId));
}
