import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { afterAll, beforeAll, describe } from 'vitest';
import { type Database, openDatabase } from '../../adapters/database/database.js';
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
  const urlOf = (name) => `postgres://riff@127.0.0.1:${port}/${name}`;
  let server;
  let databases = 0;

  async function administer(statement) {
    const client = new pg.Client(urlOf('postgres'));
    await client.connect();
    await client.query(statement).finally(() => client.end());
  }
  async function resume() {
    const settings = ['-D', folder, '-p', String(port), '-h', '127.0.0.1', '-k', '', '-F'];
    server = spawn(join(binaries, 'postgres'), settings, { ...options, stdio: 'ignore' });
    await eventually(() => administer('select 1'));
  }
  async function pause() {
    if (server.exitCode !== null || server.signalCode !== null) return;
    server.kill('SIGINT');
    await once(server, 'exit');
  }
  await resume();

  return {
    pause,
    resume,
    /** The URL of a new, empty database. */
    async createDatabase() {
      const name = `riff_${++databases}`;
      await administer(`create database ${name}`);
      return urlOf(name);
    },
    async stop() {
      await pause();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/**
 * Declares the same tests on SQLite and on PostgreSQL. Each `await fresh()` is a new, empty database, closed for you;
 * its `url` opens it again.
 */
export function onEachDatabase(title: string, declare: (fresh: () => Promise<Database & { url: string }>) => void) {
  describe.each(['sqlite', 'postgres'])(`${title} on %s`, (dialect) => {
    const opened: Database[] = [];
    let dataDir;
    let postgres;
    let files = 0;
    beforeAll(async () => {
      dataDir = mkdtempSync(join(tmpdir(), 'riff-database-'));
      if (dialect === 'postgres') postgres = await startPostgres();
    });
    afterAll(async () => {
      await Promise.all(opened.map((database) => database.close()));
      await postgres?.stop();
      rmSync(dataDir, { recursive: true, force: true });
    });
    declare(async () => {
      const url = postgres ? await postgres.createDatabase() : `sqlite:${join(dataDir, `${++files}.db`)}`;
      const database = openDatabase({ url, dataDir });
      opened.push(database);
      return { ...database, url };
    });
  });
}
