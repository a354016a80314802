import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { portOf } from '../../adapters/ports.js';
import { messageOf, UserError } from '../../adapters/user-error.js';

export interface Address {
  port: number;
  host: string;
}

export type Listening = Awaited<ReturnType<typeof listen>>;

/** Answers `/healthz`, and `/readyz` by `isReady`. */
export function healthRoutes(isReady: () => boolean): RequestListener {
  return ({ url }, response) => {
    const status = url === '/healthz' ? 'ok' : !isReady() ? 'starting' : url === '/readyz' ? 'ready' : 'not_found';
    const code = { ok: 200, ready: 200, starting: 503, not_found: 404 }[status];
    response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify({ status }));
  };
}

/** Takes the port before anything slow is started, so that a clash is reported at once. */
export async function listen({ port, host }: Address) {
  let handler = healthRoutes(() => false);
  const server = createServer((request, response) => handler(request, response));
  // Longer than a load balancer's usual 60 s, or it would reuse a connection just as this side closes it.
  server.keepAliveTimeout = 65_000;
  await once(server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'EADDRINUSE') throw new UserError(`Port ${port} is in use. Choose another with --port.`);
    throw new UserError(`Cannot listen on ${host} port ${port}: ${messageOf(error)}`);
  });
  const localHost = ['0.0.0.0', '::'].includes(host) ? '127.0.0.1' : host.includes(':') ? `[${host}]` : host;
  return {
    server,
    /** As seen from this machine. */
    url: `http://${localHost}:${portOf(server)}`,
    /** Until this is called, the process says that it is alive and not ready. */
    serve(next: RequestListener) {
      handler = next;
    },
    close: () => server.close().closeAllConnections(),
  };
}
