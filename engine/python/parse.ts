import { isTruthy, type Json, type JsonObject } from '../json.js';
import { COMPARISONS, FUNCTIONS, field, item, negative, PythonError } from './values.js';

type Run = (scope: JsonObject) => Json;

export interface PythonExpression {
  /** Why it can never run. */
  error?: string;
  /** Free names with their dotted members, such as `['slots', 'zip']`. */
  paths: string[][];
  run: Run;
}

/** The Playbook format's own limit. */
const MAX_CHARS = 4096;
const MAX_DEPTH = 40;
/** Far more than a process's live Playbooks hold; it only stops growth across many reloads. */
const MAX_CACHED = 20_000;
const TOKEN =
  /(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?:not\s+in|is\s+not)\b|[\p{L}_][\p{L}\p{N}_]*|[=!<>]=|\S/gsu;
const NAME = /^\p{L}/u;
const KEYWORDS = ['and', 'or', 'not', 'in', 'is', 'not in', 'is not', 'if', 'else', 'for', 'lambda'];
const CONSTANTS = new Map<string, Json>([
  ['True', true],
  ['False', false],
  ['None', null],
]);
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', '\\': '\\', "'": "'", '"': '"' };

/** Builds closures over plain data as it reads, so no text is ever run as code. */
class Parser {
  readonly paths: string[][] = [];
  private readonly tokens: string[];
  private at = 0;
  private depth = 0;

  constructor(source: string) {
    this.tokens = (source.match(TOKEN) ?? []).map((token) => (NAME.test(token) ? token.replace(/\s+/, ' ') : token));
  }

  whole(): Run {
    const run = this.or();
    return this.at < this.tokens.length ? this.unexpected() : run;
  }

  private or(): Run {
    return this.joined('or', true, () => this.joined('and', false, () => this.not()));
  }

  /** As in Python, the result is the operand that decided it. */
  private joined(word: string, stopsOn: boolean, operand: () => Run): Run {
    const operands = [operand()];
    while (this.take(word)) operands.push(operand());
    return (scope) => {
      let value: Json = null;
      for (const run of operands) {
        value = run(scope);
        if (isTruthy(value) === stopsOn) break;
      }
      return value;
    };
  }

  private not(): Run {
    if (!this.take('not')) return this.comparison();
    const operand = this.nested(() => this.not());
    return (scope) => !isTruthy(operand(scope));
  }

  private comparison(): Run {
    const first = this.unary();
    const chain: { holds(a: Json, b: Json): boolean; operand: Run }[] = [];
    for (let holds = COMPARISONS.get(this.next); holds; holds = COMPARISONS.get(this.next)) {
      this.at++;
      chain.push({ holds, operand: this.unary() });
    }
    if (chain.length === 0) return first;
    return (scope) => {
      let left = first(scope);
      return chain.every(({ holds, operand }) => {
        const before = left;
        left = operand(scope);
        return holds(before, left);
      });
    };
  }

  private unary(): Run {
    if (!this.take('-')) return this.postfix();
    const operand = this.nested(() => this.unary());
    return (scope) => negative(operand(scope));
  }

  private postfix(): Run {
    const pathsBefore = this.paths.length;
    const startsAtName = NAME.test(this.next) && this.tokens[this.at + 1] !== '(';
    const atom = this.atom();
    let path = startsAtName ? this.paths[pathsBefore] : undefined;
    const steps: ((owner: Json, scope: JsonObject) => Json)[] = [];
    for (;;) {
      if (this.take('.')) {
        const name = this.name();
        path?.push(name);
        steps.push((owner) => field(owner, name));
      } else if (this.take('[')) {
        const index = this.nested(() => this.or());
        this.expect(']');
        path = undefined;
        steps.push((owner, scope) => item(owner, index(scope)));
      } else return (scope) => steps.reduce((owner, step) => step(owner, scope), atom(scope));
    }
  }

  private atom(): Run {
    const token = this.next;
    if (this.take('[')) return listOf(this.items(']'));
    if (this.take('(')) {
      const items = this.items(')');
      const [only] = items;
      const isTuple = items.length !== 1 || this.tokens[this.at - 2] === ',';
      return only && !isTuple ? only : listOf(items);
    }
    const constant = constantOf(token);
    if (constant !== undefined) {
      this.at++;
      return () => constant;
    }
    if (KEYWORDS.includes(token)) this.unexpected();
    const name = this.name();
    if (this.take('(')) return this.call(name);
    this.paths.push([name]);
    return (scope) => field(Object.hasOwn(scope, name) ? scope : null, name);
  }

  private call(name: string): Run {
    const apply = FUNCTIONS.get(name);
    if (!apply)
      throw new PythonError(`there is no function "${name}"; the functions are ${[...FUNCTIONS.keys()].join(', ')}`);
    const args = listOf(this.items(')'));
    return (scope) => apply(args(scope));
  }

  private items(closer: string): Run[] {
    const items: Run[] = [];
    while (!this.take(closer)) {
      items.push(this.nested(() => this.or()));
      if (this.next !== closer) this.expect(',');
    }
    return items;
  }

  private nested(parse: () => Run): Run {
    if (++this.depth > MAX_DEPTH) throw new PythonError(`it is nested more than ${MAX_DEPTH} deep`);
    const run = parse();
    this.depth--;
    return run;
  }

  private get next(): string {
    return this.tokens[this.at] ?? '';
  }

  private name(): string {
    const name = this.next;
    if (!NAME.test(name)) this.unexpected();
    this.at++;
    return name;
  }

  private take(token: string): boolean {
    if (this.next !== token) return false;
    this.at++;
    return true;
  }

  private expect(token: string): void {
    if (!this.take(token)) this.unexpected();
  }

  private unexpected(): never {
    throw new PythonError(this.next === '' ? 'it ends too soon' : `"${this.next.slice(0, 40)}" is not allowed there`);
  }
}

const listOf = (items: Run[]) => (scope: JsonObject) => items.map((run) => run(scope));

function constantOf(token: string): Json | undefined {
  if (/^\.?\d/.test(token)) return Number(token);
  if (/^["']./s.test(token))
    return token.slice(1, -1).replace(/\\(.)/gs, (whole, char: string) => ESCAPES[char] ?? whole);
  return CONSTANTS.get(token);
}

function orNone(run: Run): Run {
  return (scope) => {
    try {
      return run(scope);
    } catch (error) {
      if (error instanceof PythonError) return null;
      throw error;
    }
  };
}

const cache = new Map<string, PythonExpression>();

/** The subset of Python that Playbooks use. Bad syntax, and any error while it runs, make its value None. */
export function parsePython(source: string): PythonExpression {
  let parsed = cache.get(source);
  if (parsed) return parsed;
  try {
    if (source.length > MAX_CHARS) throw new PythonError(`it is longer than ${MAX_CHARS} characters`);
    const parser = new Parser(source);
    parsed = { run: orNone(parser.whole()), paths: parser.paths };
  } catch (error) {
    if (!(error instanceof PythonError)) throw error;
    parsed = { error: error.message, paths: [], run: () => null };
  }
  if (cache.size >= MAX_CACHED) cache.clear();
  cache.set(source, parsed);
  return parsed;
}
