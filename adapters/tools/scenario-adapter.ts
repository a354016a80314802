import type { z } from 'zod';
import type { Json, JsonObject } from '../../engine/json.js';
import type { Database } from '../database/topic.js';

/** Something that a backend did, as its adapter reports it. */
export interface Operation {
  /** Such as `create` or `list`. */
  operation: string;
  /** What it was done to. */
  object_id?: string | number | null;
  details?: Json;
}

export interface AdapterContext<Seed> {
  /** The scenario's `seed`. */
  seed: Seed;
  /** Empty and in memory. The flow's tools get the same one. */
  database: Database;
  /** The scenario's clock, in epoch milliseconds. */
  now(): number;
  /** Adds a line to `events.jsonl`, which the runner stamps with the call and the request. */
  record(operation: Operation): void;
}

export interface OpenAdapter {
  /** Clients that stand in for backends, by the name given to `defineBackend`. */
  backends?: Record<string, unknown>;
  /** What assertions see as `backend`. */
  state(): unknown;
  /** Carries out an `arrange` step, such as making the backend fail. */
  arrange?(change: JsonObject): unknown;
}

/** All that a scenario knows of a business: its backend, fresh for each scenario. */
export interface Adapter<Seed extends z.ZodType = z.ZodType> {
  seed?: Seed;
  open(context: AdapterContext<z.output<Seed>>): OpenAdapter | Promise<OpenAdapter>;
}

export function defineAdapter<Seed extends z.ZodType>(adapter: Adapter<Seed>): Adapter<Seed> {
  return adapter;
}
