import { Environment, Interpreter } from '@huggingface/jinja';
import type { Json } from '../json.js';
import { FILTERS } from './filters.js';
import type { FilterCall } from './list-filters.js';
import { filterName, isNode, type Node, type Parsed, pathOf, TemplateError } from './syntax.js';

/** Only the names that a template uses are read, so a costly one can be a getter. */
export type Scope = Readonly<Record<string, unknown>>;

export interface RenderOptions {
  language?: string;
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
for (const entry of Object.entries({
  true: true,
  false: false,
  none: null,
  True: true,
  False: false,
  None: null,
  range,
})) {
  GLOBALS.set(...entry);
}

const toValue = (json: Json | undefined): Value => new Variables().set('value', json);

const NOTHING = toValue(null);
const isUndefined = ({ type }: Value) => type === 'UndefinedValue';
const evaluated = (value: Value): Node => ({ type: 'Evaluated', value });

function toJson({ value }: Value): Json {
  if (Array.isArray(value)) return value.map(toJson);
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [key, toJson(item)]));
  if (typeof value === 'number') return Number.isFinite(value) ? value : null;
  return typeof value === 'string' || typeof value === 'boolean' ? value : null;
}

const isValue = (value: unknown): value is Value => typeof value === 'object' && value !== null && 'type' in value;

const printPlain = (value: Json): string =>
  value === null ? '' : typeof value === 'object' ? JSON.stringify(value) : String(value);

const ORDERINGS = new Map<string, (a: string, b: string) => boolean>([
  ['<', (a, b) => a < b],
  ['<=', (a, b) => a <= b],
  ['>', (a, b) => a > b],
  ['>=', (a, b) => a >= b],
]);

/** What the library refuses and flows need: ordering dates and times, and `in` and `~` beside an empty slot. */
function operate(operator: string, left: Json, right: Json): Json | undefined {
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
    if (++this.steps > MAX_STEPS) throw new TemplateError(`it takes more than ${MAX_STEPS} steps`);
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
        return isValue(node.value) ? node.value : undefined;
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
        return isUndefined(owner) ? owner : super.evaluate({ ...node, object: evaluated(owner) }, variables);
      }
      case 'Items': {
        const items = this.evaluate(node.operand, variables);
        return isUndefined(items) ? toValue([]) : items;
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
    if (!own) {
      const blank = isUndefined(operand) && name !== 'tojson';
      return super.evaluate({ ...node, operand: evaluated(blank ? toValue('') : operand) }, variables);
    }
    const json = (child: unknown) => (isNode(child) ? toJson(this.evaluate(child, variables)) : null);
    const written = node.filter?.args ?? [];
    const call: FilterCall = {
      args: written.filter(({ key }) => !key).map(json),
      keywords: Object.fromEntries(written.flatMap(({ key, value }) => (key ? [[key.value, json(value)]] : []))),
      language: this.options.language ?? 'en-US',
      apply: (other, item) =>
        json({
          type: 'FilterExpression',
          filter: { type: 'Identifier', value: other },
          operand: evaluated(toValue(item)),
        }),
    };
    return toValue(own(toJson(operand), call));
  }

  private binary(node: Node, variables: Variables): Value | undefined {
    const operator = node.operator?.value ?? '';
    if (!ORDERINGS.has(operator) && !['in', 'not in', '~'].includes(operator)) return undefined;
    const [left, right] = [this.evaluate(node.left, variables), this.evaluate(node.right, variables)];
    const result = operate(operator, toJson(left), toJson(right));
    if (result !== undefined) return toValue(result);
    return super.evaluate({ ...node, left: evaluated(left), right: evaluated(right) }, variables);
  }
}

/** The value of `node`, a part of `parsed`. */
export function interpret(parsed: Parsed, node: Node | undefined, scope: Scope, options: RenderOptions): Json {
  const variables = new Variables(GLOBALS);
  try {
    for (const root of new Set(parsed.paths.map(([name = '']) => name))) {
      if (Object.hasOwn(scope, root)) variables.set(root, scope[root]);
    }
    return toJson(new BoundedInterpreter(variables, options).evaluate(node, variables));
  } catch (error) {
    throw new TemplateError(error instanceof Error ? error.message : String(error));
  }
}
