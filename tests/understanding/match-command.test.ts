import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { riff } from '../support/riff.js';

const cwd = mkdtempSync(join(tmpdir(), 'riff-match-'));
afterAll(() => rmSync(cwd, { recursive: true }));
writeFileSync(
  join(cwd, 'flow.yaml'),
  `riff: 1
name: matching
start: menu
timezone: America/Los_Angeles
states:
  menu:
    choose: Well?
    options: { news: { key: 1, to: day }, network: { key: 2, to: day } }
  day: { collect: { day: { type: date, ask: When? } }, next: done }
  done: { end: completed }
`,
);
const match = (args, lines, env = {}) =>
  riff(['match', 'flow.yaml', ...args], {
    cwd,
    env,
    input: lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\r\n'),
  });
const parsed = ({ stdout }) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

it('answers each line, and reports accuracy with a confusion table', async () => {
  const lines = [
    { text: 'the news', expect: 'news' },
    '',
    { text: 'work', expect: 'network' },
    { text: 'one', expect: 'network' },
    { text: 'pizza', expect: null },
  ];
  const result = await match(['menu'], lines);
  expect(parsed(result).map(({ verdict, value }) => [verdict, value])).toEqual([
    ['match', 'news'],
    ['confirm', 'network'],
    ['match', 'news'],
    ['no_match', null],
  ]);
  expect(result.stderr).toMatch(/found.* 66\.7% +2 of 3\nwrong.* 33\.3%/);
  expect(result.stderr).toMatch(/1 network +\. +1 +1 +\./);
  expect(result.status).toBe(0);
});

it('names a bad line, and keeps its place in the output', async () => {
  const result = await match(['menu'], ['{"text": ', { text: 4 }, { text: 'news' }]);
  expect(parsed(result).map(({ verdict }) => verdict)).toEqual(['no_match', 'no_match', 'match']);
  expect(result.stderr).toMatch(/Line 1 .*\nLine 2 .*text/);
  expect(result.status).toBe(1);
});

it("takes each line's own state and time, any of several right values, and scores kinds apart", async () => {
  const result = await match(
    ['--now', '2026-03-04'],
    [
      {
        state: 'day',
        text: 'tomorrow',
        now: '2030-01-01T12:00:00Z',
        accept: ['2029-01-02', '2030-01-02'],
        kind: 'plain',
      },
      { state: 'day', text: 'tomorrow', expect: '2026-03-05', kind: 'plain' },
      { state: 'menu', text: 'news', expect: 'News', kind: 'plain' },
      { state: 'day', text: 'not tomorrow', expect: null, kind: 'hard' },
      { text: 'news' },
      { state: 'dya', text: 'today' },
      { state: 'day', text: 'today', now: 'soon' },
    ],
  );
  expect(parsed(result).map(({ value }) => value)).toEqual([
    '2030-01-02',
    '2026-03-05',
    'news',
    null,
    null,
    null,
    null,
  ]);
  expect(result.stderr).toMatch(/Line 5 .*"state".*\nLine 6 .*"dya".*\nLine 7 .*"now": soon is not a time/);
  expect(result.stderr).toMatch(/Kind: plain\n(.*\n){2}right, taken at once +100.0% +3 of 3/);
  expect(result.stderr).toMatch(/Kind: hard\noff-menu, taken +0.0% +0 of 1/);
});

it.each([
  [['mneu'], 'Did you mean "menu"?'],
  [['done'], 'asks nothing'],
  [['day', '--now', '2026-02-30'], 'is not a time'],
])('refuses %j', async (args, message) => {
  expect(await match(args, [])).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

it.each(['Pacific/Kiritimati', 'Pacific/Pago_Pago'])("reads dates in the flow's zone on a host in %s", async (TZ) => {
  const lines = ['tomorrow', 'next Tuesday', 'in a week', '3/4/2026'].map((text) => ({ text }));
  const result = await match(['day', '--now', '2026-03-05T02:00:00Z'], lines, { TZ, LC_ALL: 'tr_TR.UTF-8' });
  expect(parsed(result).map(({ value }) => value)).toEqual(['2026-03-05', '2026-03-10', '2026-03-11', '2026-03-04']);
});
