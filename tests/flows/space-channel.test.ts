import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openMemoryDatabase } from '../../adapters/database/database.js';
import { silentLogger } from '../../adapters/logger.js';
import { createToolRunner } from '../../adapters/tools/runner.js';
import { bugReports } from '../../flows/space-channel/bug-reports.js';

import { requireFlow } from '../../preflow/flow-files.js';
import { realContent, realTools } from '../../simulator/real-world.js';
import { simulate } from '../../simulator/simulate.js';
import { parseStep } from '../../simulator/steps.js';
import { simulationVault } from '../../simulator/vault.js';

const now = Date.parse('2027-03-02T12:00:00Z');
const quiet = { Scale: '0', Text: 'none' };
const FEEDS = {
  '/launches': {
    results: [
      { name: 'Old Rocket | Flown', net: '2027-03-01T20:00:00Z' },
      { name: 'Test Rocket | Demo 1', net: '2027-03-04T03:00:00Z' },
    ],
  },
  '/weather': { 0: { G: { Scale: '2', Text: 'moderate' }, S: quiet, R: quiet } },
  '/changed': { launches: [] },
};
const feeds = createServer((request, response) => response.end(JSON.stringify(FEEDS[request.url])));
const database = openMemoryDatabase();
const runner = createToolRunner({ database, vault: simulationVault, logger: silentLogger });
beforeAll(() => once(feeds.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => Promise.all([feeds.close(), database.close()]));

async function call(steps: string[], launches?: string) {
  const { plan, folder } = await requireFlow('flows/space-channel');
  const at = `http://127.0.0.1:${feeds.address().port}`;
  const config = launches
    ? { space_channel: { live_feeds: true, launches_url: at + launches, space_weather_url: `${at}/weather` } }
    : {};
  const { content } = await realContent(runner, folder, { plan, config, now });
  const { summary } = await simulate({
    plan,
    now: now + 300_000,
    config,
    content,
    caller: steps.map(parseStep),
    world: realTools(runner, folder),
  });
  return summary;
}

test('with no feeds, each of the seven briefings is its own sample, and says so', async () => {
  const { spoken } = await call([...'1234567'].map((key) => `press:${key}`));
  const briefings = spoken.filter((_text, index) => spoken[index - 1] === 'This is a sample briefing.');
  expect(new Set(briefings).size).toBe(7);
});

test('with feeds on, launches and space weather come from them, with their age', async () => {
  expect((await call(['say:launches', 'say:the weather please'], '/launches')).spoken).toEqual(
    expect.arrayContaining([
      'Test Rocket, with Demo 1, on Wednesday, March 3.',
      'There is a level 2 geomagnetic storm, rated moderate.',
      'That was updated 5 minutes ago.',
    ]),
  );
});

test('a feed that has changed its shape is unavailable, never a sample passed off as news', async () => {
  expect((await call(['press:1'], '/changed')).spoken).toContain('Launch news is not available right now.');
});

test('a dictated bug report is stored, even one that holds the word goodbye', async () => {
  const { outcome } = await call(['say:options', 'press:8', 'say:it said goodbye too soon', 'press:9']);
  expect(outcome).toBe('completed');
  expect(await database.tables(bugReports).selectFrom('bug_reports').select('text').execute()).toEqual([
    { text: 'it said goodbye too soon' },
  ]);
});
