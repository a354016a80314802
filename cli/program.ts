import { readFileSync } from 'node:fs';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { packagePath } from '../adapters/package-paths.js';
import { messageOf } from '../adapters/user-error.js';
import { ACTION_VIEWS } from '../engine/actions/messages.js';
import { CARRIERS } from './carriers.js';
import type { Context } from './context.js';
import { printReport, type Report } from './output.js';

// Every command's arguments and options, in the order of `riff --help`. Its work is loaded only when it is asked for.

const FLOW = "a file, a flow's folder, or a Playbook";
const SERVED_FLOW = "a file, a flow's folder, or the name of a running flow";
const CONSOLE_PORT = 'the port of the console and the gateway';

/** A module under `commands/` exports `run`, which takes the context, the arguments and the options. */
type Run = (context: Context, ...given: never[]) => Promise<Report | undefined>;

function action<Name extends string = 'run'>(load: () => Promise<Record<NoInfer<Name>, Run>>, name = 'run' as Name) {
  return async function (this: Command, ...given: unknown[]): Promise<void> {
    const [module, { withContext }] = await Promise.all([load(), import('./context.js')]);
    await withContext(this, async (context) =>
      printReport(await module[name](context, ...(given as never[])), this.opts().json),
    );
  };
}

/** For a command that must work where riff.yaml is missing or wrong. */
function actionWithoutContext(load: () => Promise<{ run(...given: never[]): Report | Promise<Report> }>) {
  return async function (this: Command, ...given: unknown[]): Promise<void> {
    printReport(await (await load()).run(...(given as never[])), this.opts().json);
  };
}

function refuse(message: string): never {
  throw new InvalidArgumentError(message);
}

const another = (value: string, earlier: string[] = []) => [...earlier, value];
const moreModels = (text: string, earlier: string[] = []) => [
  ...earlier,
  ...text.split(',').filter((name) => name.trim()),
];

const amount = (text: string): number =>
  /^\$?(\d+\.?\d*|\.\d+)$/.test(text)
    ? Number(text.replace('$', ''))
    : refuse('It must be a number, such as 2 or 0.5.');

const wholeNumber = (least: number, most: number, advice: string) => (text: string) =>
  /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most ? Number(text) : refuse(advice);

/** `10%` or `0.1`. A bare `10` could mean either, and is refused. */
function share(text: string): number {
  const part = text.endsWith('%') ? Number(text.slice(0, -1)) / 100 : Number(text);
  return part > 0 && part <= 1 ? part : refuse('A share is written like 10% or 0.1.');
}

function debuggerCommand(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    return refuse(`${messageOf(error)}. Write it like '{"action":"list_visits"}'.`);
  }
}

const withAddress = (command: Command, portPurpose: string, defaultPort?: number): Command =>
  command
    .option(
      '--port <number>',
      portPurpose,
      wholeNumber(0, 65_535, 'A port is a number from 1 to 65535, or 0 for any free one.'),
      defaultPort,
    )
    .addOption(new Option('--host <address>', 'the address to listen on').env('RIFF_HOST').default('127.0.0.1'));

/** Each has its default under `dreaming` in riff.yaml. */
const withStudy = (command: Command): Command =>
  command
    .argument('<flow>', FLOW)
    .option('--models <list>', "models to try in place of each state's own, separated by commas", moreModels)
    .option('--max-spend <usd>', 'the most to spend on models in this run (default 1)', amount)
    .option('--margin <share>', 'how much less accurate a cheaper model may be (default 0.05)', amount)
    .option('--latency <duration>', "the budget for a model's 95th percentile (default 1500ms)")
    .option('--runs <count>', 'how often each case is put to each model (default 3)', amount)
    .option('--calls <count>', 'how many of the newest calls to study (default 2000)', amount)
    .option('--simulated', 'study the simulated calls even if there are real ones')
    .option('--json', 'print { flow, version, calls, candidates, certifications, spending, notes }');

/** Adds a command, by its name and its description. */
type Add = (name: string, description: string) => Command;
const addTo =
  (parent: Command): Add =>
  (name, description) =>
    parent.command(name).description(description);

