import { randomUUID } from 'node:crypto';
import { WorkflowUpdateFailedError } from '@temporalio/client';
import { type ActionQuery, actionStore } from '../../adapters/database/actions.js';
import type { Database } from '../../adapters/database/database.js';
import { startOnce, type Temporal, unlessMissing } from '../../adapters/temporal/workflows.js';
import { messageOf } from '../../adapters/user-error.js';
import {
  ACTION_FORMAT,
  ACTION_VIEWS,
  type ActionView,
  retriedUpdate,
  type Staff,
  type StaffCommand,
} from '../../engine/actions/messages.js';
import { ACTION_WORKFLOW, actionSummary, actionWorkflowId, PRIORITY, STAFF_UPDATE } from '../../workflows/names.js';
import { actionsCsv } from './csv.js';
import { type Action, type ActionDetail, ActionRefusal, type StaffVerb, toAction, whyNot } from './types.js';

export interface QueueDependencies {
  database: Database;
  /** Asked for only by a command, so the queue can be read while Temporal is away. */
  temporal(): Promise<Temporal>;
}

type ActionFilter = ActionQuery & { limit?: number | undefined; offset?: number | undefined };

const DEFAULT_LISTED = 100;
const MOST_LISTED = 1000;
/** About what a spreadsheet, and this process's memory, take in comfort. */
const MOST_EXPORTED = 100_000;
const MOST_NOTE_CHARS = 4000;
/** Long enough for another worker to take over from a dead one. */
const COMMAND_TIMEOUT_MS = 20_000;

export type ActionQueue = ReturnType<typeof createActionQueue>;

