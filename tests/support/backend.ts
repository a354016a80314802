import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/** An HTTP server on loopback that notes each request. `answer` gives `[status, body, headers]`, or nothing to hang. */
export async function startBackend(answer = (_request, _response) => [200, { ok: true }]) {
  const backend = { url: '', requests: [], answer, stop };
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming).catch(() => undefined);
    if (body === undefined) return;
    const { method, url, headers } = incoming;
    const request = { method, url, headers, body, json: body && JSON.parse(body), key: headers['idempotency-key'] };
    backend.requests.push(request);
    const [status, reply = '', more = {}] = (await backend.answer(request, response)) ?? [];
    if (!status) return;
    response.writeHead(status, {
      'content-type': typeof reply === 'string' ? 'text/plain' : 'application/json',
      ...more,
    });
    response.end(typeof reply === 'string' ? reply : JSON.stringify(reply));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  backend.url = `http://127.0.0.1:${server.address().port}`;

  async function stop() {
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
  }
  return backend;
}
