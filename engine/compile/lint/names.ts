import { isJsonObject, type JsonObject, valueAt } from '../../json.js';
import type { Plan } from '../../plan/plan.js';
import { CALL_FIELDS, pathsRead } from '../../templates/inspect.js';
import { builtIn } from '../../tools/built-ins.js';
import { ADDRESS_PARTS } from '../../values/address.js';
import type { Draft, NameUse } from '../draft.js';
import { quote, suggest } from '../problem.js';
import { slotOf } from '../slots.js';
import type { Spot } from '../source/spot.js';
import { expressionsIn, mapReferences } from '../template-text.js';

const ERROR_FIELDS = ['kind', 'message', 'code'];

/** Checks that every name a template or condition reads is declared, and can be seen from there. */
export function checkNames(draft: Draft, isRoot: boolean): void {
  const { plan } = draft;
  const doStates = Object.values(plan.states).flatMap(({ kind, name }) => (kind === 'do' ? name : []));
  const inherited = isRoot && !plan.needsCaller ? ' If it comes from a call, check the flow that starts this one.' : '';
  const named = (noun: string, names: Iterable<string>, fix = '') => ({ noun, names: new Set(names), fix });
  const declareSlot = `Declare it with "collect", "set" or the top-level "slots".${inherited}`;
  const slots = named('slot', Object.keys(plan.slots), declareSlot);
  const content = named('content', Object.keys(plan.content), 'Declare it under "content".');
  const members = new Map([
    ['slots', slots],
    ['results', named('Do state', doStates, 'Results are kept under the name of the state, not the tool.')],
    ['errors', named('Do state', doStates, 'Errors are kept under the name of the state, not the tool.')],
    ['visits', named('state', Object.keys(plan.states))],
    ['content', content],
    ['content_age', content],
    ['call', named('field of "call" named', CALL_FIELDS)],
  ]);
  const undeclared = (spot: Spot, message: string) => spot.error('undeclared-name', message);
  for (const use of draft.names) {
    const { spot } = use;
    for (const [root = '', name, field] of use.paths) {
      const known = members.get(root);
      if (!use.roots.includes(root)) reportRoot(plan, use, root);
      else if (known && name !== undefined && !known.names.has(name)) {
        const fix = suggest(name, known.names, known.fix);
        undeclared(spot, `${spot.name} reads ${root}.${name}, and there is no ${known.noun} ${quote(name)}. ${fix}`);
      } else if (root === 'errors' && field !== undefined && !ERROR_FIELDS.includes(field)) {
        undeclared(spot, `An error has no ${quote(field)}. ${suggest(field, ERROR_FIELDS)}`);
      } else if (root === 'slots' && lacksPart(draft, name, field)) {
        undeclared(spot, `An address has no ${quote(field ?? '')}. Its parts are ${ADDRESS_PARTS.join(', ')}.`);
      } else if (root === 'call' && name === 'open' && !plan.hours) {
        spot.warn('no-hours', 'call.open says nothing without opening hours. Add "hours" and "timezone".');
      }
    }
    checkSealedReads(draft, use);
  }
  for (const [verb, uses] of Object.entries({ clear: draft.cleared, require: draft.required })) {
    for (const { slot, spot } of uses.filter(({ slot }) => !slots.names.has(slot))) {
      undeclared(spot, `There is no slot ${quote(slot)} to ${verb}. ${suggest(slot, slots.names, slots.fix)}`);
    }
  }
}

function lacksPart(draft: Draft, slot = '', part: string | undefined): boolean {
  const known: string[] = [...ADDRESS_PARTS, 'get', 'items', 'keys', 'values'];
  return slotOf(draft, slot)?.shape?.type === 'address' && part !== undefined && !known.includes(part);
}

function reportRoot(plan: Plan, { spot, roots }: NameUse, root: string): void {
  if (root === 'env') {
    const fix = 'Use it in a tool, or put a value that is no secret under "config" in riff.yaml.';
    spot.error('env-outside-tool', `Only tool definitions see "env", so that secrets stay out of histories. ${fix}`);
    return;
  }
  let fix = suggest(root, roots, 'If it is text, put it in quotes.');
  if (['null', 'nil', 'undefined'].includes(root)) fix = 'An empty value is written "none".';
  if (Object.hasOwn(plan.slots, root) && roots.includes('slots')) fix = `Write slots.${root}.`;
  spot.error('undeclared-name', `${spot.name} reads ${quote(root)}, which is not a name that it can see. ${fix}`);
}

