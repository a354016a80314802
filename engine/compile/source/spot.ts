import type { Place } from '../../plan/plan.js';
import { MAX_PROBLEMS } from '../limits.js';
import { nearest, type Problem, quote, suggest } from '../problem.js';
import type { Tree } from './tree.js';

/** Thrown to stop compiling at a limit. Its problem has been reported already. */
export class CompileAborted extends Error {}

/** Errors in a flow that a Playbook's own loader lets pass. */
const slips = new WeakSet<Problem>();

/** A position in a file: what is written there, and where to report on it. */
export class Spot {
  constructor(
    private readonly problems: Problem[],
    readonly file: string,
    readonly line = 1,
    readonly tree?: Tree,
    readonly path: readonly (string | number)[] = [],
  ) {}

  /** What is not written takes the line of what should hold it. */
  at(step: string | number): Spot {
    const { tree } = this;
    const item = tree?.kind === 'list' ? tree.items[Number(step)] : undefined;
    const child = tree?.kind === 'map' ? tree.entries.get(String(step)) : item;
    return new Spot(this.problems, this.file, child?.line ?? this.line, child, [...this.path, step]);
  }

  /** True even if the value was invalid, so that a bad value is not also called missing. */
  has(key: string): boolean {
    return this.tree?.kind === 'map' && this.tree.entries.has(key);
  }

  /** Reports a missing key, unless it is there misspelt, which has been reported as an unknown one. */
  needs(key: string, why = ''): void {
    const misspelt = (other: string) => other.length > 2 && nearest(other, [key]) === key && other[0] === key[0];
    if (!this.has(key) && !this.keys.some(misspelt)) this.error('missing-key', `${this.name} needs "${key}". ${why}`);
  }

  holding(tree: Tree): Spot {
    return new Spot(this.problems, this.file, this.line, tree, this.path);
  }

  onLine(line: number): Spot {
    return new Spot(this.problems, this.file, line, this.tree, this.path);
  }

  get keys(): string[] {
    return this.tree?.kind === 'map' ? [...this.tree.entries.keys()] : [];
  }

  get place(): Place {
    return { file: this.file, line: this.line };
  }

  /** Such as `states.menu.options`. */
  get name(): string {
    const steps = this.path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`));
    return steps.join('').slice(1) || 'The file';
  }

  error(rule: string, message: string): void {
    this.report('error', rule, message);
  }

  warn(rule: string, message: string): void {
    this.report('warning', rule, message);
  }

  undeclared(noun: string, name: string, known: Iterable<string>, otherwise: string, rule = 'undeclared-name'): void {
    this.error(rule, `There is no ${noun} ${quote(name)}. ${suggest(name, known, otherwise)}`);
  }

  /** YAML that is valid, or nearly, but probably does not say what its author meant. */
  slip(rule: string, message: string): void {
    this.error(rule, message);
    for (const problem of this.problems.slice(-1)) slips.add(problem);
  }

  /** Makes this file's slips warnings. */
  tolerateSlips(): void {
    for (const problem of this.problems)
      if (problem.file === this.file && slips.has(problem)) problem.severity = 'warning';
  }

  refuse(rule: string, message: string): never {
    this.problems.push({ severity: 'error', rule, message, ...this.place });
    throw new CompileAborted(message);
  }

  private report(severity: Problem['severity'], rule: string, message: string): void {
    if (this.problems.length < MAX_PROBLEMS) {
      this.problems.push({ severity, rule, message: message.trim(), ...this.place });
    } else if (severity === 'error') {
      this.refuse('limit', `Checking stopped after ${MAX_PROBLEMS} problems, at this one: ${message}`);
    }
  }
}
