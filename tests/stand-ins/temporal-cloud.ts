import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import { join } from 'node:path';

const UNAUTHENTICATED = 16;

function makeCertificates(folder: string) {
  const make = (name, ...more) => {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', `${name}.key`];
    execFileSync('openssl', ['req', '-x509', ...key, '-out', `${name}.pem`, '-subj', `/CN=${name}`, ...more], {
      cwd: folder,
      stdio: 'pipe',
    });
  };
  const signed = ['-CA', 'authority.pem', '-CAkey', 'authority.key', '-addext', 'basicConstraints=CA:FALSE'];
  make('authority');
  make('server', ...signed, '-addext', 'subjectAltName=DNS:temporal.test');
  make('client', ...signed);
}

/** The front door of a hosted Temporal: mutual TLS and an API key, before a real server. Certificates go in `folder`. */
export async function startTemporalCloud(upstreamAddress: string, folder: string, apiKey: string) {
  makeCertificates(folder);
  const read = (name) => readFileSync(join(folder, name));
  const upstream = connect(`http://${upstreamAddress}`).on('error', () => {});
  const sessions = new Set([upstream]);
  const tls = { key: read('server.key'), cert: read('server.pem'), ca: read('authority.pem'), requestCert: true };
  const server = createSecureServer(tls).on('session', (session) => sessions.add(session));

  server.on('stream', (stream, headers) => {
    stream.on('error', () => {});
    if (headers.authorization !== `Bearer ${apiKey}`) {
      const refusal = {
        'content-type': 'application/grpc',
        'grpc-status': UNAUTHENTICATED,
        'grpc-message': 'Invalid API key',
      };
      return stream.respond(refusal, { endStream: true });
    }
    const request = upstream.request({ ...headers, ':scheme': 'http' }).on('error', () => stream.close());
    let trailers = {};
    request.on('trailers', (received) => {
      trailers = received;
    });
    request.on('response', (reply) => {
      if (stream.closed) return;
      if ('grpc-status' in reply) return stream.respond(reply, { endStream: true });
      stream.respond(reply, { waitForTrailers: true });
      request.pipe(stream).on('wantTrailers', () => stream.sendTrailers(trailers));
    });
    stream.on('close', () => request.close()).pipe(request);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    env: {
      TEMPORAL_ADDRESS: `127.0.0.1:${server.address().port}`,
      TEMPORAL_API_KEY: apiKey,
      TEMPORAL_TLS_SERVER_NAME: 'temporal.test',
      TEMPORAL_TLS_SERVER_CA_CERT_PATH: join(folder, 'authority.pem'),
      TEMPORAL_TLS_CLIENT_CERT_PATH: join(folder, 'client.pem'),
      TEMPORAL_TLS_CLIENT_KEY_DATA: read('client.key').toString(),
    },
    stop() {
      server.close();
      for (const session of sessions) session.destroy();
    },
  };
}
