/*
 * Records the histories that tests/calls/histories.test.ts reads: `npx jiti tests/histories/record-calls.ts`, after
 * a build. It adds only those that are missing, since an old one stands for calls that are in flight during an upgrade.
 */
import { historyToJSON } from '@temporalio/common/proto-utils';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { inboundCallId } from '../../adapters/carriers/carrier.js';
import { readRun } from '../../adapters/temporal/call-runs.js';
import { toJsonLines } from '../../postflow/archive/files.js';
import { DESK, NUMBERS, pressAtMenu, reachedMenu, startBackend } from '../calls/desk.js';
import { startTelnyx } from '../stand-ins/telnyx.js';
import { browserCaller, finishedCall } from '../support/calls.js';
import { startStack } from '../support/stack.js';
import { startSpokenCalls } from './spoken-calls.js';

const FOLDER = 'tests/histories/calls';

const [telnyx, backend] = await Promise.all([startTelnyx(), startBackend()]);
const files = { 'desk/flow.yaml': DESK, 'riff.yaml': JSON.stringify({ telnyx: telnyx.config }) };
const stack = await startStack({ files, env: { ...telnyx.env, ...backend.env } });
const other = await stack.addGateway();
telnyx.sendTo(stack.url);

async function dial(to: string, callee) {
  telnyx.whenDialled(to, callee);
  return (await stack.gateway.control.dial({ flow: 'desk', to })).id;
}

/** Each makes one call, and returns its id. */
const CALLS = {
  async 'menu-and-tool'() {
    const caller = await browserCaller([stack.url], 'desk');
    await caller.press('1273919');
    return caller.id;
  },
  async 'moved-then-ended-by-operator'() {
    const caller = await browserCaller([stack.url, other.url], 'desk');
    await reachedMenu(stack, caller.id, 1);
    caller.line.drop();
    await reachedMenu(stack, caller.id, 2);
    await stack.gateway.control.command(caller.id, { action: 'end' });
    return caller.id;
  },
  async 'lost-by-watchdog'() {
    const caller = await browserCaller([stack.url], 'desk');
    await reachedMenu(stack, caller.id, 1);
    caller.line.close();
    return caller.id;
  },
  async 'stream-restart-text-and-warm-transfer'() {
    telnyx.whenDialled(NUMBERS.staff, async (staff) => {
      await staff.until(() => staff.onKey);
      staff.press('#');
    });
    const leg = telnyx.callIn();
    const id = inboundCallId(leg.id);
    await reachedMenu(stack, id, 1);
    leg.dropStream();
    await pressAtMenu(stack, leg, id, 2, '8');
    await pressAtMenu(stack, leg, id, 3, '7');
    return id;
  },
  'outbound-voicemail': () => dial('+12025550150', 'voicemail'),
  'outbound-busy': () => dial('+12025550151', 'busy'),
};

/** Workers name their machine, and failures their files. Neither matters to a replay. */
const withoutMachine = (key: string, value: unknown) => (key === 'identity' || key === 'stackTrace' ? undefined : value);

async function recordMissing({ client }, calls: Record<string, () => Promise<string>>) {
  const missing = Object.entries(calls).filter(([name]) => !existsSync(`${FOLDER}/${name}.history.json`));
  await Promise.all(
    missing.map(async ([name, makeCall]) => {
      const { record, events, handle, outcome } = await finishedCall({ client }, await makeCall());
      const history = JSON.parse(historyToJSON((await readRun(client, handle.workflowId)).history), withoutMachine);
      for (const event of history.events) delete event.workflowTaskScheduledEventAttributes?.taskQueue;
      const lines = history.events.map((event) => JSON.stringify(event));
      writeFileSync(`${FOLDER}/${name}.history.json`, `{"events":[\n${lines.join(',\n')}\n]}\n`);
      writeFileSync(`${FOLDER}/${name}.journal.jsonl`, toJsonLines(record.journal));
      writeFileSync(`${FOLDER}/${name}.trace.jsonl`, toJsonLines(events));
      console.log(`${name}: ${outcome}, ${lines.length} events`);
    }),
  );
}

mkdirSync(FOLDER, { recursive: true });
await recordMissing(stack, CALLS);
await telnyx.stop();
await stack.stop();
backend.stop();

const spoken = await startSpokenCalls();
await recordMissing(spoken.stack, spoken.calls);
await spoken.stop();
