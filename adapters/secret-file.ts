import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { DamageError } from './damage.js';

export const newSecret = (): string => randomBytes(32).toString('base64url');

export const isEmptyFile = (path: string): boolean => existsSync(path) && readFileSync(path, 'utf8').trim() === '';

/** The secret kept in a file that only its owner can read, made on first use. Processes that race get the same one. */
export function secretFile(
  path: string,
  ifEmpty = 'Restore it from a backup, or delete it to have a new one made.',
): string {
  if (!existsSync(path)) {
    mkdirSync(dirname(path), { recursive: true });
    const draft = `${path}.${randomUUID()}`;
    try {
      writeFileSync(draft, newSecret(), { mode: 0o600 });
      // Unlike a rename, a link never replaces the winner's file.
      linkSync(draft, path);
    } catch (error) {
      if (!existsSync(path)) throw error;
    } finally {
      rmSync(draft, { force: true });
    }
  }
  const secret = readFileSync(path, 'utf8').trim();
  if (secret) return secret;
  throw new DamageError(`${path} is empty.`, ifEmpty);
}
