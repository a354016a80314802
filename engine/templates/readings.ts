import { inspectTemplate } from './inspect.js';
import { filterName, isNode, type Node, parseTemplate, pathOf } from './syntax.js';

/**
 * How a template treats a value that may be missing. `used`: it is said or passed on, come what may. `compared`: it
 * decides something. `truth`: only whether it is true does. `provided_for`: the template has an answer for its absence.
 */
export type Reading = 'used' | 'compared' | 'truth' | 'provided_for';

const BY_CAUTION: Reading[] = ['used', 'compared', 'truth', 'provided_for'];
const PRESENCE_TESTS = ['none', 'defined', 'undefined'];

const isNone = (node: Node | undefined) => /^[nN]one$/.test(pathOf(node)?.join('.') ?? '');

function readingOfChild(node: Node, key: string, outer: Reading): Reading {
  const operator = node.operator?.value ?? '';
  const hasFallback = node.filter
    ? ['default', 'd'].includes(filterName(node))
    : ['or', 'and'].includes(operator) && outer === 'used';
  if (hasFallback && (key === 'operand' || key === 'left')) return 'provided_for';
  if (key === 'iterable' && node.defaultBlock?.length) return 'provided_for';
  const testsPresence = node.type === 'TestExpression' && PRESENCE_TESTS.includes(String(node.test?.value));
  if (testsPresence || isNone(node.right) || outer === 'provided_for') return 'provided_for';
  if (key === 'test' || key === 'condition') return 'truth';
  return outer === 'truth' && !['and', 'or', 'not'].includes(operator) ? 'compared' : outer;
}

/** Each name that a template reads, such as `['slots', 'zip']`, and how. */
export function pathsRead(template: string): { path: string[]; reading: Reading }[] {
  function visit(item: unknown, reading: Reading): ReturnType<typeof pathsRead> {
    if (Array.isArray(item) || item instanceof Map) return [...item].flatMap((child) => visit(child, reading));
    if (!isNode(item)) return [];
    const path = pathOf(item);
    if (path) return [{ path, reading }];
    return Object.entries(item).flatMap(([key, child]) => visit(child, readingOfChild(item, key, reading)));
  }
  return inspectTemplate(template).error ? [] : visit(parseTemplate(template).program, 'used');
}

/** The names of two parts that a template reads, such as `slots.zip`, each with its most cautious reading. */
export function readsOf(template: string): Map<string, Reading> {
  const reads = new Map<string, Reading>();
  for (const { path, reading } of pathsRead(template).filter(({ path }) => path.length >= 2)) {
    const name = path.slice(0, 2).join('.');
    const found = reading === 'truth' && path.length > 2 ? 'compared' : reading;
    if (BY_CAUTION.indexOf(found) >= BY_CAUTION.indexOf(reads.get(name) ?? 'used')) reads.set(name, found);
  }
  return reads;
}
