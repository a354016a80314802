import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { readTicket, SOCKET_PATHS } from '../adapters/tickets.js';
import { MAX_MESSAGE_BYTES } from '../line/transports/transport.js';
import { identify } from './connection.js';
import type { CallServices } from './live-call.js';
import type { Switchboard } from './switchboard.js';
import { SOCKET_CHECK_MS, Wire } from './wire.js';

/** Calls that lost their gateway are taken past the limit on new ones, up to this many times that limit. */
const RESUME_HEADROOM = 2;

function refuse(socket: Duplex, status: number): void {
  socket.on('error', () => {});
  socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`);
}

/** Takes the sockets of phones and browsers. Nothing is read from one until its ticket has been checked. */
export function serveSockets({ vault, config, metrics }: CallServices, switchboard: Switchboard) {
  const server = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES, clientTracking: false });
  const wires = new Set<Wire>();
  const checks = setInterval(() => {
    for (const wire of wires) wire.check();
  }, SOCKET_CHECK_MS).unref();

  function upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): boolean {
    const path = request.url ?? '';
    if (!Object.values(SOCKET_PATHS).some((prefix) => path.startsWith(prefix))) return false;
    const ticket = readTicket(vault, path);
    const full = wires.size >= config.gateway.max_calls * RESUME_HEADROOM;
    if (!ticket || full || (switchboard.draining && !switchboard.held(ticket.call))) {
      metrics.refused.inc({ reason: !ticket ? 'bad_ticket' : full ? 'at_capacity' : 'draining' });
      refuse(socket, ticket ? 503 : 401);
      return true;
    }
    server.handleUpgrade(request, socket, head, async (webSocket) => {
      const wire = new Wire(webSocket);
      wires.add(wire);
      webSocket.on('close', () => wires.delete(wire));
      const connection = await identify(wire, ticket, path);
      if (connection) return switchboard.seat(connection);
      metrics.refused.inc({ reason: 'wrong_leg' });
      wire.close('refused');
    });
    return true;
  }

  function close(): void {
    clearInterval(checks);
    for (const wire of wires) wire.close('moved');
  }

  return { upgrade, close };
}
