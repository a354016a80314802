import { Readable } from 'node:stream';
import type { Blobs } from '../../adapters/blobs/blobs.js';
import type { Database } from '../../adapters/database/topic.js';
import { messageOf, UserError } from '../../adapters/user-error.js';
import { TRACE_FORMAT } from '../../engine/call/trace.js';
import { type Annotation, ARCHIVE_FORMAT, type Evidence, type Manifest } from './types.js';

/** Where finished calls are kept. */
export interface Storage {
  database: Database;
  blobs: Blobs;
}

export type ArchiveFile =
  | 'manifest.json'
  | 'record.json'
  | 'history.json'
  | 'bus_events.jsonl'
  | 'audio_replay.wav'
  | 'backup_transcript.jsonl'
  | 'annotations.jsonl'
  /** Whose recording it is, until the call is archived. */
  | 'label.json'
  /** Folders: the chunks that gateways stream, and annotations one to a file. */
  | 'recording'
  | 'annotations'
  /** A folder: what models answered when `riff certify` put this call's questions to them. */
  | 'model-replies';

export const folderOfCall = (callId: string): string => `calls/${callId}`;

export const archiveKey = (callId: string, file: ArchiveFile): string => `${folderOfCall(callId)}/${file}`;

/** An id that came from outside must name one folder. */
export const isCallId = (text: string): boolean => /^\w[\w.-]{0,199}$/.test(text);

/** The id of every call that has a folder, archived or not. */
export async function* callFolders(blobs: Blobs): AsyncGenerator<string> {
  for await (const name of blobs.folders('calls')) if (isCallId(name)) yield name;
}

export const allCallFolders = async (blobs: Blobs): Promise<string[]> =>
  (await Readable.from(callFolders(blobs)).toArray()).sort();

export const toJsonLines = (items: unknown[]): string => items.map((item) => `${JSON.stringify(item)}\n`).join('');

function parse<T>(text: string, place: string): T {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UserError(`${place} is damaged: ${messageOf(error)}`);
  }
}

export async function readJson<T>(blobs: Blobs, key: string): Promise<T | undefined> {
  const bytes = await blobs.get(key);
  return bytes && parse<T>(new TextDecoder().decode(bytes), key);
}

async function readLines<T>(blobs: Blobs, key: string): Promise<T[] | undefined> {
  const bytes = await blobs.get(key);
  const lines = bytes && new TextDecoder().decode(bytes).split('\n');
  return lines?.flatMap((line, index) => (line.trim() ? [parse<T>(line, `${key}:${index + 1}`)] : []));
}

export async function readManifest(blobs: Blobs, callId: string): Promise<Manifest | undefined> {
  const manifest = isCallId(callId) ? await readJson<Manifest>(blobs, archiveKey(callId, 'manifest.json')) : undefined;
  if (manifest === undefined) return undefined;
  if (!manifest?.format) throw new UserError(`${archiveKey(callId, 'manifest.json')} is damaged: it gives no format.`);
  if (!(manifest.format <= ARCHIVE_FORMAT && manifest.trace_format <= TRACE_FORMAT)) {
    throw new UserError(`Call ${callId} is archived in format ${manifest.format}, which needs a newer Riff.`);
  }
  return manifest;
}

/** Each annotation is first stored as a file of its own, so two written at once cannot lose each other. */
export async function readAnnotations(blobs: Blobs, callId: string): Promise<Annotation[]> {
  const listed = (await readLines<Annotation>(blobs, archiveKey(callId, 'annotations.jsonl'))) ?? [];
  const files = await blobs.list(archiveKey(callId, 'annotations'));
  const single = await Promise.all(files.map(({ key }) => readJson<Annotation>(blobs, key)));
  return [...new Map([...listed, ...single.flatMap((note) => note ?? [])].map((note) => [note.id, note])).values()];
}

export async function readEvidence(blobs: Blobs, callId: string): Promise<Evidence | undefined> {
  const manifest = await readManifest(blobs, callId);
  if (!manifest) return undefined;
  const [record, events, backup = [], annotations] = await Promise.all([
    readJson<Evidence['record']>(blobs, archiveKey(callId, 'record.json')),
    readLines<Evidence['events'][number]>(blobs, archiveKey(callId, 'bus_events.jsonl')),
    readLines<Evidence['backup'][number]>(blobs, archiveKey(callId, 'backup_transcript.jsonl')),
    readAnnotations(blobs, callId),
  ]);
  if (!record || !events)
    throw new UserError(`${archiveKey(callId, record ? 'bus_events.jsonl' : 'record.json')} is missing.`);
  return { manifest, record, events, backup, annotations };
}
