import type { Asking, Extraction, Field, Models, Route, SlotType, Talk, ToolStep } from '../../plan/plan.js';
import { asLiteral } from '../../templates/literal.js';
import { speakName } from '../../wording/values.js';
import { defaultTurnBudget } from '../asking.js';
import type { StateBody } from '../draft.js';
import { declareSlot, phrasingOf } from '../slots.js';
import type { Read } from '../source/read.js';
import type { Book, Checkpoint } from './book.js';
import type { ruleSchema, slotSchema } from './schema.js';
import { toolKey } from './tools.js';

/** The format moves on this many turns after a budget is spent, having told the Talker to wrap up. */
const GRACE_TURNS = 3;
/** In the format 0 means no budget. Here every checkpoint has one. */
const UNLIMITED_TURNS = 50;
const AGREEMENT = /^(the )?caller (confirms|accepts|agrees)\b/i;
const HANDOVER = 'A person will take over from here. Sum up for the caller what has been agreed so far.';

/** What every checkpoint of one Playbook shares. */
export interface Shared {
  asking: Asking;
  models: Models;
  pipelines: Map<string, ToolStep[]>;
}

export function addCheckpoints(book: Book, shared: Shared): void {
  const { plan, stateSpots } = book.draft;
  const names = [...book.checkpoints.keys()];
  for (const [index, [name, checkpoint]] of [...book.checkpoints].entries()) {
    const interrupts = checkpoint.terminal ? [] : plan.interrupts.map((interrupt) => interrupt.name);
    const body = bodyOf(book, checkpoint, names[index + 1], shared);
    plan.states[name] = { name, ...body, place: checkpoint.$.place, interrupts, models: shared.models };
    stateSpots.set(name, checkpoint.$);
  }
}

/** A checkpoint that needs no model and no tool is a plain Say or End. */
function bodyOf(book: Book, checkpoint: Checkpoint, following: string | undefined, shared: Shared): StateBody {
  const { $, terminal, auto, advance_when: rules = [], outcome } = checkpoint;
  const fields = fieldsOf(book, checkpoint);
  const next = rules.map((rule) => routeOf(book, checkpoint, rule));
  const [agreeing, rival] = next.filter(({ judge = '' }) => AGREEMENT.test(judge));
  if (agreeing && !rival) agreeing.takesPlainYes = true;
  const talk = talkOf(book, checkpoint, fields, shared);
  const say = talk.verbatim;
  if (terminal) {
    const ending = { kind: 'end', outcome: outcome || 'completed' } as const;
    return say && talk.steps.length === 0 ? { ...ending, say } : { ...ending, talk };
  }
  const [first] = next;
  if (auto && first) talk.auto = { to: first.to };
  if (talk.auto && talk.steps.length === 0 && next.every(({ judge }) => judge !== undefined)) {
    return { kind: 'say', say, bargeIn: true, next: [talk.auto] };
  }
  if (checkpoint.on_failure) talk.onFailure = [{ to: book.target(checkpoint.on_failure, $.at('on_failure')) }];
  // Running out of turns must never book, send or conclude something that the caller did not agree to.
  const { on_enter, pipeline, terminal: concludes, auto: passes } = book.checkpoints.get(following ?? '') ?? {};
  const rule = next.find(({ to, judge }) => to === following && judge !== undefined);
  if (rule && !on_enter?.length && !pipeline && !concludes && !passes)
    talk.onward = { to: rule.to, requires: rule.requires };
  const asking = { ...shared.asking, onGiveUp: shared.asking.onGiveUp ?? talk.onFailure };
  return { kind: 'collect', fields, fresh: false, review: false, next, talk, ...asking };
}

