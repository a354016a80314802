import { type RawBuilder, sql } from 'kysely';
import { actionStore, CLOSED } from './actions.js';
import { callStore } from './calls.js';
import { candidateStore } from './candidates.js';
import { leftNumbers } from './left-numbers.js';
import { releaseStore } from './releases.js';
import { type Database, defineTopic } from './topic.js';

/** It has no tables of its own. */
const topic = defineTopic('references', []);

const OPEN = sql`status not in (${sql.join(CLOSED)})`;
const UNLISTED = sql`not exists (select 1 from calls where calls.id = call_id)`;

/** Questions that span topics: what the rows of one say of the calls and versions of another. */
export function references(database: Database) {
  const db = database.tables(topic);
  for (const open of [actionStore, callStore, candidateStore, leftNumbers, releaseStore]) open(database);

  async function column(query: RawBuilder<unknown>): Promise<string[]> {
    await database.ready();
    const { rows } = await sql<{ value: string | null }>`${query}`.execute(db);
    return rows.flatMap(({ value }) => value ?? []);
  }

  return {
    /** Calls that are not in the list, and have entries in the staff queue from before this time, or a left number. */
    unlistedCalls: (before: number) =>
      column(sql`select call_id as value from actions where created_at < ${before} and ${UNLISTED}
        union select call_id from left_numbers where ${UNLISTED}`),

    /** The calls that put this number in the staff queue. */
    callsQueuedFor: (number: string) =>
      column(sql`select distinct call_id as value from actions where caller = ${number}`),

    /** Entries that someone still waits for, of calls that are not in the list. */
    openActionsOfUnlistedCalls: () => column(sql`select id as value from actions where ${OPEN} and ${UNLISTED}`),

    /** The workflows that the staff queue shows as waiting or running, the oldest first. */
    actionWorkflows: (limit: number) =>
      column(sql`select workflow_id as value from actions where kind = 'action' and status in ('waiting', 'running')
        order by created_at limit ${limit}`),

    /** What staff's retries would start, where that holds a sealed value. */
    sealedRequests: () => column(sql`select request as value from actions where ${OPEN} and request like '%sealed:%'`),

    /** Every version that has been released, or that a listed call ran. */
    versions: () =>
      column(sql`select version as value from flow_releases union select canary_version from flow_releases
        union select version from calls`),

    async deleteEventsOfLostActions(): Promise<void> {
      await database.ready();
      await sql`delete from action_events where action_id not in (select id from actions)`.execute(db);
    },

    /** As JSON. */
    candidates: () => column(sql`select body as value from candidates`),
  };
}
