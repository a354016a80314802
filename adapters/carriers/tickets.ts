import { z } from 'zod';
import type { Vault } from '../../engine/sealed.js';

/** The longest call, and an hour for it to be answered. */
const LIFETIME_MS = 5 * 60 * 60 * 1000;

const ticketSchema = z.object({
  format: z.literal(1),
  call: z.string(),
  transport: z.string(),
  issuedAt: z.number(),
  /** Present if the holder may begin the call. Without it, the call must exist already. */
  begin: z.object({ flow: z.string(), from: z.string().nullable(), to: z.string().nullable() }).optional(),
});

/**
 * The right to be the line of one call. It is encrypted into the socket's address, so any gateway can check it with
 * no shared store, and the same address resumes the call after a drop.
 */
export type Ticket = z.infer<typeof ticketSchema>;

export const socketPrefix = (transport: string) =>
  transport === 'browser' ? '/phone/socket/' : `/${transport}/stream/`;

export function socketPath(vault: Vault, ticket: Omit<Ticket, 'format' | 'issuedAt'>, now = Date.now()): string {
  const contents: Ticket = { format: 1, issuedAt: now, ...ticket };
  return socketPrefix(ticket.transport) + vault.encrypt(JSON.stringify(contents), 'ticket');
}

/** The ticket in a socket's path or whole address, if it is ours, in date and for that path's transport. */
export function readTicket(vault: Vault, address: string, now = Date.now()): Ticket | undefined {
  try {
    const { pathname } = new URL(address, 'ws://gateway');
    const cut = pathname.lastIndexOf('/') + 1;
    const ticket = ticketSchema.parse(JSON.parse(vault.decrypt(pathname.slice(cut))));
    const fits = pathname.slice(0, cut).endsWith(socketPrefix(ticket.transport));
    return fits && now - ticket.issuedAt < LIFETIME_MS ? ticket : undefined;
  } catch {
    return undefined;
  }
}