/** The staff queue, as people read and command it. A command that cannot be carried out rejects with `ActionRefusal`. */
export function createActionQueue({ database, temporal }: QueueDependencies) {
  const store = actionStore(database);

  async function find(query: ActionQuery, limit: number, offset?: number): Promise<Action[]> {
    const now = Date.now();
    return (await store.find(query, now, { limit, offset })).map(toAction);
  }

  async function get(id: string): Promise<ActionDetail | undefined> {
    const [action] = await find({ id }, 1);
    return action && { ...action, events: await store.events(id), children: await find({ parentId: id }, MOST_LISTED) };
  }

  async function existing(id: string): Promise<ActionDetail> {
    const action = await get(id);
    if (!action) throw new ActionRefusal(404, `There is no action ${JSON.stringify(id)}.`);
    return action;
  }

  async function withTemporal<T>(work: (opened: Temporal) => Promise<T>): Promise<T> {
    const opened = await temporal();
    try {
      return await opened.client.withDeadline(Date.now() + COMMAND_TIMEOUT_MS, () => work(opened));
    } catch (error) {
      if (error instanceof WorkflowUpdateFailedError) throw new ActionRefusal(409, messageOf(error.cause));
      const advice = 'Check that Temporal and a worker are running, then look at it again.';
      throw new ActionRefusal(503, `That was not confirmed. ${advice} (${messageOf(error)})`);
    }
  }

  /** Resolves once the workflow has recorded the command. False if there is no such workflow any more. */
  const tell = ({ workflowId }: Action, command: StaffCommand): Promise<boolean> =>
    withTemporal(async ({ client }) => {
      if (!workflowId) return false;
      const update = client.workflow.getHandle(workflowId).executeUpdate(STAFF_UPDATE, { args: [command] });
      return (await unlessMissing(update.then(() => true))) ?? false;
    });

  async function startAgain({ id }: Action, retriedBy: Staff): Promise<void> {
    const before = await store.request(id);
    if (!before) throw new ActionRefusal(409, 'Someone else has just dealt with it.');
    if (before.format !== ACTION_FORMAT)
      throw new ActionRefusal(409, 'A newer release of Riff stored it. Upgrade to retry it.');
    const request = { ...before, run: before.run + 1, heldUntil: undefined, retriedBy };
    const workflowId = actionWorkflowId(request);
    const options = { workflowId, args: [request], staticSummary: actionSummary(request), priority: PRIORITY.action };
    const started = await withTemporal(({ client, queues }) =>
      startOnce(client, ACTION_WORKFLOW, { ...options, taskQueue: queues.background }),
    );
    if (!started) throw new ActionRefusal(409, 'It has just been retried.');
    await store.record(retriedUpdate(request, workflowId, retriedBy, Date.now()));
  }

  async function close(action: Action, status: 'cancelled' | 'resolved', { by, note }: Staff): Promise<void> {
    const message = status === 'resolved' ? 'Resolved.' : 'Cancelled.';
    const event = { at: Date.now(), type: status, message, by, note };
    const update = { id: action.id, key: randomUUID(), event, change: { status, nextAt: null, request: null } };
    if (!(await store.record(update, action.status)))
      throw new ActionRefusal(409, 'It has just changed. Look at it again.');
  }

  function command<Given extends Staff>(verb: StaffVerb, carryOut: (action: Action, given: Given) => Promise<void>) {
    return async (id: string, given: Given): Promise<ActionDetail> => {
      if (given.note && given.note.length > MOST_NOTE_CHARS)
        throw new ActionRefusal(400, `A note may have at most ${MOST_NOTE_CHARS} characters.`);
      const action = await existing(id);
      if (!action.can.includes(verb)) {
        const instead = action.can.length > 0 ? ` You can ${action.can.join(' or ')} it.` : '';
        throw new ActionRefusal(409, `You cannot ${verb} it: ${whyNot(action, verb)}.${instead}`);
      }
      await carryOut(action, given);
      return existing(id);
    };
  }

  return {
    get,

    /** Newest first. */
    list: ({ limit = DEFAULT_LISTED, offset, ...query }: ActionFilter = {}) =>
      find(query, Math.min(limit, MOST_LISTED), offset),

    async counts(): Promise<Record<ActionView, number>> {
      const counts = ACTION_VIEWS.map(async (view) => [view, await store.count(view, Date.now())]);
      return Object.fromEntries(await Promise.all(counts));
    },

    /** Every match, whatever the filter's limit, as a spreadsheet opens it. */
    async csv(filter: ActionFilter = {}): Promise<string> {
      const actions = await find(filter, MOST_EXPORTED + 1);
      if (actions.length <= MOST_EXPORTED) return actionsCsv(actions);
      throw new ActionRefusal(400, `An export holds at most ${MOST_EXPORTED} entries. Choose a status or a flow.`);
    },

    retry: command('retry', async (action, staff) => {
      if (action.status === 'failed') return startAgain(action, staff);
      if (!(await tell(action, { type: 'retry', ...staff }))) throw new ActionRefusal(409, 'Its workflow has ended.');
    }),

    cancel: command('cancel', async (action, staff) => {
      if (!(await tell(action, { type: 'cancel', ...staff }))) await close(action, 'cancelled', staff);
    }),

    answer: command<Staff & { choice: string }>('answer', async (action, answer) => {
      const { id, choices } = action;
      if (!choices.includes(answer.choice)) throw new ActionRefusal(400, `The choices are: ${choices.join(', ')}.`);
      if (await tell(action, { type: 'answer', question: id, ...answer })) return;
      throw new ActionRefusal(409, 'The flow that asked has ended, so nothing would follow. Cancel the question.');
    }),

    resolve: command<Staff & { note: string }>('resolve', async (action, staff) => {
      if (!staff.note.trim()) throw new ActionRefusal(400, 'Say in a note what was done about it.');
      // What a person has taken over must not go on by itself.
      const wasRunning = action.can.includes('cancel') && (await tell(action, { type: 'cancel', by: staff.by }));
      await close(wasRunning ? await existing(action.id) : action, 'resolved', staff);
    }),
  };
}
