import { z } from 'zod';
import type { CarrierDefinition } from '../carrier.js';
import { carrierSection } from '../config.js';
import { openStream, wire } from './stream.js';

const settings = carrierSection({
  /** The Call Control application that places calls. */
  connection_id: z.string({ error: 'Put the id in quotes: as a number it would lose digits.' }).optional(),
}).prefault({});

export const telnyx: CarrierDefinition<'telnyx', z.output<typeof settings>> = {
  name: 'telnyx',
  label: 'Telnyx',
  variables: ['TELNYX_API_KEY', 'TELNYX_PUBLIC_KEY'],
  settings,
  webhookPaths: ['/telnyx/webhook'],
  // It sends a webhook again after two seconds with no reply.
  replyWithinMs: 1500,
  openStream,
  wire,
  open: async ({ env, settings }) => (await import('./call-control.js')).callControl(env, settings.connection_id),
};
