/*
 * Records the histories that tests/backoffice/histories.test.ts replays: `npx jiti tests/histories/record-actions.ts`,
 * after a build. It adds only those that are missing, since an old one stands for an action that waits through an upgrade.
 */
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { historyToJSON } from '@temporalio/common/proto-utils';
import { createActionQueue } from '../../postflow/actions/queue.js';
import { CALLEE, ERRANDS } from '../backoffice/errands.js';
import { startTelnyx } from '../stand-ins/telnyx.js';
import { startBackend } from '../support/backend.js';
import { browserCaller, eventually } from '../support/calls.js';
import { startStack } from '../support/stack.js';

const FOLDER = 'tests/histories/actions';

const scripts = new Map();
const backend = await startBackend(({ url }) => scripts.get(url.split('/').at(-1))?.shift() ?? [200]);
const hooks = await startBackend(() => [204]);
const telnyx = await startTelnyx();
const stack = await startStack({
  files: { ...ERRANDS, 'riff.yaml': JSON.stringify({ telnyx: telnyx.config, webhooks: [{ url: hooks.url }] }) },
  env: { ...telnyx.env, BACKEND: backend.url, RIFF_WEBHOOK_SECRET: 'secret' },
});
telnyx.sendTo(stack.url);
telnyx.whenDialled(CALLEE, 'busy');
const queue = createActionQueue({ database: await stack.context.database(), temporal: stack.context.temporal });

async function call(keys: string, ...script) {
  const caller = await browserCaller([stack.url], 'errands');
  scripts.set(caller.id, script);
  await caller.press(keys);
  return caller.id;
}

const entry = (callId: string, fits) =>
  eventually(async () => (await queue.list({ callId })).find(fits) ?? Promise.reject(new Error('No such entry yet.')));
const asleep = async (callId: string) => (await entry(callId, ({ nextAt }) => nextAt)).workflowId;
const asked = (callId: string) => entry(callId, ({ status }) => status === 'needs_staff');

/** Each gives the id of a workflow that has come as far as its name says. */
const RUNS = {
  'waiting-for-its-call': async () => (await entry(await call('1'), Boolean)).workflowId,
  'waiting-to-retry': async () => asleep(await call('19', [500], [429, '', { 'retry-after': '1800' }]).then(twice)),
  'waiting-for-days': async () => asleep(await call('79')),
  'waiting-to-call-again': async () => asleep(await call('49')),
  'waiting-for-staff': async () => (await asked(await call('39'))).workflowId,
  async 'retried-and-done'() {
    const id = await call('39', [200], [400]);
    await queue.answer((await asked(id)).id, { by: 'Ada', choice: 'approve' });
    const failed = await entry(id, ({ status }) => status === 'failed');
    return closed((await queue.retry(failed.id, { by: 'Ada' })).workflowId);
  },
  cancelled: async () => closed((await queue.cancel((await asked(await call('39'))).parentId, { by: 'Ada' })).workflowId),
  'after-call': async () => closed(`after-${await call('15', [502])}`),
  async webhook() {
    const id = await call('9');
    const query = `WorkflowId STARTS_WITH "webhook-${id}"`;
    return eventually(async () => {
      for await (const { workflowId } of stack.client.workflow.list({ query })) return closed(workflowId);
      throw new Error('No webhook yet.');
    });
  },
};

const twice = (id: string) => entry(id, ({ error }) => error?.code === '429').then(() => id);
const closed = (workflowId: string) => eventually(() => stack.client.workflow.result(workflowId)).then(() => workflowId);

/** Workers name their machine, and failures their files. Neither matters to a replay. */
const withoutMachine = (key: string, value: unknown) => (key === 'identity' || key === 'stackTrace' ? undefined : value);

mkdirSync(FOLDER, { recursive: true });
for (const [name, reach] of Object.entries(RUNS)) {
  if (existsSync(`${FOLDER}/${name}.history.json`)) continue;
  const handle = stack.client.workflow.getHandle(await reach());
  const events = await eventually(async () => {
    const { events } = JSON.parse(historyToJSON(await handle.fetchHistory()), withoutMachine);
    const last = events.findLast(({ eventType }) => !/WORKFLOW_TASK|CHILD_WORKFLOW/.test(eventType));
    const resting = /TIMER_STARTED|EXECUTION_COMPLETED/.test(last.eventType);
    if (!resting || /TASK_(SCHEDULED|STARTED)/.test(events.at(-1).eventType)) throw new Error(`${name} is not at rest.`);
    return events;
  });
  for (const event of events) delete event.workflowTaskScheduledEventAttributes?.taskQueue;
  writeFileSync(`${FOLDER}/${name}.history.json`, `{"events":[\n${events.map((event) => JSON.stringify(event)).join(',\n')}\n]}\n`);
  console.log(`${name}: ${events.length} events`);
}
await stack.stop();
await Promise.all([telnyx.stop(), backend.stop(), hooks.stop()]);
process.exit();
