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
  const hasFallback = node.filter ? filterName(node) === 'default' : operator === 'or' && outer === 'used';
  if (hasFallback && (key === 'operand' || key === 'left')) return 'provided_for';
  const testsPresence = node.type === 'TestExpression' && PRESENCE_TESTS.includes(String(node.test?.value));
  if (testsPresence || isNone(node.right) || outer === 'provided_for') return 'provided_for';
  if (key === 'test' || key === 'condition') return 'truth';
  return outer === 'truth' && !['and', 'or', 'not'].includes(operator) ? 'compared' : outer;
}

/** The names of two parts that a template reads, such as `slots.zip`, each with its most cautious reading. */
export function readsOf(template: string): Map<string, Reading> {
  const reads = new Map<string, Reading>();
  function visit(item: unknown, reading: Reading): void {
    if (Array.isArray(item) || item instanceof Map) for (const child of item) visit(child, reading);
    if (!isNode(item)) return;
    const path = pathOf(item);
    if (!path) for (const [key, child] of Object.entries(item)) visit(child, readingOfChild(item, key, reading));
    if (!path || path.length < 2) return;
    const name = path.slice(0, 2).join('.');
    const found = reading === 'truth' && path.length > 2 ? 'compared' : reading;
    if (BY_CAUTION.indexOf(found) >= BY_CAUTION.indexOf(reads.get(name) ?? 'used')) reads.set(name, found);
  }
  if (!inspectTemplate(template).error) visit(parseTemplate(template).program, 'used');
  return reads;
}
