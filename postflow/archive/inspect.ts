import { z } from 'zod';
import type { Blobs } from '../../adapters/blobs/blobs.js';
import { messageOf, UserError } from '../../adapters/user-error.js';
import { SAMPLES_PER_MS } from '../../engine/audio/g711.js';
import { archiveKey, readEvidence, readJson, readManifest } from './files.js';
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
export async function readIfWhole<T>(blobs: Blobs, key: string, shape: z.ZodType): Promise<T | undefined> {
  const value = await readJson<T>(blobs, key).catch((error) =>
    isOfOneFile(error) ? undefined : Promise.reject(error),
  );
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
