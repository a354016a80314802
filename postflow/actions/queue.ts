import { randomUUID } from 'node:crypto';
import { type Client, WorkflowExecutionAlreadyStartedError, WorkflowUpdateFailedError } from '@temporalio/client';
import { actionStore } from '../../adapters/database/actions.js';
import type { Database } from '../../adapters/database/database.js';
import { isMissing } from '../../adapters/temporal/workflows.js';
import { messageOf } from '../../adapters/user-error.js';
import {
  ACTION_FORMAT,
  ACTION_VIEWS,
  retriedUpdate,
  type Staff,
  type StaffCommand,
} from '../../engine/actions/messages.js';
import type { TaskQueues } from '../../workflows/names.js';
import { ACTION_WORKFLOW, actionSummary, actionWorkflowId, STAFF_UPDATE } from '../../workflows/names.js';
import { actionsCsv } from './csv.js';
import { toAction, whyNot } from './entry.js';
import { ActionRefusal } from './refusal.js';
import type { Action, ActionDetail, ActionFilter, ActionQueue, ActionView, StaffVerb } from './types.js';

export interface QueueDependencies {
  database: Database;
  /** Asked for only by a command, so the queue can be read while Temporal is away. */
  temporal(): Promise<{ client: Client; queues: TaskQueues }>;
}

const DEFAULT_LISTED = 100;
const MOST_LISTED = 1000;
/** About what a spreadsheet, and this process's memory, take in comfort. */
const MOST_EXPORTED = 100_000;
const MOST_NOTE_CHARS = 4000;
/** Long enough for another worker to take over from a dead one. */
const COMMAND_TIMEOUT_MS = 20_000;

class Queue implements ActionQueue {
  private readonly store;

  constructor(private readonly deps: QueueDependencies) {
    this.store = actionStore(deps.database);
  }

  list({ limit = DEFAULT_LISTED, offset, ...filter }: ActionFilter = {}): Promise<Action[]> {
    return this.find(filter, Math.min(limit, MOST_LISTED), offset);
  }

  async counts(): Promise<Record<ActionView, number>> {
    const counts = {
      attention: 0,
      overdue: 0,
      waiting: 0,
      running: 0,
      needs_staff: 0,
      failed: 0,
      done: 0,
      cancelled: 0,
      resolved: 0,
      all: 0,
    };
    for (const view of ACTION_VIEWS) counts[view] = await this.store.count(view, Date.now());
    return counts;
  }

  async get(id: string): Promise<ActionDetail | undefined> {
    const [action] = await this.find({ id }, 1);
    return (
      action && {
        ...action,
        events: await this.store.events(id),
        children: await this.find({ parentId: id }, MOST_LISTED),
      }
    );
  }

  async csv(filter: ActionFilter = {}): Promise<string> {
    const actions = await this.find(filter, MOST_EXPORTED + 1);
    if (actions.length <= MOST_EXPORTED) return actionsCsv(actions);
    throw new ActionRefusal(400, `An export holds at most ${MOST_EXPORTED} entries. Choose a status or a flow.`);
  }

  retry(id: string, staff: Staff): Promise<ActionDetail> {
    return this.command(id, 'retry', staff, async (action) => {
      if (action.status === 'failed') return this.startAgain(action, staff);
      if (!(await this.tell(action, { type: 'retry', ...staff })))
        throw new ActionRefusal(409, 'Its workflow has ended.');
    });
  }

  cancel(id: string, staff: Staff): Promise<ActionDetail> {
    return this.command(id, 'cancel', staff, async (action) => {
      if (!(await this.tell(action, { type: 'cancel', ...staff }))) await this.close(action, 'cancelled', staff);
    });
  }

  answer(id: string, { choice, ...staff }: Staff & { choice: string }): Promise<ActionDetail> {
    return this.command(id, 'answer', staff, async (action) => {
      if (!action.choices.includes(choice))
        throw new ActionRefusal(400, `The choices are: ${action.choices.join(', ')}.`);
      if (await this.tell(action, { type: 'answer', question: id, choice, ...staff })) return;
      throw new ActionRefusal(409, 'The flow that asked has ended, so nothing would follow. Cancel the question.');
    });
  }

