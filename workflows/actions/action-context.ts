import {
  ApplicationFailure,
  CancellationScope,
  condition,
  defineUpdate,
  setCurrentDetails,
  setHandler,
} from '@temporalio/workflow';
import type {
  ActionChange,
  ActionError,
  ActionEvent,
  ActionRequest,
  ActionUpdate,
  StaffCommand,
} from '../../engine/actions/messages.js';
import type { ToolJob } from '../../engine/call/job.js';
import type { CallStart } from '../../engine/call/state.js';
import type { JsonObject } from '../../engine/json.js';
import type { Clock } from '../../engine/tools/attempts.js';
import { actionActivities } from '../activities.js';
import { STAFF_UPDATE } from '../names.js';

const staffUpdate = defineUpdate<void, [StaffCommand]>(STAFF_UPDATE);

/** An event's details. It may also open an entry, or be for one that is not the action's own. */
type More = Partial<ActionEvent & Pick<ActionUpdate, 'id' | 'opening'>>;
type Answer = Extract<StaffCommand, { type: 'answer' }>;

/** One step of an action, with the flow that it belongs to and the slots as they are. */
export interface Step {
  context: ActionContext;
  start: CallStart;
  slots: JsonObject;
  job: ToolJob;
}

/** Where a running action meets staff: it writes what happens to the queue, and takes their commands. */
export class ActionContext {
  /** Work in flight is never cut short, but nothing further begins. */
  cancelled = false;
  /** Its result is being recorded, so commands come too late. */
  closed = false;
  private question: { id: string; choices: string[]; answer?: Answer } | undefined;
  private backingOff = false;
  private hurried = false;
  private recorded = 0;
  private writing: Promise<void> = Promise.resolve();

  constructor(readonly request: ActionRequest) {}

  /** Begins taking commands. Those that came before are handled now, after what has been recorded so far. */
  open(): void {
    setHandler(staffUpdate, (command) => this.obey(command), {
      validator: (command) => {
        const refusal = this.refusalOf(command);
        if (refusal) throw ApplicationFailure.nonRetryable(refusal);
      },
    });
  }

  /** Updates are written in order, and each once. */
  record(type: ActionEvent['type'], message: string, change: ActionChange = {}, more: More = {}): Promise<void> {
    const { id = this.request.id, opening, ...details } = more;
    setCurrentDetails(`Last recorded: \`${type}\`. See \`riff actions show ${this.request.id}\`.`);
    const key = `${this.request.run}.${++this.recorded}`;
    // What was in flight at a cancel may still report, but it must not look as if the action went on.
    const kept = this.cancelled && (change.status === 'running' || change.status === 'waiting') ? {} : change;
    const event = { type, message, ...details, at: Date.now() };
    return this.write(`Record: ${type}`, [{ id, key, event, opening, change: kept }]);
  }

  write(summary: string, updates: ActionUpdate[]): Promise<void> {
    const write = () => actionActivities(summary).recordActions(updates);
    this.writing = this.writing.then(() => CancellationScope.nonCancellable(write));
    return this.writing;
  }

  /** Time for work that staff may call off. */
  clock(summary: string): Clock {
    return {
      now: () => Date.now(),
      sleepUntil: async (at) => {
        if (at > Date.now()) await condition(() => this.cancelled || this.hurried, at - Date.now(), { summary });
        this.backingOff = this.hurried = false;
        return !this.cancelled;
      },
    };
  }

  /** Records a wait that is about to begin, and that staff may cut short. */
  backOff(type: ActionEvent['type'], message: string, nextAt: number, error: ActionError | null): Promise<void> {
    this.backingOff = true;
    return this.record(type, message, { status: 'waiting', nextAt, error });
  }

  /** `post` puts the question in the queue. Undefined if the deadline or a cancel comes before an answer. */
  async ask(id: string, choices: string[], deadlineAt: number, post: () => Promise<void>): Promise<Answer | undefined> {
    const question: NonNullable<ActionContext['question']> = { id, choices };
    this.question = question;
    await post();
    const settled = () => this.cancelled || question.answer !== undefined;
    await condition(settled, Math.max(1, deadlineAt - Date.now()), { summary: 'Wait for staff' });
    this.question = undefined;
    return question.answer;
  }

  private refusalOf(command: StaffCommand): string | undefined {
    if (this.closed || this.cancelled) return 'It has just ended.';
    if (command.type === 'retry') return this.backingOff ? undefined : 'It is not waiting to try again.';
    if (command.type !== 'answer') return undefined;
    const { question } = this;
    if (question?.id !== command.question || question.answer) return 'It is no longer waiting for an answer.';
    return question.choices.includes(command.choice) ? undefined : `The choices are: ${question.choices.join(', ')}.`;
  }

  private obey(command: StaffCommand): Promise<void> {
    const { by, note } = command;
    if (command.type === 'answer') {
      if (this.question) this.question.answer = command;
      const result = { choice: command.choice, note: note ?? null };
      const id = command.question;
      return this.record('answered', `Answered: ${command.choice}.`, { status: 'done', result }, { id, by, note });
    }
    if (command.type === 'retry') {
      this.hurried = true;
      return this.record('retried', 'Asked to try again now.', {}, { by, note });
    }
    this.cancelled = true;
    return this.record('cancelled', 'Cancelled.', { status: 'cancelled', nextAt: null }, { by, note });
  }
}
