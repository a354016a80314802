import { topicOf } from './tables.js';
import type { Database } from './topic.js';

/** Long enough for a version to be stored, rendered in part and put to use, whoever does it renewing the hold. */
export const HOLD_MS = 10 * 60_000;
/** Well within either database's limit on a statement's parameters. */
const KEYS_PER_STATEMENT = 500;

const topic = topicOf('blob_uses', {
  // `key` is a clip's, or a version's folder.
  blob_uses: { key: 'text primary key', held_until: 'bigint not null', unused_since: 'bigint' },
});

/** Sorted, so that two statements lock rows in the same order. */
async function inBatches(keys: Iterable<string>, work: (batch: string[]) => Promise<unknown>): Promise<void> {
  const left = [...new Set(keys)].sort();
  while (left.length > 0) await work(left.splice(0, KEYS_PER_STATEMENT));
}

export type BlobUses = ReturnType<typeof blobUses>;

/**
 * How those who begin to use a blob and those who delete unused ones take turns, across machines. A user holds the key
 * first and looks for the blob afterwards, so it either stops the deletion or finds the blob gone and stores it again.
 */
export function blobUses(database: Database) {
  const db = database.tables(topic);
  return {
    hold(keys: string[], now = Date.now()): Promise<void> {
      const held = { held_until: now + HOLD_MS, unused_since: null };
      return inBatches(keys, (batch) =>
        db
          .insertInto('blob_uses')
          .values(batch.map((key) => ({ key, ...held })))
          .onConflict((conflict) => conflict.column('key').doUpdateSet(held))
          .execute(),
      );
    },

    async held(now: number): Promise<string[]> {
      const rows = await db.selectFrom('blob_uses').select('key').where('held_until', '>', now).execute();
      return rows.map(({ key }) => key);
    },

    /** Makes these the unused ones among the keys under a folder. One that was unused already keeps its time. */
    async noteUnused(folder: string, keys: string[], now: number): Promise<void> {
      const unused = new Set(keys);
      const notHeld = db.deleteFrom('blob_uses').where('held_until', '<=', now);
      const noted = await db.selectFrom('blob_uses').select('key').where('key', 'like', `${folder}/%`).execute();
      const others = noted.map(({ key }) => key).filter((key) => !unused.has(key));
      await inBatches(others, (batch) => notHeld.where('key', 'in', batch).execute());
      await inBatches(unused, (batch) =>
        db
          .insertInto('blob_uses')
          .values(batch.map((key) => ({ key, held_until: 0, unused_since: now })))
          .onConflict((conflict) =>
            conflict
              .column('key')
              .doUpdateSet({ unused_since: now })
              .where('blob_uses.unused_since', 'is', null)
              .where('blob_uses.held_until', '<=', now),
          )
          .execute(),
      );
    },

    async unusedSince(time: number): Promise<Set<string>> {
      const rows = await db.selectFrom('blob_uses').select('key').where('unused_since', '<=', time).execute();
      return new Set(rows.map(({ key }) => key));
    },

    /** Runs `remove` if the key has been unused since that time. A hold waits for it to finish. */
    removeIfUnused: (key: string, since: number, remove: () => Promise<void>): Promise<boolean> =>
      db.transaction().execute(async (transaction) => {
        const { numDeletedRows } = await transaction
          .deleteFrom('blob_uses')
          .where('key', '=', key)
          .where('unused_since', '<=', since)
          .executeTakeFirst();
        if (numDeletedRows > 0n) await remove();
        return numDeletedRows > 0n;
      }),
  };
}
