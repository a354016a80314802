import { once } from 'node:events';
import { createServer } from 'node:http';
import { buildCode } from '../../scripts/build/code.mjs';

/** By default a task queue has four, which forward to each other. That is a tenth of a small server's work. */
const ONE_PARTITION = ['Read', 'Write'].map((use) => `matching.numTaskqueue${use}Partitions=1`);

/** What a whole run of the tests shares. Each gives plain data that says where it is, and may have a `stop`. */
const PARTS = {
  temporal: async () => (await import('./temporal-server.js')).startTemporalServer(ONE_PARTITION),
  postgres: async () => (await import('./postgres.js')).startPostgres(),
  stockClips: async () => (await import('./stock-clips.js')).renderStockClips(),
};

/** Vitest's global set-up. A part starts when a test first asks for it, so a run that needs none pays for none. */
export async function setup() {
  // Tests import the built code, so it must not be older than the source.
  await buildCode();
  const started = {};
  const server = createServer(({ url }, response) => {
    const name = url.slice(1);
    started[name] ??= PARTS[name]();
    started[name].then(
      (part) => response.end(JSON.stringify(part)),
      (error) => response.writeHead(500).end(error.stack),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  process.env.SHARED_TEST_PARTS = `http://127.0.0.1:${server.address().port}`;
  return async () => {
    server.close().closeAllConnections();
    await Promise.allSettled(Object.values(started).map(async (part) => (await part).stop?.()));
  };
}

/** Where the run's one `name` is. A script, such as a benchmark, is no part of a run and gets undefined. */
export async function shared(name: keyof typeof PARTS) {
  if (!process.env.SHARED_TEST_PARTS) return undefined;
  const response = await fetch(`${process.env.SHARED_TEST_PARTS}/${name}`, { headers: { connection: 'close' } });
  if (!response.ok) throw new Error(`The shared ${name} did not start: ${await response.text()}`);
  return response.json();
}
