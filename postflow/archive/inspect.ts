import { z } from 'zod';
import type { Blobs } from '../../adapters/blobs/blobs.js';
import { callStore } from '../../adapters/database/calls.js';
import { messageOf, UserError } from '../../adapters/user-error.js';
import { SAMPLES_PER_MS } from '../../engine/audio/g711.js';
import type { RecordingLabel } from '../../engine/audio/recording.js';
import { numbersOf } from './evidence.js';
import {
  allCallFolders,
  archiveKey,
  folderOfCall,
  readEvidence,
  readJson,
  readManifest,
  type Storage,
} from './files.js';
import type { Evidence, Manifest } from './types.js';

/** As much of an archive as can be read. With no manifest and no problem, the call has not been archived. */
export interface Inspection {
  manifest?: Manifest | undefined;
  record?: Evidence['record'] | undefined;
  evidence?: Evidence | undefined;
  problem?: string | undefined;
}

/** Two channels of 16 bits. */
const FRAME_BYTES = 4;

const call = z.object({
  id: z.string(),
  direction: z.string(),
  from: z.string().nullable(),
  to: z.string().nullable(),
});
const recordShape = z.object({
  start: z.object({ call, plan: z.object({ name: z.string(), version: z.string(), slots: z.object({}) }) }),
  journal: z.array(z.unknown()),
});
const manifestShape = call.omit({ id: true }).extend({
  ...{ call_id: z.string(), flow: z.string(), version: z.string(), transport: z.string() },
  started_at: z.iso.datetime(),
  duration_sec: z.number(),
  recording: z.object({}),
});

/** A file that the disk cannot give is damage. A store that is away is not, and says nothing of any archive. */
const isOfOneFile = (error: unknown) => error instanceof UserError || (error instanceof Error && 'path' in error);

/** A file that is missing, damaged or of another shape gives undefined. */
async function readIfWhole<T>(blobs: Blobs, key: string, shape: z.ZodType): Promise<T | undefined> {
  const value = await readJson<T>(blobs, key).catch((error: unknown) => {
    if (!isOfOneFile(error)) throw error;
    return undefined;
  });
  return shape.safeParse(value).success ? value : undefined;
}

const recordAlone = (blobs: Blobs, id: string) =>
  readIfWhole<Evidence['record']>(blobs, archiveKey(id, 'record.json'), recordShape);

function checkWhole({ manifest: { call_id: id, outcome }, record, events }: Evidence): void {
  if (!recordShape.safeParse(record).success) throw new UserError(`${archiveKey(id, 'record.json')} is not a record.`);
  const hasEnd = outcome === null || outcome === 'terminated' || events.some((event) => event?.type === 'call_ended');
  if (!hasEnd) throw new UserError(`${archiveKey(id, 'bus_events.jsonl')} is cut short.`);
}

/** The list of calls needs neither of these files, so they are only looked at. */
async function missingPart(blobs: Blobs, manifest: Manifest): Promise<string | undefined> {
  const { call_id: id, recording, duration_sec, simulated } = manifest;
  const audioBytes = Math.round(duration_sec * 1000 * SAMPLES_PER_MS) * FRAME_BYTES;
  const parts = [
    ...(recording.tracks ? [{ key: archiveKey(id, 'audio_replay.wav'), least: audioBytes }] : []),
    ...(simulated ? [] : [{ key: archiveKey(id, 'history.json'), least: 1 }]),
  ];
  for (const { key, least } of parts) {
    const found = await blobs.stat(key);
    if (!found || found.size < least) return `${key} is ${found ? 'cut short' : 'missing'}.`;
  }
  return undefined;
}

/** Reads an archive that may be damaged. It rejects only if the store itself fails. */
export async function inspectArchive(blobs: Blobs, id: string): Promise<Inspection> {
  const found: Inspection = {};
  try {
    const manifest = await readManifest(blobs, id);
    if (!manifest) return { record: await recordAlone(blobs, id) };
    if (!manifestShape.safeParse(manifest).success || manifest.call_id !== id)
      throw new UserError(`${archiveKey(id, 'manifest.json')} is not this call's manifest.`);
    found.manifest = manifest;
    const evidence = await readEvidence(blobs, id);
    if (!evidence) return {};
    checkWhole(evidence);
    return { manifest, record: evidence.record, evidence, problem: await missingPart(blobs, manifest) };
  } catch (error) {
    if (!isOfOneFile(error)) throw error;
    return { ...found, record: await recordAlone(blobs, id), problem: messageOf(error) };
  }
}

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
