import { Environment, Interpreter } from '@huggingface/jinja';
import { canonicalJson, type Json, type JsonObject, mapStrings } from '../json.js';
import type { Expression, Template, ValueTemplates } from '../plan/plan.js';
import { FILTERS, FILTERS_OF_TEXT, type FilterCall, percentFormat, printPlain, TEXT_METHODS } from './filters.js';
import { filterName, isNode, type Node, parseExpression, parseTemplate, pathOf, TemplateError } from './syntax.js';

/** Only the names that a template uses are read, so a costly one can be a getter. */
export type Scope = Readonly<Record<string, unknown>>;

export interface RenderOptions {
  language?: string;
  timezone?: string;
  /** The currency of the money slot at a path, if it names one. */
  currencyAt?: (path: string[] | undefined) => string | undefined;
  /** Words each `{{ }}`. `path` is set when it is a plain name, such as `['slots', 'zip']`. */
  print?: (value: Json, path: string[] | undefined) => string;
  /** Applied to what each `{{ }}` prints, never to the author's own text. */
  escape?: (text: string, path: string[] | undefined) => string;
}

/** About 20 ms of work: templates run on event loops that other calls share. */
const MAX_STEPS = 100_000;
const MAX_RANGE = 1000;
export const MAX_TEXT_CHARS = 65_536;

interface Value {
  type: string;
  value: unknown;
}
interface Variables {
  set(name: string, value: unknown): Value;
}
// The library's declarations do not resolve under Node's module rules, so the little that Riff uses is typed here.
const Variables: new (parent?: Variables) => Variables = Environment;
const Base: new (variables: Variables) => { evaluate(node: Node | undefined, variables: Variables): Value } =
  Interpreter;

function range(first: number, second?: number, stride = 1): number[] {
  const [from, to] = second === undefined ? [0, first] : [first, second];
  const length = Math.max(0, Math.ceil((to - from) / stride));
  if (!(length <= MAX_RANGE)) throw new TemplateError(`range() may give at most ${MAX_RANGE} numbers`);
  return Array.from({ length }, (_, index) => from + index * stride);
}

const GLOBALS = new Variables();
const CONSTANTS = { true: true, false: false, none: null, True: true, False: false, None: null };
for (const entry of Object.entries({ ...CONSTANTS, range })) GLOBALS.set(...entry);

const toValue = (json: Json | undefined): Value => new Variables().set('value', json);

const NOTHING = toValue(null);
const UNDEFINED = toValue(undefined);
const asText = (value: Value): Value => toValue(printPlain(toJson(value)));
const isUndefined = ({ type }: Value) => type === 'UndefinedValue';
const isNothing = (value: Value) => isUndefined(value) || value.type === 'NullValue';
const evaluated = (value: Value): Node => ({ type: 'Evaluated', value });

function toJson({ value }: Value): Json {
  if (Array.isArray(value)) return value.map(toJson);
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [key, toJson(item)]));
  if (typeof value === 'number') return Number.isFinite(value) ? value : null;
  return typeof value === 'string' || typeof value === 'boolean' ? value : null;
}

const ORDERINGS = new Map<string, (a: string, b: string) => boolean>([
  ['<', (a, b) => a < b],
  ['<=', (a, b) => a <= b],
  ['>', (a, b) => a > b],
  ['>=', (a, b) => a >= b],
]);

const OWN_OPERATORS = new Set([...ORDERINGS.keys(), '==', '!=', 'in', 'not in', '~', '%']);

/** What the library refuses or misreads: ordering dates, equal lists, `%` on text, and `in` and `~` beside an empty slot. */
function operate(operator: string, left: Json, right: Json): Json | undefined {
  if (operator === '%') {
    return typeof left === 'string' ? percentFormat(left, Array.isArray(right) ? right : [right]) : undefined;
  }
  if (operator === '==' || operator === '!=') {
    const scalars = typeof left !== 'object' && typeof right !== 'object';
    return scalars ? undefined : (canonicalJson(left) === canonicalJson(right)) === (operator === '==');
  }
  if (typeof left === 'string' && typeof right === 'string') return ORDERINGS.get(operator)?.(left, right);
  if (left !== null && right !== null) return undefined;
  if (operator === '~') return printPlain(left) + printPlain(right);
  return operator.endsWith('in') ? (Array.isArray(right) && right.includes(null)) === (operator === 'in') : undefined;
}

class BoundedInterpreter extends Base {
  private steps = 0;

  constructor(
    variables: Variables,
    private readonly options: RenderOptions,
  ) {
    super(variables);
  }

  override evaluate(node: Node | undefined, variables: Variables): Value {
    if (++this.steps > MAX_STEPS)
      throw new TemplateError(`it takes more than ${MAX_STEPS} steps; do that work in a tool`);
    const result = (node && this.intercept(node, variables)) ?? super.evaluate(node, variables);
    const built = node?.type !== 'Identifier' && node?.type !== 'MemberExpression';
    const { value } = result;
    if (built && (typeof value === 'string' || Array.isArray(value)) && value.length > MAX_TEXT_CHARS) {
      throw new TemplateError(`it makes more than ${MAX_TEXT_CHARS} characters`);
    }
    return result;
  }

