import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

interface Ciphertext {
  keyId: string;
  /** Nonce, tag, then the encrypted bytes. */
  bytes: Buffer;
}

type KeyPurpose = 'vault' | 'payloads';

function deriveKey(secret: string, purpose: KeyPurpose) {
  const derive = (use: string, bytes: number) =>
    Buffer.from(hkdfSync('sha256', secret, 'riff', `${purpose}:${use}`, bytes));
  return { id: derive('id', 4).toString('hex'), cipher: derive('cipher', 32), nonce: derive('nonce', 32) };
}

/** What data that was encrypted with a secret names it by. It tells nothing of the secret. */
export const keyIdOf = (secret: string, purpose: KeyPurpose): string => deriveKey(secret, purpose).id;

/** AES-256-GCM. The first secret encrypts and every one decrypts, which is how a key is rotated. */
export function createKeyring(secrets: readonly string[], purpose: KeyPurpose) {
  const keys = secrets.map((secret) => deriveKey(secret, purpose));
  const [current] = keys;
  if (!current) throw new Error('A keyring needs at least one secret.');

  // As in SIV mode: a nonce that is a keyed hash of the message repeats only when the message does.
  const nonceFor = (plain: Uint8Array, scope: string) =>
    createHmac('sha256', current.nonce).update(JSON.stringify(scope)).update(plain).digest().subarray(0, NONCE_BYTES);

  return {
    /** With `scope`, the same input gives the same output; without it, never. */
    encrypt(plain: Uint8Array, scope?: string): Ciphertext {
      const nonce = scope === undefined ? randomBytes(NONCE_BYTES) : nonceFor(plain, scope);
      const cipher = createCipheriv('aes-256-gcm', current.cipher, nonce);
      const body = Buffer.concat([cipher.update(plain), cipher.final()]);
      return { keyId: current.id, bytes: Buffer.concat([nonce, cipher.getAuthTag(), body]) };
    },
    decrypt({ keyId, bytes }: Ciphertext): Buffer {
      const key = keys.find(({ id }) => id === keyId);
      if (!key) {
        throw new Error(
          `This was encrypted with key ${keyId}, which this process lacks. ` +
            'If it was given up with "riff doctor --accept-lost-keys", trying again cannot help. ' +
            'Otherwise give every gateway and worker the same RIFF_PAYLOAD_KEY, with older keys after the newest, or the same vault.key.',
        );
      }
      const nonce = bytes.subarray(0, NONCE_BYTES);
      const decipher = createDecipheriv('aes-256-gcm', key.cipher, nonce, { authTagLength: TAG_BYTES });
      decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]);
    },
  };
}
