import { afterAll, expect, test } from 'vitest';
import { PHRASES } from '../../engine/languages/english/speaking/sentences.js';
import { simulate } from '../../simulator/simulate.js';
import { parseStep } from '../../simulator/steps.js';
import { startBackend } from '../support/backend.js';
import { converse, playbookOf } from '../support/conversations.js';
import { planFrom } from '../support/plans.js';

const backend = await startBackend();
afterAll(backend.stop);

const ACCOUNT = `
riff: 1
name: account
start: menu
tools:
  balance: { http: { method: POST, url: "http://127.0.0.1:1/balance" }, idempotent: true }
  pay: { http: { method: POST, url: "http://127.0.0.1:1/pay" } }
interrupts: { back: { key: "*", to: menu } }
states:
  menu: { choose: Balance or pay?, options: { balance: { key: 1, to: look_up }, pay: { key: 2, to: pay } } }
  look_up: { do: balance, deadline: 30s, next: tell }
  tell: { say: "You owe {{ results.look_up }}.", next: menu }
  pay: { do: pay, deadline: 30s, next: look_up }
`;

/** The first request to `slow` takes `tookMs`. */
async function account(steps: string, slow: string, tookMs: number) {
  let owed = 100;
  const asked = [];
  const tool = (job) => {
    if (job.tool === 'pay') owed -= 30;
    const first = job.tool === slow && !asked.includes(slow);
    asked.push(job.tool);
    return { status: 'ok', value: owed, tookMs: first ? tookMs : 100 };
  };
  const caller = steps.split(' ').map(parseStep);
  const { summary } = await simulate({ plan: planFrom(ACCOUNT), caller, now: 0, world: { tool } });
  return { asked, spoken: summary.spoken };
}

test.each([
  ['came late', 2500],
  ['is still open', 20_000],
])('a balance that %s does not answer after a payment', async (_, tookMs) => {
  const { spoken } = await account('press:1 press@0.5s:* press@4s:2', 'balance', tookMs);
  expect(spoken.filter((text) => text.startsWith('You owe'))).toEqual(['You owe 70.']);
});

test('a payment that came late is not made twice, and the caller is told', async () => {
  const { asked, spoken } = await account('press:2 press@0.5s:* press@4s:2', 'pay', 2500);
  expect(asked).toEqual(['pay', 'balance']);
  expect(spoken.slice(-3)).toEqual([PHRASES.earlierResult, 'You owe 70.', 'Balance or pay?']);
});

test('a tool that only its module declares idempotent is tried again after an unknown result', async () => {
  const module = `import { defineTool, ToolError } from 'riff-voice';
    let runs = 0;
    export const balance = defineTool({ idempotent: true, run() {
      if (runs++ === 0) throw new ToolError('Cut off.', { unknown: true, retry: false });
      return 70;
    } });`;
  const flow = ACCOUNT.replace(/balance: \{ http.*/, 'balance: { module: ./tools.ts }').replace(
    'next: tell }',
    'next: tell, on_failure: menu }',
  );
  const { spoken } = await converse(flow, ['press:1', 'press:1'], { files: { 'tools.ts': module } });
  expect(spoken).toEqual(expect.arrayContaining([PHRASES.unconfirmed, 'You owe 70.']));
});

test.each([
  ['GET', 2, false],
  ['POST', 1, true],
])("a Playbook's %s with an unknown result, asked for again, is sent %i times", async (method, times, told) => {
  backend.requests.length = 0;
  backend.answer = ({ key }, response) => (key === backend.requests[0].key ? void response.destroy() : [200, {}]);
  const flow = playbookOf(
    `
  - { id: ask, advance_when: [{ when: they ask, to: main.work }] }
  - { id: work, pipeline: work, advance_when: [{ judge: expr, when: pipeline.ok, to: main.done }] }`,
    `tools: [{ id: work, method: ${method}, url: "{{ env.SHOP_URL }}/work" }]
pipelines: [{ id: work, steps: [{ tool: work, on: { ok: continue, failed: main.ask } }] }]`,
  );
  const verdict = { slots: {}, advance: 'main.work' };
  const call = await converse(flow, ['say:do it', 'say:do it again'], {
    verdicts: [verdict, verdict],
    env: { SHOP_URL: backend.url },
  });
  expect(call.state.jobCount - call.directed.length).toBe(times);
  expect([call.spoken.includes(PHRASES.earlierResult), call.path.includes('main.done')]).toEqual([told, !told]);
});
