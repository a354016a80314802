import { createHash } from 'node:crypto';
import { z } from 'zod';

const ID = /^[\w.~:#-]{1,200}$/;
const ownerSchema = z.object({ riff: z.literal(1), call: z.string().regex(ID), job: z.string().optional() });

/** Whose a leg is: a call's own, or with `job`, the second leg of that call's transfer. */
export interface LegOwner {
  call: string;
  job?: string;
}

/** Telnyx repeats `client_state` on every event of a leg, which lets any gateway route them. */
export const clientState = (owner: LegOwner): string =>
  Buffer.from(JSON.stringify({ riff: 1, ...owner })).toString('base64');

/** An inbound call's id comes from its leg, so that a repeated webhook names the same call on every gateway. */
export const inboundCallId = (leg: string): string => createHash('sha256').update(leg).digest('hex').slice(0, 16);

export function ownerOf(leg: string, state: string | null | undefined): LegOwner {
  try {
    const { call, job } = ownerSchema.parse(JSON.parse(Buffer.from(state ?? '', 'base64').toString()));
    return { call, job };
  } catch {
    return { call: inboundCallId(leg) };
  }
}
