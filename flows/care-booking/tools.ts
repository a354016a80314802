import { defineTool, ToolError, z } from 'riff-voice';
import { appointments } from './appointments.js';
import { directoryOf } from './directory.js';
import { rank, timesOn } from './ranking.js';

/** After this many refusals a person does better. */
const MOST_CANDIDATES = 10;
/** A result is kept in a history, and a directory can have thousands of rows. */
const MOST_LISTED = 50;

export const rank_providers = defineTool({
  description: 'Ranks the providers who can take a job, and says why.',
  input: z.object({ service: z.string(), postal_code: z.string(), language: z.string(), day: z.iso.date() }),
  output: z.object({
    candidates: z.array(
      z.object({ name: z.string(), phone: z.string(), score: z.number(), reasons: z.array(z.string()) }),
    ),
    passed_over: z.array(z.object({ name: z.string(), reason: z.string() })),
    bad_rows: z.array(z.string()),
  }),
  idempotent: true,
  async run(need, context) {
    const { providers, problems } = await directoryOf(context);
    const taken = await context.use(appointments).on(need.day);
    const { candidates, passedOver } = rank(providers, need, taken, context.now(), context.timezone);
    return {
      candidates: candidates.slice(0, MOST_CANDIDATES),
      passed_over: passedOver.slice(0, MOST_LISTED),
      bad_rows: problems.slice(0, MOST_LISTED),
    };
  },
});

export const reserve_appointment = defineTool({
  description: "Holds the provider's first free time on a day. The time is null if another booking took the last.",
  input: z.object({ booking: z.string(), provider: z.string(), day: z.iso.date() }),
  output: z.object({ time: z.string().nullable() }),
  idempotent: true,
  async run({ booking, provider, day }, context) {
    const listed = (await directoryOf(context)).providers.find(({ phone }) => phone === provider);
    const times = listed ? timesOn(listed, day, context.now(), context.timezone) : [];
    return { time: await context.use(appointments).hold(booking, provider, day, times) };
  },
});

export const confirm_appointment = defineTool({
  input: z.object({ booking: z.string() }),
  idempotent: true,
  async run({ booking }, context) {
    if (!(await context.use(appointments).confirm(booking))) throw new ToolError('The booking holds no appointment.');
  },
});

export const release_appointment = defineTool({
  input: z.object({ booking: z.string(), provider: z.string() }),
  idempotent: true,
  run: ({ booking, provider }, context) => context.use(appointments).release(booking, provider),
});
