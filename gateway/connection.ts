import { unlessEnded } from '../adapters/carriers/carrier.js';
import type { Account } from '../adapters/carriers/telephony.js';
import type { Ticket } from '../adapters/carriers/tickets.js';
import { browserTranslator } from '../line/browser.js';
import type { ToFarEnd, Translator } from '../line/transport.js';
import type { CallSocket } from './call-socket.js';
import type { CallServices } from './dependencies.js';

/** A carrier says which leg a stream carries straight after it connects. */
const START_MS = 10_000;

/** A socket that has shown whose line it is. */
export interface Connection {
  ticket: Ticket;
  socket: CallSocket;
  translator: Translator;
  /** On a phone call, the leg that the socket carries. */
  phone?: { account: Account; leg: string; hangUp(): Promise<void> };
}

/** Undefined for a stream that never says which leg it carries, or names one that is not the ticket's. */
export async function identify(
  socket: CallSocket,
  ticket: Ticket,
  path: string,
  account?: Account,
): Promise<Connection | undefined> {
  if (!account) return { ticket, socket, translator: browserTranslator({ call: ticket.call, resume: path }) };
  const stream = await socket.first(account.definition.openStream, START_MS);
  if (stream?.call !== ticket.call || stream.job !== undefined) return undefined;
  const { leg, translator } = stream;
  return { ticket, socket, translator, phone: { account, leg, hangUp: async () => account.carrier?.hangUp(leg) } };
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

/** Closes a socket so that its far end connects again, through the load balancer. */
export async function reconnect(
  { vault, logger }: CallServices,
  { socket, phone, ticket: { call } }: Connection,
): Promise<void> {
  socket.close('moved');
  // A carrier may not reconnect by itself, and the workflow would ask it to only after a webhook and a second's grace.
  if (!phone) return;
  await socket.closed;
  try {
    await phone.account.carrier?.startStream(phone.leg, phone.account.streamUrl(vault, { call })).catch(unlessEnded);
  } catch (err) {
    logger.warn({ call, err }, 'No new stream was started; the workflow will try');
  }
}