  private intercept(node: Node, variables: Variables): Value | undefined {
    const json = (child: Node | undefined) => toJson(this.evaluate(child, variables));
    const { print = printPlain, escape: protect } = this.options;
    switch (node.type) {
      case 'Evaluated':
        return node.value as Value;
      case 'Print': {
        const path = pathOf(node.operand);
        const text = print(json(node.operand), path);
        return toValue(protect ? protect(text, path) : text);
      }
      case 'Tick':
        return NOTHING;
      case 'FilterExpression':
        return this.filter(node, variables);
      // As in Jinja, what is undefined has no members and no items, rather than failing.
      case 'MemberExpression': {
        if (!node.computed) return undefined;
        const owner = this.evaluate(node.object, variables);
        if (isUndefined(owner)) return owner;
        const isSlice = node.property?.type === 'SliceExpression';
        const key = isSlice ? undefined : this.evaluate(node.property, variables);
        if (isNothing(owner) || (key && isNothing(key))) return UNDEFINED;
        // The keys of a map that came from JSON are all text.
        const property = key ? evaluated(owner.value instanceof Map ? asText(key) : key) : node.property;
        return super.evaluate({ ...node, object: evaluated(owner), property }, variables);
      }
      case 'CallExpression':
        return this.method(node, variables);
      case 'Items': {
        const items = this.evaluate(node.operand, variables);
        return isNothing(items) ? toValue([]) : items;
      }
      case 'BinaryExpression':
        return this.binary(node, variables);
      default:
        return undefined;
    }
  }

  private filter(node: Node, variables: Variables): Value {
    const name = filterName(node);
    const operand = this.evaluate(node.operand, variables);
    const own = FILTERS.get(name);
    if (own) {
      const currency = this.options.currencyAt?.(pathOf(node.operand));
      return toValue(own(toJson(operand), { ...this.callOf(node.filter?.args, variables), currency }));
    }
    const wantsText = FILTERS_OF_TEXT.has(name) || (isNothing(operand) && name !== 'tojson');
    return super.evaluate({ ...node, operand: evaluated(wantsText ? asText(operand) : operand) }, variables);
  }

  private callOf(written: Node[] = [], variables: Variables): FilterCall {
    const json = (child: unknown) => (isNode(child) ? toJson(this.evaluate(child, variables)) : null);
    return {
      args: written.filter(({ key }) => !key).map(json),
      keywords: Object.fromEntries(written.flatMap(({ key, value }) => (key ? [[key.value, json(value)]] : []))),
      language: this.options.language ?? 'en-US',
      timezone: this.options.timezone ?? 'UTC',
      apply: (other, item, args) => {
        const callee = { type: 'Identifier', value: other };
        const call = { type: 'CallExpression', callee, args: args.map((each) => evaluated(toValue(each))) };
        const filter = args.length > 0 ? call : callee;
        return json({ type: 'FilterExpression', filter, operand: evaluated(toValue(item)) });
      },
    };
  }

  private method(node: Node, variables: Variables): Value | undefined {
    const { callee, args = [] } = node;
    if (callee?.type !== 'MemberExpression' || callee.computed) return undefined;
    const name = String(callee.property?.value);
    const owner = this.evaluate(callee.object, variables);
    const own = typeof owner.value === 'string' && TEXT_METHODS.get(name);
    if (own) return toValue(own(toJson(owner), this.callOf(args, variables)));
    if (name === 'get' && owner.value instanceof Map) {
      const [key = NOTHING, otherwise = NOTHING] = args.map((each) => this.evaluate(each, variables));
      return owner.value.get(asText(key).value) ?? otherwise;
    }
    return super.evaluate({ ...node, callee: { ...callee, object: evaluated(owner) } }, variables);
  }

  private binary(node: Node, variables: Variables): Value | undefined {
    const operator = node.operator?.value ?? '';
    if (!OWN_OPERATORS.has(operator)) return undefined;
    // The parser reads `1 < n < 5` as `(1 < n) < 5`, which orders a truth value and so can mean only the chain.
    const chained = ORDERINGS.has(operator) && ORDERINGS.has(node.left?.operator?.value ?? '');
    if (chained && !toJson(this.evaluate(node.left, variables))) return toValue(false);
    const left = this.evaluate(chained ? node.left?.right : node.left, variables);
    const right = this.evaluate(node.right, variables);
    const result = operate(operator, toJson(left), toJson(right));
    if (result !== undefined) return toValue(result);
    return super.evaluate({ ...node, left: evaluated(left), right: evaluated(right) }, variables);
  }
}

export { TemplateError };

export const isTemplate = (text: string): boolean => /\{[{%#]/.test(text);

function run(source: string, parse: typeof parseTemplate, asText: boolean, scope: Scope, options: RenderOptions): Json {
  try {
    const parsed = parse(source);
    const variables = new Variables(GLOBALS);
    for (const root of new Set(parsed.paths.map(([name = '']) => name)))
      if (Object.hasOwn(scope, root)) variables.set(root, scope[root]);
    const node = asText ? parsed.program : (parsed.expression ?? parsed.program);
    return toJson(new BoundedInterpreter(variables, options).evaluate(node, variables));
  } catch (error) {
    const quoted = source.length > 80 ? `${source.slice(0, 80)}…` : source;
    throw new TemplateError(`"${quoted}" failed: ${error instanceof Error ? error.message : error}`);
  }
}

/** Whatever is missing is null. */
export const evaluate = (expression: Expression, scope: Scope, options: RenderOptions = {}): Json =>
  run(expression, parseExpression, false, scope, options);

export const renderText = (template: Template, scope: Scope, options: RenderOptions = {}): string =>
  isTemplate(template) ? String(run(template, parseTemplate, true, scope, options)) : template;

/** Text, unless the template is one `{{ expression }}`, which keeps its type. */
export const renderValue = (template: Template, scope: Scope, options: RenderOptions = {}): Json =>
  isTemplate(template) ? run(template, parseTemplate, false, scope, options) : template;

export function renderValues(templates: ValueTemplates, scope: Scope, options: RenderOptions = {}): JsonObject {
  const render = (template: string) => renderValue(template, scope, options);
  return Object.fromEntries(Object.entries(templates).map(([name, value]) => [name, mapStrings(value, render)]));
}
