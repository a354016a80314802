import { userInfo } from 'node:os';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { UserError } from '../../adapters/user-error.js';
import type { ActionView } from '../../engine/actions/messages.js';
import { ACTION_VIEWS } from '../../engine/actions/messages.js';
import type { ActionQueue } from '../../postflow/actions/queue.js';
import type { ActionDetail } from '../../postflow/actions/types.js';
import { describeAction, describeActions } from '../actions-report.js';
import { withContext } from '../context.js';
import { formatTable, note, printJson } from '../output.js';

interface ListOptions {
  status: ActionView;
  call?: string;
  flow?: string;
  search?: string;
  limit: number;
  csv?: boolean;
  json?: boolean;
}

interface StaffOptions {
  by?: string;
  note?: string;
  json?: boolean;
}

const print = (text: string) => void process.stdout.write(`${text}\n`);

function withQueue(command: Command, work: (queue: ActionQueue) => Promise<void>): Promise<void> {
  return withContext(command, async (context) => {
    const { createActionQueue } = await import('../../postflow/actions/queue.js');
    await work(createActionQueue({ database: await context.database(), temporal: context.temporal }));
  });
}

function parseLimit(text: string): number {
  if (!/^([1-9]\d{0,2}|1000)$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 to 1000.');
  return Number(text);
}

function registerList(actions: Command): void {
  actions
    .command('list', { isDefault: true })
    .description('list the queue, newest first')
    .addOption(
      new Option('--status <status>', '"attention" is all that waits for a person')
        .choices(ACTION_VIEWS)
        .default('all'),
    )
    .option('--call <id>', "only this call's")
    .option('--flow <name>', "only this flow's")
    .option('--search <text>', 'part of a title, a number, a value or an id')
    .option('--limit <count>', 'how many', parseLimit, 100)
    .addOption(new Option('--csv', 'print every match for a spreadsheet').conflicts('json'))
    .option('--json', 'print { actions, counts }')
    .action(({ status: view, call: callId, flow, search, limit, csv, json }: ListOptions, command: Command) =>
      withQueue(command, async (queue) => {
        const filter = { view, callId, flow, search, limit };
        if (csv) return void process.stdout.write(await queue.csv(filter));
        const [found, counts] = [await queue.list(filter), await queue.counts()];
        if (json) printJson({ actions: found, counts });
        else print(describeActions(found, counts));
      }),
    );
  actions
    .command('show <id>')
    .description('show one entry, with each attempt and its error')
    .option('--json', 'print the entry')
    .action((id: string, { json }: StaffOptions, command: Command) =>
      withQueue(command, async (queue) => {
        const action = await queue.get(id);
        if (!action) throw new UserError(`There is no action ${JSON.stringify(id)}. "riff actions" lists them.`);
        if (json) printJson(action);
        else print(describeAction(action));
      }),
    );
}

/** In a container the user may have no name. */
function whoAmI(): string {
  try {
    return userInfo().username;
  } catch {
    return 'operator';
  }
}

function registerCommands(actions: Command): void {
  type Run = (
    queue: ActionQueue,
    id: string,
    staff: { by: string; note?: string },
    choice: string,
  ) => Promise<ActionDetail>;
  function staffCommand(usage: string, description: string, run: Run, { needsNote = false } = {}) {
    const command = actions
      .command(usage)
      .description(description)
      .addOption(new Option('--note <text>', 'recorded with it').makeOptionMandatory(needsNote))
      .option('--by <name>', 'who did it (default: your user name)')
      .option('--json', 'print the entry');
    command.action(() =>
      withQueue(command, async (queue) => {
        const { by = whoAmI(), note, json } = command.opts<StaffOptions>();
        const [id = '', choice = ''] = command.args;
        const action = await run(queue, id, { by, note }, choice);
        if (json) printJson(action);
        else print(describeAction(action));
      }),
    );
  }
  staffCommand('retry <id>', 'run a failed action again, or a waiting one now', (queue, id, staff) =>
    queue.retry(id, staff),
  );
  staffCommand('cancel <id>', 'stop an action; a step in flight is left to finish', (queue, id, staff) =>
    queue.cancel(id, staff),
  );
  staffCommand('answer <id> <choice>', "answer a flow's question", (queue, id, staff, choice) =>
    queue.answer(id, { ...staff, choice }),
  );
  staffCommand(
    'resolve <id>',
    'close an entry that you dealt with yourself',
    (queue, id, { by, note = '' }) => queue.resolve(id, { by, note }),
    { needsNote: true },
  );
}

function registerDoNotCall(actions: Command): void {
  actions
    .command('do-not-call')
    .description('list the numbers that callbacks never dial')
    .option('--add <number>', 'put a number on the list')
    .addOption(new Option('--remove <number>', 'take a number off it').conflicts('add'))
    .option('--note <text>', 'why it is added')
    .option('--json', 'print { numbers }')
    .action((options: StaffOptions & { add?: string; remove?: string }, command: Command) =>
      withContext(command, async (context) => {
        const { doNotCallList } = await import('../../adapters/database/do-not-call.js');
        const list = doNotCallList(await context.database());
        if (options.add !== undefined) await list.add({ number: options.add, by: whoAmI(), note: options.note });
        if (options.remove !== undefined && !(await list.remove(options.remove)))
          throw new UserError('That number is not on the list.');
        const numbers = await list.list();
        if (options.json) return printJson({ numbers });
        if (numbers.length === 0) return note('The do-not-call list is empty.');
        const rows = numbers.map((entry) => [
          entry.number,
          new Date(entry.addedAt).toISOString(),
          entry.by,
          entry.note ?? '',
        ]);
        print(formatTable([['NUMBER', 'ADDED', 'BY', 'NOTE'], ...rows]));
      }),
    );
}

export function register(program: Command): void {
  const actions = program.command('actions').description('list, retry, cancel, answer and resolve work after calls');
  registerList(actions);
  registerCommands(actions);
  registerDoNotCall(actions);
}
