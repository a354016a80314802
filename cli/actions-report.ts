import type { ActionView } from '../engine/actions/messages.js';
import { inWords } from '../postflow/actions/csv.js';
import type { Action, ActionDetail } from '../postflow/actions/types.js';
import { formatTable } from './output.js';

const time = (ms: number | null) => (ms === null ? '' : `${new Date(ms).toISOString().slice(0, 19)}Z`);
/** Callers' and backends' words must not move the cursor or start a line of their own. */
const oneLine = (text: string) => text.replace(/\p{Cc}+/gu, ' ');
const clipped = (text: string) => (text.length > 70 ? `${text.slice(0, 69)}…` : text);
const table = (rows: string[][]) => formatTable(rows.map((row) => row.map(oneLine)));
const statusOf = ({ status, overdue }: Action) => (overdue ? `${status}, overdue` : status);

function remark({ status, error, nextAt, choices }: Action): string {
  if (status === 'waiting' && nextAt) return `until ${time(nextAt)}`;
  if (status === 'needs_staff' && choices.length > 0) return `choices: ${choices.join(', ')}`;
  return status === 'failed' || status === 'needs_staff' ? (error?.message ?? '') : '';
}

export function describeActions(actions: Action[], counts: Record<ActionView, number>): string {
  const rows = actions.map((action) => [
    action.id,
    statusOf(action),
    time(action.createdAt),
    action.caller ?? '',
    clipped(action.title),
    clipped(remark(action)),
  ]);
  const summary = `Showing ${actions.length} of ${counts.all}. Waiting for a person: ${counts.attention}.`;
  return actions.length === 0
    ? summary
    : `${table([['ID', 'STATUS', 'CREATED', 'CALLER', 'WHAT', ''], ...rows])}\n\n${summary}`;
}

export function describeAction(action: ActionDetail): string {
  const facts = {
    Id: action.id,
    What: action.title,
    Status: statusOf(action),
    Caller: action.caller ?? '',
    Call: `${action.callId} (${action.flow}, at ${action.promisedBy})`,
    Deadline: time(action.deadlineAt),
    Next: time(action.nextAt),
    Details: inWords(action.details),
    Choices: action.choices.join(', '),
    Arguments: inWords(action.args),
    Slots: inWords(action.slots),
    Result: inWords(action.result),
    Error: action.error ? `${action.error.kind}: ${action.error.message}` : '',
    Workflow: action.workflowId ?? '',
    'Led to': action.children.map(({ id, status }) => `${id} (${status})`).join(', '),
    'You can': action.can.join(', '),
  };
  const events = action.events.map(({ at, type, message, by, note, callId, value }) => [
    time(at),
    type,
    [message, by && `By ${by}.`, note && `Note: ${note}`, callId && `Call ${callId}.`, inWords(value ?? null)]
      .filter(Boolean)
      .join(' '),
  ]);
  return `${table(Object.entries(facts).filter(([, value]) => value !== ''))}\n\n${table(events)}`;
}
