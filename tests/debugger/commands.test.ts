import { expect, test } from 'vitest';
import { evidenceOf } from '../../postflow/archive/evidence.js';
import { accountOf } from '../../postflow/debugger/account.js';
import { runCommand } from '../../postflow/debugger/commands.js';
import { project } from '../../postflow/debugger/project.js';
import { refold, rehear } from '../../postflow/replay/rehear.js';
import { healthyCall, LINE } from '../support/debugged-line.js';
import { flowOf, ScriptedCall } from '../support/scripted-call.js';

const evidence = evidenceOf(healthyCall().record);
const run = (command) => runCommand(evidence, command, () => Promise.reject(new Error('Nothing should be written.')));
const pair = (baseline_visit_id, candidate_visit_id) => ({ baseline_visit_id, candidate_visit_id });

test('a visit has its legal exits, and its values at entry, now and exit, each with its basis', async () => {
  const { visits } = await run({ action: 'list_visits', state: 'menu' });
  expect(visits[0]).toMatchObject({
    visit_id: 'menu#1',
    exit: { basis: 'recorded', value: { trigger: 'option:news', to: 'briefing' } },
    values: {
      entry: { basis: 'derived', value: { topic: null } },
      exit: { value: { topic: 'news' } },
      now: { value: { topic: 'weather' } },
    },
  });
  expect(visits[0].legal_exits.value).toContainEqual({
    trigger: 'option:weather',
    key: '2',
    condition: null,
    to: 'briefing',
  });
});

test('what a live call has not done yet is unavailable', () => {
  const [visit] = project(evidenceOf(new ScriptedCall(LINE).record)).visits;
  expect([visit.exit.basis, visit.values.exit.basis, visit.played.basis]).toEqual([
    'unavailable',
    'unavailable',
    'unavailable',
  ]);
});

test('visits that differ only in ids and times are equal', async () => {
  expect(await run({ action: 'compare_visits', ...pair('briefing#1', 'briefing#2') })).toMatchObject({
    equal: true,
    differences: [],
  });
});

test('rewinding stops at the first difference', async () => {
  const rewound = await run({ action: 'rewind_to_first_divergence', ...pair('briefing#1', 'briefing#3') });
  expect(rewound.first_divergence.candidate.event.sentences).toEqual(['Here is the weather.']);
  expect(rewound.entry_differences).toEqual([{ slot: 'topic', baseline: 'news', candidate: 'weather' }]);
  expect(rewound.cursor_ms).toBe(rewound.visit.entered_ms);
});

test("pauses are told apart: the caller's wait, our delay, back-to-back output", async () => {
  const { gaps } = await run({ action: 'inspect_pause_gaps' });
  expect(gaps.slice(0, 3).map(({ kind, duration_ms }) => [kind, duration_ms])).toEqual([
    ['back_to_back', 0],
    ['caller_wait', 700],
    ['our_delay', 20],
  ]);
});

test.each([
  [{ action: 'explain' }, /list_visits/],
  [{ action: 'compare_visits', baseline_visit_id: 'menu#1' }, /candidate_visit_id/],
  [{ action: 'compare_visits', ...pair('menu#1', 'menu#99') }, /no visit "menu#99".*greeting#1/],
  [{ action: 'record_issue' }, /needs a "text"/],
])('a bad command says what is wrong (%j)', (command, message) => expect(run(command)).rejects.toThrow(message));

test('a late event names the visit that caused it and the one that saw it', () => {
  const call = new ScriptedCall(LINE).listen().press('3').deadline().result();
  expect(project(evidenceOf(call.record)).late_events).toMatchObject([
    { type: 'tool_result', causal_visit_id: 'save#1', observed_visit_id: 'menu#2' },
  ]);
});

test("the account reads in order, and a caller's words cannot drive the terminal", () => {
  expect(accountOf(project(evidence))).toMatch(
    /No diagnosis[\s\S]*\[menu#1\] Pressed 1 → news, by key[\s\S]*Played: “Here is the news.”[\s\S]*outcome is completed/,
  );
  expect(accountOf(project(evidenceOf(new ScriptedCall(LINE).say('\u001b[2J').record)))).not.toContain('\u001b');
});

test('heard again under the same flow, a call goes the same way', () => {
  expect(refold(evidence.record, evidence.events)).toBeUndefined();
  expect(rehear(evidence.record, evidence.events, flowOf(LINE))).toBeUndefined();
});

test('under another flow the recorded words are matched afresh, and the first difference is shown', () => {
  const { record, events } = new ScriptedCall(LINE).listen().say('headlines');
  const better = flowOf(LINE.replace('news: { key: 1,', 'news: { key: 1, aliases: [headlines],'));
  expect(rehear(record, events, better)).toMatchObject({
    visit_id: 'menu#1',
    after: 'Said “headlines”',
    now: expect.arrayContaining(['go to briefing']),
  });
});
