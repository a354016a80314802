import { cpSync, existsSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { STOCK_CLIPS } from './stock-clips.js';
import { writeFiles } from './write-files.js';

/** A new project. To save time its stock phrases are rendered already, and it makes no backup transcript unless it asks for one. */
export function projectFolder(files: Record<string, string | Uint8Array> = {}): string {
  const settings = stringify({ backup_transcript: false, ...parse(String(files['riff.yaml'] ?? '')) });
  const folder = writeFiles(mkdtempSync(join(tmpdir(), 'riff-project-')), { ...files, 'riff.yaml': settings });
  if (existsSync(STOCK_CLIPS)) cpSync(STOCK_CLIPS, join(folder, '.riff/clips'), { recursive: true });
  return folder;
}