function addServing(add: Add): void {
  add('init', 'write a small working project: riff.yaml, a flow, a tool and a scenario')
    .argument('[dir]', 'where to write it', '.')
    .option('--json', 'print { files }')
    .action(actionWithoutContext(() => import('./commands/init.js')));
  withAddress(
    add('dev', 'run Temporal, a worker, the gateway and the console, and reload flows as they are edited'),
    CONSOLE_PORT,
    8765,
  )
    .argument('[flow...]', "a file, a flow's folder, or a folder of flows (default: the project's)")
    .action(action(() => import('./commands/services.js'), 'dev'));
  add('prepare', "fetch a flow's content, render its audio, and print what each option plays")
    .argument('<flow>', FLOW)
    .option('--json', 'print the tables as JSON')
    .action(action(() => import('./commands/prepare.js')));
  add('publish', 'make a flow answer new calls, once its check, scenarios and pre-flow pass')
    .argument('<flow>', FLOW)
    .option('--share <part>', 'give only this part of the callers the new version, such as 10%', share)
    .option('--allow-degraded', 'publish even if content is unavailable, or the offline voice stood in')
    .option('--json', 'print { flow, version, release, prepared, scenarios }')
    .action(action(() => import('./commands/publish.js')));
  add('rollback', 'undo the latest publish of a flow; run it again to go further back')
    .argument('<name>', "the flow's name")
    .option('--json', 'print { flow, version, undone, release }')
    .action(action(() => import('./commands/releases.js'), 'rollback'));
  add('versions', "list the published flows, or one flow's releases from the newest")
    .argument('[name]', "a flow's name")
    .option('--json', 'print { releases }')
    .action(action(() => import('./commands/releases.js'), 'versions'));
  add('doctor', 'try each configured service and check the stored data, and print each error with its fix')
    .argument('[flow...]', "also try these flows' models (default: the project's flows)")
    .option('--accept-lost-keys', 'give up the data that needs a missing key, so that Riff starts without it')
    .option('--json', 'print { ok, checks: [{ name, status, detail, fix }] }')
    .action(action(() => import('./commands/doctor.js')));
  withAddress(
    add('worker', 'run workflows, tools and post-flow work; start any number'),
    'serve /healthz and /readyz on this port',
  )
    .addOption(new Option('--only <queue>', 'take one kind of work').choices(['live', 'background']))
    .action(action(() => import('./commands/services.js'), 'worker'));
  withAddress(
    add('gateway', 'answer calls with the published flows, and serve the console; start any number'),
    CONSOLE_PORT,
    8765,
  ).action(action(() => import('./commands/services.js'), 'gateway'));
}

function addTrying(add: Add): void {
  const wires = ['browser', ...CARRIERS.map(({ name }) => name)];
  add('check', 'report every problem in a flow or Playbook, with its file, line and likely fix')
    .argument('<flow...>', "a file, a flow's folder, or a folder of flows")
    .option('--json', 'print { problems: [{ severity, rule, message, file, line }] }')
    .action(actionWithoutContext(() => import('./commands/check.js')));
  add('sim', 'simulate one call on a virtual clock, with no server; with no steps, you are the caller')
    .argument('<flow>', FLOW)
    .argument('[steps...]', 'press:42#, say:WORDS, silence or hangup; press@1.5s:4 does not wait for the line')
    .option('--now <time>', "when the call starts, in ISO 8601; with no offset, in the flow's time zone")
    .option('--from <number>', "the caller's number (default: withheld)")
    .option('--to <number>', 'the number called')
    .option('--set <slot=value>', 'a starting value; JSON keeps its type (repeatable)', another)
    .option(
      '--callee <[number=]answer>',
      'the next dialled party: busy, no_answer, failed, machine, or steps joined by ";" (repeatable)',
      another,
    )
    .option('--staff <choice>', 'the next answer to ask_staff (repeatable)', another)
    .option('--no-actions', 'stop at the hang-up, without running deferred work')
    .addOption(new Option('--wire <name>', 'whose messages cross the socket').choices(wires))
    .addOption(new Option('--all', 'take every option, and check what is heard on both transports').conflicts('faults'))
    .option('--faults', 'make many calls with random callers and faults, checking every invariant')
    .option('--seed <number>', 'with --faults: the first call (default: random)')
    .option('--calls <number>', 'with --faults: how many calls (default: 500)')
    .option('--real-tools', "with --faults or --scenario: run the flow's own tools, not stand-ins")
    .addOption(new Option('--scenario <file>', 'run again a call that --faults saved').conflicts(['all', 'faults']))
    .option('--json', 'print { id, path, spoken, slots, outcome }')
    .action(action(() => import('./sim/sim.js'), 'sim'));
  add('call', 'make one real call, with audio, through the running stack')
    .argument('<flow>', SERVED_FLOW)
    .argument('[steps...]', 'press:42#, say:WORDS, audio:FILE.wav, silence or hangup; press@1.5s:4 does not wait')
    .option('--from <number>', "the caller's number (default: withheld)")
    .option('--save <file>', 'write what the caller heard to a WAV file')
    .option('--json', 'print { id, path, spoken, slots, outcome }')
    .action(action(() => import('./commands/call.js')));
  add('dial', 'have a flow call a number, after asking you')
    .argument('<flow>', SERVED_FLOW)
    .argument('<number>', 'with its country code, such as +12025550142')
    .option('--inputs <json>', "values for the flow's input slots")
    .option('-y, --yes', 'do not ask')
    .option('--json', 'print { id }')
    .action(action(() => import('./commands/dial.js')));
  add('control', 'end a live call, send it to another state, or raise an event in it')
    .argument('<call>', "a live call's id")
    .addArgument(new Argument('<action>').choices(['end', 'redirect', 'event']))
    .argument('[name]', 'the state or the event')
    .option('--json', 'print { id, state, outcome }')
    .action(action(() => import('./commands/control.js')));
}

