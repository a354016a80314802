import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { releaseStore } from '../../adapters/database/releases.js';
import { certifyFlow, dream } from '../../postflow/dreaming/dream.js';
import { promote } from '../../postflow/dreaming/promote.js';
import { loadCalls, splitByCaller } from '../../postflow/dreaming/recorded-calls.js';
import { readPatch } from '../../postflow/dreaming/source.js';
import { qualityReport } from '../../postflow/quality/report.js';
import { release } from '../../preflow/releases.js';
import { DEMO_CALLERS, DEMO_FLOW, demoCalls, openLab } from '../support/dreaming.js';
import { story } from '../support/story.js';

const lab = openLab({ 'flow.yaml': DEMO_FLOW });
const models = Object.keys(DEMO_CALLERS.models);
const promoter = {
  ...lab,
  models: {},
  async publish() {
    const { name, version } = (await lab.source()).plan;
    return (await release(releaseStore(lab.database), name, version)).version;
  },
};
const inOrder = story();
let findings;
const found = (words) => findings.candidates.find(({ title }) => title.includes(words));
const planted = () => ['"invoice" mean billing', 'order_number: wait', 'use simulated/small'].map(found);

async function tryPatch(text) {
  const study = await lab.study({ calls: 250 });
  writeFileSync(join(lab.folder, 'mine.yaml'), text);
  return (await dream(study, [readPatch(join(lab.folder, 'mine.yaml'), study.source)])).candidates[0];
}

beforeAll(async () => {
  await lab.record(demoCalls((await lab.source()).plan, 500, 1));
  findings = await dream(await lab.study({ models }));
}, 600_000);
afterAll(lab.close);

describe('500 simulated calls with three planted flaws', () => {
  it('finds all three, and says what each rests on', () => {
    expect(
      planted().map(({ kind, evidence }) => [kind, evidence.verdict, evidence.rests_on, evidence.simulated_calls]),
    ).toEqual([
      ['alias', 'better', 'replay', true],
      ['timeout', 'better', 'simulated_callers', true],
      ['model', 'better', 'model_runs', true],
    ]);
    expect(findings.certifications[0].models.map(({ status }) => status)).toEqual(['present', 'certified', 'worse']);
  });

  it('tests only on callers who had no part in proposing', async () => {
    const { proposing, testing } = splitByCaller((await loadCalls(lab, {}, 500)).calls, 'simulated-shop');
    const proposers = new Set(proposing.map(({ caller }) => caller));
    expect(new Set(testing.map(({ caller }) => caller)).size).toBeLessThan(testing.length);
    expect(testing.filter(({ caller }) => proposers.has(caller))).toEqual([]);
    const { behind, calls } = found('"invoice"').evidence;
    expect(calls.tested).toBe(testing.length);
    expect(testing.map(({ id }) => id)).toEqual(expect.arrayContaining(behind.map(({ id }) => id)));
    expect(behind[0].departs.visit_id).toBe('menu#1');
  });

  it('proposes an order that keeps the keys, and a missing option that cannot be promoted', async () => {
    expect(found('in that order').edits[0].value).toContain(
      'Press or say 4 for repairs, 2 for billing, 3 for an order, or 1 for opening hours.',
    );
    await expect(promote(promoter, found('"rentals"').id)).rejects.toThrow('exists only in simulation');
  });

  it('asks no model twice', async () => {
    const again = await certifyFlow(await lab.study({ models, max_spend: 0 }), []);
    expect(again.spending).toMatchObject({ requests: 0, cached: findings.spending.requests });
    expect(again.candidates[0].id).toBe(found('simulated/small').id);
  });

  inOrder.each([
    [
      'an alias that steals callers',
      'states: { menu: { options: { order: { aliases: [invoice] } } } }',
      'worse',
      'replay',
    ],
    ['a timeout that hurries callers', 'states: { menu: { no_input_after: 500ms } }', 'worse', 'simulated_callers'],
    [
      'a wanted option taken away',
      'states: { menu: { options: { billing: null } }, billing: null }',
      'worse',
      'simulated_callers',
    ],
    [
      'a prompt cut to nothing, which no simulated caller would mind',
      'states: { menu: { choose: Yes? } }',
      'not_enough_evidence',
      'simulated_callers',
    ],
    [
      'an alias that nobody says',
      'states: { menu: { options: { order: { aliases: [delivery, parcel] } } } }',
      'not_enough_evidence',
      'replay',
    ],
  ])("judges a person's patch: %s", async (_title, change, verdict, rests_on) => {
    expect((await tryPatch(`patch: { ${change} }`)).evidence).toMatchObject({ verdict, rests_on });
  });

  inOrder('tries a shadow branch without touching the flow, and counts earlier tries', async () => {
    const candidate = await tryPatch(`title: Ask for a postcode first
shadow: true
patch:
  states:
    menu: { options: { billing: { to: postcode } } }
    postcode: { collect: { zip: { type: digits, length: 5, ask: Your zip code? } }, next: billing }`);
    expect(candidate).toMatchObject({ shadow: true, evidence: { verdict: 'worse' } });
    expect(candidate.evidence.tried).toBe(found('"invoice"').evidence.tried + 6);
    expect(readFileSync(join(lab.folder, 'flow.yaml'), 'utf8')).toBe(DEMO_FLOW);
  });

  it('refuses a patch that breaks the flow', async () => {
    await expect(tryPatch('patch: { states: { menu: { options: { billing: { to: biling } } } } }')).rejects.toThrow(
      'Did you mean "billing"?',
    );
    await expect(tryPatch('states: {}')).rejects.toThrow(/mine.yaml:1.*"states"/s);
  });

  it('improves fresh calls once the three are promoted', async () => {
    for (const { id } of planted()) await promote(promoter, id);
    expect(readFileSync(join(lab.folder, 'flow.yaml'), 'utf8')).toBe(
      DEMO_FLOW.replace('[bill, payment]', '[bill, payment, invoice]')
        .replace('no_input_after: 2s', 'no_input_after: 6s')
        .replace('simulated/large', 'simulated/small'),
    );
    await lab.record(demoCalls((await lab.source()).plan, 300, 2));
    const [before, after] = (await qualityReport(lab.database)).versions;
    expect(after.completion_rate).toBeGreaterThan(before.completion_rate);
    expect(after.no_match_rate).toBeLessThan(before.no_match_rate / 2);
    expect(after.no_input_rate).toBeLessThan(before.no_input_rate / 10);
    expect(after.cost_per_1000_calls_usd).toBeLessThan(before.cost_per_1000_calls_usd / 5);
  }, 300_000);
});
