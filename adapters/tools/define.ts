import type { z } from 'zod';
import type { Json, JsonObject } from '../../engine/json.js';
import type { Database } from '../database/topic.js';

type LogMethod = {
  (message: string): void;
  (fields: object, message?: string): void;
};

export type ToolLogger = Record<'debug' | 'info' | 'warn' | 'error', LogMethod>;

export interface ToolContext {
  /** The same on every attempt at one request. Give it to the backend, or store it under a unique index. */
  idempotencyKey: string;
  /** Fires at the deadline. */
  signal: AbortSignal;
  /** The call that asked for this, also when the work runs after it. Null while content is refreshed. */
  callId: string | null;
  /** Counts from 1. */
  attempt: number;
  log: ToolLogger;
  /** Riff's own database, for the flow's tables. A simulation gets an empty one. */
  database: Database;
  /** `config` from riff.yaml. */
  config: JsonObject;
  env: Readonly<Record<string, string | undefined>>;
  /** The folder of the flow file that declares the tool, with its data files, in the version that is running. */
  folder: string;
  /** The flow's time zone. */
  timezone: string;
  /** Epoch milliseconds. Unlike `Date.now`, it follows a simulation's clock. */
  now(): number;
  /** The backend's client, or the one that a scenario put in its place. */
  use<Client>(backend: Backend<Client>): Client;
}

export interface Tool<Input extends z.ZodType = z.ZodType, Output extends z.ZodType = z.ZodType> {
  description?: string;
  input?: Input;
  output?: Output;
  /** Running it twice under one idempotency key does no more than running it once. Default false. */
  idempotent?: boolean;
  run(input: z.output<Input>, context: ToolContext): z.input<Output> | Promise<z.input<Output>>;
}

export function defineTool<Input extends z.ZodType, Output extends z.ZodType>(
  tool: Tool<Input, Output>,
): Tool<Input, Output> {
  return tool;
}

/** A system that tools talk to through one client interface, so that a scenario can stand in for it by name. */
export interface Backend<Client> {
  name: string;
  connect(context: ToolContext): Client;
}

export function defineBackend<Client>(name: string, connect: (context: ToolContext) => Client): Backend<Client> {
  return { name, connect };
}

export interface ToolErrorOptions {
  /** Flows read it as `errors.STATE.code`. */
  code?: string;
  /** Nothing happened and another attempt may work, so try again even if the tool is not idempotent. */
  retry?: boolean;
  /** The request may have taken effect. It is tried again only if the tool is idempotent. */
  unknown?: boolean;
  /** What the backend answered, for a Playbook's `results`. */
  value?: Json;
}

/** A failure that the tool understands. With no options it means "failed, do not retry". */
export class ToolError extends Error {
  override readonly name = 'ToolError';

  constructor(
    message: string,
    readonly options: ToolErrorOptions = {},
  ) {
    super(message);
  }
}
