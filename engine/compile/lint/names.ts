import type { Plan } from '../../plan/plan.js';
import { CALL_FIELDS } from '../../templates/inspect.js';
import { ADDRESS_PARTS } from '../../values/address.js';
import type { Draft, NameUse } from '../draft.js';
import { quote, suggest } from '../problem.js';
import { slotOf } from '../slots.js';
import { expressionsIn, mapReferences } from '../template-text.js';

const ERROR_FIELDS = ['kind', 'message', 'code'];

/** Checks that every name a template or condition reads is declared, and can be seen from there. */
export function checkNames(draft: Draft, isRoot: boolean): void {
  const { plan } = draft;
  const states = Object.values(plan.states);
  const doStates = new Set(states.filter(({ kind }) => kind === 'do').map(({ name }) => name));
  const content = new Set(Object.keys(plan.content));
  const inherited = isRoot && !plan.needsCaller ? ' If it comes from a call, check the flow that starts this one.' : '';
  const slots = {
    names: new Set(Object.keys(plan.slots)),
    noun: 'slot',
    fix: `Declare it with "collect", "set" or the top-level "slots".${inherited}`,
  };
  const members = new Map([
    ['slots', slots],
    [
      'results',
      { names: doStates, noun: 'Do state', fix: 'Results are kept under the name of the state, not the tool.' },
    ],
    [
      'errors',
      { names: doStates, noun: 'Do state', fix: 'Errors are kept under the name of the state, not the tool.' },
    ],
    ['visits', { names: new Set(Object.keys(plan.states)), noun: 'state', fix: '' }],
    ['content', { names: content, noun: 'content', fix: 'Declare it under "content".' }],
    ['content_age', { names: content, noun: 'content', fix: 'Declare it under "content".' }],
    ['call', { names: new Set<string>(CALL_FIELDS), noun: 'field of "call" named', fix: '' }],
  ]);
  for (const use of draft.names) {
    const { spot } = use;
    for (const [root = '', name, field] of use.paths) {
      const known = members.get(root);
      if (!use.roots.includes(root)) reportRoot(plan, use, root);
      else if (known && name !== undefined && !known.names.has(name)) {
        const fix = suggest(name, known.names, known.fix);
        spot.error(
          'undeclared-name',
          `${spot.name} reads ${root}.${name}, and there is no ${known.noun} ${quote(name)}. ${fix}`,
        );
      } else if (root === 'errors' && field !== undefined && !ERROR_FIELDS.includes(field)) {
        spot.error('undeclared-name', `An error has no ${quote(field)}. ${suggest(field, ERROR_FIELDS)}`);
      } else if (root === 'slots' && lacksPart(draft, name, field)) {
        spot.error(
          'undeclared-name',
          `An address has no ${quote(field ?? '')}. Its parts are ${ADDRESS_PARTS.join(', ')}.`,
        );
      } else if (root === 'call' && name === 'open' && !plan.hours) {
        spot.warn('no-hours', 'call.open says nothing without opening hours. Add "hours" and "timezone".');
      }
    }
    checkSealedReads(draft, use);
  }
  for (const [verb, uses] of Object.entries({ clear: draft.cleared, require: draft.required })) {
    for (const { slot, spot } of uses.filter(({ slot }) => !slots.names.has(slot))) {
      spot.error(
        'undeclared-name',
        `There is no slot ${quote(slot)} to ${verb}. ${suggest(slot, slots.names, slots.fix)}`,
      );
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
  const fix =
    Object.hasOwn(plan.slots, root) && roots.includes('slots')
      ? `Write slots.${root}.`
      : ['null', 'nil', 'undefined'].includes(root)
        ? 'An empty value is written "none".'
        : suggest(root, roots, 'If it is text, put it in quotes.');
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
