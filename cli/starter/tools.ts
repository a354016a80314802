import { defineTool, z } from 'riff-voice';

// Sample data. Replace the lookup below with a request to your own system.
const ORDERS = new Map([
  ['1234', 'has shipped'],
  ['5678', 'is being packed'],
]);

export const find_order = defineTool({
  input: z.object({ number: z.string() }),
  output: z.object({ found: z.boolean(), status: z.string().optional() }),
  // It only reads, so Riff may safely try it again.
  idempotent: true,
  run: ({ number }) => ({ found: ORDERS.has(number), status: ORDERS.get(number) }),
});
