import proto from '@temporalio/proto';
import { MAX_RESULT_BYTES } from '../../adapters/tools/failures.js';
import { formatTable } from '../../cli/output.js';
import { MAX_INPUTS, MAX_JOBS } from '../../engine/call/limits.js';
import { startBackend } from '../support/backend.js';
import { bareCall } from '../support/bare-gateway.js';
import { eventually } from '../support/calls.js';
import { spawnRiff } from '../support/riff.js';
import { startStack } from '../support/stack.js';

/** `SHARE=0.1` makes a call a tenth as long. */
const SHARE = Number(process.env.SHARE ?? 1);
/** Each keeps its last result, so the state that moves from run to run is larger than any payload may be. */
const DO_STATES = 20;
const doStates = Array.from({ length: DO_STATES }, (_, index) => `fetch${index}`);
const FLOW = `
riff: 1
name: largest
start: menu
tools: { fetch: { http: { method: POST, url: "{{ env.BACKEND_URL }}/fetch" } } }
states:
  menu: { choose: Menu., options: { hours: { key: 1, to: hours }, fetch: { key: 2, to: pick }, stop: { key: 9, to: done } } }
  hours: { say: Nine., next: menu }
  pick:
    next:
${doStates.map((name, index) => `      - { if: "visits.pick % ${DO_STATES} == ${index}", to: ${name} }`).join('\n')}
      - { to: done }
${doStates.map((name) => `  ${name}: { do: fetch, with: { page: "{{ visits.pick }}" }, deadline: 60s, next: menu }`).join('\n')}
  done: { end: completed }
`;
const largestResult = (page: number) => ({ rows: `${page} `.padEnd(MAX_RESULT_BYTES - 20, 'row ') });

async function runsOf(client, workflowId: string, runId?: string) {
  const { events } = await client.workflow.getHandle(workflowId, runId).fetchHistory();
  const before = events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
  return [...(before ? await runsOf(client, workflowId, before) : []), events];
}

/** The most inputs and jobs that a call may have, each input in a signal of its own and each result of the largest size. */
export async function benchLargestCall() {
  const backend = await startBackend(({ json }) => [200, largestResult(json.page)]);
  const files = { 'flow.yaml': FLOW, 'riff.yaml': 'recording: false' };
  const stack = await startStack({ keysOnly: true, files, env: { BACKEND_URL: backend.url } });
  const workers = [];
  async function addWorker() {
    const worker = spawnRiff(['worker', '--data', stack.dataDir], { cwd: stack.folder, env: stack.env });
    workers.push(worker);
    await worker.waitFor(/The worker is ready/);
  }
  async function timed(work: () => Promise<unknown>) {
    const from = performance.now();
    await work();
    return `${((performance.now() - from) / 1000).toFixed(2)} s`;
  }

  try {
    await Promise.all([stack.worker.stop(), addWorker()]);
    const call = await bareCall(stack.context, 'largest', {}, { signalsEachInput: true });
    const jobs = MAX_JOBS * SHARE;
    for (let job = 1; job <= jobs - 2; job++) {
      await call.press('2');
      while (call.half.state.seq < (job / jobs) * (MAX_INPUTS * SHARE - 10)) await call.press('1');
    }
    await addWorker();
    const undisturbed = await timed(() => call.press('2'));
    // A query waits for the task in hand. A worker killed inside one costs the task's timeout more, whatever the call's length.
    await stack.client.workflow.getHandle(`call-${call.id}`).query('record', { limit: 0 });
    await workers[0].stop('SIGKILL');
    const afterKill = await timed(() => call.press('2'));
    await call.hangUp();
    const archiving = await timed(() => eventually(() => stack.client.workflow.result(`archive-${call.id}`)));

    const runs = await runsOf(stack.client, `call-${call.id}`);
    const sizeOf = (event) => proto.temporal.api.history.v1.HistoryEvent.encode(event).finish().length;
    const most = (measure) => String(Math.max(...runs.map(measure)));
    const count = (attributes: string) => (events) => events.filter((event) => event[attributes]).length;
    const kibibytes = (bytes: number) => Math.ceil(bytes / 1024);
    const { seq, jobCount, errors } = call.half.state;
    console.log(`${seq} inputs and ${jobCount} jobs, ${Object.keys(errors).length} failed, in ${runs.length} runs.`);
    console.log(
      formatTable([
        ['', 'Most in any run', "Temporal's limit"],
        ['Events', most((events) => events.length), '51200'],
        ['Signals', most(count('workflowExecutionSignaledEventAttributes')), '10000'],
        ['Updates', most(count('workflowExecutionUpdateAcceptedEventAttributes')), '2000'],
        ['History, KiB', most((events) => kibibytes(events.reduce((sum, event) => sum + sizeOf(event), 0))), '51200'],
        ['One event, KiB', most((events) => kibibytes(Math.max(...events.map(sizeOf)))), '2048'],
      ]),
    );
    console.log(
      `The last Do took ${undisturbed}, and ${afterKill} with its worker killed. The archive took ${archiving}.`,
    );
  } finally {
    await Promise.all(workers.map((worker) => worker.stop('SIGKILL')));
    await backend.stop();
    await stack.stop();
  }
}
