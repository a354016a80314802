import type { ListedRow } from '../../adapters/database/actions.js';
import { UserError } from '../../adapters/user-error.js';
import type { ActionError, ActionEvent, ActionOpening } from '../../engine/actions/messages.js';
import type { Json } from '../../engine/json.js';

export type StaffVerb = 'retry' | 'cancel' | 'answer' | 'resolve';

/** An entry in the staff queue. Sensitive values are masked. */
export type Action = ReturnType<typeof toAction>;

export interface ActionDetail extends Action {
  events: ActionEvent[];
  /** Questions and further actions that its flow made. */
  children: Action[];
}

function verbsFor({ kind, status, error, retriable, next_at }: ListedRow, overdue: boolean): StaffVerb[] {
  if (status === 'failed') return retriable ? ['retry', 'resolve'] : ['resolve'];
  if (status !== 'waiting' && status !== 'running' && status !== 'needs_staff') return [];
  if (kind === 'result' || kind === 'problem') return ['resolve'];
  const backingOff = status === 'waiting' && error !== null && next_at !== null;
  const first: StaffVerb[] = status === 'needs_staff' ? ['answer'] : backingOff ? ['retry'] : [];
  // Nothing may be left to end an overdue entry, if no worker is running.
  return [...first, 'cancel', ...(overdue ? (['resolve'] as const) : [])];
}

/** Why a verb is not among an action's `can`. */
export function whyNot({ kind, status, error }: Action, verb: StaffVerb): string {
  if (verb !== 'retry' || status !== 'failed') return `its status is ${status}`;
  if (kind === 'question') return 'the flow that asked has ended';
  if (error?.code === 'loop') return 'too many actions led up to it, so it would fail again';
  return 'it took a step, or may have, which a retry would repeat';
}

export function toAction(row: ListedRow) {
  const about: Pick<ActionOpening, 'promisedBy' | 'args' | 'slots' | 'details' | 'choices'> = JSON.parse(row.about);
  const overdue = Boolean(row.overdue);
  return {
    id: row.id,
    kind: row.kind,
    status: row.status,
    /** Unfinished, and past its deadline. */
    overdue,
    /** What staff may do to it now. */
    can: verbsFor(row, overdue),
    title: row.title,
    callId: row.call_id,
    flow: row.flow,
    caller: row.caller,
    parentId: row.parent_id,
    ...about,
    attempts: row.attempts,
    result: JSON.parse(row.result ?? 'null') as Json,
    error: JSON.parse(row.error ?? 'null') as ActionError | null,
    createdAt: row.created_at,
    updatedAt: row.updated_at,
    deadlineAt: row.deadline_at,
    nextAt: row.next_at,
    workflowId: row.workflow_id,
  };
}

/** Its message is for the person who asked, and `status` is the HTTP status that says the same. */
export class ActionRefusal extends UserError {
  constructor(
    readonly status: 400 | 404 | 409 | 503,
    message: string,
  ) {
    super(message);
  }
}
