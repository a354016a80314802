import { cpSync, existsSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { STOCK_CLIPS } from './stock-clips.js';
import { writeFiles } from './write-files.js';

/** A new project. To save time its stock phrases are rendered already, and it makes no backup transcript unless it asks for one. */
export function projectFolder(files: Record<string, string | Uint8Array> = {}): string {
  const settings = String(files['riff.yaml'] ?? '');
  const written = settings.includes('backup_transcript') ? settings : `${settings}\nbackup_transcript: false\n`;
  const folder = writeFiles(mkdtempSync(join(tmpdir(), 'riff-project-')), { ...files, 'riff.yaml': written });
  if (existsSync(STOCK_CLIPS)) cpSync(STOCK_CLIPS, join(folder, '.riff/clips'), { recursive: true });
  return folder;
}