function addDebugging(add: Add): void {
  add('calls', 'list calls, newest first')
    .argument(
      '[search...]',
      'words to look for: an id, a number, a state, a diagnosis, or something that the caller said',
    )
    .option('--flow <name>', 'only calls to this flow')
    .option('--outcome <outcome>', 'only calls that ended this way')
    .option('--live', 'only calls in progress')
    .option('--diagnosed', 'only calls in which the debugger found a fault')
    .option(
      '--limit <count>',
      'calls on a page, up to 1000',
      wholeNumber(1, Infinity, 'It must be a whole number, 1 or more.'),
      50,
    )
    .option('--after <cursor>', 'the page after the one that gave this cursor')
    .option('--json', 'print { calls, next }')
    .action(action(() => import('./commands/calls.js')));
  const debuggerActions =
    'list_visits, list_diagnoses, compare_visits, rewind_to_first_divergence, inspect_pause_gaps, record_issue';
  add('debug', 'explain a call from its archive')
    .argument('<call>', "a call's id, or `last`")
    .option('--command <json>', `run one action and print its result: ${debuggerActions}`, debuggerCommand)
    .option('--json', 'print the whole projection')
    .action(action(() => import('./commands/debug.js')));
  add('replay', 'run a recorded call again, and exit with 1 where it would now go differently')
    .argument('<call>', "a call's id, `last`, or a history file downloaded from the Temporal UI")
    .option('--flow <flow>', 'hear the recorded words and keys again under this flow')
    .option(
      '--save-scenario <file>',
      'write the call as a regression scenario for --flow, with personal details replaced',
    )
    .option('--json', 'print { id, path, spoken, slots, outcome, same, difference }')
    .action(action(() => import('./commands/replay.js')));
  add('scenario', 'run stateful scenarios against the real engine and tools, with no server and no phone')
    .argument('<file...>', 'scenario files, or folders of them')
    .option('--out <dir>', "where each scenario's folder of reports goes (default: DATA/scenarios)")
    .option('--json', 'print { passed, scenarios: [{ file, passed, checks, failures, out }] }')
    .action(action(() => import('./commands/scenario.js')));
  const line = '{ text, alternatives?, confidence? } or { audio: PATH }';
  add('match', 'test utterances against a state, with no model: JSON lines in, JSON lines out')
    .argument('<flow>', FLOW)
    .argument('[state]', 'a Choose, or a Collect (its first slot), for lines that name none')
    .option('--now <time>', 'the time that "tomorrow" counts from, in ISO form')
    .addHelpText('after', `\nEach line is ${line}, and may add state, now, expect, accept and kind.`)
    .action(action(() => import('./commands/match.js')));
}

function addImproving(add: Add): void {
  add('quality', 'show how calls went, by flow, version and state, and the words that matched nothing')
    .argument('[name]', "a flow's name")
    .option('--since <duration>', 'only calls this recent, such as 7d')
    .option('--judge <model>', 'first score the tone of up to 100 calls, twice each')
    .option('--max-spend <usd>', 'the most to spend on the judge (default 1)', amount)
    .option('--json', 'print { total, versions, days, states, unmatched }')
    .action(action(() => import('./commands/quality.js')));
  withStudy(add('dream', 'propose changes to a flow from its recorded calls, and test them'))
    .option('--patch <file>', 'test your own patch instead; may be repeated', another)
    .option('--writer <model>', 'a model to reword the questions that callers stumble on')
    .option('--judge <model>', 'a model to score the tone of reworded questions')
    .option('--every <duration>', 'run on a Temporal Schedule, such as 1d; "off" removes it')
    .action(action(() => import('./commands/dream.js')));
  withStudy(add('certify', "find the cheapest model that is no worse than each state's present one"))
    .option('--cases <file>', 'your own cases, besides the recorded ones: JSON lines of { state, text, expect }')
    .option('--state <name>', 'only this state')
    .addOption(new Option('--role <role>', 'only the model in this role').choices(['classifier', 'director', 'talker']))
    .action(action(() => import('./commands/dream.js'), 'certify'));
  add('promote', "show a candidate's diff and evidence and, after a yes, edit the flow and publish it")
    .argument('[candidate]', 'its id, from riff dream or riff certify; without one, lists them')
    .option('--yes', 'do not ask')
    .option('--share <part>', 'give it only to this part of the callers, such as 10%', share)
    .addOption(
      new Option('--show', 'only show it, with the comparison if it is on trial').conflicts(['yes', 'dismiss']),
    )
    .addOption(new Option('--dismiss', 'set it aside').conflicts(['yes', 'share']))
    .option('--allow-degraded', 'as for riff publish')
    .option('--json', 'print { candidate }')
    .action(action(() => import('./commands/promote.js')));
  add('demo', 'fill the data folder with simulated calls to a flawed flow, and let dreaming find the flaws')
    .option('--calls <count>', 'how many calls to add', amount, 500)
    .option('--json', 'print what riff dream does, with { path, quality }')
    .action(action(() => import('./commands/demo.js')));
}

