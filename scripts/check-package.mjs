// Usage: node scripts/check-package.mjs [--git]. Installs Riff in an empty folder as a user would, from `npm pack`'s
// tarball or from this repository's last commit, and takes a call there. No package may need a newer Node than Riff.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { root } from './build/files.mjs';

const STEP_TIMEOUT_MS = 15 * 60_000;
const scratch = mkdtempSync(join(tmpdir(), 'riff-package-'));
const project = join(scratch, 'project');
// Under `npm run`, these would point the inner npm back at this checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local_prefix)/.test(name)),
);

function run(command, args, cwd = project) {
  console.error(`$ ${command} ${args.join(' ')}`);
  return execFileSync(command, args, {
    cwd,
    env,
    encoding: 'utf8',
    timeout: STEP_TIMEOUT_MS,
    stdio: ['ignore', 'pipe', 2],
  });
}
const riff = (...args) => run('npx', ['--no', 'riff', ...args]);

/** What would make `npm install` in this folder warn on the oldest Node that Riff supports, whichever Node runs this. */
function checkEngines(folder) {
  const { engines } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const oldest = `${engines.node.replace('>=', '')}.0`;
  const tooNew = `:attr(engines, [node]):not(:semver(${oldest}, :attr(engines, [node])))`;
  const found = JSON.parse(run('npm', ['query', '--package-lock-only', tooNew], folder));
  const names = found.map(({ pkgid, engines }) => `${pkgid} needs Node ${engines.node}`);
  assert.equal(names.length, 0, `${names.join(', ')}. In package.json, bound the range that brings it in.`);
}

function packageSource() {
  if (process.argv.includes('--git')) return `git+${pathToFileURL(root).href.replace(/\/$/, '')}`;
  run('npm', ['pack', '--loglevel=warn', '--pack-destination', scratch], root);
  return join(
    scratch,
    readdirSync(scratch).find((name) => name.endsWith('.tgz')),
  );
}

async function consoleLink(dev) {
  let printed = '';
  for await (const text of dev.stdout.iterator({ destroyOnReturn: false })) {
    printed += text;
    const link = /(http:\S+)\/#token=(\S+)\n/.exec(printed);
    if (link) return { url: link[1], token: link[2] };
  }
  throw new Error(`riff dev ended without a link:\n${printed}`);
}

async function checkRunning(dev) {
  const { url, token } = await consoleLink(dev);
  assert.equal((await fetch(`${url}/readyz`)).status, 200);
  const script = /src="\.?(\/[^"]+\.js)"/.exec(await (await fetch(url)).text())?.[1];
  assert.match((await fetch(`${url}${script}`)).headers.get('content-type'), /javascript/);

  const call = JSON.parse(riff('call', '.', 'say:two', 'press:1', 'press:1234', 'press:9', '--json'));
  assert.ok(call.path.includes('hours'), `The spoken option was not understood: ${call.path}`);
  assert.ok(call.spoken.includes('Your order has shipped.'), `The tool's answer was not spoken: ${call.spoken}`);
  assert.equal(call.outcome, 'completed');
  assert.equal(
    (await fetch(`${url}/api/calls/${call.id}`, { headers: { authorization: `Bearer ${token}` } })).status,
    200,
  );
}

try {
  checkEngines(root);
  const source = packageSource();
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{ "private": true }\n');
  run('npm', ['install', '--no-audit', '--no-fund', '--engine-strict', '--allow-git=all', source]);
  checkEngines(project);
  riff('init');
  assert.deepEqual(JSON.parse(riff('check', '.', '--json')), { problems: [] });
  riff('publish', '.');
  const dev = spawn('npx', ['--no', 'riff', 'dev', '--port', '0'], {
    cwd: project,
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 2],
  });
  const ended = once(dev, 'close');
  try {
    await checkRunning(dev);
  } finally {
    if (dev.exitCode === null) process.kill(-dev.pid, 'SIGINT');
    dev.stdout.resume();
    await ended;
  }
  console.log('The installed package takes a call.');
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
