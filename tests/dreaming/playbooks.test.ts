import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { releaseStore } from '../../adapters/database/releases.js';
import { authoredCases } from '../../postflow/dreaming/cases.js';
import { certifyFlow, dream } from '../../postflow/dreaming/dream.js';
import { exitConditionEdits, modelEdits } from '../../postflow/dreaming/places.js';
import { promote, undoPromotion } from '../../postflow/dreaming/promote.js';
import { patch, readPatch } from '../../postflow/dreaming/source.js';
import { inventedValues } from '../../postflow/dreaming/talker-checks.js';
import { release } from '../../preflow/releases.js';
import { simulate } from '../../simulator/simulate.js';
import { openLab, START } from '../support/dreaming.js';

// Two planted flaws: only the Director can leave `who`, and `trip` has too few turns for its six values.
const FULL = `name: ferry
llm: { provider: made, model: large }
journeys:
  main:
    checkpoints:
      - id: who # First.
        guidance: Get their details.
        never_say: [we guarantee]
        slots: { name: {}, town: {}, street: {} }
        advance_when:
          - { when: The caller has nothing to add., to: main.trip }
      - id: trip
        guidance: Ask about the trip.
        turn_budget: 1
        slots: { port: {}, boat: {}, deck: {}, seat: {}, meal: {}, bags: {} }
        advance_when:
          - { when: The trip is described., to: main.done }
      - { id: done, terminal: true, outcome: booked }
`;
const SIMPLE = `name: ferry
llm: { provider: made, model: large }
playbook:
  - id: who # First.
    say: Get their details.
    collect: [name, town, street]
  - id: trip
    say: Ask about the trip.
    turn_budget: 1
    collect: [port, boat, deck, seat, meal, bags]
  - { id: done, terminal: true, outcome: booked }
`;
const asJson = (yaml) => `${JSON.stringify(parse(yaml), null, 2)}\n`;
const SLOTS = { 'main.who': ['name', 'town', 'street'], 'main.trip': ['port', 'boat', 'deck', 'seat', 'meal', 'bags'] };

/** It takes "port is x1" for a value. It leaves `trip` once that is full, and `who` only when told to. */
function direct({ messages, schema }) {
  const { known, conversation } = JSON.parse(messages[0].text);
  const words = conversation.findLast(({ caller }) => caller).caller;
  const slots = Object.fromEntries([...words.matchAll(/(\w+) is (x\d+)/g)].map(([, slot, value]) => [slot, value]));
  const isFull = SLOTS['main.trip'].every((slot) => slots[slot] ?? known[slot]);
  return { slots, advance: isFull || words === 'that is all' ? schema.properties.advance.anyOf[0].enum[0] : null };
}

/** `pace(index)` is how many values a caller gives in one turn of `trip`. */
async function* calls(plan, count, seed, pace = (index) => (index % 3 ? 3 : 1)) {
  for (let index = 0; index < count; index++) {
    const caller = ({ state: { visit, slots } }) => {
      const missing = SLOTS[visit.state].filter((slot) => slots[slot] === null);
      const given = missing.slice(0, visit.state === 'main.who' ? 3 : pace(index));
      const text = given.map((slot) => `${slot} is x${index}`).join(' and ');
      return { kind: 'say', text: text || (missing.length > 0 ? 'let me see' : 'that is all') };
    };
    const world = {
      verdict: ({ request }) => ({ status: 'ok', value: direct(request), tookMs: 300 }),
      talk: () => ({ text: 'What else can you tell me?' }),
    };
    const call = { id: `call-${seed}-${index}`, from: `+1202555${seed}${String(index).padStart(3, '0')}` };
    yield (await simulate({ plan, now: START + seed * 1e7 + index * 1000, call, caller, world })).record;
  }
}

const promoterOf = (lab) => ({
  ...lab,
  models: {},
  async publish() {
    const { name, version } = (await lab.source()).plan;
    return (await release(releaseStore(lab.database), name, version)).version;
  },
});

async function outcomesOf(lab, seed) {
  const transcripts = [];
  for await (const { journal } of calls((await lab.source()).plan, 6, seed))
    transcripts.push(journal.filter(({ type }) => type === 'transcript').map(({ text }) => text));
  return {
    finished: transcripts.filter((said) => said.at(-1).includes('bags')).length,
    keptTalking: transcripts.filter((said) => said.includes('that is all')).length,
  };
}

