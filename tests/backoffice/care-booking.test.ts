import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { packagePath } from '../../adapters/package-paths.js';
import { ACTION_FORMAT } from '../../engine/actions/messages.js';
import { ENGINE_VERSION } from '../../engine/call/state.js';
import { appointments } from '../../flows/care-booking/appointments.js';
import { actionWorkflowId } from '../../workflows/names.js';
import { startTelnyx } from '../stand-ins/telnyx.js';
import { browserCaller, eventually } from '../support/calls.js';
import { startStack } from '../support/stack.js';
import { presses, staffQueueOf } from './staff-queue.js';

const number = (last) => `+120255501${String(last).padStart(2, '0')}`;
const RACE_PROVIDERS = [3, 4, 5, 6, 7].map(number);
const DIRECTORY = `Name,Phone,Services,Postal codes,Languages,Days,Times
Far,${number(2)},Nursing,"60609, 60601",English,Daily,10:00
Near,${number(1)},Nursing,60601,English,Daily,9:00
${RACE_PROVIDERS.map((phone, n) => `Racer ${n},${phone},Nursing,60602,English,Daily,"9:00, 13:00"`).join('\n')}
`;
const folder = mkdtempSync(join(tmpdir(), 'riff-care-'));
const dayIn = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
/** Nursing, a postal code, a date of birth and a day. */
const intakeKeys = (postalCode, day) => `1${postalCode}03031950${day.slice(5, 7)}${day.slice(8)}${day.slice(0, 4)}`;
let telnyx, stack, queue, entry, book;

beforeAll(async () => {
  writeFileSync(join(folder, 'directory.csv'), DIRECTORY);
  telnyx = await startTelnyx({ keepsAudio: false });
  const config = { care_directory: join(folder, 'directory.csv'), care_any_hour: true, care_retry_after: '100ms' };
  stack = await startStack({
    keysOnly: true,
    flows: [packagePath('flows/care-booking')],
    files: {
      'riff.yaml': JSON.stringify({ telnyx: telnyx.config, config, callbacks: { at_once: 8 }, recording: false }),
    },
    env: telnyx.env,
  });
  telnyx.sendTo(stack.url);
  ({ queue, entry } = await staffQueueOf(stack));
  book = appointments.connect({ database: await stack.context.database() });
});
afterAll(async () => {
  await stack?.stop();
  await telnyx.stop();
  rmSync(folder, { recursive: true });
});

/** A browser caller who keys everything ahead, and hangs up once the line has reached `state`. */
async function keyIn(keys, until) {
  const caller = await browserCaller([stack.url], 'care-booking');
  await caller.line.until(() => caller.line.status);
  for (const key of keys) {
    const { heard } = caller.line;
    caller.line.press(key);
    await caller.line.until(() => caller.line.heard > heard);
  }
  await caller.line.until(() => caller.line.status?.state === until);
  caller.hangUp();
  return caller.id;
}

test('the first provider does not answer, the second accepts, the customer is busy and then confirms', async () => {
  const [customer, day] = [number(42), dayIn(3)];
  telnyx.whenDialled(number(1), 'no_answer');
  telnyx.whenDialled(number(2), presses(stack, '1'));
  telnyx.whenDialled(customer, 'busy', presses(stack, '1'));
  const leg = telnyx.callIn({ from: customer });
  await leg.until(() => leg.playedMs > 0);
  leg.press(`${intakeKeys('60601', day)}11`);
  const { callId } = await eventually(async () => (await queue.list({ search: customer }))[0] ?? expect.unreachable());
  leg.hangUp();

  const done = await entry(callId, { status: 'done' });
  expect(done.result.outcome).toBe('booked');
  expect(telnyx.legs.slice(1).map(({ to }) => to)).toEqual([number(1), number(2), customer, customer]);
  expect(await book.on(day)).toEqual([
    { provider: number(2), day, time: '10:00', booking: callId, status: 'confirmed' },
  ]);
  const ranking = done.events.find(({ value }) => value?.candidates).value;
  expect(ranking.candidates[0]).toMatchObject({ name: 'Near', reasons: expect.arrayContaining(['is based in 60601']) });
  expect(ranking.passed_over[0]).toEqual({ name: 'Racer 0', reason: 'does not cover 60601' });
  expect(telnyx.texts).toMatchObject([{ to: customer, text: expect.stringContaining('Far will visit') }]);
  expect(telnyx.violations).toEqual([]);
});

test('a caller who hangs up halfway, having left a number, becomes a task for staff', async () => {
  const id = await keyIn(`${intakeKeys('60601', dayIn(4))}2025550143`, 'intake');
  expect(await entry(id, { kind: 'question' })).toMatchObject({
    status: 'needs_staff',
    caller: number(43),
    slots: { service: 'nursing' },
  });
});

test('fifty callers racing for ten appointments give ten bookings and forty tasks', { timeout: 300_000 }, async () => {
  const day = dayIn(5);
  const customers = Array.from({ length: 50 }, (_, n) => number(50 + n));
  for (const phone of [...RACE_PROVIDERS, ...customers]) telnyx.whenDialled(phone, presses(stack, '1'));
  // Fifty live intakes would end at fifty different moments. Their promises, begun in one instant, race harder.
  const served = await (await stack.context.catalog()).answering('care-booking');
  const { queues } = await stack.context.temporal();
  const ids = customers.map((_, n) => `racer${n}`);
  await Promise.all(
    ids.map((id, n) => {
      const call = { id, from: customers[n], to: null, direction: 'inbound', transport: 'telnyx' };
      const origin = { ...served, engine: ENGINE_VERSION, call, startedAt: Date.now(), slots: {} };
      const slots = { service: 'nursing', postal_code: '60602', language: 'English', day, phone: customers[n] };
      const action = { flow: './dispatch.yaml', args: {}, slots, deadlineMs: 86_400_000, promisedBy: 'queue' };
      const request = { format: ACTION_FORMAT, id: `${id}-j1`, run: 1, action, origin };
      return stack.client.workflow.start('action', {
        workflowId: actionWorkflowId(request),
        taskQueue: queues.background,
        args: [request],
      });
    }),
  );
  const ends = await vi.waitFor(
    async () => {
      const found = (await queue.list({ search: 'racer', limit: 1000 })).filter(({ callId }) => ids.includes(callId));
      const settled = found.filter(({ status }) => ['done', 'needs_staff', 'failed'].includes(status));
      expect(settled).toHaveLength(50);
      return settled;
    },
    { timeout: 280_000, interval: 500 },
  );
  expect(ends.filter(({ result }) => result?.outcome === 'booked')).toHaveLength(10);
  expect(ends.filter(({ title }) => title === 'Find a provider by hand')).toHaveLength(40);
  expect((await book.on(day)).map(({ status }) => status)).toEqual(Array(10).fill('confirmed'));
});
