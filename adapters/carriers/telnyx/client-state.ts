import { z } from 'zod';
import { inboundCallId, type LegOwner } from '../carrier.js';

const ID = /^[\w.~:#-]{1,200}$/;
const ownerSchema = z.object({ riff: z.literal(1), call: z.string().regex(ID), job: z.string().optional() });

/** Telnyx repeats `client_state` on every event of a leg, which lets any gateway route them. */
export const clientState = (owner: LegOwner): string =>
  Buffer.from(JSON.stringify({ riff: 1, ...owner })).toString('base64');

export function ownerOf(leg: string, state: string | null | undefined): LegOwner {
  try {
    const { call, job } = ownerSchema.parse(JSON.parse(Buffer.from(state ?? '', 'base64').toString()));
    return { call, job };
  } catch {
    return { call: inboundCallId(leg) };
  }
}
