import { createHash } from 'node:crypto';
import type { Blobs } from '../../adapters/blobs/blobs.js';

const keyOf = (callId: string): string => `erased/${createHash('sha256').update(callId).digest('hex')}`;

/** An empty blob, by which a call that comes back is known: from a backup, or from a gateway that still held it. */
export const markErased = (blobs: Blobs, callId: string): Promise<void> => blobs.put(keyOf(callId), '');

export async function readErased(blobs: Blobs): Promise<(callId: string) => boolean> {
  const keys = new Set((await blobs.list('erased')).map(({ key }) => key));
  return (callId) => keys.has(keyOf(callId));
}
