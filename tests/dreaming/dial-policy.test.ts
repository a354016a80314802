import { afterAll, expect, test } from 'vitest';
import { fold } from '../../engine/protocol/fold.js';
import { simulateCalls } from '../../postflow/dreaming/demo.js';
import { dream } from '../../postflow/dreaming/dream.js';
import { simulate } from '../../simulator/simulate.js';
import { DEMO_CALLERS, openLab, START } from '../support/dreaming.js';
import { planFrom } from '../support/plans.js';

const [HOME, ABROAD] = ['+12025550150', '+442079460000'];
const ONLY_US = { countries: ['US'], section: 'telnyx' };
const FLOW = `
riff: 1
name: desk
start: ready
states:
  ready:
    collect: { ready: { type: yes_no, ask: "Ready?" } }
    next: connect
  connect: { do: transfer, with: { to: "${HOME}" }, on_failure: bye }
  bye: { end: unreached, say: Goodbye. }
`;

const lab = openLab({ 'flow.yaml': FLOW });
afterAll(lab.close);

test("a patch that transfers outside the project's countries costs callers turns", async () => {
  const { plan } = await lab.source();
  const records = [];
  for (let index = 0; index < 12; index++) {
    const call = { id: `desk-${index}`, from: `+120255501${String(index).padStart(2, '0')}` };
    records.push((await simulate({ plan, now: START + index, call, caller: [{ kind: 'press', keys: '1' }] })).record);
  }
  await lab.record(records);
  // A refusal leads to one more question, which costs the caller a turn.
  const changes = {
    connect: { do: 'transfer', with: { to: ABROAD }, on_failure: 'sorry' },
    sorry: { collect: { later: { type: 'yes_no', ask: 'Will you call again?' } }, next: 'bye' },
  };
  const edits = Object.entries(changes).map(([state, value]) => ({
    file: 'flow.yaml',
    path: ['states', state],
    op: 'set',
    value,
  }));
  async function gainUnder(dialPolicy) {
    const { candidates } = await dream({ ...(await lab.study()), dialPolicy }, [
      { kind: 'patch', title: 'Move', edits },
    ]);
    return candidates[0].evidence.gain.mean;
  }
  expect(await gainUnder({ ...ONLY_US, countries: ['US', 'GB'] })).toBe(0);
  expect(await gainUnder(ONLY_US)).toBeLessThan(0);
});

test.each([
  [HOME, 'transferred'],
  [ABROAD, 'unreached'],
])("a made-up caller's transfer to %s ends as %s where only the US is allowed", async (to, outcome) => {
  const batch = { count: 1, seed: 1, from: START, to: START + 1, dialPolicy: ONLY_US };
  const { value } = await simulateCalls(planFrom(FLOW.replace(HOME, to)), DEMO_CALLERS, batch).next();
  expect(fold(value).state.outcome).toBe(outcome);
});
