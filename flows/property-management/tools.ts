import { defineTool, z } from 'riff-voice';
import { property } from './client.js';

const unit = z.string();
const words = z.string().trim().min(1);
/** A caller's words are read back inside a sentence, so they lose the full stop that a recogniser adds. */
const phrase = words.transform((text) => text.replace(/[.!?]+$/, ''));
const request = z.object({ id: z.number(), description: z.string(), status: z.string(), notes: z.array(z.string()) });

export const find_tenant = defineTool({
  input: z.object({ phone: z.string() }),
  output: z.object({ unit }).nullable(),
  idempotent: true,
  run: async ({ phone }, { use }) => (await use(property).tenantByPhone(phone)) ?? null,
});

export const create_request = defineTool({
  input: z.object({ unit, description: phrase }),
  output: request,
  idempotent: true,
  run: (input, { use, idempotencyKey }) => use(property).createRequest(idempotencyKey, input.unit, input.description),
});

export const list_requests = defineTool({
  input: z.object({ unit }),
  output: z.array(request),
  idempotent: true,
  run: (input, { use }) => use(property).listRequests(input.unit),
});

export const get_request = defineTool({
  input: z.object({ unit, id: z.coerce.number() }),
  output: request.nullable(),
  idempotent: true,
  run: async (input, { use }) => (await use(property).getRequest(input.unit, input.id)) ?? null,
});

export const add_note = defineTool({
  input: z.object({ unit, id: z.number(), note: phrase }),
  output: request.nullable(),
  idempotent: true,
  run: async (input, { use, idempotencyKey }) =>
    (await use(property).addNote(idempotencyKey, input.unit, input.id, input.note)) ?? null,
});

export const leave_message = defineTool({
  input: z.object({ phone: z.string().nullable(), text: words }),
  idempotent: true,
  run: (message, { use, idempotencyKey }) => use(property).leaveMessage(idempotencyKey, message),
});
