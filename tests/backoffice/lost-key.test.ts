import { expect, test } from 'vitest';
import { createVault } from '../../adapters/vault.js';

test('a value under a key that was given up says so, and opens once the key is listed again', () => {
  const sealed = createVault(['old']).encrypt('1234');
  expect(() => createVault(['new']).decrypt(sealed)).toThrow(/given up.*trying again cannot help/);
  expect(createVault(['fresh', 'old', 'new']).decrypt(sealed)).toBe('1234');
});
