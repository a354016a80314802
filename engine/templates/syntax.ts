import { parse, tokenize } from '@huggingface/jinja';

export class TemplateError extends Error {
  override name = 'TemplateError';
}

/** The parts of the library's syntax tree that Riff looks at. `Print` (around each `{{ }}`) and `Items` are ours. */
export interface Node extends Partial<Record<Operand | Name | Branch, Node>>, Partial<Record<Block | 'args', Node[]>> {
  type: string;
  value?: unknown;
  computed?: boolean;
  operator?: { value: string };
}
type Operand = 'operand' | 'left' | 'right' | 'object' | 'property' | 'iterable' | 'callee' | 'filter';
type Name = 'name' | 'key' | 'loopvar' | 'assignee';
type Branch = 'test' | 'trueExpr' | 'falseExpr';
type Block = 'body' | 'alternate' | 'defaultBlock';

export interface Parsed {
  program: Node;
  /** Free names with their fixed members, such as `['slots', 'zip']`. */
  paths: string[][];
  filters: string[];
  tests: string[];
  /** Set when the whole template is one `{{ expression }}`. */
  expression?: Node;
}

const STATEMENTS = /^(?:StringLiteral|If|For|Set|Comment|Macro|CallStatement|FilterStatement|Break|Continue)$/;
const PROVIDED = ['true', 'false', 'none', 'True', 'False', 'None', 'range', 'namespace', 'loop', 'caller'];
/** Far more than a process's live flows hold; it only stops growth across many reloads. */
const MAX_CACHED = 20_000;

export const isNode = (value: unknown): value is Node => typeof value === 'object' && value !== null && 'type' in value;

/** The path of `a.b['c']`, or undefined if it does not start at a name or has a computed part. */
export function pathOf(node: Node | undefined): string[] | undefined {
  if (node?.type === 'Identifier') return [String(node.value)];
  if (node?.type !== 'MemberExpression' || !node.property) return undefined;
  if (node.computed && node.property.type !== 'StringLiteral') return undefined;
  const parent = pathOf(node.object);
  return parent && [...parent, String(node.property.value)];
}

export const filterName = ({ filter }: Node): string => String((filter?.callee ?? filter)?.value);

const namesIn = (node: Node | undefined): string[] =>
  Array.isArray(node?.value) ? node.value.flatMap(namesIn) : node?.type === 'Identifier' ? [String(node.value)] : [];

/** The children that are evaluated, leaving out those that only name a member, filter, test or argument. */
function childrenOf(node: Node): unknown[] {
  switch (node.type) {
    case 'MemberExpression':
      return node.computed ? [node.object, node.property] : [node.object];
    case 'FilterExpression':
    case 'FilterStatement':
      return [node.operand, node.body, node.filter?.args];
    case 'TestExpression':
      return [node.operand];
    case 'KeywordArgumentExpression':
      return [node.value];
    case 'CallExpression':
      return [node.callee?.object ?? node.callee, node.args];
    default:
      return Object.entries(node).flatMap(([key, child]) => (key === 'operator' ? [] : [child]));
  }
}

function survey(program: Node): Parsed {
  const parsed: Parsed = { program, paths: [], filters: [], tests: [] };
  const bound = new Set(PROVIDED);
  const visit = (item: unknown): void => {
    if (Array.isArray(item) || item instanceof Map) {
      for (const child of item) visit(child);
      return;
    }
    if (!isNode(item)) return;
    const path = pathOf(item);
    if (path) return void parsed.paths.push(path);
    if (item.filter) parsed.filters.push(filterName(item));
    if (item.type === 'TestExpression') parsed.tests.push(String(item.test?.value));
    const declared = item.type === 'Macro' ? [item.name, ...(item.args ?? [])] : [item.loopvar, item.assignee];
    for (const name of declared.flatMap(namesIn)) bound.add(name);
    visit(childrenOf(item));
    for (const block of ['body', 'alternate', 'defaultBlock'] as const) {
      item[block] &&= item[block].map((node) => (STATEMENTS.test(node.type) ? node : { type: 'Print', operand: node }));
    }
    // A body of plain text evaluates nothing, so each round needs something to count.
    if (item.type === 'For') item.body?.unshift({ type: 'Tick' });
    if (item.iterable && item.iterable.type !== 'SelectExpression')
      item.iterable = { type: 'Items', operand: item.iterable };
  };
  visit(program);
  parsed.paths = parsed.paths.filter(([root = '']) => !bound.has(root));
  return parsed;
}

/** A line of only block tags leaves no blank line. After words, the line break stays, or two words would run together. */
const keepingLineBreaks = (source: string): string =>
  source
    .split('\n')
    .map((line, index, { length }) =>
      index < length - 1 && /[%#]\}$/.test(line) && line.replace(/\{[%#].*?[%#]\}/g, '').trim() ? `${line}\n` : line,
    )
    .join('\n');

/** The filter that stands for a test with an argument, which the library cannot parse. */
export const TEST_FILTER = 'passes';
type Token = { type: string; value: string };

/** Rewrites `x is not divisibleby(3)` as `x | passes(false, 'divisibleby', 3)`, which binds just as tightly. */
function withTestsAsFilters(tokens: Token[]): Token[] {
  const rewritten: Token[] = [];
  for (const token of tokens) {
    const negated = rewritten.at(-2)?.value === 'not';
    const test = rewritten.slice(negated ? -3 : -2);
    const isTest = test[0]?.value === 'is' && test.every(({ type }) => type === 'Identifier');
    const opens = token.type === 'OpenParen';
    if (!isTest || !(opens || token.type.endsWith('Literal'))) {
      rewritten.push(token);
      continue;
    }
    const call: Token[] = tokenize(`{{ | ${TEST_FILTER}(${!negated}, '${test.at(-1)?.value}', ) }}`).slice(1, -1);
    const closer = call.splice(-1);
    rewritten.splice(-test.length, test.length, ...call, ...(opens ? [] : [token, ...closer]));
  }
  return rewritten;
}

const cache = new Map<string, Parsed>();

export function parseTemplate(source: string): Parsed {
  let parsed = cache.get(source);
  if (parsed) return parsed;
  try {
    parsed = survey(
      parse(withTestsAsFilters(tokenize(keepingLineBreaks(source), { lstrip_blocks: true, trim_blocks: true }))),
    );
  } catch (error) {
    // The parser reads past the last token of an unfinished template, which surfaces as a TypeError.
    const unfinished = error instanceof TypeError || !(error instanceof Error);
    throw new TemplateError(unfinished ? 'it ends too soon: a brace or block is not closed' : error.message);
  }
  const [only, ...rest] = parsed.program.body ?? [];
  if (only && rest.length === 0 && source.startsWith('{{') && ['Print', 'StringLiteral'].includes(only.type)) {
    parsed.expression = only.operand ?? only;
  }
  if (cache.size >= MAX_CACHED) cache.clear();
  cache.set(source, parsed);
  return parsed;
}

export function parseExpression(source: string): Parsed {
  const parsed = parseTemplate(`{{ ${source} }}`);
  if (!parsed.expression) throw new TemplateError('it must be one expression, written without braces');
  return parsed;
}
