import type { Json } from '../../engine/json.js';
import type { ToolRequest } from '../../engine/tools/request.js';
import type { ToolContext } from './define.js';
import type { Secrets } from './secrets.js';

/** What one attempt at a tool of any kind is given. */
export interface ToolAttempt {
  request: ToolRequest;
  /** The root flow's. */
  folder: string;
  env: ToolContext['env'];
  secrets: Secrets;
}

/** A tool that is ready to run. It rejects with a `ToolError` if it knows what became of the request. */
export interface Callable {
  idempotent: boolean;
  /** `due` fires at the deadline, `abandoned` when no answer is awaited any more. */
  call(signals: { due: AbortSignal; abandoned: AbortSignal }): Promise<Json>;
}
