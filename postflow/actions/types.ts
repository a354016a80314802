import type {
  ActionError,
  ActionEvent,
  ActionOpening,
  ActionStatus,
  ActionView,
  Staff,
} from '../../engine/actions/messages.js';
import type { Json } from '../../engine/json.js';

export type StaffVerb = 'retry' | 'cancel' | 'answer' | 'resolve';

export type { ActionView };

/** An entry in the queue. Sensitive values are masked. */
export interface Action extends ActionOpening {
  id: string;
  status: ActionStatus;
  /** Unfinished, and past its deadline. */
  overdue: boolean;
  /** What staff may do to it now. */
  can: StaffVerb[];
  attempts: number;
  result: Json;
  error: ActionError | null;
  createdAt: number;
  updatedAt: number;
  deadlineAt: number | null;
  nextAt: number | null;
  /** Its run in Temporal. */
  workflowId: string | null;
}

export interface ActionDetail extends Action {
  events: ActionEvent[];
  /** Questions and further actions that its flow made. */
  children: Action[];
}

export interface ActionFilter {
  view?: ActionView | undefined;
  callId?: string | undefined;
  flow?: string | undefined;
  /** Part of a title, a caller's number or an id. */
  search?: string | undefined;
  /** Default 100, at most 1,000. */
  limit?: number | undefined;
  offset?: number | undefined;
}

/** A command that cannot be carried out rejects with `ActionRefusal`. */
export interface ActionQueue {
  /** Newest first. */
  list(filter?: ActionFilter): Promise<Action[]>;
  counts(): Promise<Record<ActionView, number>>;
  get(id: string): Promise<ActionDetail | undefined>;
  retry(id: string, staff: Staff): Promise<ActionDetail>;
  cancel(id: string, staff: Staff): Promise<ActionDetail>;
  answer(id: string, answer: Staff & { choice: string }): Promise<ActionDetail>;
  resolve(id: string, staff: Staff & { note: string }): Promise<ActionDetail>;
  /** Every match, whatever the filter's limit, as a spreadsheet opens it. */
  csv(filter?: ActionFilter): Promise<string>;
}
