import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { replayHistory } from '../../index.js';
import { browserCaller, eventually } from '../support/calls.js';
import { riff } from '../support/riff.js';
import { startStack } from '../support/stack.js';

const FLOW = `
riff: 1
name: desk
start: menu
tools: { slow: { module: ./tools.ts } }
states:
  menu:
    choose: Pick.
    no_input_after: 60s
    options: { loop: { key: 1, to: ping }, slow: { key: 2, to: slow }, stop: { key: 9, to: done } }
  ping: { say: Ping., next: pong }
  pong: { say: Pong., next: [{ if: "visits.pong < 3", to: ping }, { to: menu }] }
  slow: { do: slow, deadline: 1s, next: menu, on_failure: menu }
  done: { end: completed, say: "Goodbye, and thanks for calling." }
`;
const TOOLS = `export const slow = (_input, { signal }) => new Promise((done) => signal.addEventListener('abort', () => done({})));`;

let stack;
const ids: Record<string, string> = {};
const archived = (call, file) => join(stack.dataDir, 'calls', ids[call], file);
const run = (...args) => riff([...args, '--data', stack.dataDir], { cwd: stack.folder });

async function place(name: string, keys: string, losesAcknowledgements = false) {
  const caller = await browserCaller([stack.url], 'desk', { microphone: true });
  const send = caller.line.send.bind(caller.line);
  if (losesAcknowledgements) caller.line.send = (message) => message.type === 'mark' || send(message);
  ids[name] = caller.id;
  for (const key of keys) {
    await caller.press(key);
    await caller.line.until(() => caller.line.status?.line !== 'listening');
  }
  await caller.ended();
  await eventually(() =>
    expect(JSON.parse(readFileSync(archived(name, 'manifest.json'), 'utf8')).backup_transcript.status).toBe('complete'),
  );
}

beforeAll(async () => {
  stack = await startStack({
    keysOnly: true,
    files: { 'flow.yaml': FLOW, 'tools.ts': TOOLS, 'riff.yaml': 'backup_transcript: true' },
  });
  await Promise.all([
    place('healthy', '9'),
    place('unacknowledged', '9', true),
    place('looping', '19'),
    place('slow', '29'),
  ]);
  // From here on there is only the archive.
  await stack.worker.stop();
});
afterAll(() => stack?.stop());

test.each([
  ['unacknowledged', 'acknowledgement_missing'],
  ['looping', 'loop'],
  ['slow', 'late_tool'],
])('the %s call is diagnosed as %s from its archive alone', async (call, code) => {
  const { stdout } = await run('debug', ids[call], '--command', '{"action":"list_diagnoses"}');
  expect(JSON.parse(stdout).diagnoses.map((diagnosis) => diagnosis.code)).toContain(code);
});

test('a healthy call gets no diagnosis, and its recording and backup transcript hold what was said', async () => {
  expect((await run('debug', ids.healthy)).stdout).toContain('No diagnosis.');
  const manifest = JSON.parse(readFileSync(archived('healthy', 'manifest.json'), 'utf8'));
  expect(readFileSync(archived('healthy', 'audio_replay.wav')).length).toBe(
    44 + Math.round(manifest.duration_sec * 8000) * 4,
  );
  // The recogniser can miss a word, and which one depends on where the key cut the prompt before.
  const heard = readFileSync(archived('healthy', 'backup_transcript.jsonl'), 'utf8').toLowerCase();
  const words = ['goodbye', 'thanks', 'for', 'calling'].filter((word) => new RegExp(`"riff".*${word}`).test(heard));
  expect(words.length).toBeGreaterThanOrEqual(2);
  const { calls } = JSON.parse((await run('calls', 'loop', '--diagnosed', '--json')).stdout);
  expect(calls.map(({ id }) => id)).toEqual([ids.looping]);
});

test('riff replay passes a call, and shows where a history would differ under another flow', async () => {
  writeFileSync(join(stack.folder, 'changed.yaml'), FLOW.replace('key: 9', 'key: 8'));
  const [same, changed] = await Promise.all([
    run('replay', ids.slow),
    run('replay', archived('healthy', 'history.json'), '--flow', 'changed.yaml'),
  ]);
  expect([same, changed]).toMatchObject([
    { status: 0, stderr: '' },
    { status: 1, stderr: '' },
  ]);
  expect(changed.stdout).toMatch(/in menu#1: Pressed 9\n {2}Was: go to done[\s\S]*Now: say “Sorry/);
});

test("the package's helper replays a history to the archived trace", async () => {
  const { events, difference } = await replayHistory(readFileSync(archived('looping', 'history.json'), 'utf8'), {
    flow: stack.folder,
  });
  const trace = readFileSync(archived('looping', 'bus_events.jsonl'), 'utf8').trim().split('\n');
  expect(events).toEqual(trace.map((line) => JSON.parse(line)));
  expect(difference).toBeNull();
});
