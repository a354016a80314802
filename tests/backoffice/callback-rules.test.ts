import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isOpen, localTime } from '../../engine/time/local-time.js';
import { readInvocation } from '../../engine/tools/built-ins.js';
import { runCallback, stepFailure } from '../../engine/tools/callback.js';
import { normalNumber } from '../../engine/tools/phone-number.js';

const HOUR = 3_600_000;
const zone = 'America/Chicago';
const officeHours = {
  days: Object.fromEntries(['mon', 'tue', 'wed', 'thu', 'fri'].map((day) => [day, [[540, 1020]]])),
  holidays: [],
};
const settingAt = (iso, hours = officeHours) => ({
  language: 'en-US',
  timezone: zone,
  hours,
  now: Date.parse(iso),
  readNumber: normalNumber,
});

/** Runs a callback on a virtual clock. The callee's answers come in turn, and the last repeats. */
async function callBack(at, args, answers, { deadlineMs = 7 * 24 * HOUR, flow = {}, takeLine } = {}) {
  let now = Date.parse(at);
  const input = readInvocation('callback', { to: '(202) 555-0142', flow: './call.yaml', ...args }, settingAt(at));
  const dialled = [];
  const start = { plan: { flows: { './call.yaml': flow } } };
  const result = await runCallback(
    { start, id: 'c1-j1-call', input, deadlineAt: now + deadlineMs },
    {
      now: () => now,
      async sleepUntil(until) {
        now = Math.max(now, until);
        return true;
      },
      takeLine: takeLine && (async () => takeLine((ms) => (now += ms))),
      async dial() {
        const answer = answers[Math.min(dialled.length, answers.length - 1)];
        dialled.push(now);
        return { slots: {}, answeredBy: null, ...(typeof answer === 'string' ? { outcome: answer } : answer) };
      },
    },
  );
  return { result, dialled, local: dialled.map((ms) => localTime(ms, input.timezone).iso) };
}

describe('a callback', () => {
  test('spaces its attempts, and stops at an answer', async () => {
    const { result, local } = await callBack('2026-03-03T10:00-06:00', { attempts: 5, retry_after: '10m' }, [
      'busy',
      'no_answer',
      'confirmed',
    ]);
    expect(local).toEqual(['2026-03-03T10:00:00-06:00', '2026-03-03T10:10:00-06:00', '2026-03-03T10:20:00-06:00']);
    expect(result).toMatchObject({ status: 'ok', value: { outcome: 'confirmed' }, attempts: 3 });
    expect(stepFailure({ kind: 'tool', tool: 'callback' }, result)).toBeUndefined();
  });

  test.each([
    ['spring', '2026-03-06T16:55-06:00', '2026-03-09T09:00:00-05:00'],
    ['autumn', '2026-10-30T16:55-05:00', '2026-11-02T09:00:00-06:00'],
  ])('waits for opening across the %s clock change', async (_season, at, next) => {
    expect((await callBack(at, { attempts: 2 }, ['busy'])).local[1]).toBe(next);
  });

  test("keeps to hours of its own in the callee's zone", async () => {
    const args = { within_hours: '10:00-12:00', timezone: 'Pacific/Honolulu' };
    expect((await callBack('2026-03-07T10:00-06:00', args, ['done'])).local).toEqual(['2026-03-07T10:00:00-10:00']);
  });

  test('is not started if the hours begin after its deadline', async () => {
    const { result, dialled } = await callBack('2026-03-07T10:00-06:00', {}, ['done'], { deadlineMs: HOUR });
    expect([result.status, result.code, dialled]).toEqual(['not_started', 'outside_hours', []]);
  });

  test('takes voicemail for no answer, unless its flow leaves a message', async () => {
    const machine = (outcome) => [{ outcome, answeredBy: 'machine' }];
    const silent = await callBack('2026-03-03T10:00-06:00', {}, machine('voicemail'));
    expect(silent.result).toMatchObject({ value: { outcome: 'no_answer', reason: 'voicemail' }, attempts: 3 });
    const spoken = await callBack('2026-03-03T10:00-06:00', {}, machine('left'), { flow: { onMachine: 'message' } });
    expect(spoken.result).toMatchObject({ value: { outcome: 'left', reason: 'voicemail' }, attempts: 1 });
    expect(stepFailure({ kind: 'tool', tool: 'callback' }, spoken.result).code).toBe('voicemail');
  });

  test('does not ring again someone who answered, whatever the outcome is named', async () => {
    expect(
      (await callBack('2026-03-03T10:00-06:00', {}, [{ outcome: 'failed', answeredBy: 'human' }])).dialled,
    ).toHaveLength(1);
  });

  test('never dials outside its hours or after its deadline, however long a line takes', async () => {
    const minutes = (max) => fc.integer({ min: 0, max }).map((count) => count * 60_000);
    let dials = 0;
    const property = fc.asyncProperty(
      minutes(525_600),
      minutes(600),
      minutes(6000),
      async (offset, lineMs, deadlineMs) => {
        const at = new Date(Date.parse('2026-01-01') + offset);
        const waits = [lineMs, 0, lineMs];
        const takeLine = (pass) => pass(waits.pop() ?? 0) && 'taken';
        const { dialled } = await callBack(at.toISOString(), { retry_after: '3h' }, ['busy'], { deadlineMs, takeLine });
        dials += dialled.length;
        return dialled.every((ms) => isOpen(officeHours, zone, ms) && ms < at.getTime() + deadlineMs);
      },
    );
    await fc.assert(property, { seed: 6, numRuns: 60 });
    expect(dials).toBeGreaterThan(30);
  });
});

test.each([
  [{ for: '90m' }, '2026-03-07T11:30:00-06:00'],
  [{ until: '09:00' }, '2026-03-08T09:00:00-05:00'],
  [{ until: '2026-03-10' }, '2026-03-10T00:00:00-05:00'],
  [{ until: '2026-03-10T14:30' }, '2026-03-10T14:30:00-05:00'],
  [{ until: '2026-03-10T14:30:15Z' }, '2026-03-10T09:30:15-05:00'],
  [{ until: 'open' }, '2026-03-09T09:00:00-05:00'],
])('wait %j ends at %s', (args, end) => {
  expect(localTime(readInvocation('wait', args, settingAt('2026-03-07T10:00-06:00')).until, zone).iso).toBe(end);
});

test.each([
  ['callback', { to: null, flow: './a.yaml' }, `"to" is empty, as when the caller's number is withheld`],
  ['callback', { to: '+12025550142', flow: './a.yaml', within_hours: '9:00-5:00' }, '"within_hours" must be'],
  ['callback', { to: '+12025550142', flow: './a.yaml', within_hours: 24 }, '"within_hours" must be'],
  ['callback', { to: '+12025550142', flow: './a.yaml', attempts: 99 }, 'at most 20'],
  ['wait', { until: '2026-02-30' }, '"until" must be a time'],
  ['wait', { for: 5 }, '"for" must be a duration'],
  ['ask_staff', { title: ' ' }, '"title" must'],
])('%s refuses %j', (tool, args, message) => {
  expect(readInvocation(tool, args, settingAt('2026-03-07'))).toMatchObject({
    status: 'failed',
    message: expect.stringContaining(message),
  });
});
