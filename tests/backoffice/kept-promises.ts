import { expect } from 'vitest';
import { callStore } from '../../adapters/database/calls.js';
import { startTelnyx } from '../stand-ins/telnyx.js';
import { startBackend } from '../support/backend.js';
import { browserCaller, eventually } from '../support/calls.js';
import { startStack } from '../support/stack.js';
import { staffQueueOf } from './staff-queue.js';

export const CALLEE = '+12025550150';

const tools = (...names: string[]) =>
  names
    .map((name) => `  ${name}: { http: { method: POST, url: "{{ env.BACKEND }}/${name}/{{ call.id }}" } }`)
    .join('\n');

/** No tool is idempotent, so a request that is made twice is a fault. */
const FILES = {
  'flow.yaml': `
riff: 1
name: promises
start: menu
tools:
${tools('later', 'now', 'closing')}
defaults: { no_input_after: 5m }
after_call:
  - { do: closing, with: { outcome: "{{ outcome }}" } }
states:
  menu:
    choose: Menu.
    options:
      later: { key: 1, to: later }
      now: { key: 2, to: now }
      steps: { key: 3, to: steps }
      ring: { key: 4, to: ring }
      bye: { key: 9, to: bye }
  later: { do: later, defer: true, next: menu, on_failure: menu }
  now: { do: now, deadline: 90s, next: menu, on_failure: menu }
  steps: { flow: ./steps.yaml, defer: true, next: menu, on_failure: menu }
  ring: { do: callback, defer: true, with: { to: "${CALLEE}", flow: ./hello.yaml }, next: menu, on_failure: menu }
  bye: { end: completed }
`,
  'hello.yaml': '{ riff: 1, name: hello, start: hello, states: { hello: { end: greeted, say: Hello. } } }',
  'steps.yaml': `
riff: 1
name: steps
start: further
tools:
${tools('further')}
states:
  further: { do: further, defer: true, next: approve }
  approve: { do: ask_staff, with: { title: "Approve?" }, next: finished }
  finished: { end: finished }
`,
};

/** A stack whose one flow makes every kind of promise, with a backend that counts what it is asked. */
export async function startPromisingLine(settings = {}, env = {}) {
  /** A request to one of these paths is not answered until its promise resolves. */
  const stalled = new Map<string, Promise<void>>();
  const backend = await startBackend(async ({ url }) => {
    await stalled.get(url);
    return [200, { ok: true }];
  });
  const telnyx = await startTelnyx();
  const stack = await startStack({
    keysOnly: true,
    files: { ...FILES, 'riff.yaml': JSON.stringify({ telnyx: telnyx.config, ...settings }) },
    env: { ...telnyx.env, BACKEND: backend.url, ...env },
  });
  telnyx.sendTo(stack.url);
  const calls = callStore(await stack.context.database());
  const requests = (tool: string, id: string) => backend.requests.filter(({ url }) => url === `/${tool}/${id}`);
  return {
    stack,
    telnyx,
    requests,
    ...(await staffQueueOf(stack)),
    /** Gives the function that lets the requests be answered. */
    stall(tool: string, id: string) {
      let release = () => {};
      stalled.set(`/${tool}/${id}`, new Promise((resolve) => (release = resolve)));
      return release;
    },
    requested: (tool: string, id: string) => eventually(() => expect(requests(tool, id)).not.toEqual([])),
    async call(keys: string) {
      const caller = await browserCaller([stack.url], 'promises');
      await caller.press(keys);
      await caller.listening();
      return caller;
    },
    /** The call's row in the console's list, once it is no longer live. */
    listed: (id: string) =>
      eventually(async () => {
        const row = await calls.get(id);
        expect(row?.outcome).toEqual(expect.any(String));
        return row;
      }),
    async stop() {
      await telnyx.stop();
      await backend.stop();
      await stack.stop();
    },
  };
}
