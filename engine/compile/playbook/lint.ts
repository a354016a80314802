import { reachable, successorsIn } from '../../analysis/edges.js';
import type { CollectState, PlanState } from '../../plan/plan.js';
import { checkExclusions, checkKnowledge, checkSkippedLine } from '../lint/conversation.js';
import { quote, suggest } from '../problem.js';
import type { Spot } from '../source/spot.js';
import type { Book, Checkpoint } from './book.js';
import { envTexts, looksSecret } from './env.js';
import { templatesOf } from './tools.js';

/** Shapes that providers give their keys, and a credential in an address. */
const KEY_SHAPE =
  /\b(sk-[\w-]{16,}|gsk_\w{16,}|AIza[\w-]{20,}|gh[pousr]_\w{20,}|xox[abp]-[\w-]{10,}|AKIA[A-Z0-9]{16}|eyJ[\w-]{10,}\.[\w-]{10,})|:\/\/[^\s/:{]+:[^\s/@{]+@|[?&]\w*(token|key|secret|password)=[^&{\s]{6,}/i;

/** The known ways in which a Playbook that loads still goes wrong on a call. */
export function lintPlaybook(book: Book): void {
  for (const [name, checkpoint] of book.checkpoints) {
    const state = book.draft.plan.states[name];
    if (state?.kind !== 'collect') continue;
    lintExits(book, checkpoint, state);
    lintRequires(book, checkpoint, state);
    if (book.usesKnowledge(checkpoint)) {
      checkKnowledge(checkpoint.$.at(book.isSimple ? 'kb' : 'uses_kb'), checkpoint.guidance ?? '', state.fields.length);
    }
  }
  for (const { $, when = '', judge } of book.file.interrupts ?? [])
    if (judge !== 'event') checkExclusions($.at('when'), when);
  lintSecrets(book);
}

function lintExits({ isSimple }: Book, checkpoint: Checkpoint, { name, fields, next, talk }: CollectState): void {
  const { $, guidance = '', exit_say, turn_budget, on_failure } = checkpoint;
  const conditions = next.filter(({ judge }) => judge === undefined);
  const leavesOnCapture = conditions.some((rule) =>
    fields.some(({ slot }) => rule.if?.includes(`slots.${slot}`) || rule.requires?.includes(slot)),
  );
  const [first] = fields;
  // A condition sees only the caller's slots, so another entity's checkpoint has no such exit to add.
  const testable = first && !first.slot.includes(':');
  if (testable && conditions.length === 0 && !talk?.auto && !talk?.steps.some(({ onOk }) => onOk)) {
    const fix = isSimple
      ? 'List the slots it needs under "require".'
      : `Add a rule with "judge: expr", such as "slots.${first.slot} is not None".`;
    const why = `"${name}" captures slots, but only a model can leave it, so it may ask again with them filled.`;
    $.warn('capture-without-exit', `${why} ${fix}`);
  }
  if (leavesOnCapture && !exit_say)
    checkSkippedLine($.at(isSimple ? 'say' : 'guidance'), guidance, isSimple ? 'then_say' : 'exit_say');
  // The simple form has a budget by default, and no key for a failure path.
  if (isSimple || talk?.auto) return;
  const passesThrough = checkpoint.pipeline && fields.length === 0 && conditions.length === next.length;
  if (!turn_budget && !passesThrough) {
    const why = `"${name}" has no turn budget, so a stuck caller is kept for ${talk?.maxTurns} turns.`;
    $.at('turn_budget').warn('no-turn-budget', `${why} Add "turn_budget: 4".`);
  }
  const routesEveryFailure = talk?.steps.every(
    ({ pipeline, onFailure }) => !pipeline || onFailure.failed?.to || onFailure.failed?.carryOn,
  );
  const mindsFailure = routesEveryFailure || conditions.some((rule) => rule.if?.includes('pipeline.failed'));
  if (!on_failure && !(passesThrough && mindsFailure)) {
    const why = `"${name}" has no failure path, so the call may end with an apology when its turns run out or a model or tool fails.`;
    $.warn('no-failure-path', `${why} Add "on_failure", naming a checkpoint that helps the caller another way.`);
  }
}

function lintRequires(book: Book, checkpoint: Checkpoint, state: CollectState): void {
  const { slots } = book.draft.plan;
  for (const [index, { requires = [] }] of state.next.entries()) {
    const spot = checkpoint.advance_when?.[index]?.$.at('requires') ?? checkpoint.$;
    for (const slot of requires.filter((slot) => !state.fields.some((field) => field.slot === slot))) {
      const needs = `This rule requires ${quote(slot)}, which nothing`;
      if (!Object.hasOwn(slots, slot)) {
        const fix = suggest(slot, Object.keys(slots), 'Declare it under "slots".');
        spot.error('unmeetable-requires', `${needs} declares, so it can never fire. ${fix}`);
      } else if (!canBeFilledBy(book, slot, state)) {
        const fix = 'Declare it on this checkpoint, without "authoritative", or write it with a tool or "set".';
        spot.warn('unmeetable-requires', `${needs} asks for or writes on the way here, so it may never fire. ${fix}`);
      }
    }
  }
}

function canBeFilledBy({ draft: { plan }, tools }: Book, slot: string, here: CollectState): boolean {
  if (slot === 'error_context' || [...tools.values()].some(({ slot_updates }) => slot_updates?.has(slot))) return true;
  const writes = (state: PlanState) =>
    state.kind === 'collect' &&
    (state.fields.some((field) => field.slot === slot) || state.next.some(({ set = {} }) => Object.hasOwn(set, slot)));
  const writers = Object.values(plan.states)
    .filter(writes)
    .map(({ name }) => name);
  const inDetour = plan.interrupts.some(({ resume, to = '' }) => resume && writers.includes(to));
  return inDetour || reachable(writers, successorsIn(plan, plan.interrupts)).has(here.name);
}

/** The value is never quoted, since problems are printed and logged. */
function lintSecrets({ file, tools }: Book): void {
  const problem = 'This looks like a secret, and anyone who can read the file or its stored versions has it.';
  const report = (spot: Spot, fix: string) => spot.warn('secret-in-file', `${problem} ${fix}`);
  for (const [name, value] of envTexts(file.env)) {
    if (value !== '' && (looksSecret(name) || KEY_SHAPE.test(value)))
      report(file.$.at('env').at(name), `Leave it empty here, and set ${name} in the environment.`);
  }
  const fix =
    "Written here it also enters every call's history. Write {{ env.NAME }}, and set NAME in the environment.";
  for (const { source, spot } of [...tools.values()].flatMap(templatesOf)) {
    const isPlainText = source !== '' && !source.includes('{{');
    if (KEY_SHAPE.test(source) || (looksSecret(String(spot.path.at(-1))) && isPlainText)) report(spot, fix);
  }
  for (const key of ['persona', 'knowledge_base'] as const)
    if (KEY_SHAPE.test(file[key] ?? '')) report(file.$.at(key), 'The Talker could also say it. Remove it.');
}
