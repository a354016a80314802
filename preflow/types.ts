import type { ContentSnapshot } from '../engine/call/state.js';
import type { JsonObject } from '../engine/json.js';
import type { Plan } from '../engine/plan/plan.js';

/** What a new call begins with: the `plan`, `content` and `config` of its `CallStart`. */
export interface ServedFlow {
  plan: Plan;
  content: ContentSnapshot;
  config: JsonObject;
}

/** A problem that `riff check` would print. */
export interface FlowProblem {
  severity: string;
  rule: string;
  message: string;
  file: string;
  line: number;
}

export interface FlowListing extends ServedFlow {
  name: string;
  /** `draft`: straight from the files that `riff dev` watches. */
  source: 'draft' | 'published';
  /** A second version, which answers this share of callers, from 0 to 1. */
  canary?: { version: string; share: number };
  /** Where a draft's files are. */
  path?: string;
  /** From the latest check of a draft's files. With an error among them, `plan` is the last good version. */
  problems: FlowProblem[];
}

/** The flows that answer new calls, held in memory with their audio, so that a call waits for no store. */
export interface Catalog {
  flows(): FlowListing[];
  /** The flow that answers a dialled number: the one named in riff.yaml, else the only one. */
  nameForNumber(number: string | null): string | undefined;
  /**
   * The version that answers this caller. `NAME@VERSION` asks for any stored version, which may have to be loaded.
   * `caller` is a phone number, or any stable text; without one a canary's share is drawn at random.
   */
  answering(reference: string, caller?: string | null): Promise<ServedFlow | undefined>;
  /** Catches up with the database now, as it does by itself every second. */
  refresh(): Promise<void>;
}

/** Immutable versions of flows, by content hash. */
export interface Versions {
  /** Throws if there is no such version. */
  planOf(version: string): Promise<Plan>;
  /** A local folder with the version's files as they were, fetched on first use. */
  folderOf(version: string): Promise<string>;
  /** Keeps a version from being pruned for the next few minutes. Throws if it has been already. */
  hold(version: string): Promise<void>;
  /** Throws unless the store has every file of it. */
  check(version: string): Promise<void>;
  /** `files` are paths from `folder`. Saving a version again mends what the store has lost of it. It is held too. */
  save(plan: Plan, folder: string, files: ReadonlyMap<string, Uint8Array>): Promise<void>;
}
