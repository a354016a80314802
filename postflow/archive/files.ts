import type { Blobs } from '../../adapters/blobs/blobs.js';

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

export const archiveKey = (callId: string, file: ArchiveFile): string => `calls/${callId}/${file}`;

/** An id that came from outside must name one folder. */
export const isCallId = (text: string): boolean => /^\w[\w.-]{0,199}$/.test(text);

/** The id of every call that has a folder, archived or not. */
export async function* callFolders(blobs: Blobs): AsyncGenerator<string> {
  for await (const name of blobs.folders('calls')) if (isCallId(name)) yield name;
}

export const toJsonLines = (items: unknown[]): string => items.map((item) => `${JSON.stringify(item)}\n`).join('');