function addStaffQueue(actions: Command): void {
  const add = addTo(actions);
  const load = () => import('./commands/actions.js');
  const views = new Option('--status <status>', '"attention" is all that waits for a person').choices(ACTION_VIEWS);
  actions
    .command('list', { isDefault: true })
    .description('list the queue, newest first')
    .addOption(views.default('all'))
    .option('--call <id>', "only this call's")
    .option('--flow <name>', "only this flow's")
    .option('--search <text>', 'part of a title, a number, a value or an id')
    .option('--limit <count>', 'how many', wholeNumber(1, 1000, 'Give a whole number from 1 to 1000.'), 100)
    .addOption(new Option('--csv', 'print every match for a spreadsheet').conflicts('json'))
    .option('--json', 'print { actions, counts }')
    .action(action(load, 'list'));
  add('show <id>', 'show one entry, with each attempt and its error')
    .option('--json', 'print the entry')
    .action(action(load, 'show'));
  for (const [name, given, description] of [
    ['retry', '<id>', 'run a failed action again, or a waiting one now'],
    ['cancel', '<id>', 'stop an action; a step in flight is left to finish'],
    ['answer', '<id> <choice>', "answer a flow's question"],
    ['resolve', '<id>', 'close an entry that you dealt with yourself'],
  ] as const) {
    add(`${name} ${given}`, description)
      .addOption(new Option('--note <text>', 'recorded with it').makeOptionMandatory(name === 'resolve'))
      .option('--by <name>', 'who did it (default: your user name)')
      .option('--json', 'print the entry')
      .action(action(load, name));
  }
  add('do-not-call', 'list the numbers that callbacks never dial')
    .option('--add <number>', 'put a number on the list')
    .addOption(new Option('--remove <number>', 'take a number off it').conflicts('add'))
    .option('--note <text>', 'why it is added')
    .option('--json', 'print { numbers }')
    .action(action(load, 'doNotCall'));
}

function addKeepingData(add: Add): void {
  addStaffQueue(add('actions', 'list, retry, cancel, answer and resolve work after calls'));
  add('export', 'write a finished call as one self-contained web page')
    .argument('<call>', "the call's id")
    .option('--out <file>', 'where to write it', 'replay.html')
    .action(action(() => import('./commands/export.js')));
  add('erase', "delete one caller's calls, recordings, actions and workflows, for good")
    .argument('[number]', 'with its country code, such as +12025550142')
    .option('--call <id>', 'one call instead, with all that it led to')
    .option('--dry-run', 'only say what would be erased')
    .option('--no-wait', 'do not wait for Temporal to carry out its deletions')
    .option(
      '--json',
      'print { calls, files, rows, workflows, actionsStopped, workflowsPending, onDoNotCallList, unidentified }',
    )
    .action(action(() => import('./commands/erase.js')));
  add(
    'reindex',
    'rebuild the list of calls and their quality figures from the archives, and the staff queue from Temporal',
  )
    .option('--json', 'print { listed, added, damaged, neverArchived, withoutArchive, erased, queue, notRebuilt, ... }')
    .action(action(() => import('./commands/reindex.js')));
  add('prune', 'delete the clips, draft versions and unpacked copies that nothing refers to, as workers do hourly')
    .option('--now', 'do not wait until they have been unused for a day')
    .option('--dry-run', 'only say what would be deleted')
    .option('--json', 'print { versions, clips, unpacked, erasedAgain, heldBack }')
    .action(action(() => import('./commands/prune.js')));
}

export function buildProgram(): Command {
  const { version, description } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
  const program = new Command('riff')
    .description(description)
    .version(version)
    .exitOverride()
    .addOption(new Option('--data <dir>', 'the data folder').env('RIFF_DATA').default('.riff'))
    .addOption(new Option('--config <file>', 'the project file (default: riff.yaml)').env('RIFF_CONFIG'))
    .configureHelp({ showGlobalOptions: true });
  for (const addGroup of [addServing, addTrying, addDebugging, addImproving, addKeepingData]) addGroup(addTo(program));
  return program;
}
