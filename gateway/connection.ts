import { z } from 'zod';
import { ownerOf } from '../adapters/carriers/telnyx/legs.js';
import type { Ticket } from '../adapters/carriers/tickets.js';
import type { ToFarEnd, Translator, WireMessage } from '../line/transport.js';
import { BrowserTranslator } from '../line/transports/browser.js';
import { TelnyxTranslator } from '../line/transports/telnyx.js';
import type { CallSocket } from './call-socket.js';

/** Telnyx sends `start` straight after it connects. */
const START_MS = 10_000;

/** A socket that has shown whose line it is. */
export interface Connection {
  ticket: Ticket;
  socket: CallSocket;
  translator: Translator;
  /** The carrier's handle on a phone call. */
  leg?: string;
}

const startSchema = z.object({
  event: z.literal('start'),
  start: z.object({ call_control_id: z.string(), client_state: z.string().nullish() }),
});

function readStart(data: WireMessage) {
  try {
    return startSchema.parse(JSON.parse(String(data))).start;
  } catch {
    return undefined;
  }
}

/** The leg that the stream says it carries, if that is the ticket's. The `start` message is left to be read again. */
function legOf(socket: CallSocket, ticket: Ticket): Promise<string | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => settle(), START_MS);
    const settle = (leg?: string) => {
      clearTimeout(timer);
      resolve(leg);
    };
    socket.listen({
      onMessage(data) {
        const start = readStart(data);
        if (!start) return;
        socket.hold(data);
        const owner = ownerOf(start.call_control_id, start.client_state);
        settle(owner.call === ticket.call && owner.job === undefined ? start.call_control_id : undefined);
      },
      onFlood: () => settle(),
      onClose: () => settle(),
    });
  });
}

export async function identify(socket: CallSocket, ticket: Ticket, path: string): Promise<Connection | undefined> {
  if (ticket.transport === 'browser') {
    return { ticket, socket, translator: new BrowserTranslator({ call: ticket.call, resume: path }) };
  }
  const leg = await legOf(socket, ticket);
  return leg === undefined
    ? undefined
    : { ticket, socket, leg, translator: new TelnyxTranslator({ callControlId: leg }) };
}

/** For a socket that no session holds. A message that its transport lacks is dropped. */
export function sendTo({ socket, translator }: Connection, message: ToFarEnd): void {
  const data = translator.write(message);
  if (data !== undefined) socket.send(data);
}

/** Tells a far end that has a screen why it gets no call, and that it must not try this address again. */
export function refuseSocket(connection: Connection, outcome: string, message: string): void {
  if (connection.translator.displays) {
    sendTo(connection, { type: 'error', message });
    sendTo(connection, { type: 'end', outcome });
  }
  connection.socket.close('ended');
}
