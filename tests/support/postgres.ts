import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { freePort } from '../../adapters/ports.js';
import { eventually } from './eventually.js';

const DEBIAN_POSTGRES = '/usr/lib/postgresql';
/** PostgreSQL refuses to run as root. */
const NOBODY = 65534;

function postgresBinaries() {
  const debian = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
  const folders = [...(process.env.PATH ?? '').split(delimiter), ...debian.map((v) => join(DEBIAN_POSTGRES, v, 'bin'))];
  const found = folders.find((folder) => existsSync(join(folder, 'initdb')) && existsSync(join(folder, 'postgres')));
  if (!found)
    throw new Error('These tests need PostgreSQL: install it (apt-get install postgresql), or put initdb on PATH.');
  return found;
}

const urlOf = (port: number, name: string) => `postgres://riff@127.0.0.1:${port}/${name}`;

async function administer(port: number, statement: string) {
  const client = new pg.Client(urlOf(port, 'postgres'));
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** The URL of a new, empty database. */
export async function createDatabase(port: number) {
  const name = `riff_${randomBytes(6).toString('hex')}`;
  await administer(port, `create database ${name}`);
  return urlOf(port, name);
}

/** A private PostgreSQL server. `pause` and `resume` stop and start it on the same port and data. */
export async function startPostgres() {
  const binaries = postgresBinaries();
  const folder = mkdtempSync(join(tmpdir(), 'riff-postgres-'));
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(folder, NOBODY, NOBODY);
  const options = { ...user, cwd: folder };
  const setUp = ['-D', folder, '-U', 'riff', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'];
  await promisify(execFile)(join(binaries, 'initdb'), setUp, options);
  const port = await freePort();
  let server;

  async function resume() {
    const settings = ['-D', folder, '-p', String(port), '-h', '127.0.0.1', '-k', '', '-F', '-N', '400'];
    server = spawn(join(binaries, 'postgres'), settings, { ...options, stdio: 'ignore' });
    await eventually(() => administer(port, 'select 1'));
  }
  async function pause() {
    if (server.exitCode !== null || server.signalCode !== null) return;
    server.kill('SIGINT');
    await once(server, 'exit');
  }
  await resume();

  return {
    port,
    pause,
    resume,
    createDatabase: () => createDatabase(port),
    async stop() {
      await pause();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
