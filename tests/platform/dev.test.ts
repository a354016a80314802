import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeEach, expect } from 'vitest';
import { isEmbeddedRunning } from '../../adapters/temporal/embedded.js';
import { eventually } from '../support/calls.js';
import { riff, spawnRiff } from '../support/riff.js';
import { story } from '../support/story.js';

// One story, in order, because each start costs seconds: a new project, its first call, edits, a crash, Ctrl-C.
const cwd = mkdtempSync(join(tmpdir(), 'riff-dev-'));
const dataDir = join(cwd, '.riff');
const flowFile = join(cwd, 'flow.yaml');
const started = [];
const inOrder = story();
let dev;
let second;

async function startDev() {
  const running = spawnRiff(['dev', '--port', '0'], { cwd });
  started.push(running);
  const [, url, token, uiUrl] = await running.waitFor(/(http:\S+)\/#token=(\S+)\s+Temporal UI\s+(\S+)\n/);
  return { ...running, url, token, uiUrl };
}

const serverPid = () => JSON.parse(readFileSync(join(dataDir, 'temporal/server.json'), 'utf8')).pid;

/** Zombies count as gone: in a container nothing may be there to collect an orphan. */
function isGroupGone({ pid }) {
  const states = execFileSync('ps', ['-A', '-o', 'pgid=,stat='], { encoding: 'utf8' }).split('\n');
  return !states.some((line) => new RegExp(`^\\s*${pid}\\s+[^Z\\s]`).test(line));
}

beforeEach(({ onTestFailed }) => onTestFailed(() => console.error(dev?.printed.all)));

afterAll(async () => {
  await Promise.all(started.map((running) => running.stop('SIGINT')));
  if (isEmbeddedRunning(dataDir)) process.kill(serverPid(), 'SIGKILL');
  rmSync(cwd, { recursive: true, force: true });
});

inOrder('a new project passes its check and takes a call, untouched and with nothing installed in it', async () => {
  expect((await riff(['init'], { cwd })).status).toBe(0);
  expect(JSON.parse((await riff(['check', '.', '--json'], { cwd })).stdout)).toEqual({ problems: [] });
  dev = await startDev();
  expect((await fetch(`${dev.url}/readyz`)).status).toBe(200);
  expect((await fetch(dev.uiUrl)).status).toBe(200);

  const { stdout, status } = await riff(['call', '.', 'press@200ms:1', 'press@200ms:1234', 'hangup', '--json'], {
    cwd,
  });
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    slots: { order_number: '1234' },
    path: expect.arrayContaining(['status']),
  });
});

inOrder('an edit is reloaded, and an invalid one prints its problems and changes nothing', async () => {
  const good = readFileSync(flowFile, 'utf8');
  writeFileSync(flowFile, good.replace('say: Goodbye.', 'say: Farewell.'));
  const [, version] = await dev.waitFor(/Reloaded front-desk, version (\w+): \d+ fixed sentences, 1 rendered now/);
  const edited = readFileSync(flowFile, 'utf8');
  writeFileSync(flowFile, edited.replace('next: look_up', 'next: look_upp'));
  await dev.waitFor(/flow\.yaml:\d+: error: .*look_upp/);
  await dev.waitFor(new RegExp(`Version ${version} keeps answering`));
  expect((await fetch(`${dev.url}/readyz`)).status).toBe(200);
  writeFileSync(flowFile, edited);
  await dev.waitFor(new RegExp(`back at version ${version}`));
});

inOrder('a port that is taken is reported at once', async () => {
  const { status, stderr } = await riff(['dev', '--port', new URL(dev.url).port], { cwd });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^Port \d+ is in use.*--port\.\n$/)]);
});

inOrder('a Temporal server that dies is started again at its address', async () => {
  const killed = serverPid();
  process.kill(killed, 'SIGKILL');
  await eventually(async () => expect((await fetch(dev.uiUrl)).status === 200 && serverPid() !== killed).toBe(true));
});

inOrder('after kill -9, two starts at once share the orphaned server, and render nothing again', async () => {
  const orphan = serverPid();
  process.kill(-dev.pid, 'SIGKILL');
  await dev.finished;
  expect(isEmbeddedRunning(dataDir)).toBe(true);
  const { token } = dev;
  [dev, second] = await Promise.all([startDev(), startDev()]);
  expect([serverPid(), dev.token]).toEqual([orphan, token]);
  expect(dev.printed.stderr).toContain('0 rendered now');
});

inOrder('Ctrl-C in one leaves the other running, and in the last leaves no process', async () => {
  expect((await dev.pressCtrlC()).status).toBe(0);
  expect(isGroupGone(dev)).toBe(true);
  expect((await fetch(`${second.url}/readyz`)).status).toBe(200);
  expect(isEmbeddedRunning(dataDir)).toBe(true);

  const { status, stderr } = await second.pressCtrlC();
  expect([status, isGroupGone(second), isEmbeddedRunning(dataDir)]).toEqual([0, true, false]);
  expect(stderr).not.toMatch(/error|warn/i);
});
