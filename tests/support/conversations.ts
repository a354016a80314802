import { openMemoryDatabase } from '../../adapters/database/database.js';
import { silentLogger } from '../../adapters/logger.js';
import { createToolRunner } from '../../adapters/tools/runner.js';
import { requireFlow } from '../../preflow/flow-files.js';
import { realTools } from '../../simulator/real-world.js';
import { simulate } from '../../simulator/simulate.js';
import { parseStep } from '../../simulator/steps.js';
import { simulationVault } from '../../simulator/vault.js';
import { scratchFolder } from './folders.js';

export const MODELS = { director: 'director-model', talker: 'talker-model' };

/** Takes an order for bread and places it over HTTP. */
export const BAKERY = `
persona: You take orders for a bakery.
env: { SHOP_URL: "http://127.0.0.1:9", SHOP_TOKEN: oven-door-code }
journeys:
  order:
    checkpoints:
      - id: hello
        auto: true
        say_verbatim: Welcome to the bakery.
        advance_when: [{ when: said, to: order.take }]
      - id: take
        goal: Take the order.
        guidance: "Ask for what is missing.{% if slots.error_context %} Apologise for the failure.{% endif %}"
        slots:
          name: { required: true }
          loaf: { type: enum, values: [rye, spelt], required: true }
          day: { type: date }
        advance_when:
          - { when: the order is complete, to: order.place, requires: [name, loaf] }
      - id: place
        pipeline: place
        say_verbatim: "Your {{ slots.loaf }} is ordered, {{ slots.name }}."
        advance_when: [{ judge: expr, when: pipeline.ok, to: order.thanks }]
      - { id: thanks, terminal: true, outcome: ordered, say_verbatim: Thank you. }
      - { id: leave, terminal: true, outcome: left, say_verbatim: Another time. }
tools:
  - id: create
    method: POST
    url: "{{ env.SHOP_URL }}/orders"
    headers: { Authorization: "Bearer {{ env.SHOP_TOKEN }}" }
    body: { name: "{{ slots.name }}", loaf: "{{ slots.loaf }}", count: 1 }
    store_response_as: order
pipelines:
  - id: place
    steps: [{ tool: create, on: { ok: continue, failed: { retry: 1, on_exhaust: order.take } } }]
interrupts:
  - { id: stop, when: "the caller says goodbye, not a plain no", to: order.leave }
`;

export const STAY = { slots: {}, advance: null, interrupt: null };

/** A journey `main` of these checkpoints, and a last one, `main.done`. */
export const playbookOf = (checkpoints, top = '') =>
  `journeys:\n  main:\n    checkpoints:\n${checkpoints.replace(/^\n/, '').replace(/^(?=.)/gm, '    ')}
      - { id: done, terminal: true, outcome: done, say_verbatim: Done. }\n${top}`;

/**
 * A simulated call with real tools and scripted models. `verdicts` are given in turn, and then the Director stays; one
 * with a `status` is a job's whole result. The Talker numbers its replies unless `talk` is given.
 */
export async function converse(
  flow,
  steps,
  { verdicts = [], talk, tookMs = 300, env = {}, models = MODELS, files } = {},
) {
  const path = flow.includes('\n') ? scratchFolder({ 'flow.yaml': flow, ...files }) : flow;
  const { plan, folder } = await requireFlow(path, { models });
  const runner = createToolRunner({
    database: openMemoryDatabase(),
    vault: simulationVault,
    logger: silentLogger,
    env,
  });
  const [directed, talked] = [[], []];
  const world = {
    ...realTools(runner, folder),
    verdict({ request }) {
      const verdict = verdicts[directed.push(request) - 1] ?? STAY;
      return { tookMs, ...(verdict.status ? verdict : { status: 'ok', value: verdict }) };
    },
    talk(request) {
      talked.push(request);
      return { tookMs: 300, text: `Reply ${talked.length}?`, ...talk?.(request, talked.length) };
    },
  };
  const call = await simulate({ plan, caller: steps.map(parseStep), now: Date.UTC(2026, 5, 1, 15), world });
  const eventsOf = (type) => call.events.filter((event) => event.type === type);
  return { ...call, ...call.summary, plan, directed, talked, eventsOf };
}

/** The longest time for which the caller waited on the line, from their own words or the end of a clip. */
export function longestWaitMs(events) {
  const clips = events.flatMap((event) => (event.type === 'audio_done' ? event.played : []));
  const words = events.filter(({ type }) => type === 'transcription');
  const ends = [...clips.map((clip) => clip.started_at + clip.played_ms), ...words.map((said) => said.ended_at)];
  const waits = clips.map(
    ({ started_at }) => started_at - Math.max(events[0].at, ...ends.filter((end) => end <= started_at + 20)),
  );
  return Math.max(...waits);
}
