import { userInfo } from 'node:os';
import { doNotCallList } from '../../adapters/database/do-not-call.js';
import { UserError } from '../../adapters/user-error.js';
import type { ActionView } from '../../engine/actions/messages.js';
import { inWords } from '../../postflow/actions/csv.js';
import { createActionQueue } from '../../postflow/actions/queue.js';
import type { Action, ActionDetail } from '../../postflow/actions/types.js';
import type { Context } from '../context.js';
import { formatTable, type Report } from '../output.js';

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

function describeActions(actions: Action[], counts: Record<ActionView, number>): string {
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

function describeAction(action: ActionDetail): string {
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

interface ListOptions {
  status: ActionView;
  call?: string;
  flow?: string;
  search?: string;
  limit: number;
  csv?: boolean;
}

interface StaffOptions {
  by?: string;
  note?: string;
}

const queueOf = async (context: Context) =>
  createActionQueue({ database: await context.database(), temporal: context.temporal });
const reportOn = (action: ActionDetail): Report => ({ json: action, text: describeAction(action) });

/** In a container the user may have no name. */
function whoAmI(): string {
  try {
    return userInfo().username;
  } catch {
    return 'operator';
  }
}

const staffOf = ({ by = whoAmI(), note }: StaffOptions) => ({ by, note });

export async function list(context: Context, { status: view, call: callId, flow, search, limit, csv }: ListOptions) {
  const queue = await queueOf(context);
  const filter = { view, callId, flow, search, limit };
  if (csv) return void process.stdout.write(await queue.csv(filter));
  const [actions, counts] = [await queue.list(filter), await queue.counts()];
  return { json: { actions, counts }, text: describeActions(actions, counts) };
}

export async function show(context: Context, id: string): Promise<Report> {
  const action = await (await queueOf(context)).get(id);
  if (!action) throw new UserError(`There is no action ${JSON.stringify(id)}. "riff actions" lists them.`);
  return reportOn(action);
}

export const retry = async (context: Context, id: string, options: StaffOptions) =>
  reportOn(await (await queueOf(context)).retry(id, staffOf(options)));

export const cancel = async (context: Context, id: string, options: StaffOptions) =>
  reportOn(await (await queueOf(context)).cancel(id, staffOf(options)));

export const answer = async (context: Context, id: string, choice: string, options: StaffOptions) =>
  reportOn(await (await queueOf(context)).answer(id, { ...staffOf(options), choice }));

export const resolve = async (context: Context, id: string, options: StaffOptions & { note: string }) =>
  reportOn(await (await queueOf(context)).resolve(id, { ...staffOf(options), note: options.note }));

export async function doNotCall(
  context: Context,
  { add, remove, note }: StaffOptions & { add?: string; remove?: string },
): Promise<Report> {
  const list = doNotCallList(await context.database());
  if (add !== undefined) await list.add({ number: add, by: whoAmI(), note });
  if (remove !== undefined && !(await list.remove(remove))) throw new UserError('That number is not on the list.');
  const numbers = await list.list();
  if (numbers.length === 0) return { json: { numbers }, text: '', notes: ['The do-not-call list is empty.'] };
  const rows = numbers.map((entry) => [
    entry.number,
    new Date(entry.addedAt).toISOString(),
    entry.by,
    entry.note ?? '',
  ]);
  return { json: { numbers }, text: table([['NUMBER', 'ADDED', 'BY', 'NOTE'], ...rows]) };
}
