import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openBlobs } from '../../adapters/blobs/blobs.js';
import { startS3 } from '../support/s3.js';

const dataDir = mkdtempSync(join(tmpdir(), 'riff-blobs-'));
let s3;
beforeAll(async () => {
  s3 = await startS3();
});
afterAll(async () => {
  await s3?.stop();
  rmSync(dataDir, { recursive: true });
});

describe.each(['a folder', 'S3'])('blobs in %s', (kind) => {
  let blobs;
  beforeAll(async () => {
    blobs = await openBlobs({ url: kind === 'S3' ? s3.env.RIFF_BLOBS : undefined, dataDir, env: s3.env });
  });

  test('are read whole or in part, under any name', async () => {
    const key = 'read/é +&%.txt';
    await blobs.put(key, 'first');
    await blobs.put(key, Buffer.from('0123456789'));
    await blobs.put('read/empty', '');
    expect([String(await blobs.get(key)), String(await blobs.get('read/empty'))]).toEqual(['0123456789', '']);
    expect(await text(await blobs.stream(key, { start: 2, end: 4 }))).toBe('234');
    expect(await blobs.stat(key)).toEqual({ key, size: 10, modifiedAt: expect.any(Number) });
  });

  test('are undefined when missing', async () => {
    expect(await Promise.all([blobs.get('no/such'), blobs.stream('no/such'), blobs.stat('no/such')])).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    await blobs.delete('no/such');
    await blobs.deletePrefix('no');
    expect(await blobs.list('no')).toEqual([]);
  });

  test('take a long stream, and keep the old blob if one breaks off', async () => {
    async function* megabytes(count, breaks) {
      for (let n = 0; n < count; n++) yield new Uint8Array(1 << 20).fill(n);
      if (breaks) throw new Error('broke off');
    }
    await blobs.put('long/audio', megabytes(6));
    await expect(blobs.put('long/audio', megabytes(7, true))).rejects.toThrow('broke off');
    expect(await blobs.list('long')).toMatchObject([{ key: 'long/audio', size: 6 << 20 }]);
    expect((await blobs.get('long/audio')).at(-1)).toBe(5);
  });

  test('are listed and deleted by folder, not by the start of a name', async () => {
    for (const key of ['calls/a/2', 'calls/a/1/x', 'calls/ab/1']) await blobs.put(key, key);
    expect((await blobs.list('calls/a')).map(({ key }) => key)).toEqual(['calls/a/1/x', 'calls/a/2']);
    await blobs.deletePrefix('calls/a/');
    expect((await blobs.list('calls')).map(({ key }) => key)).toEqual(['calls/ab/1']);
  });

  test('name their folders without what is in them', async () => {
    for (const key of ['top/a/1/x', 'top/ab/1', 'top/file', 'topmost/c/1']) await blobs.put(key, key);
    const names = (prefix) => Readable.from(blobs.folders(prefix)).toArray();
    expect([(await names('top')).sort(), await names('none')]).toEqual([['a', 'ab'], []]);
  });

  test('lose what a write left unfinished, once it is old enough', async () => {
    await blobs.put('half/whole', 'audio');
    if (kind === 'S3') await s3.beginUpload('test/half/left');
    else writeFileSync(join(dataDir, 'half/left.1234.unfinished'), 'audio');
    const unfinished = async () => (kind === 'S3' ? s3.uploads() : readdirSync(join(dataDir, 'half')).length - 1);
    await blobs.discardUnfinished('half', Date.now() - 60_000);
    await blobs.discardUnfinished('hal', Number.POSITIVE_INFINITY);
    expect(await unfinished()).toBe(1);
    await blobs.discardUnfinished('half', Number.POSITIVE_INFINITY);
    expect([await unfinished(), (await blobs.list('half')).map(({ key }) => key)]).toEqual([0, ['half/whole']]);
  });

  test.each(['', '/', '../x', 'calls/../../x', 'calls//x', 'a\\b'])('refuse the key %j', async (key) => {
    await expect(blobs.deletePrefix(key)).rejects.toThrow('not a valid blob key');
    await expect(blobs.get(key)).rejects.toThrow('not a valid blob key');
  });
});

test('a wrong key, bucket or address is an error, not an empty store', async () => {
  const read = async (url, more) => (await openBlobs({ url, dataDir, env: { ...s3.env, ...more } })).get('x');
  await expect(read('s3://riff', { AWS_SECRET_ACCESS_KEY: 'wrong' })).rejects.toThrow(/signature/i);
  await expect(read('s3://other')).rejects.toThrow(/bucket/i);
  await expect(read('gs://riff')).rejects.toThrow('RIFF_BLOBS must be');
});
