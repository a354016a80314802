import { expect, test } from 'vitest';
import { evidenceOf } from '../../postflow/archive/evidence.js';
import { diagnose } from '../../postflow/debugger/diagnose.js';
import { healthyCall, LINE } from '../support/debugged-line.js';
import { ScriptedCall } from '../support/scripted-call.js';

const codesOf = (call: ScriptedCall, backup = []) =>
  diagnose({ ...evidenceOf(call.record), backup }).map(({ code }) => code);
const atMenu = () => new ScriptedCall(LINE).listen();
const heardAs = (text: string) => [{ channel: 'caller', start_ms: 2000, end_ms: 2500, text, confidence: 0.9 }];

test('a healthy call gets no diagnosis', () => expect(codesOf(healthyCall())).toEqual([]));

test('a caller who thinks for a long time is not dead air', () =>
  expect(codesOf(atMenu().wait(5500).press('1').listen().hangUp())).toEqual([]));

test.each([
  ['acknowledgement_missing', () => new ScriptedCall(LINE).played('timer').listen()],
  ['prompt_never_played', () => new ScriptedCall(LINE).played('failed').listen()],
  ['dead_air', () => atMenu().press('1').wait(4500).listen()],
  ['late_tool', () => atMenu().press('3').silence().silence().listen().deadline().listen().result()],
  ['loop', () => atMenu().press('4').listen()],
  ['speech_repeated', () => atMenu().played()],
  [
    'degraded_model',
    () =>
      atMenu().input({
        type: 'notice',
        about: 'model',
        use: { role: 'voice', model: 'm', latency_ms: 1, error: 'Key expired' },
      }),
  ],
])('%s is named, and nothing else', (code, call) => expect(codesOf(call().hangUp())).toEqual([code]));

test('a loop is named with its states', () => {
  expect(diagnose(evidenceOf(atMenu().press('4').listen().record))).toMatchObject([
    { visit_id: 'ping#1', message: expect.stringContaining('ping → pong') },
  ]);
});

test('a caller who is sent back to the same question again and again is in a loop', () => {
  const call = atMenu().press('5');
  for (let lap = 0; lap < 3; lap++) call.listen().press('12');
  expect(codesOf(call.listen().hangUp())).toEqual(['loop']);
});

test('transcripts disagree when the backup heard another option, and not when it only misspelt', () => {
  const call = atMenu().say('news').listen().hangUp();
  expect(codesOf(call, heardAs('Weather.'))).toEqual(['transcripts_disagree']);
  expect(codesOf(call, heardAs('Nose.'))).toEqual([]);
});
