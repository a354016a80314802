import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { defaultPayloadConverter } from '@temporalio/common';
import express from 'express';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { createLogger } from '../../adapters/logger.js';
import { createPayloadCodec } from '../../adapters/temporal/codec.js';
import { createVault, openVault } from '../../adapters/vault.js';
import { codecEndpoint, codecPathForUi } from '../../cli/services/codec-endpoint.js';
import { openValues, seal } from '../../engine/sealed.js';
import { scratchFolder } from '../support/folders.js';

const [OLD_KEY, NEW_KEY] = ['a'.repeat(32), 'b'.repeat(32)];

describe('the vault', () => {
  test('opens whatever it sealed', () => {
    const vault = createVault();
    fc.assert(
      fc.property(fc.string({ unit: 'grapheme', maxLength: 200 }), (value) => {
        expect(openValues(vault, seal(vault, 'call', { value, spoken: value }))).toBe(value);
      }),
      { seed: 1 },
    );
  });

  test('lets values be compared within a call, and not across calls', () => {
    const vault = createVault();
    expect(vault.encrypt('4821', 'a')).toBe(vault.encrypt('4821', 'a'));
    expect(vault.encrypt('4821', 'a')).not.toBe(vault.encrypt('4821', 'b'));
    expect(vault.encrypt('4821', 'a')).not.toBe(vault.encrypt('4822', 'a'));
  });

  test('does not show how long a PIN is', () => {
    const vault = createVault();
    expect(vault.encrypt('12', 'a').length).toBe(vault.encrypt('1234567890', 'a').length);
  });

  test('refuses a value that was altered or cut', () => {
    const vault = createVault();
    const sealed = vault.encrypt('4821', 'a');
    const altered = `${sealed.slice(0, 60)}${sealed[60] === 'A' ? 'B' : 'A'}${sealed.slice(61)}`;
    for (const bad of [altered, sealed.slice(0, 30), 'v1..', '']) expect(() => vault.decrypt(bad)).toThrow();
  });

  test('keeps its key in a private file, which still opens old values once a payload key is set', () => {
    const dataDir = scratchFolder();
    const sealed = openVault(dataDir, []).encrypt('4821', 'a');
    expect(statSync(join(dataDir, 'vault.key')).mode & 0o077).toBe(0);
    expect(openVault(dataDir, [NEW_KEY]).decrypt(sealed)).toBe('4821');
  });

  test('is shared between machines by the payload key alone', () => {
    const [here, there] = [scratchFolder(), scratchFolder()];
    const sealed = openVault(here, [OLD_KEY]).encrypt('4821', 'a');
    expect(openVault(there, [NEW_KEY, OLD_KEY]).decrypt(sealed)).toBe('4821');
    expect(() => openVault(there, [NEW_KEY]).decrypt(sealed)).toThrow('same RIFF_PAYLOAD_KEY');
    expect(existsSync(join(here, 'vault.key'))).toBe(false);
  });
});

describe('the payload codec', () => {
  const payload = defaultPayloadConverter.toPayload({ said: 'my secret' });
  const readBack = ([decoded]) => defaultPayloadConverter.fromPayload(decoded);

  test('reads what an older key wrote, and what was written with none', async () => {
    const written = await createPayloadCodec([OLD_KEY]).encode([payload]);
    expect(Buffer.from(written[0].data).includes('my secret')).toBe(false);
    const rotated = createPayloadCodec([NEW_KEY, OLD_KEY]);
    expect(readBack(await rotated.decode(written))).toEqual({ said: 'my secret' });
    expect(readBack(await rotated.decode([payload]))).toEqual({ said: 'my secret' });
    await expect(createPayloadCodec([OLD_KEY]).decode(await rotated.encode([payload]))).rejects.toThrow('lacks');
  });

  describe('over HTTP', () => {
    const tokens = { operator: 'full', readOnly: 'look' };
    const plain = { payloads: [{ metadata: { encoding: btoa('json/plain') }, data: btoa('"hello"') }] };
    let server;
    const post = (path, token, body) =>
      fetch(`http://127.0.0.1:${server.address().port}${path}`, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
        body: typeof body === 'string' ? body : JSON.stringify(body),
      });
    beforeAll(async () => {
      server = express()
        .use('/codec', codecEndpoint([NEW_KEY], tokens))
        .listen(0, '127.0.0.1');
      await once(server, 'listening');
    });
    afterAll(() => server.close().closeAllConnections());

    test('decodes for either token, and at the address given to the Temporal UI', async () => {
      const encoded = await (await post('/codec/encode', 'full', plain)).json();
      expect(encoded).not.toEqual(plain);
      expect(await (await post('/codec/decode', 'look', encoded)).json()).toEqual(plain);
      const fromUi = await post(`${codecPathForUi(tokens)}/decode`, undefined, encoded);
      expect(fromUi.headers.get('access-control-allow-origin')).toBe('*');
      expect(await fromUi.json()).toEqual(plain);
    });

    test.each([
      ['/codec/decode', undefined, plain, 401],
      ['/codec/decode', 'wrong', plain, 401],
      ['/codec/wrong/decode', undefined, plain, 401],
      ['/codec/encode', 'look', plain, 403],
      [`${codecPathForUi(tokens)}/encode`, undefined, plain, 403],
      ['/codec/decode', 'full', '{"payloads":', 400],
      ['/codec/decode', 'full', { payloads: [{ data: '%' }] }, 400],
    ])('refuses %s with token %s and body %j', async (path, token, body, status) => {
      expect((await post(path, token, body)).status).toBe(status);
    });
  });
});

test("a log line keeps out callers' data, and what an SDK hangs on its errors", () => {
  const write = vi.spyOn(process.stderr, 'write').mockImplementation(() => true);
  onTestFinished(() => write.mockRestore());
  const err = Object.assign(new Error('Refused'), { request: { key: 'sk-secret' } });
  createLogger().warn({ call: 'c1', from: '+12025550142', input: { text: 'my words' }, err }, 'It failed');
  const [line] = write.mock.calls[0];
  expect(JSON.parse(line)).toMatchObject({ level: 'warn', call: 'c1', msg: 'It failed', err: { message: 'Refused' } });
  expect(line).not.toMatch(/5550142|my words|sk-secret/);
});
