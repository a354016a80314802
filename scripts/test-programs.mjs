// Installs the real programs that the tests run against, where they are missing: from Debian's packages when run as
// root, as in CI, else from conda-forge into node_modules/.cache, which vitest.config.ts puts on PATH.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { findOnPath, temporalBinary } from '../dist/adapters/temporal/binary.js';
import { withProgress } from '../dist/cli/progress.js';
import { root } from './build/files.mjs';

const DEBIAN_POSTGRES = '/usr/lib/postgresql';
const prefix = join(root, 'node_modules/.cache/riff/programs');
const env = { ...process.env, PATH: `${process.env.PATH}${delimiter}${join(prefix, 'bin')}` };
const onPath = (...names) => names.some((name) => findOnPath(name, env));
const hasDebianPostgres = () =>
  existsSync(DEBIAN_POSTGRES) &&
  readdirSync(DEBIAN_POSTGRES).some((v) => existsSync(join(DEBIAN_POSTGRES, v, 'bin/initdb')));

const PROGRAMS = [
  {
    name: 'Chromium',
    apt: 'chromium',
    isHere: () => env.CHROMIUM_PATH || onPath('chromium', 'chromium-browser', 'google-chrome'),
  },
  { name: 'PostgreSQL', apt: 'postgresql', conda: 'postgresql', isHere: () => onPath('initdb') || hasDebianPostgres() },
  { name: 'SeaweedFS', conda: 'seaweedfs', isHere: () => onPath('weed') },
  { name: 'OpenSSL', apt: 'openssl', conda: 'openssl', isHere: () => onPath('openssl') },
];

const missing = () => PROGRAMS.filter(({ isHere }) => !isHere());
const packagesFor = (source) => missing().flatMap((program) => program[source] ?? []);

function run(command, args) {
  console.error(`$ ${command} ${args.join(' ')}`);
  spawnSync(command, args, { stdio: ['ignore', 2, 2], env: { ...env, DEBIAN_FRONTEND: 'noninteractive' } });
}

if (packagesFor('apt').length > 0 && process.getuid?.() === 0 && onPath('apt-get')) {
  run('apt-get', ['update', '-qq']);
  run('apt-get', ['install', '-y', '-qq', '--no-install-recommends', ...packagesFor('apt')]);
}
const conda = ['micromamba', 'mamba', 'conda'].find((name) => onPath(name));
if (packagesFor('conda').length > 0 && conda) {
  const verb = existsSync(join(prefix, 'conda-meta')) ? 'install' : 'create';
  run(conda, [
    verb,
    '--yes',
    '--quiet',
    '--prefix',
    prefix,
    '--override-channels',
    '-c',
    'conda-forge',
    ...packagesFor('conda'),
  ]);
}
for (const { name } of missing())
  console.error(`${name} could not be installed. Put it on PATH, or its tests will fail.`);

await temporalBinary(process.env, withProgress).catch((error) => {
  console.error(error.message);
  process.exit(1);
});
