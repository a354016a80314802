import { cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { shared } from './shared.js';
import { writeFiles } from './write-files.js';

/** A new project. To save time its stock phrases are rendered already, and it makes no backup transcript unless it asks for one. */
export async function projectFolder(files: Record<string, string | Uint8Array> = {}) {
  const settings = stringify({ backup_transcript: false, ...parse(String(files['riff.yaml'] ?? '')) });
  const folder = writeFiles(mkdtempSync(join(tmpdir(), 'riff-project-')), { ...files, 'riff.yaml': settings });
  const clips = await shared('stockClips');
  if (clips) cpSync(clips.folder, join(folder, '.riff/clips'), { recursive: true });
  return folder;
}