const SEALED = '\u0001';
const SEALED_PAIR = new RegExp(`${SEALED}\\s*[=!]=\\s*${SEALED}`, 'g');
const EMPTINESS_TEST = new RegExp(
  `${SEALED}\\s*(is\\s+(not\\s+)?(none|None|defined|undefined)|[=!]=\\s*[nN]one)\\b`,
  'g',
);
const COMPARED = `${SEALED}\\s*([=!]=|[<>[.*/+]|[-%](?!\\})|(not\\s+)?in\\b|is\\b)|([=!<>]=|[<>*/+]|\\bin)\\s*${SEALED}`;
const READ_IN_TEMPLATE = new RegExp(COMPARED);
const READ_IN_CONDITION = new RegExp(`${COMPARED}|${SEALED}\\s*\\|`);

/** The engine holds only a sealed token for a sensitive slot, so a test of its value would quietly be false. */
function checkSealedReads(draft: Draft, { spot, source, isCondition, validates }: NameUse): void {
  for (const expression of isCondition ? [source] : expressionsIn(source)) {
    const read: string[] = [];
    const marked = mapReferences(expression, (root, name) => {
      if (root !== 'slots' || name === validates || !slotOf(draft, name)?.sensitive) return undefined;
      read.push(name);
      return SEALED;
    });
    const rest = marked.replace(SEALED_PAIR, 'x').replace(EMPTINESS_TEST, 'x');
    if (!(isCondition ? READ_IN_CONDITION : READ_IN_TEMPLATE).test(rest)) continue;
    const can = 'only "is none" and comparing it with another sensitive slot work';
    const fix = 'Check it in the field\'s own "valid", or hand it to a tool.';
    spot.error('sensitive-read', `slots.${read[0]} is sensitive, so its value is sealed here: ${can}. ${fix}`);
  }
}

/** Says which keys the template needs and `config` lacks. A key that is tested, or has a fallback, is not needed. */
function lacking(template: string, config: JsonObject, conditions: string[][]): string[] {
  const reads = pathsRead(template).filter(({ path }) => path[0] === 'config');
  const tested = [...conditions, ...reads.filter(({ reading }) => reading !== 'used').map(({ path }) => path)];
  const complaints = reads.flatMap(({ path: [, ...keys] }) => {
    const depth = keys.findIndex((_, at) => (valueAt(config, keys.slice(0, at + 1)) ?? null) === null);
    const parent = valueAt(config, keys.slice(0, depth)) ?? null;
    // Any other member of a text or a list is Jinja's own, such as `length` or `upper`.
    if (depth < 0 || !isJsonObject(parent) || keys[depth] === 'get' || keys[depth] === 'items') return [];
    const missing = ['config', ...keys.slice(0, depth + 1)];
    if (tested.some((path) => missing.every((key, at) => path[at] === key))) return [];
    const others = Object.keys(parent).filter((key) => key !== keys[depth]);
    const fix = suggest(keys[depth] ?? '', others, 'Add it under "config" there, or give it a default filter.');
    return `reads ${missing.join('.')}, which riff.yaml does not set. ${fix}`;
  });
  return [...new Set(complaints)];
}

/** A prompt that reads a missing key would be said with a hole in it: "Welcome to ." */
export function checkConfig({ names, toolUses }: Draft, config: JsonObject): void {
  // A condition anywhere in the flow may keep callers away from the prompt.
  const conditions = names.filter(({ isCondition }) => isCondition).flatMap(({ paths }) => paths);
  for (const { spot, source } of names.filter(({ spoken }) => spoken)) {
    for (const complaint of lacking(source, config, conditions))
      spot.error('missing-config', `${spot.name} ${complaint}`);
  }
  for (const { spot, tool, with: args } of toolUses) {
    for (const [key] of Object.entries(builtIn(tool)?.parameters ?? {}).filter(([, parameter]) => parameter.is)) {
      const at = spot.at('with').at(key);
      for (const complaint of lacking(String(args[key] ?? ''), config, conditions))
        at.warn('missing-config', `${at.name} ${complaint}`);
    }
  }
}
