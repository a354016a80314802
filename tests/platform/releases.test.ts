import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderBlobs } from '../../adapters/blobs/folder.js';
import { blobUses } from '../../adapters/database/blob-uses.js';
import { openMemoryDatabase } from '../../adapters/database/database.js';
import { releaseStore } from '../../adapters/database/releases.js';
import { release, rollBack, versionFor } from '../../preflow/releases.js';
import { openVersions } from '../../preflow/versions.js';
import { onEachDatabase } from '../support/databases.js';
import { scratchFolder } from '../support/folders.js';
import { planFrom } from '../support/plans.js';

onEachDatabase('releases', (fresh) => {
  /** Steps are `a` (publish), `a:0.1` (canary) and `back`. Gives what answers after each. */
  async function after(steps: string) {
    const store = releaseStore(await fresh());
    const answering = [];
    for (const step of steps.split(' ')) {
      const [version, share] = step.split(':');
      await (step === 'back' ? rollBack(store, 'desk') : release(store, 'desk', version, Number(share ?? 1)));
      const [{ version: main, canary }] = await store.current();
      answering.push(canary ? `${main}+${canary.version}` : main);
    }
    return answering.join(' ');
  }

  test.each([
    ['a b c back back', 'a b c b a'],
    ['a b back c back', 'a b a c a'],
    ['a b b back', 'a b b a'],
    ['a b c:0.1 back back', 'a b b+c b a'],
    ['a b:0.1 b:0.5 b back', 'a a+b a+b b a'],
    ['a b c:0.1 b back', 'a b b+c b a'],
  ])('%s is answered by %s', async (steps, expected) => expect(await after(steps)).toBe(expected));

  test.each([
    ['back', 'No flow named "desk"'],
    ['a back', 'nothing came before'],
    ['a b back back', 'nothing came before'],
    ['a:0.1', 'no published version to share'],
  ])('%s is refused', (steps, message) => expect(after(steps)).rejects.toThrow(message));

  test('of two publishes at once, neither is lost in silence', async () => {
    const store = releaseStore(await fresh());
    const results = await Promise.allSettled(['a', 'b'].map((version) => release(store, 'desk', version)));
    const accepted = results.flatMap((result) => result.value?.version ?? []);
    expect(accepted.length).toBeGreaterThan(0);
    expect((await store.history('desk')).map(({ version }) => version).sort()).toEqual(accepted);
  });

  test('a slow refresh cannot replace newer content', async () => {
    const store = releaseStore(await fresh());
    await store.swapContent({ key: 'news', text: 'Newer.', fetchedAt: 2000 });
    await store.swapContent({ key: 'news', text: 'Older.', fetchedAt: 1000 });
    expect(await store.content(['news'])).toEqual([{ key: 'news', text: 'Newer.', fetchedAt: 2000 }]);
  });
});

test('a canary gets its share of callers, the same ones each time, and keeps them as the share grows', () => {
  const callers = Array.from({ length: 5000 }, (_, index) => `caller-${index}`);
  const chosen = (share) =>
    callers.filter((caller) => versionFor({ version: 'a', canary: { version: 'b', share } }, caller) === 'b');
  expect(chosen(0.1).length / callers.length).toBeCloseTo(0.1, 1);
  expect(chosen(0.1)).toEqual(chosen(0.1));
  expect(new Set([...chosen(0.5), ...chosen(0.1)]).size).toBe(chosen(0.5).length);
});

describe('a stored version', () => {
  const plan = planFrom('riff: 1\nname: desk\nstart: bye\nstates:\n  bye: { end: completed, say: Bye. }');
  const bytes = (files) => new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)]));
  const machine = (shared) =>
    openVersions({
      blobs: folderBlobs(shared),
      uses: blobUses(openMemoryDatabase()),
      dataDir: scratchFolder(),
      projectDir: scratchFolder(),
    });

  test("gives another machine its plan and files, those above the flow's folder too", async () => {
    const shared = scratchFolder();
    await machine(shared).save(
      plan,
      '/project/flows/desk',
      bytes({ 'tools.ts': 'own', '../../lib/shared.ts': 'above' }),
    );
    const other = machine(shared);
    const [folder, again] = await Promise.all([other.folderOf(plan.version), other.folderOf(plan.version)]);
    expect(again).toBe(folder);
    expect(await other.planOf(plan.version)).toEqual(plan);
    expect(readFileSync(join(folder, 'tools.ts'), 'utf8')).toBe('own');
    expect(readFileSync(join(folder, '../../lib/shared.ts'), 'utf8')).toBe('above');
  });

  test('cannot be changed by saving it again', async () => {
    const shared = scratchFolder();
    for (const text of ['first', 'second']) await machine(shared).save(plan, '/desk', bytes({ 'tools.ts': text }));
    expect(readFileSync(join(await machine(shared).folderOf(plan.version), 'tools.ts'), 'utf8')).toBe('first');
  });

  test('says so when it is missing, or has lost a file', async () => {
    const shared = scratchFolder();
    await expect(machine(shared).planOf('../calls')).rejects.toThrow('not in the blob store');
    await machine(shared).save(plan, '/desk', bytes({ 'tools.ts': 'own' }));
    rmSync(join(shared, 'versions', plan.version, 'files'), { recursive: true });
    await expect(machine(shared).folderOf(plan.version)).rejects.toThrow('lost tools.ts');
  });
});
