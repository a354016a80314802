import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { silentLogger } from '../../adapters/logger.js';
import { toScenario } from '../../postflow/replay/to-scenario.js';
import { readScenario } from '../../simulator/scenarios/file.js';
import { failuresOf, qualityOf } from '../../simulator/scenarios/reports.js';
import { runScenario } from '../../simulator/scenarios/run.js';
import { scratchFolder } from '../support/folders.js';
import { ScriptedCall } from '../support/scripted-call.js';

const LINE = `
start: menu
tools: { find: { http: { method: POST, url: "http://127.0.0.1:1/find" } } }
states:
  menu: { choose: Pick., options: { account: { key: 1, to: form } } }
  form:
    collect:
      who: { type: name, ask: "Name?" }
      born: { type: date, range: past, ask: "Born?" }
      phone: { type: phone, ask: "Phone?", confirm: true }
      pin: { type: digits, length: 4, ask: "PIN?", sensitive: true }
      note: { type: text, ask: "Note?" }
    next: find
  find:
    do: find
    next: [{ if: "results.find.plan == 'gold'", to: gold }, { to: other }]
    on_failure: other
  gold: { end: completed, say: "Thanks, {{ results.find.holder }}." }
  other: { end: other }
`;

test('a call becomes a scenario that passes with no backend, and holds none of its personal details', async () => {
  const call = new ScriptedCall(LINE).silence().listen().say('hi this is Zebulon, my account please').listen();
  call.say('Zebulon Quax').say('July 4th 1961').say('3125550188').listen().press('1').press('7391').say('my hip hurts');
  call
    .result({ status: 'ok', value: { plan: 'gold', holder: 'Mr Quax', account: 88112233 } })
    .listen()
    .hangUp('riff');
  expect(call.summary).toMatchObject({ outcome: 'completed', slots: { who: 'Zebulon Quax', born: '1961-07-04' } });

  const text = stringify(toScenario(call.record, call.events, '.'), { defaultStringType: 'QUOTE_DOUBLE' });
  expect(text).not.toMatch(/zebulon|quax|1961|312555|0142|7391|hip|88112233|sealed:/i);
  expect(text).toContain('my account please');
  const folder = scratchFolder({ 'flow.yaml': `riff: 1\nname: test${LINE}`, 'call.yaml': text });
  const result = await runScenario(await readScenario(join(folder, 'call.yaml')), { logger: silentLogger });
  expect(failuresOf(qualityOf(result))).toEqual([]);
});
