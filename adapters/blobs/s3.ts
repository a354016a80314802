import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { paginateListObjectsV2, S3, S3ServiceException } from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import pMap from 'p-map';
import { type BlobInfo, type Blobs, type ByteRange, checkedKey } from './types.js';

/** A store that has stopped answering must fail a request rather than hang it. */
const TIMEOUTS = { connectionTimeout: 5000, socketTimeout: 30_000 };
/** One by one, since the bulk request needs a checksum that not every S3 server takes. */
const DELETES_AT_ONCE = 20;

const undefinedIf =
  (...names: string[]) =>
  (error: unknown): undefined => {
    if (error instanceof S3ServiceException && names.includes(error.name)) return undefined;
    throw error;
  };

/** A missing bucket is a 404 too, but that is a mistake in the address and must not pass for an empty store. */
const undefinedIfMissing = undefinedIf('NoSuchKey', 'NotFound');

function clientFor(env: NodeJS.ProcessEnv): S3 {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  const sessionToken = env.AWS_SESSION_TOKEN;
  // Its notice about future versions of itself would land among the JSON logs.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const endpoint = env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || undefined;
  return new S3({
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || 'us-east-1',
    // Without keys, the SDK looks where it always does: a profile, a web identity, the machine's role.
    credentials: accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken } : undefined,
    endpoint,
    forcePathStyle: endpoint !== undefined,
    followRegionRedirects: endpoint === undefined,
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: TIMEOUTS,
  });
}

/** Each blob is the object `root/key` of a bucket. */
export function s3Blobs(Bucket: string, root: string, env: NodeJS.ProcessEnv): Blobs {
  const client = clientFor(env);
  const base = root === '' ? '' : `${checkedKey(root)}/`;
  const at = (key: string) => ({ Bucket, Key: base + checkedKey(key) });
  const under = (prefix: string) => ({ Bucket, Prefix: `${base}${checkedKey(prefix)}/` });

  async function stream(key: string, range?: ByteRange): Promise<Readable | undefined> {
    const request = { ...at(key), Range: range && `bytes=${range.start}-${range.end}` };
    const body = (await client.getObject(request).catch(undefinedIfMissing))?.Body;
    return body instanceof Readable ? body : undefined;
  }

  async function list(prefix: string): Promise<BlobInfo[]> {
    const found: BlobInfo[] = [];
    for await (const page of paginateListObjectsV2({ client }, under(prefix))) {
      for (const { Key = '/', Size = 0, LastModified } of page.Contents ?? []) {
        if (!Key.endsWith('/'))
          found.push({ key: Key.slice(base.length), size: Size, modifiedAt: Number(LastModified) });
      }
    }
    return found.sort((a, b) => (a.key < b.key ? -1 : 1));
  }

  const remove = async (key: string) => void (await client.deleteObject(at(key)));

  return {
    async put(key, body) {
      const Body = typeof body === 'string' ? Buffer.from(body) : body;
      if (Body instanceof Uint8Array) await client.putObject({ ...at(key), Body });
      else
        await new Upload({ client, params: { ...at(key), Body: Readable.from(Body, { objectMode: false }) } }).done();
    },
    async get(key) {
      const body = await stream(key);
      return body && buffer(body);
    },
    stream,
    async stat(key) {
      const head = await client.headObject(at(key)).catch(undefinedIfMissing);
      return head && { key, size: head.ContentLength ?? 0, modifiedAt: Number(head.LastModified) };
    },
    list,
    async *folders(prefix) {
      const { Prefix } = under(prefix);
      for await (const page of paginateListObjectsV2({ client }, { Bucket, Prefix, Delimiter: '/' })) {
        for (const folder of page.CommonPrefixes ?? []) if (folder.Prefix) yield folder.Prefix.slice(Prefix.length, -1);
      }
    },
    async discardUnfinished(prefix, before) {
      // A role that may not list uploads leaves them to the bucket's lifecycle rule, and must still be able to erase.
      const listed = await client.listMultipartUploads(under(prefix)).catch(undefinedIf('AccessDenied'));
      // Not every server says when an upload began.
      for (const { Key, UploadId, Initiated = Date.now() } of listed?.Uploads ?? []) {
        if (Number(Initiated) >= before) continue;
        await client.abortMultipartUpload({ Bucket, Key, UploadId }).catch(undefinedIf('NoSuchUpload'));
      }
    },
    delete: remove,
    async deletePrefix(prefix) {
      await pMap(await list(prefix), ({ key }) => remove(key), { concurrency: DELETES_AT_ONCE });
    },
  };
}
