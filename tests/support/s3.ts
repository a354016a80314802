import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  CreateBucketCommand,
  CreateMultipartUploadCommand,
  ListMultipartUploadsCommand,
  PutObjectCommand,
  S3Client,
} from '@aws-sdk/client-s3';
import { vi } from 'vitest';
import { freePort } from '../../adapters/ports.js';
import { findOnPath } from '../../adapters/temporal/binary.js';

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
const [accessKey, secretKey] = ['test-access-key', 'test-secret-key'];

/** A private SeaweedFS on loopback, which checks signatures. `env` points Riff at its one bucket. */
export async function startS3() {
  const weed = findOnPath('weed', process.env);
  if (!weed) throw new Error("These tests need SeaweedFS's weed on PATH. `npm test` installs it from conda-forge.");
  const folder = mkdtempSync(join(tmpdir(), 'riff-s3-'));
  const identity = {
    name: 'riff',
    credentials: [{ accessKey, secretKey }],
    actions: ['Admin', 'Read', 'Write', 'List'],
  };
  writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities: [identity] }));
  const names = ['master', 'volume', 'filer', 's3'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = await Promise.all(names.map(() => freePort()));
  const flags = {
    ...Object.fromEntries(names.map((name, index) => [name, ports[index]])),
    dir: folder,
    ip: '127.0.0.1',
    s3: true,
    's3.config': join(folder, 's3.json'),
    's3.port.iceberg': 0,
    's3.localSocket': join(folder, 's3.sock'),
    'filer.localSocket': join(folder, 'filer.sock'),
    'master.telemetry': false,
    'master.volumeSizeLimitMB': 64,
    'volume.max': 30,
    'volume.minFreeSpace': '0',
  };
  const args = ['server', ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)];
  const server = spawn(weed, args, { cwd: folder, stdio: 'ignore', env: { HOME: folder, TMPDIR: folder } });
  const exited = once(server, 'exit');
  const kill = () => server.kill('SIGKILL');
  process.on('exit', kill);

  const endpoint = `http://127.0.0.1:${flags['s3.port']}`;
  const credentials = { accessKeyId: accessKey, secretAccessKey: secretKey };
  const client = new S3Client({ endpoint, credentials, region: 'us-east-1', forcePathStyle: true, maxAttempts: 1 });
  const patiently = { timeout: 120_000, interval: 200 };
  await vi.waitFor(() => client.send(new CreateBucketCommand({ Bucket: 'riff' })), patiently);
  await vi.waitFor(
    () => client.send(new PutObjectCommand({ Bucket: 'riff', Key: 'ready', Body: 'x'.repeat(4096) })),
    patiently,
  );

  return {
    env: {
      RIFF_BLOBS: 's3://riff/test',
      AWS_ENDPOINT_URL: endpoint,
      AWS_ACCESS_KEY_ID: accessKey,
      AWS_SECRET_ACCESS_KEY: secretKey,
    },
    beginUpload: (Key) => client.send(new CreateMultipartUploadCommand({ Bucket: 'riff', Key })),
    /** How many have been begun and not finished. */
    uploads: async () => (await client.send(new ListMultipartUploadsCommand({ Bucket: 'riff' }))).Uploads?.length ?? 0,
    async stop() {
      kill();
      await exited;
      process.off('exit', kill);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
