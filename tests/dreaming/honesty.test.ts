import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { fold } from '../../engine/protocol/fold.js';
import { dream } from '../../postflow/dreaming/dream.js';
import { experiment } from '../../postflow/dreaming/experiment.js';
import { splitByCaller, studyCall } from '../../postflow/dreaming/recorded-calls.js';
import { compareShares, criticalValue, estimate, verdictOf } from '../../postflow/dreaming/statistics.js';
import { toneJudge } from '../../postflow/quality/tone.js';
import { Random } from '../../simulator/random.js';
import { simulate } from '../../simulator/simulate.js';
import { parseStep } from '../../simulator/steps.js';
import { DEMO_CALLERS, DEMO_FLOW, demoCalls, openLab, START } from '../support/dreaming.js';
import { planFrom } from '../support/plans.js';

const normal = (random) => Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next());

/** A model that scores every call 5.5, give or take 1.5, and `bonus` more if the line says "kindly". */
function noisyJudge(seed, bonus = 0) {
  const random = new Random(seed);
  return async ({ model, messages }) => {
    const tone = 5.5 + 1.5 * normal(random) + (messages[0].text.includes('kindly') ? bonus : 0);
    return {
      value: { tone: Math.min(10, Math.max(1, tone)) },
      use: { role: 'classifier', model, latency_ms: 1, cost_usd: 0 },
    };
  };
}

describe('with nothing to find, and a judge whose spread is 1.5 points in 10', () => {
  const sound = DEMO_FLOW.replace('payment]', 'payment, invoice]').replace('no_input_after: 2s', 'no_input_after: 6s');
  const baseline = planFrom(sound);
  const reworded = ['Hello.', 'Welcome.', 'Good day.', 'Thanks for calling.', 'We kindly welcome you.'].map((words) =>
    planFrom(sound.replace('This is a made-up shop.', words)),
  );
  const others = [sound.replace('[delivery]', '[delivery, parcel]'), sound.replace('6s, attempts', '8s, attempts')].map(
    (text) => planFrom(text),
  );
  const calls = [];
  beforeAll(async () => {
    for await (const record of demoCalls(baseline, 100, 3)) calls.push(studyCall(record, fold(record).events, true));
  });

  async function run(seed, bonus = 0) {
    const plans = [...reworded, ...others];
    const setup = {
      baseline,
      calls: splitByCaller(calls, String(seed)).testing,
      tried: plans.length,
      judge: toneJudge({ ask: noisyJudge(seed, bonus) }, 'judge'),
    };
    const trials = [];
    for (const plan of plans) trials.push(await experiment(setup, 'patch', plan));
    return trials;
  }

  it('at most 5 of 100 seeded runs declare any win', async () => {
    const runs = [];
    for (let seed = 1; seed <= 100; seed++) runs.push(await run(seed));
    const winning = (wins) => runs.filter((trials) => trials.some(wins)).length;
    expect(winning(({ verdict }) => verdict === 'better')).toBeLessThanOrEqual(5);
    // Taking any gain of a quarter of a point at face value would have been fooled most of the time.
    expect(winning(({ gain }) => gain.mean > 0.25)).toBeGreaterThan(40);
  }, 600_000);

  it("still finds a real gain, and reports the judge's spread", async () => {
    const trial = (await run(1, 1.5))[4];
    expect(trial.verdict).toBe('better');
    expect(Number(/spread of ([\d.]+)/.exec(trial.notes.join())[1])).toBeCloseTo(1.5, 0);
  });
});

