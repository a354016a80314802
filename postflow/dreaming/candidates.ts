import { hash } from 'node:crypto';
import { candidateStore } from '../../adapters/database/candidates.js';
import type { Database } from '../../adapters/database/database.js';
import { UserError } from '../../adapters/user-error.js';
import { canonicalJson } from '../../engine/json.js';
import type { FlowSource } from './source.js';
import { CANDIDATE_FORMAT, type Candidate, type Proposal, type Trial } from './types.js';

/** With a promotion, each changed file as it was before and after, so that a rollback can put it back. */
export type StoredCandidate = Candidate & { changes?: { name: string; before: string; after: string }[] };

const ID_HEX_DIGITS = 10;
const VERDICT_ORDER = ['better', 'not_enough_evidence', 'worse'];

export const idOf = (flow: string, { edits, shadow }: Proposal): string =>
  hash('sha256', canonicalJson([flow, edits, shadow])).slice(0, ID_HEX_DIGITS);

/** Gains have different units, so within a verdict the clearest comes first: the mean over its interval's width. */
export function ranked<T extends Candidate>(candidates: T[]): T[] {
  const clarity = ({ evidence: { gain } }: Candidate) => gain.mean / (gain.high - gain.low || 1);
  const closed = ({ status }: Candidate) => Number(status !== 'open' && status !== 'canary');
  const verdict = ({ evidence }: Candidate) => VERDICT_ORDER.indexOf(evidence.verdict);
  return candidates.toSorted(
    (a, b) =>
      closed(a) - closed(b) ||
      verdict(a) - verdict(b) ||
      Number(a.shadow) - Number(b.shadow) ||
      clarity(b) - clarity(a),
  );
}

export const withoutFiles = ({ changes: _changes, ...candidate }: StoredCandidate): Candidate => candidate;

export function openCandidates(database: Database) {
  const store = candidateStore<StoredCandidate>(database);
  async function get(id: string): Promise<StoredCandidate | undefined> {
    const found = /^[\da-f]+$/.test(id) ? await store.get(id) : undefined;
    if (found && found.format > CANDIDATE_FORMAT)
      throw new UserError(`Candidate ${id} was written by a newer release of Riff.`);
    return found;
  }
  return {
    get,
    save: store.save,
    list: async (flow?: string) => ranked((await store.list(flow)).filter(({ format }) => format <= CANDIDATE_FORMAT)),

    async require(id: string): Promise<StoredCandidate> {
      const found = await get(id);
      if (!found) throw new UserError(`There is no candidate ${id}. "riff promote" with no argument lists them.`);
      return found;
    },

    /** New evidence replaces the old. What a person decided stands: a dismissed candidate stays dismissed. */
    async record({ plan, file }: FlowSource, proposal: Proposal, diff: string, evidence: Trial): Promise<Candidate> {
      const id = idOf(plan.name, proposal);
      const earlier = await get(id);
      const status = !earlier || earlier.status === 'promoted' ? 'open' : earlier.status;
      const about = { format: CANDIDATE_FORMAT, id, flow: plan.name, path: file, base_version: plan.version };
      const found = { ...about, created_at: Date.now(), ...proposal, status, diff, evidence };
      const candidate: StoredCandidate = { ...(status === 'canary' && earlier), ...found };
      await store.save(candidate);
      return withoutFiles(candidate);
    },
  };
}
