import { setTimeout as sleep } from 'node:timers/promises';
import { readRun } from '../../adapters/temporal/call-runs.js';
import { formatTable } from '../../cli/output.js';
import { startBackend } from '../support/backend.js';
import { browserCaller } from '../support/calls.js';
import { startStack } from '../support/stack.js';

/** Three of the gateway's heartbeats by default, so that it does not matter where in one the count begins. */
const WINDOW_MS = Number(process.env.SECONDS_COUNTED ?? 96) * 1000;
/** Past the first watchdog timer, which indexes the call's state once. */
const SETTLE_MS = 40_000;
const TURN_MS = 8000;
const FLOW = `
riff: 1
name: cost
start: menu
tools:
  quick: { http: { method: POST, url: "{{ env.BACKEND_URL }}/quick" } }
  slow: { module: ./tools.ts }
states:
  menu:
    choose: Pick a topic.
    no_input_after: 30m
    options: { news: { key: 1, to: news }, quick: { key: 2, to: quick }, slow: { key: 3, to: slow }, stop: { key: 9, to: done } }
  news: { say: Here is the briefing that you asked for., next: menu }
  quick: { do: quick, with: { turn: "{{ visits.quick }}" }, next: news, on_failure: news }
  slow: { do: slow, deadline: 14m, next: news }
  done: { end: completed }
`;
const TOOLS = 'export const slow = () => new Promise(() => {});';

/** What Temporal Cloud bills for each kind of event, by https://docs.temporal.io/cloud/actions. */
const BILLED = {
  Signals: (event) => event.workflowExecutionSignaledEventAttributes && 1,
  Timers: (event) => event.timerStartedEventAttributes && 1,
  Updates: (event) => event.workflowExecutionUpdateAcceptedEventAttributes && 1,
  Activities: (event) =>
    event.activityTaskScheduledEventAttributes ? 1 : (event.activityTaskStartedEventAttributes?.attempt ?? 1) - 1,
  Other: (event) =>
    event.startChildWorkflowExecutionInitiatedEventAttributes
      ? 2
      : (event.upsertWorkflowSearchAttributesEventAttributes ?? event.workflowExecutionStartedEventAttributes) && 1,
};

async function eventsSince(client, workflowId: string, from: number) {
  const { history } = await readRun(client, workflowId);
  const timeOf = ({ eventTime }) => Number(eventTime.seconds) * 1000 + eventTime.nanos / 1e6;
  return history.events.filter((event) => timeOf(event) >= from && timeOf(event) < from + WINDOW_MS);
}

/** An activity's heartbeat is billed if it reaches the server, and leaves no event. The server says when the last came. */
async function heartbeatsUntil(handle, until: number): Promise<number> {
  const times = new Set();
  for (; Date.now() < until; await sleep(150)) {
    const [{ lastHeartbeatTime: at } = {}] = (await handle.describe()).raw.pendingActivities;
    if (at) times.add(`${at.seconds}.${at.nanos}`);
  }
  return Math.max(0, times.size - 1);
}

/** Temporal Cloud Actions in a minute of each kind of call, with the product's own periods, on a real server. */
export async function benchCost() {
  const backend = await startBackend();
  const files = { 'flow.yaml': FLOW, 'tools.ts': TOOLS, 'riff.yaml': 'recording: false' };
  const stack = await startStack({ keysOnly: true, files, env: { BACKEND_URL: backend.url } });

  async function measure(name: string, key: string, repeats: boolean) {
    const caller = await browserCaller([stack.url], 'cost');
    await caller.press(key);
    const turns = repeats ? setInterval(() => caller.line.press(key), TURN_MS) : undefined;
    await sleep(SETTLE_MS);
    const [workflowId, from] = [`call-${caller.id}`, Date.now()];
    const heartbeats = await heartbeatsUntil(stack.client.workflow.getHandle(workflowId), from + WINDOW_MS);
    clearInterval(turns);
    if (caller.line.outcome) throw new Error(`"${name}" ended early, as ${caller.line.outcome}.`);
    const events = await eventsSince(stack.client, workflowId, from);
    const billed = Object.values(BILLED).map((cost) => events.reduce((sum, event) => sum + (cost(event) || 0), 0));
    const counts = [...billed, heartbeats];
    caller.line.close();
    const total = counts.reduce((sum, count) => sum + count);
    return [name, ...[...counts, total].map((count) => ((count * 60_000) / WINDOW_MS).toFixed(1))];
  }

  try {
    const rows = await Promise.all([
      measure('Idle', '', false),
      measure('A turn every 8 s', '1', true),
      measure('The same, each with a Do', '2', true),
      measure('Waiting for a tool', '3', false),
    ]);
    console.log(formatTable([['Actions a minute', ...Object.keys(BILLED), 'Heartbeats', 'In all'], ...rows]));
  } finally {
    await backend.stop();
    await stack.stop();
  }
}