describe('the interval', () => {
  const units = (values) => values.map((value, index) => ({ unit: String(index), value }));
  const gains = (count, zeros) => units([...Array(count).fill(2), ...Array(zeros).fill(0)]);

  it("matches Student's table", () => {
    expect(criticalValue(1, 21)).toBeCloseTo(2.086, 2);
    expect(criticalValue(5, 61)).toBeCloseTo(2.66, 2);
  });

  it('is not swayed by a few lucky calls, or by one caller who rings often', () => {
    expect(verdictOf(estimate(gains(4, 200), 1))).toBe('not_enough_evidence');
    expect(verdictOf(estimate([...gains(0, 200), ...Array(100).fill({ unit: 'regular', value: 2 })], 1))).toBe(
      'not_enough_evidence',
    );
    expect(verdictOf(estimate(gains(10, 0), 1))).toBe('not_enough_evidence');
  });

  it('widens with the number of candidates tried', () => {
    expect([1, 30].map((tried) => verdictOf(estimate(gains(10, 200), tried)))).toEqual([
      'better',
      'not_enough_evidence',
    ]);
  });

  it('compares two groups', () => {
    const group = (done, of) => units(Array.from({ length: of }, (_, index) => Number(index < done)));
    expect([85, 50, 99].map((done) => verdictOf(compareShares(group(800, 1000), group(done, 100))))).toEqual([
      'not_enough_evidence',
      'worse',
      'better',
    ]);
  });
});

describe('proposals', () => {
  const lab = openLab({
    'flow.yaml': `riff: 1
name: desk
start: menu
states:
  menu:
    choose: Pick 1 or 2.
    no_input_after: 15s
    options:
      parcel: { key: 1, examples: [where is my box of tools, track the shipment], to: done }
      staff: { key: 2, to: done }
  done: { end: completed }
`,
  });
  afterAll(lab.close);
  const scripts = [
    ['say:where is the big red box of candles', 'say:yes'],
    ['say:did it go out to me', 'press:1'],
    ['silence', 'press:2'],
    ['say:staff'],
    ['say:my account 4417', 'press:2'],
  ];
  let findings;
  beforeAll(async () => {
    const { plan } = await lab.source();
    const records = [];
    for (let index = 0; index < 160; index++) {
      const caller = scripts[index % scripts.length].map((text) => ({ ...parseStep(text), thinkMs: 900 }));
      records.push((await simulate({ plan, caller, now: START + index, call: { id: `withheld-${index}` } })).record);
    }
    await lab.record(records);
    const judge = noisyJudge(7, 3);
    const verdict = async (request) =>
      request.model === 'writer'
        ? { value: { question: 'Would you kindly press 1 or 2?' }, use: { cost_usd: 0 } }
        : judge(request);
    findings = await dream(await lab.study({ writer: 'writer', judge: 'judge' }, { verdict }));
  }, 300_000);

  it.each([
    ['threshold', /take a likeness to the examples from 0\.\d+, not 0.34/],
    ['timeout', /wait 4s for an answer, not 15s/],
    ['prompt', /ask "Would you kindly press 1 or 2\?"/],
    ['alias', /"did it go out to me".* mean parcel/],
  ])('include a better %s', (kind, title) => {
    expect(
      findings.candidates
        .filter((one) => one.kind === kind && title.test(one.title))
        .map(({ evidence }) => evidence.verdict),
    ).toEqual(['better']);
  });

  it("hold none of a caller's numbers", () =>
    expect(JSON.stringify(findings.candidates.map(({ title, diff }) => title + diff))).not.toContain('4417'));

  it('go on without a model that fails', async () => {
    const { candidates, notes } = await dream(await lab.study({ writer: 'simulated/absent', calls: 60 }));
    expect(notes).toEqual([expect.stringContaining('menu was not reworded')]);
    expect(candidates.length).toBeGreaterThan(0);
  });
});

it('gives the same simulated calls for the same seed', async () => {
  const plan = planFrom(DEMO_FLOW);
  const [one, other] = [
    await demoCalls(plan, 1, 9, DEMO_CALLERS).next(),
    await demoCalls(plan, 1, 9, DEMO_CALLERS).next(),
  ];
  expect(one.value.journal.length).toBeGreaterThan(2);
  expect(one.value).toEqual(other.value);
});
