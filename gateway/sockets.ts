import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { readTicket, socketPrefix } from '../adapters/carriers/tickets.js';
import { MAX_MESSAGE_BYTES } from '../line/transport.js';
import type { CallRegistry } from './call-registry.js';
import { CallSocket, SOCKET_CHECK_MS } from './call-socket.js';
import { identify } from './connection.js';
import type { CallServices } from './dependencies.js';

/** Calls that lost their gateway are taken past the limit on new ones, up to this many times that limit. */
const RESUME_HEADROOM = 2;

function refuse(stream: Duplex, status: number): void {
  stream.on('error', () => {});
  stream.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`);
}

/** Takes the sockets of phones and browsers. Nothing is read from one until its ticket has been checked. */
export function serveSockets({ vault, config, metrics, telephony }: CallServices, calls: CallRegistry) {
  const server = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES, clientTracking: false });
  const transports = ['browser', ...telephony.accounts.map(({ definition }) => definition.name)];
  const sockets = new Set<CallSocket>();
  const checks = setInterval(() => {
    for (const socket of sockets) socket.check();
  }, SOCKET_CHECK_MS).unref();

  function upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): boolean {
    const path = request.url ?? '';
    if (!transports.some((transport) => path.startsWith(socketPrefix(transport)))) return false;
    const ticket = readTicket(vault, path);
    const full = sockets.size >= config.gateway.max_calls * RESUME_HEADROOM;
    if (!ticket || full || (calls.draining && !calls.held(ticket.call))) {
      metrics.refused.inc({ reason: !ticket ? 'bad_ticket' : full ? 'at_capacity' : 'draining' });
      refuse(stream, ticket ? 503 : 401);
      return true;
    }
    server.handleUpgrade(request, stream, head, async (webSocket) => {
      const socket = new CallSocket(webSocket);
      sockets.add(socket);
      webSocket.on('close', () => sockets.delete(socket));
      const connection = await identify(
        socket,
        ticket,
        path,
        ticket.transport === 'browser' ? undefined : telephony.named(ticket.transport),
      );
      if (connection) return calls.accept(connection);
      metrics.refused.inc({ reason: 'wrong_leg' });
      socket.close('refused');
    });
    return true;
  }

  function close(): void {
    clearInterval(checks);
    for (const socket of sockets) socket.close('moved');
  }

  return { upgrade, close };
}
