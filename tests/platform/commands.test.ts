import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { freePort } from '../../adapters/ports.js';
import { scratchFolder } from '../support/folders.js';
import { riff } from '../support/riff.js';
import { writeFiles } from '../support/write-files.js';

const cwd = writeFiles(mkdtempSync(join(tmpdir(), 'riff-commands-')), {
  'broken/flow.yaml': 'riff: 1\nname: broken\nstart: nowhere\nstates: { bye: { end: completed } }',
  'typo.txt': 'recordng: false',
});
afterAll(() => rmSync(cwd, { recursive: true }));

test.each([
  ['frobnicate', 2, /unknown command/],
  ['prepare', 2, /missing required argument/],
  ['dev --port http', 2, /A port is a number/],
  ['dev missing', 2, /no flow at missing/],
  ['publish broken --share 10', 2, /10% or 0\.1/],
  ['doctor --data typo.txt', 2, /is a file/],
  ['doctor --config typo.txt', 1, /typo\.txt:1: error: .*Did you mean "recording"/],
  ['dev broken --port 0', 1, /flow\.yaml:3: error/],
  ['publish broken', 1, /flow\.yaml:3: error/],
  ['rollback desk', 1, /No flow named "desk"/],
])('riff %s exits %i with a message and no stack', async (line, expected, message) => {
  const { status, stdout, stderr } = await riff(line.split(' '), { cwd });
  expect({ status, stdout, stderr }).toEqual({ status: expected, stdout: '', stderr: expect.stringMatching(message) });
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('with --json a failure is one JSON value too', async () => {
  const { status, stdout } = await riff(['prepare', 'missing', '--json'], { cwd });
  expect([status, JSON.parse(stdout)]).toEqual([2, { error: expect.stringContaining('missing') }]);
});

test('the manual lists every command', async () => {
  const { stdout } = await riff(['--help']);
  const commands = [...stdout.matchAll(/^ {2}([a-z][\w-]+) /gm)]
    .map(([, name]) => name)
    .filter((name) => name !== 'help');
  const manual = readFileSync(new URL('../../docs/commands.md', import.meta.url), 'utf8');
  expect(commands).toContain('dev');
  expect(commands.filter((name) => !manual.includes(`\`riff ${name}`))).toEqual([]);
});

test('init replaces nothing, and keeps the data folder out of git', async () => {
  const taken = scratchFolder({ 'flow.yaml': 'mine' });
  expect((await riff(['init', taken])).status).toBe(1);
  expect([readdirSync(taken), readFileSync(join(taken, 'flow.yaml'), 'utf8')]).toEqual([['flow.yaml'], 'mine']);

  const project = scratchFolder({ '.gitignore': 'node_modules' });
  const { files } = JSON.parse((await riff(['init', project, '--json'])).stdout);
  expect(files.length > 2 && files.every(existsSync)).toBe(true);
  expect(readFileSync(join(project, '.gitignore'), 'utf8')).toBe('node_modules\n.riff/\n');
});

test("doctor gives each service's own error with a fix, and says whether recording is on", async () => {
  const away = `127.0.0.1:${await freePort()}`;
  const env = {
    TEMPORAL_ADDRESS: away,
    DATABASE_URL: `postgres://riff:hunter2@${away}/riff`,
    RIFF_PUBLIC_URL: `http://${away}`,
  };
  const { status, stdout } = await riff(['doctor', '--json'], {
    cwd: scratchFolder({ 'riff.yaml': 'recording: false' }),
    env,
  });
  const checks = Object.fromEntries(JSON.parse(stdout).checks.map((check) => [check.name, check]));
  const refused = { status: 'failed', detail: expect.stringContaining('ECONNREFUSED'), fix: expect.any(String) };
  expect(checks).toMatchObject({
    Temporal: refused,
    Database: refused,
    'Public address': refused,
    'Blob store': { status: 'ok' },
    Recording: { status: 'off' },
  });
  expect(status).toBe(1);
  expect(stdout).not.toContain('hunter2');
});
