import { filterName, isNode, type Node, parseExpression, parseTemplate, pathOf } from './syntax.js';

const FALLBACK_FILTERS = ['default', 'd'];

/** The parts of a node whose value may be missing without harm, because the node asks about it or falls back. */
function testedParts(node: Node): unknown[] {
  if (node.type === 'If' || node.type === 'SelectExpression') return [node.test];
  if (node.type === 'Ternary') return [node.condition];
  if (node.type === 'TestExpression') return [node.operand];
  if (node.type === 'For') return node.defaultBlock?.length ? [node.iterable] : [];
  if (node.type === 'FilterExpression') return FALLBACK_FILTERS.includes(filterName(node)) ? [node.operand] : [];
  return node.type === 'BinaryExpression' && ['or', 'and'].includes(node.operator?.value ?? '') ? [node.left] : [];
}

function nodesIn(item: unknown): Node[] {
  if (Array.isArray(item)) return item.flatMap(nodesIn);
  if (item instanceof Map) return nodesIn([...item]);
  return isNode(item) ? [item, ...nodesIn(Object.values(item))] : [];
}

/** The names that a template tests or has a fallback for. In a condition, that is all of them. */
export function testedPaths(source: string, isCondition: boolean): string[][] {
  if (isCondition) return parseExpression(source).paths;
  return nodesIn(nodesIn(parseTemplate(source).program).flatMap(testedParts))
    .map(pathOf)
    .filter((path) => path !== undefined);
}
