import { beforeAll, expect, it } from 'vitest';
import { qualityStore } from '../../adapters/database/quality.js';
import { goalsOf } from '../../postflow/dreaming/goals.js';
import { studyCall } from '../../postflow/dreaming/recorded-calls.js';
import { measure } from '../../postflow/quality/measure.js';
import { qualityReport } from '../../postflow/quality/report.js';
import { simulate } from '../../simulator/simulate.js';
import { parseStep } from '../../simulator/steps.js';
import { onEachDatabase } from '../support/databases.js';
import { DAY_MS, START } from '../support/dreaming.js';
import { planFrom } from '../support/plans.js';

const plan = planFrom(`riff: 1
name: desk
start: menu
interrupts: { back: { key: "*", to: menu } }
defaults: { attempts: 2, on_give_up: bye }
states:
  menu:
    choose: Network or account?
    options: { network: { key: 1, to: status }, account: { key: 2, to: pin } }
  status: { say: "The network is up in every region, and has been for a very long time indeed.", next: menu }
  pin: { collect: { pin: { type: digits, length: 4, sensitive: true, ask: Your code? } }, next: bye }
  bye: { end: completed, say: Goodbye. }
`);
const SCRIPTS = {
  smooth: ['press:2', 'press:1234'],
  stumbling: ['say:Pizza, for 12!', 'say:account', 'silence', 'say:banana'],
  refusing: ['say:work', 'say:no', 'hangup'],
  misrouted: ['say:network', 'press@2s:*', 'press:2', 'press:1234'],
  listening: ['press:1', 'say:pizza for 3', 'press:2', 'press:1234'],
};
const calls = {};
beforeAll(async () => {
  for (const [name, steps] of Object.entries(SCRIPTS))
    calls[name] = await simulate({ plan, caller: steps.map(parseStep), now: START });
});
const at = (name, state) => measure(calls[name].events).states.get(state);

it('counts a keyed entry as one turn', () => {
  expect(measure(calls.smooth.events)).toMatchObject({ completed: true, abandoned: false });
  expect(at('smooth', 'pin')).toMatchObject({ visits: 1, turns: 1, replies: 1, left: 0 });
});

it('does not take a polite goodbye after giving up for a completion', () => {
  expect(calls.stumbling.state.outcome).toBe('completed');
  expect(measure(calls.stumbling.events)).toMatchObject({
    completed: false,
    unmatched: [{ state: 'menu', text: 'pizza for #' }],
  });
  expect(at('stumbling', 'pin')).toMatchObject({ no_inputs: 1, no_matches: 1, left: 1 });
});

it('counts a refused guess, and where the caller left', () => {
  expect(at('refusing', 'menu')).toMatchObject({ confirmations: 1, refusals: 1, left: 1, picks: 0 });
});

it('tells going back at once from hearing it out, and learns what was wanted', () => {
  expect([at('misrouted', 'menu').went_back, at('listening', 'menu').went_back]).toEqual([1, 0]);
  const [first] = goalsOf(studyCall(calls.misrouted.record, calls.misrouted.events, true).moments);
  expect(first).toMatchObject({ wanted: 'option:account', refused: ['option:network'] });
});

onEachDatabase('the quality report', (fresh) => {
  it('sums calls by version, day and state, once each', async () => {
    const database = await fresh();
    const store = qualityStore(database);
    for (const [index, id] of [...Object.keys(SCRIPTS), 'smooth'].entries()) {
      await store.save(
        {
          id,
          flow: 'desk',
          version: index < 3 ? 'a' : 'b',
          started_at: START + index * DAY_MS,
          simulated: index === 0,
        },
        measure(calls[id].events),
      );
    }
    await store.saveTone('smooth', [6, 8]);
    const report = await qualityReport(database, { flow: 'desk' });
    expect(report.total).toMatchObject({
      calls: 5,
      simulated: 1,
      completion_rate: 0.6,
      abandonment_rate: 0.2,
      refusal_rate: 1,
    });
    expect(report.total.tone).toEqual({ mean: 7, spread: Math.SQRT2, calls: 1 });
    expect(report.versions.map(({ version, calls, first_at }) => [version, calls, first_at])).toEqual([
      ['a', 3, START],
      ['b', 2, START + 3 * DAY_MS],
    ]);
    expect(report.days[0].day).toBe(Date.parse('2026-03-02T00:00:00Z'));
    expect(report.states.slice(0, 2).map(({ state, left_rate }) => [state, left_rate])).toEqual([
      ['menu', 0.2],
      ['pin', 0.25],
    ]);
    expect(report.unmatched).toMatchObject([{ state: 'menu', text: 'pizza for #', calls: 2 }]);
    expect(
      (await qualityReport(database, { simulated: false, since: START + 2 * DAY_MS, version: 'a' })).total.calls,
    ).toBe(1);

    for (const id of Object.keys(SCRIPTS)) await store.remove(id);
    expect(await qualityReport(database)).toMatchObject({
      total: { calls: 0, completion_rate: null, tone: null },
      states: [],
      unmatched: [],
    });
  });
});
