/*
 * Records a data folder with a released Riff: `npx jiti tests/upgrade/record.ts CHECKOUT NAME`, where CHECKOUT is a
 * built copy of that release. It writes NAME.tar.gz beside this file. A recorded folder is never recorded again.
 */
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import Sqlite from 'libsql';
import { startGemini } from '../stand-ins/gemini.js';
import { startBackend } from '../support/backend.js';
import { browserCaller, eventually } from '../support/calls.js';
import { TOKEN } from '../support/stack.js';

const [checkout, name] = process.argv.slice(2);
const cwd = mkdtempSync(join(tmpdir(), 'riff-'));
const data = join(cwd, '.riff');
cpSync('tests/upgrade/project', cwd, { recursive: true });

const gemini = await startGemini();
gemini.live.hear('opening hours', 'rye please');
gemini.onTalk = () => 'Which loaf?';
gemini.onVerdict = () => ({ json: { slots: { loaf: 'rye' }, advance: 'order.thanks', interrupt: null } });
const backend = await startBackend(({ url }) => sleep(url === '/slow' ? 4000 : 0, [200, { text: 'Old news.' }]));
const options = { cwd, env: { ...process.env, ...gemini.env, BACKEND: backend.url, RIFF_TOKEN: TOKEN } };
const bin = resolve(checkout, 'bin/riff.js');
const riff = async (...args) =>
  JSON.parse((await promisify(execFile)('node', [bin, ...args, '--json'], options)).stdout);

const dev = spawn('node', [bin, 'dev', '--port', '0'], { ...options, stdio: ['ignore', 'pipe', 'inherit'] });
process.on('exit', () => dev.kill());
let printed = '';
dev.stdout.on('data', (text) => {
  printed += text;
});
while (!printed.includes('#token')) await sleep(200);
const [, url] = /(http:\S+)\/#token/.exec(printed);
const api = (path, method = 'GET') =>
  fetch(`${url}/api${path}`, { method, headers: { authorization: `Bearer ${TOKEN}` } });
const json = async (path) => (await api(path)).json();
const until = (holds) => eventually(async () => (await holds()) || Promise.reject(new Error(`Not yet: ${holds}`)));

async function keys(pressed: string) {
  const caller = await browserCaller([url], 'desk');
  await caller.press(pressed);
  return caller;
}

await riff('publish', 'published');
const calls = {
  finished: (await keys('239')).id,
  spoken: (await riff('call', 'desk', 'say:opening hours')).id,
  playbook: (await riff('call', 'bakery', 'say:rye please')).id,
  late: await keys('5').then(({ id, hangUp }) => {
    hangUp();
    return id;
  }),
};
// Nobody answers the callback's first attempt, so it waits for its second.
const callback = await until(async () => (await json('/calls?outcome=no_answer')).calls[0]?.id);
for (const id of [...Object.values(calls), callback]) await until(async () => (await json(`/calls/${id}`)).archived);
await until(async () => (await json('/actions?view=running')).actions.length === 0);
const live = await keys('4');
await until(async () => (await json(`/calls/${live.id}`)).spoken.includes('Promised.'));

// What this release showed, for later ones to be held to.
const shown = {};
for (const [kind, id] of Object.entries(calls)) {
  const { path, spoken, slots, outcome } = await json(`/calls/${id}`);
  shown[kind] = { id, path, spoken, slots, outcome };
}
const recorded = { calls: shown, live: live.id, quality: await json('/quality') };
console.log(JSON.stringify({ ...recorded, quality: undefined }, null, 1), await json('/actions?view=all'));
writeFileSync(join(cwd, 'recorded.json'), JSON.stringify(recorded));
dev.kill('SIGINT');
await once(dev, 'exit');
live.line.close();
await Promise.all([gemini.close(), backend.stop()]);

for (const file of ['riff.db', 'temporal/temporal.db']) {
  const database = new Sqlite(join(data, file));
  database.exec('pragma wal_checkpoint(truncate)');
  database.close();
}
// Temporal notes its folder, and who did what as PID@HOST or HOST:QUEUE. Text of the same length keeps its records whole.
const machine = new RegExp(`${cwd}|(?<=@)${hostname()}|${hostname()}(?=:[0-9a-f]{8})`, 'g');
const histories = [...Object.values(calls), callback].map((id) => `calls/${id}/history.json`);
for (const file of ['temporal/temporal.db', ...histories].map((path) => join(data, path))) {
  const bytes = readFileSync(file, 'latin1').replace(machine, (found) => 'x'.repeat(found.length));
  writeFileSync(file, bytes, 'latin1');
}
const left = ['*.log', '*.lock', 'server.json', '*-wal', '*-shm'].map((pattern) => `--exclude=${pattern}`);
const archive = resolve(`tests/upgrade/${name}.tar.gz`);
execFileSync('tar', ['-czf', archive, '--owner=0', '--group=0', '--numeric-owner', ...left, '.riff', 'recorded.json'], {
  cwd,
});
rmSync(cwd, { recursive: true });