function talkOf(book: Book, checkpoint: Checkpoint, fields: Field[], { pipelines }: Shared): Talk {
  const { $, guidance = '', say_verbatim, on_enter = [], pipeline, turn_budget, slots = new Map() } = checkpoint;
  const budget = turn_budget === 0 ? UNLIMITED_TURNS : (turn_budget ?? defaultTurnBudget(fields));
  const onEnter = on_enter.filter((tool, index) => book.has('tools', tool, $.at('on_enter').at(index)));
  const piped = book.has('pipelines', pipeline || undefined, $.at('pipeline')) && !checkpoint.terminal;
  const anyHard = [...slots.values()].some((slot) => slot?.gate === 'hard');
  return {
    goal: checkpoint.goal ?? '',
    guidance: checkpoint.handover ? `${guidance}\n${HANDOVER}` : guidance,
    knowledge: book.usesKnowledge(checkpoint) || undefined,
    neverSay: checkpoint.never_say ?? [],
    gate: checkpoint.gate === 'soft' && !anyHard ? 'soft' : 'hard',
    verbatim: say_verbatim?.trim() ? { text: say_verbatim.trim() } : undefined,
    strict: checkpoint.strict,
    forgets: (checkpoint.context ?? book.file.policies?.context)?.startsWith('reset'),
    exitSay: checkpoint.exit_say || undefined,
    wrapUpAt: budget + 1,
    maxTurns: budget + GRACE_TURNS,
    steps: [
      ...onEnter.map((tool) => ({ tool: toolKey(tool), onFailure: {} })),
      ...((piped && pipelines.get(pipeline ?? '')) || []),
    ],
  };
}

function routeOf(book: Book, checkpoint: Checkpoint, rule: Read<typeof ruleSchema>): Route {
  const { $, when = '', judge, to, requires = [], set } = rule;
  const own = (slot: string) => (checkpoint.slots?.has(slot) ? book.slotName(checkpoint, slot) : slot);
  const values = [...(set ?? [])].map(([slot, value]) => [own(slot), asLiteral(value ?? null)] as const);
  for (const [slot] of values) declareSlot(book.draft, slot, {}, $.at('set'));
  return {
    ...(judge === 'expr' ? { if: when } : { judge: when }),
    to: book.target(to, $.at('to')),
    requires: requires.filter((slot) => !set?.has(slot)).map(own),
    set: set && Object.fromEntries(values),
  };
}

function fieldsOf(book: Book, checkpoint: Checkpoint): Field[] {
  return [...(checkpoint.slots ?? [])].flatMap(([name, written]): Field[] => {
    if (!written) return [];
    const slot = book.slotName(checkpoint, name);
    const shape = shapeOf(written);
    // Later checkpoints often declare a slot again by name alone, which is no change of type.
    const typed = book.draft.plan.slots[slot]?.shape ? {} : { shape, input: true };
    const others = written.invalidates?.filter((other) => other !== name);
    const invalidates = written.invalidates?.length
      ? others?.map((other) => book.slotName(checkpoint, other))
      : undefined;
    declareSlot(book.draft, slot, { ...typed, invalidates }, written.$);
    if (written.authoritative) return [];
    const confirm = (written.gate ?? checkpoint.gate) === 'hard';
    const label = speakName(slot.replace(':', "'s "));
    const required = written.required === true;
    return [{ slot, shape, label, confirm, required, sensitive: false, extraction: extractionOf(written) }];
  });
}

function shapeOf({ $, type, values = [], future_only }: Read<typeof slotSchema>): SlotType {
  if (type === 'enum' && values.length === 0)
    $.warn('ignored-field', 'This enum has no "values", so it takes any text. List them.');
  if (type === 'enum' && values.length > 0) return { type, values: values.map((value) => phrasingOf(value)) };
  if (type === 'int' || type === 'float') return { type: 'number' };
  if (type === 'date') return { type, range: future_only ? 'future' : undefined };
  return { type: type === 'bool' ? 'yes_no' : type === 'time' ? type : 'text' };
}

function extractionOf({ type, description, allow_empty, resolve_from: from }: Read<typeof slotSchema>): Extraction {
  return {
    hint: description || undefined,
    json: type === 'int' ? 'integer' : type === 'array' || type === 'object' ? type : undefined,
    allowEmpty: allow_empty,
    dayFirst: type === 'date' || undefined,
    among: from && {
      result: from.result ?? '',
      list: from.list_field ?? 'items',
      name: from.name_field ?? 'name',
      id: from.id_field ?? 'id',
    },
  };
}
