import { deepStrictEqual } from 'node:assert';
import { readRun } from '../../adapters/temporal/call-runs.js';
import { BrowserLine, type BrowserLineOptions } from '../../cli/caller/browser-line.js';
import { requestBrowserCall } from '../../cli/caller/requests.js';
import { fold, summarise } from '../../engine/protocol/fold.js';
import { callWorkflowId } from '../../workflows/names.js';
import { eventually } from './eventually.js';
import { type Stack, TOKEN } from './stack.js';

export { eventually };

/** A browser on a new call, through the first of `gateways`. */
export async function browserCaller(gateways: string[], flow: string, options: Partial<BrowserLineOptions> = {}) {
  const { id, socket } = await requestBrowserCall({ url: gateways[0], token: TOKEN }, { flow });
  return { id, ...joinCall(gateways, socket, options) };
}

export function joinCall(gateways: string[], socket: string, options: Partial<BrowserLineOptions> = {}) {
  const messages = [];
  const line = new BrowserLine({ gateways, socket, microphone: false, onMessage: (m) => messages.push(m), ...options });
  const listening = () => line.until(() => line.status?.line === 'listening');
  return {
    line,
    socket,
    messages,
    listening,
    /** Presses each key in turn, once the line is listening, and waits until it has been heard. */
    async press(keys: string) {
      for (const key of keys) {
        await listening();
        const { heard } = line;
        line.press(key);
        await line.until(() => line.heard > heard);
      }
    },
    hangUp: () => line.send({ type: 'hangup' }),
    ended: () => line.until(() => false).then(() => line.outcome),
  };
}

async function journalOfLastRun(handle, from = 0) {
  const { journal } = await handle.query('record', { from });
  return journal.length === 0 ? [] : [...journal, ...(await journalOfLastRun(handle, journal.at(-1).seq))];
}

/** A call as its workflow recorded it, once that has completed. */
export async function finishedCall({ client }: Pick<Stack, 'client'>, id: string) {
  const handle = client.workflow.getHandle(callWorkflowId(id));
  await eventually(() => handle.describe());
  const result = await handle.result();
  const { record } = await readRun(client, callWorkflowId(id));
  const applied = await journalOfLastRun(handle);
  deepStrictEqual(record.journal.slice(applied[0].seq - 1), applied, 'The history and the workflow disagree.');
  const { state, events } = fold(record);
  const eventsOf = (type: string) => events.filter((event) => event.type === type);
  return { ...summarise(id, state, events), handle, result, record, events, eventsOf };
}
