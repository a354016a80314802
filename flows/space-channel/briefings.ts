import { defineTool, type ToolContext, ToolError, z } from 'riff-voice';
import { sample, TOPICS } from './samples.js';

const settings = z
  .object({
    live_feeds: z.boolean().default(false),
    launches_url: z.url().default('https://ll.thespacedevs.com/2.3.0/launches/upcoming/?limit=5&mode=list'),
    space_weather_url: z.url().default('https://services.swpc.noaa.gov/products/noaa-scales.json'),
  })
  .prefault({});

const briefing = z.object({ text: z.string() });

async function readFeed<Shape extends z.ZodType>(url: string, shape: Shape, { signal }: ToolContext) {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new ToolError(`The feed answered ${response.status}.`, { retry: response.status >= 500 });
  return shape.parse(await response.json());
}

const launches = z.object({ results: z.array(z.object({ name: z.string(), net: z.iso.datetime({ offset: true }) })) });

export const fetch_launches = defineTool({
  description: 'The next launches, from Launch Library 2 by The Space Devs.',
  output: briefing,
  idempotent: true,
  async run(_input, context) {
    const { live_feeds, launches_url } = settings.parse(context.config.space_channel);
    if (!live_feeds) return sample('launches');
    const { results } = await readFeed(launches_url, launches, context);
    const day = new Intl.DateTimeFormat('en-US', {
      timeZone: context.timezone,
      weekday: 'long',
      month: 'long',
      day: 'numeric',
    });
    // The feed keeps a launch for a day after it has flown, and writes its name as "Rocket | Mission".
    const lines = results
      .filter(({ net }) => Date.parse(net) > context.now())
      .slice(0, 3)
      .map(({ name, net }) => `${name.replace(' | ', ', with ')}, on ${day.format(Date.parse(net))}.`);
    return { text: lines.length > 0 ? `Here are the next launches. ${lines.join(' ')}` : 'No launches are scheduled.' };
  },
});

const level = z.object({ Scale: z.string().nullable(), Text: z.string().nullable() });
/** Day "0" holds the latest observations. */
const scales = z.object({ 0: z.object({ G: level, S: level, R: level }) });
const SCALE_NAMES = { G: 'geomagnetic storm', S: 'solar radiation storm', R: 'radio blackout' } as const;

export const fetch_space_weather = defineTool({
  description: "Present conditions, from NOAA's Space Weather Prediction Center.",
  output: briefing,
  idempotent: true,
  async run(_input, context) {
    const { live_feeds, space_weather_url } = settings.parse(context.config.space_channel);
    if (!live_feeds) return sample('space_weather');
    const now = (await readFeed(space_weather_url, scales, context))[0];
    const lines = (['G', 'S', 'R'] as const)
      .filter((scale) => Number(now[scale].Scale) > 0)
      .map((scale) => `There is a level ${now[scale].Scale} ${SCALE_NAMES[scale]}, rated ${now[scale].Text}.`);
    return { text: lines.join(' ') || 'Space weather is quiet, with no storms or radio blackouts.' };
  },
});

export const sample_briefing = defineTool({
  input: z.object({ topic: z.enum(TOPICS) }),
  output: briefing,
  idempotent: true,
  run: ({ topic }) => sample(topic),
});
