import { z } from 'zod';
import type { Blobs } from '../../adapters/blobs/blobs.js';
import { callStore } from '../../adapters/database/calls.js';
import type { RecordingLabel } from '../../engine/audio/recording.js';
import { allCallFolders, archiveKey, folderOfCall, type Storage } from './files.js';
import { inspectArchive, readIfWhole } from './inspect.js';
import { numbersOf } from './numbers.js';

/** A call's folder that the list of calls does not account for, and what its files say of it. */
export interface UnlistedCall {
  id: string;
  /** It has a manifest, so the list has lost it. Without one it is live, or was never archived. */
  isArchived: boolean;
  /** The list has it as live or terminated, which leaves out any numbers that the caller gave. */
  hasRow: boolean;
  startedAt: number;
  version?: string | undefined;
  /** The other party's and those that they left, in E.164. Undefined when no file says whose call it was. */
  numbers?: string[] | undefined;
}

const IDS_PER_QUERY = 500;
/** Any of these shows that a folder is Riff's, in a store that may hold other things. */
const OF_A_CALL =
  /^(recording\/.+\.chunk|(values|model-replies|annotations)\/.+|(label|manifest|record|history)\.json|(bus_events|backup_transcript|annotations)\.jsonl|audio_replay\.wav)$/;

const labelShape = z.object({ version: z.string(), startedAt: z.number(), numbers: z.array(z.string()) });

async function describe(blobs: Blobs, id: string, hasRow: boolean): Promise<UnlistedCall | undefined> {
  const files = await blobs.list(folderOfCall(id));
  const names = files.map(({ key }) => key.slice(folderOfCall(id).length + 1));
  if (names.length > 0 && !names.some((name) => OF_A_CALL.test(name))) return undefined;
  const isArchived = names.includes('manifest.json');
  if (isArchived && hasRow) return undefined;
  const { manifest, record, evidence } = await inspectArchive(blobs, id);
  const facts = manifest ?? record?.start.call;
  const label = await readIfWhole<RecordingLabel>(blobs, archiveKey(id, 'label.json'), labelShape);
  // A chunk's name begins with the time of its session, which a restored backup keeps and a file's time does not.
  const times = files.map(({ key, modifiedAt }) => Number(/\/(\d{14})-\d+\.chunk$/.exec(key)?.[1] ?? modifiedAt));
  const firstWritten = times.length > 0 ? Math.min(...times) : 0;
  return {
    ...{ id, isArchived, hasRow },
    startedAt: manifest ? Date.parse(manifest.started_at) : (label?.startedAt ?? firstWritten),
    version: manifest?.version ?? label?.version,
    numbers: (facts || label) && numbersOf(facts, evidence, label?.numbers),
  };
}

/** What only the blob store knows of: a call made while Temporal was away, or archives beside a lost database. */
export async function unlistedCalls({ blobs, database }: Storage): Promise<UnlistedCall[]> {
  const ids = await allCallFolders(blobs);
  const found: UnlistedCall[] = [];
  while (ids.length > 0) {
    const batch = ids.splice(0, IDS_PER_QUERY);
    const outcomes = await callStore(database).outcomes(batch);
    for (const id of batch) {
      const isSettled = (outcomes.get(id) ?? 'terminated') !== 'terminated';
      const call = isSettled ? undefined : await describe(blobs, id, outcomes.has(id));
      if (call) found.push(call);
    }
  }
  return found;
}
