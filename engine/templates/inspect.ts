import { FILTERS, LIBRARY_FILTERS } from './filters.js';
import type { Node, Parsed } from './syntax.js';
import { filterName, isNode, parseExpression, parseTemplate, pathOf, TEST_FILTER, TemplateError } from './syntax.js';

export const TEMPLATE_ROOTS = ['slots', 'results', 'errors', 'content', 'content_age', 'visits', 'config', 'call'];
export const CALL_FIELDS = ['id', 'from', 'to', 'direction', 'now', 'today', 'open', 'answered_by'];

const TESTS =
  'boolean defined false integer iterable lower mapping none number odd even sequence string true undefined upper'.split(
    ' ',
  );

export interface Inspection {
  /** Why it can never run. */
  error?: string;
  /** Free names with their fixed members, such as `['slots', 'zip']`. */
  paths: string[][];
}

function inspect(parse: () => Parsed): Inspection {
  try {
    const { paths, filters, tests } = parse();
    const known = [...FILTERS.keys(), ...LIBRARY_FILTERS].sort();
    const filter = filters.find((name) => !known.includes(name));
    const offered = () => known.filter((name) => name !== TEST_FILTER).join(', ');
    if (filter) return { paths, error: `there is no filter "${filter}"; the filters are ${offered()}` };
    const test = tests.find((name) => !TESTS.includes(name));
    if (test) return { paths, error: `there is no test "${test}"; the tests are ${TESTS.join(', ')}` };
    return { paths };
  } catch (error) {
    if (error instanceof TemplateError) return { paths: [], error: error.message };
    throw error;
  }
}

export const inspectTemplate = (source: string): Inspection => inspect(() => parseTemplate(source));
export const inspectExpression = (source: string): Inspection => inspect(() => parseExpression(source));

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

/** Stands for a value that only a call has. */
export const UNKNOWN = '\uFFFC';
/** Past this, a template's other branches are rendered live. */
const MAX_WORDINGS = 256;

/** The texts that a `{{ }}` can print, if they are known ahead. */
export type KnownValues = (path: string[] | undefined, root: string | undefined) => string[] | undefined;

function rootOf(node: Node | undefined): string | undefined {
  return node?.type === 'MemberExpression' ? rootOf(node.object) : pathOf(node)?.[0];
}

function ofNode(node: Node | undefined, known: KnownValues): string[] {
  switch (node?.type) {
    case 'StringLiteral':
      return [String(node.value)];
    case 'Print':
      return ofNode(node.operand, known);
    case 'Ternary':
      return [...ofNode(node.trueExpr, known), ...ofNode(node.falseExpr, known)];
    case 'If':
      return [...ofBlock(node.body, known), ...ofBlock(node.alternate, known)];
    case 'For':
      return [...ofBlock(node.body, known), ...ofBlock(node.defaultBlock, known)];
    case 'Set':
    case 'Comment':
    case 'Macro':
    case 'Tick':
      return [''];
    default:
      return known(pathOf(node), rootOf(node)) ?? [UNKNOWN];
  }
}

function ofBlock(nodes: Node[] | undefined, known: KnownValues): string[] {
  let starts = [''];
  for (const node of nodes ?? []) {
    const ends = ofNode(node, known).slice(0, MAX_WORDINGS);
    starts = ends.flatMap((end) => starts.map((start) => start + end)).slice(0, MAX_WORDINGS);
  }
  return starts;
}

/** Each way that a template can come out, with `UNKNOWN` where a call fills in a value. */
export const wordingsOf = (template: string, known: KnownValues): string[] =>
  ofBlock(parseTemplate(template).program.body, known);
