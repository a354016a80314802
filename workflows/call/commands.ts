import { ApplicationFailure, CancellationScope, condition, log, setHandler } from '@temporalio/workflow';
import { isJsonObject } from '../../engine/json.js';
import { type Command, type CommandRefusal, refusalOf } from '../../engine/machine/commands.js';
import { commandSignal, commandUpdate } from '../messages.js';
import type { CallRun } from './call-run.js';

/** A live gateway numbers a command within milliseconds. This is short enough for an HTTP request to get the answer. */
const GATEWAY_WAIT_MS = 4000;
const MAX_NAME_CHARS = 200;

const BAD_COMMAND: CommandRefusal = {
  code: 'bad_command',
  message: 'A command needs an "action": "end", "redirect" with "to", or "event" with "name".',
};

const isName = (value: unknown): value is string => typeof value === 'string' && value.length <= MAX_NAME_CHARS;

/** A command can be typed by hand in the Temporal UI, so nothing is assumed of it. */
function readCommand(sent: unknown): Command | undefined {
  const { action, to, name } = isJsonObject(sent) ? sent : {};
  if (action === 'redirect' && isName(to)) return { action, to };
  if (action === 'event' && isName(name)) return { action, name };
  return action === 'end' ? { action } : undefined;
}

const failureOf = ({ code, message }: CommandRefusal) => ApplicationFailure.nonRetryable(message, code);

/** Resolves once the command has its number, with the reason if it did nothing. The call may have moved on by then. */
export function obey(callRun: CallRun, command: Command): Promise<CommandRefusal | undefined> {
  return callRun.during(async () => {
    const answers: (CommandRefusal | undefined)[] = [];
    callRun.change((half) => half.command(command, Date.now(), (refusal) => answers.push(refusal)));
    const applied = () => answers.length > 0;
    if (!applied() && !(await condition(applied, GATEWAY_WAIT_MS, { summary: 'Wait for the gateway to obey' })))
      callRun.change((half) => half.displace('The gateway did not answer a command.', Date.now()));
    return answers[0];
  });
}

export function serveOperators(callRun: CallRun): void {
  function validated(sent: unknown): Command {
    const command = readCommand(sent);
    if (!command) throw failureOf(BAD_COMMAND);
    const refusal = refusalOf(callRun.half.plan, callRun.state, command);
    if (refusal) throw failureOf(refusal);
    return command;
  }

  setHandler(
    commandUpdate,
    async (sent) => {
      const refusal = await obey(callRun, validated(sent));
      if (refusal) throw failureOf(refusal);
      return { state: callRun.state.visit.state, outcome: callRun.state.outcome };
    },
    {
      validator: (sent) => void validated(sent),
      description: '{"action": "end"}, {"action": "redirect", "to": "STATE"} or {"action": "event", "name": "EVENT"}',
    },
  );

  // For senders that cannot wait for an answer, such as another workflow. A refusal is a warning in the call's trace.
  setHandler(commandSignal, (sent) => {
    const command = readCommand(sent);
    if (!command) log.warn(BAD_COMMAND.message);
    else if (!callRun.over) void obey(callRun, command);
  });

  // Cancelling the workflow ends the call like any other way: with a goodbye, and with its deferred actions done.
  CancellationScope.current().cancelRequested.catch(() =>
    callRun.over ? undefined : obey(callRun, { action: 'end' }),
  );
}
