import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Vault } from '../engine/sealed.js';
import { createKeyring } from './keyring.js';
import { newSecret, secretFile } from './secret-file.js';

const FORMAT = 'v1';
/** Padding to a block hides a value's length, which would otherwise tell a short PIN from a long one. */
const BLOCK_BYTES = 64;
const END_OF_TEXT = 0x80;

function pad(text: string): Buffer {
  const length = Buffer.byteLength(text);
  const padded = Buffer.alloc((Math.floor(length / BLOCK_BYTES) + 1) * BLOCK_BYTES);
  padded.write(text);
  padded[length] = END_OF_TEXT;
  return padded;
}

/** With no secrets, a key that lasts as long as the vault: enough for a simulation or a test. */
export function createVault(secrets: readonly string[] = [newSecret()]): Vault {
  const keyring = createKeyring(secrets, 'vault');
  return {
    encrypt(text, scope) {
      const { keyId, bytes } = keyring.encrypt(pad(text), scope);
      return `${FORMAT}.${keyId}.${bytes.toString('base64url')}`;
    },
    decrypt(ciphertext) {
      const [format, keyId, body] = ciphertext.split('.');
      if (format !== FORMAT || !keyId || !body) throw new Error('This is not a sealed value that Riff can read.');
      const padded = keyring.decrypt({ keyId, bytes: Buffer.from(body, 'base64url') });
      return padded.toString('utf8', 0, padded.lastIndexOf(END_OF_TEXT));
    },
  };
}

/** The ids of the keys that sealed the values in any text. */
export const sealingKeysIn = (text: string): string[] =>
  Array.from(text.matchAll(/⟦sealed:v1\.([\da-f]{8})\./g), ([, id = '']) => id);

export const vaultKeyFile = (dataDir: string): string => join(dataDir, 'vault.key');

/**
 * The vault of a deployment. With no payload key it uses a key file in the data folder, which serves one machine only.
 * That file stays readable once a payload key is set, so that promises made before still open.
 */
export function openVault(dataDir: string, payloadKeys: readonly string[]): Vault {
  const file = vaultKeyFile(dataDir);
  const needsFile = payloadKeys.length === 0 || existsSync(file);
  const ifEmpty = 'Restore it from a backup. "riff doctor" says whether stored data needs it.';
  return createVault(needsFile ? [...payloadKeys, secretFile(file, ifEmpty)] : payloadKeys);
}