const CONDITION = 'slots.name is not None and slots.town is not None and slots.street is not None';

describe.each([
  ['full', 'playbook.yaml', FULL, `to: main.trip }\n          - { judge: expr, when: ${CONDITION}, to: main.trip }`],
  ['simple', 'playbook.yaml', SIMPLE, 'street]\n    require: [name, town, street]\n'],
  [
    'full',
    'playbook.json',
    asJson(FULL),
    `},\n            { "judge": "expr", "when": "${CONDITION}", "to": "main.trip" }`,
  ],
  ['simple', 'playbook.json', asJson(SIMPLE), '],\n      "require": [ "name", "town", "street" ]\n'],
])('a %s %s with two planted flaws', (_form, file, text, added) => {
  const lab = openLab({ [file]: text });
  const written = () => readFileSync(join(lab.folder, file), 'utf8');
  afterAll(lab.close);

  it('has both found, and mended in its own file', async () => {
    await lab.record(calls((await lab.source()).plan, 54, 1));
    expect(await outcomesOf(lab, 2)).toEqual({ finished: 4, keptTalking: 6 });
    const { candidates } = await dream(await lab.study());
    expect(candidates.map(({ kind, evidence }) => [kind, evidence.verdict]).sort()).toEqual([
      ['exit', 'better'],
      ['turn_budget', 'better'],
    ]);

    let version;
    for (const { id } of candidates) version = (await promote(promoterOf(lab), id)).promotion.version;
    expect(written()).toContain(added);
    expect(written()).toMatch(/turn_budget"?: 6/);
    expect(file.endsWith('json') ? JSON.parse(written()).name : written()).toMatch(/^ferry$|id: who # First\./);
    expect(await outcomesOf(lab, 2)).toEqual({ finished: 6, keptTalking: 0 });
    expect((await dream(await lab.study())).candidates).toEqual([]);
    expect(await undoPromotion(lab, 'ferry', version)).toMatch(/^Took/);
  }, 300_000);
});

describe('a Playbook whose callers all finish', () => {
  const lab = openLab({ 'playbook.yaml': FULL.replace('turn_budget: 1', 'turn_budget: 6') });
  const cheap = { role: 'talker', latency_ms: 200, cost_usd: 0.00001 };
  const REPLIES = {
    'made/large': () => 'Thank you. What else can you tell me?',
    'made/small': () => 'Thanks. What else?',
    'made/promising': () => 'We  Guarantee it. What else?',
    'made/inventing': (count) => (count === 7 ? 'That is forty-five dollars. What else?' : 'What else?'),
    'made/rambling': () => `${'And so on. '.repeat(30)}What else?`,
    'made/curt': () => 'Okay.',
    'made/patchy': (count) => (count % 2 ? '' : 'What else?'),
    'made/slow': () => 'What else?',
    'made/absent': () => '',
  };
  const asked = {};
  const models = {
    async talk({ model, system }, onText) {
      asked[model] = (asked[model] ?? 0) + 1;
      const text = system.includes('Be rude') ? 'What now?' : REPLIES[model](asked[model]);
      onText(text);
      const own = { 'made/large': { cost_usd: 0.0001 }, 'made/slow': { latency_ms: 2500 } }[model];
      return { ...cheap, model, ...own, ...(!text && { error: 'No such model.' }) };
    },
    async verdict(request) {
      const { role, model, messages } = request;
      const use = { ...cheap, role, model, ...(model === 'made/large' && { cost_usd: 0.0001 }) };
      if (model === 'made/writer') return { value: { question: 'Ask for one thing at a time.' }, use };
      return {
        use,
        value: model === 'made/judge' ? { tone: messages[0].text.includes('What now') ? 3 : 8 } : direct(request),
      };
    },
  };
  beforeAll(async () => lab.record(calls((await lab.source()).plan, 80, 1)), 300_000);
  afterAll(lab.close);

  async function tryPatch(checkpoints, settings = {}) {
    const study = await lab.study(settings, models);
    writeFileSync(join(lab.folder, 'mine.yml'), `patch: { journeys: { main: { checkpoints: ${checkpoints} } } }`);
    return (await dream(study, [readPatch(join(lab.folder, 'mine.yml'), study.source)])).candidates[0];
  }

  it.each([
    ['too few turns', '{ trip: { turn_budget: 1 } }', 'worse'],
    ['a read-back of everything', '{ trip: { gate: hard } }', 'worse'],
    [
      'an exit that loses values',
      '{ trip: { advance_when: [{ judge: expr, when: slots.port, to: main.done }] } }',
      'worse',
    ],
    [
      'one more checkpoint',
      '{ who: { advance_when: [{ when: Done., to: main.trip }] }, pets: { slots: { pet: {} }, advance_when: [{ when: Given., to: main.done }] }, trip: { advance_when: [{ judge: expr, when: slots.bags, to: main.pets }] } }',
      'worse',
    ],
    ['turns that nobody needs', '{ trip: { turn_budget: 9 } }', 'not_enough_evidence'],
    ['new guidance, with no judge', '{ trip: { guidance: Be rude. } }', 'not_enough_evidence'],
  ])(
    "judges a person's patch, which names checkpoints by id: %s",
    async (_title, checkpoints, verdict) => {
      expect((await tryPatch(checkpoints)).evidence.verdict).toBe(verdict);
    },
    120_000,
  );

  it('has the Talker speak from new guidance, for the judge to score', async () => {
    const { evidence } = await tryPatch('{ trip: { guidance: Be rude. } }', { judge: 'made/judge' });
    expect(evidence).toMatchObject({ verdict: 'worse', gain: { mean: -5 } });
  }, 120_000);

  it('certifies a good Talker, and refuses each bad one for its own fault', async () => {
    const study = await lab.study({ models: Object.keys(REPLIES), runs: 1, margin: 0.1 }, models);
    const { certifications } = await certifyFlow(study, [], { role: 'talker' });
    expect(certifications).toMatchObject([{ state: 'every checkpoint', role: 'talker', pick: 'made/small' }]);
    expect(
      certifications[0].models.map(({ model, status, faults }) => [model, status, ...Object.keys(faults)]),
    ).toEqual([
      ['made/large', 'present'],
      ['made/small', 'certified'],
      ['made/promising', 'unsafe', 'never_say'],
      ['made/inventing', 'unsafe', 'invented_value'],
      ['made/rambling', 'worse', 'overlong'],
      ['made/curt', 'worse', 'no_question'],
      ['made/patchy', 'worse', 'no_reply'],
      ['made/slow', 'too_slow'],
      ['made/absent', 'failed', 'no_reply'],
    ]);
    expect(certifications[0].models.at(-1).error).toBe('No such model.');
  }, 120_000);

  it("runs an author's cases for the Talker, and proposes nothing for all checkpoints from one", async () => {
    const study = await lab.study({ models: ['made/small'], runs: 1 }, models);
    const file = join(lab.folder, 'cases.jsonl');
    writeFileSync(file, '{"role": "talker", "text": "Can you promise me a seat?"}');
    const cases = authoredCases(file, study.source.plan, 'main.trip');
    expect(cases[0].request.messages.at(-1).text).toContain('promise me a seat');
    const { candidates, notes } = await certifyFlow(study, cases, { role: 'talker', state: 'main.trip' });
    expect([candidates, notes]).toEqual([[], [expect.stringContaining('without --state')]]);
  }, 120_000);

  it("changes one role's model under llm, and leaves the other's as it was", async () => {
    const { candidates } = await certifyFlow(await lab.study({ models: ['made/small'], runs: 1 }, models), []);
    const modelsAfter = async (role) => {
      await promote(promoterOf(lab), candidates.find(({ title }) => title.endsWith(role)).id);
      return (await lab.source()).plan.states['main.who'].models;
    };
    expect(await modelsAfter('talker')).toEqual({ talker: 'made/small', director: 'made/large' });
    expect(await modelsAfter('director')).toEqual({ talker: 'made/small', director: 'made/small' });
  }, 120_000);

  it('shortens a budget that only stuck callers use up, and rewords the guidance that they stumble on', async () => {
    const stuck = openLab({ 'playbook.yaml': SIMPLE.replace('turn_budget: 1', 'turn_budget: 8') });
    await stuck.record(calls((await stuck.source()).plan, 96, 1, (index) => (index % 4 ? 6 : 0)));
    const { candidates } = await dream(await stuck.study({ writer: 'made/writer' }, models));
    await stuck.close();
    expect(candidates.find(({ kind }) => kind === 'turn_budget')).toMatchObject({
      edits: [{ path: ['playbook', 'trip', 'turn_budget'], value: 1 }],
      evidence: { verdict: 'better' },
    });
    expect(candidates.find(({ kind }) => kind === 'prompt').diff).toContain('+    say: Ask for one thing at a time.');
  }, 300_000);
});

it('never proposes to skip a yes or another way out, or to hurry a caller into a tool', async () => {
  const withTool = `${FULL.replace('turn_budget: 1', 'on_enter: [hold]')}tools: [{ id: hold, url: "http://127.0.0.1:9/hold" }]\n`;
  const withBranch = FULL.replace('to: main.trip }', '$&\n          - { when: The caller is a child., to: main.done }');
  for (const text of [FULL.replace('has nothing to add', 'agrees to the terms'), withTool, withBranch]) {
    const lab = openLab({ 'playbook.yaml': text });
    await lab.record(calls((await lab.source()).plan, 16, 1, () => 6));
    expect(await outcomesOf(lab, 2)).toMatchObject({ keptTalking: 6 });
    expect((await dream(await lab.study())).candidates).toEqual([]);
    await lab.close();
  }
}, 120_000);

it.each([
  ['It leaves at 3:30 on March fifth, from gate 12.', []],
  ['That is twelve, and 1,200 in all. One moment.', []],
  ['I have 202 555 0142, or two zero two, five five five.', []],
  ['Write to pat@example.com.', []],
  ['It costs forty-five dollars.', ['45']],
  ['That costs $2.', ['2']],
  ['Call 202 555 0199 or see ferry.org.', ['199', 'ferry.org']],
])('finds the values that were made up in "%s"', (reply, invented) => {
  const system = 'Known: {"time":"15:30","day":"2026-03-05","gate":12,"total":1200,"phone":"+12025550142"}';
  expect(
    inventedValues(reply, { system, language: 'en-US', messages: [{ role: 'user', text: 'pat at example dot com' }] }),
  ).toEqual(invented);
});

it("edits a subflow's model only where that is its one use", async () => {
  const editsWith = async (second) => {
    const lab = openLab({
      'flow.yaml': `riff: 1\nname: twice\nstart: a\nstates:\n  a: { flow: ./ask.yaml, exits: { ok: b } }\n  b: ${second}\n  c: { end: done }\n`,
      'ask.yaml': `riff: 1\nname: ask\nstart: menu\nstates:\n  menu: { choose: Say next., fallback: model, options: { next: { key: 1, to: out } }, on_give_up: out }\n  out: { end: ok }\n`,
    });
    const source = await lab.source().finally(lab.close);
    return modelEdits(source, source.plan.states['a.menu'], 'classifier', 'made/small');
  };
  expect(await editsWith('{ say: Hello., next: c }')).toMatchObject([{ file: 'ask.yaml', value: 'made/small' }]);
  expect(await editsWith('{ flow: ./ask.yaml, exits: { ok: c } }')).toEqual([]);
});

it('refuses a patch whose misspelt id would add a checkpoint that nothing leads to', async () => {
  const lab = openLab({
    'playbook.yaml': FULL,
    'mine.yml': 'patch: { journeys: { main: { checkpoints: { tirp: { turn_budget: 6 } } } } }',
  });
  const source = await lab.source();
  const { edits } = readPatch(join(lab.folder, 'mine.yml'), source);
  await lab.close();
  expect(() => patch(source, edits)).toThrow('It adds "main.tirp", which no call can reach');
});

it('never proposes a `require` that would hold back a caller who left a value out', async () => {
  const lab = openLab({ 'playbook.yaml': SIMPLE });
  const source = await lab.source().finally(lab.close);
  const exit = { slots: SLOTS['main.who'], to: 'main.trip', everyoneGaveAll: false };
  expect(exitConditionEdits(source, source.plan.states['main.who'], exit)).toEqual([]);
});