  resolve(id: string, staff: Staff & { note: string }): Promise<ActionDetail> {
    return this.command(id, 'resolve', staff, async (action) => {
      if (!staff.note.trim()) throw new ActionRefusal(400, 'Say in a note what was done about it.');
      // What a person has taken over must not go on by itself.
      const wasRunning = action.can.includes('cancel') && (await this.tell(action, { type: 'cancel', by: staff.by }));
      await this.close(wasRunning ? await this.require(id) : action, 'resolved', staff);
    });
  }

  private async find(query: Parameters<Queue['store']['find']>[0], limit: number, offset?: number): Promise<Action[]> {
    const now = Date.now();
    return (await this.store.find(query, now, { limit, offset })).map((row) => toAction(row, now));
  }

  private async require(id: string): Promise<ActionDetail> {
    const action = await this.get(id);
    if (!action) throw new ActionRefusal(404, `There is no action ${JSON.stringify(id)}.`);
    return action;
  }

  private async command(
    id: string,
    verb: StaffVerb,
    { note = '' }: Staff,
    carryOut: (action: Action) => Promise<void>,
  ): Promise<ActionDetail> {
    if (note.length > MOST_NOTE_CHARS)
      throw new ActionRefusal(400, `A note may have at most ${MOST_NOTE_CHARS} characters.`);
    const action = await this.require(id);
    if (!action.can.includes(verb)) {
      const instead = action.can.length > 0 ? ` You can ${action.can.join(' or ')} it.` : '';
      throw new ActionRefusal(409, `You cannot ${verb} it: ${whyNot(action, verb)}.${instead}`);
    }
    await carryOut(action);
    return this.require(id);
  }

  /** Resolves once the workflow has recorded the command. False if there is no such workflow any more. */
  private tell({ workflowId }: Action, command: StaffCommand): Promise<boolean> {
    return this.withTemporal(async ({ client }) => {
      if (!workflowId) return false;
      try {
        await client.workflow.getHandle(workflowId).executeUpdate(STAFF_UPDATE, { args: [command] });
        return true;
      } catch (error) {
        if (isMissing(error)) return false;
        throw error instanceof WorkflowUpdateFailedError ? new ActionRefusal(409, messageOf(error.cause)) : error;
      }
    });
  }

  private async startAgain({ id }: Action, retriedBy: Staff): Promise<void> {
    const before = await this.store.request(id);
    if (!before) throw new ActionRefusal(409, 'Someone else has just dealt with it.');
    if (before.format !== ACTION_FORMAT)
      throw new ActionRefusal(409, 'A newer release of Riff stored it. Upgrade to retry it.');
    const request = { ...before, run: before.run + 1, heldUntil: undefined, retriedBy };
    await this.withTemporal(async ({ client, queues }) => {
      const options = {
        workflowId: actionWorkflowId(request),
        taskQueue: queues.background,
        staticSummary: actionSummary(request),
      };
      await client.workflow
        .start(ACTION_WORKFLOW, { ...options, args: [request], workflowIdReusePolicy: 'REJECT_DUPLICATE' })
        .catch((error: unknown) => {
          throw error instanceof WorkflowExecutionAlreadyStartedError
            ? new ActionRefusal(409, 'It has just been retried.')
            : error;
        });
    });
    await this.store.record(retriedUpdate(request, actionWorkflowId(request), retriedBy, Date.now()));
  }

  private async close(
    { id, status: was }: Action,
    status: 'cancelled' | 'resolved',
    { by, note }: Staff,
  ): Promise<void> {
    const event = {
      at: Date.now(),
      type: status,
      message: status === 'resolved' ? 'Resolved.' : 'Cancelled.',
      by,
      note,
    };
    const recorded = await this.store.record(
      { id, key: randomUUID(), event, change: { status, nextAt: null, request: null } },
      was,
    );
    if (!recorded) throw new ActionRefusal(409, 'It has just changed. Look at it again.');
  }

  private async withTemporal<T>(work: (temporal: { client: Client; queues: TaskQueues }) => Promise<T>): Promise<T> {
    const temporal = await this.deps.temporal();
    try {
      return await temporal.client.withDeadline(Date.now() + COMMAND_TIMEOUT_MS, () => work(temporal));
    } catch (error) {
      if (error instanceof ActionRefusal) throw error;
      throw new ActionRefusal(
        503,
        `That was not confirmed. Check that Temporal and a worker are running, then look at it again. (${messageOf(error)})`,
      );
    }
  }
}

export const createActionQueue = (deps: QueueDependencies): ActionQueue => new Queue(deps);
