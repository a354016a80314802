import { isJsonObject, type Json } from '../json.js';
import type { Prompt, Route, ValueTemplates } from '../plan/plan.js';
import { inspectExpression, inspectTemplate, TEMPLATE_ROOTS } from '../templates/inspect.js';
import { isTemplate } from '../templates/render.js';
import { parseDuration } from '../time/duration.js';
import { type Draft, NOWHERE, type Project } from './draft.js';
import { isAbsolutePath, resolvePath } from './paths.js';
import { nearest, quote, suggest } from './problem.js';
import type { commonSchema, flowSchema, promptSchema, routeSchema, routesSchema } from './schema.js';
import { declareSlot } from './slots.js';
import type { Read } from './source/read.js';
import type { Spot } from './source/spot.js';
import { checkCutByComment } from './source/traps.js';
import { mapExpressions, mapReferences } from './template-text.js';

export type FlowFile = Read<typeof flowSchema>;

/** How a subflow's file joins the flow around it. */
export interface Inlining {
  parent: Scope;
  /** The subflow state's full name. */
  name: string;
  state: Read<typeof commonSchema>;
  exits: Map<string, Route[]>;
  /** Filled as its End states are met. */
  outcomes: Set<string>;
}

interface TemplateUse {
  /** Default: the roots that every template in a state sees. */
  roots?: readonly string[];
  validates?: string;
  spoken?: boolean;
}

export const withNames = (...extra: string[]): TemplateUse => ({ roots: [...TEMPLATE_ROOTS, ...extra] });
export const milliseconds = (text: string | undefined): number | undefined =>
  text === undefined ? undefined : parseDuration(text);

const PER_STATE_ROOTS = ['results', 'errors', 'visits'];

/** One file's part in a plan: it turns the names, paths and templates written there into the plan's own. */
export class Scope {
  /** From a name in this file to the name in the plan. */
  readonly tools: Map<string, string>;
  readonly interrupts: Map<string, string>;

  constructor(
    readonly project: Project,
    readonly draft: Draft,
    readonly flow: FlowFile,
    readonly inlining?: Inlining,
  ) {
    this.tools = new Map(inlining?.parent.tools);
    this.interrupts = new Map(inlining?.parent.interrupts);
  }

  fullName(state: string): string {
    return this.inlining ? `${this.inlining.name}.${state}` : state;
  }

  /** A misspelt name gives the nearest state, so that one slip does not make others look unreachable. */
  target(name: string | undefined, spot: Spot): string {
    const { states } = this.flow;
    if (name === undefined || !states) return NOWHERE;
    if (states.has(name)) return this.fullName(name);
    const fix = suggest(name, states.keys(), 'Or add it under "states".');
    spot.error('unknown-target', `${spot.name} goes to ${quote(name)}, and there is no such state. ${fix}`);
    const near = nearest(name, states.keys());
    return near === undefined ? NOWHERE : this.fullName(near);
  }

  path(reference: string, spot: Spot): string {
    if (isAbsolutePath(reference) || isTemplate(reference)) {
      spot.error('invalid-value', `${spot.name} must be a fixed path relative to this file, such as ./name.`);
    }
    return resolvePath(spot.file, reference);
  }

  routes(routes: Read<typeof routesSchema> | undefined, spot: Spot): Route[] {
    if (!Array.isArray(routes)) return [{ to: this.target(routes, spot) }];
    if (routes.length === 0) {
      if (spot.tree?.kind === 'list' && spot.tree.items.length === 0) {
        spot.error('no-default-route', `${spot.name} is an empty list. Name a state.`);
      }
      return [{ to: NOWHERE }];
    }
    for (const [index, { $ }] of routes.entries()) {
      if (index === routes.length - 1 && $.has('if')) {
        $.error(
          'no-default-route',
          `The last route of ${spot.name} has an "if", so none may apply. Add "- to: STATE".`,
        );
      } else if (index < routes.length - 1 && !$.has('if') && !$.has('judge')) {
        $.error('dead-route', `${$.name} has no "if", so the routes after it are never tried. Move it to the end.`);
      }
    }
    return routes.map((route) => this.route(route));
  }

  optionalRoutes(routes: Read<typeof routesSchema> | undefined, spot: Spot): Route[] | undefined {
    return spot.tree && this.routes(routes, spot);
  }

  route({ $, if: condition, to, set, clear }: Read<typeof routeSchema>): Route {
    for (const slot of set?.keys() ?? []) declareSlot(this.draft, slot, {}, $.at('set').at(slot));
    for (const [index, slot] of clear?.entries() ?? [])
      this.draft.cleared.push({ slot, spot: $.at('clear').at(index) });
    return {
      if: condition && this.expression(condition, $.at('if')),
      to: this.target(to, $.at('to')),
      set: set && this.values(set, $.at('set')),
      clear,
    };
  }

  prompt(prompt: Read<typeof promptSchema> | undefined, spot: Spot, use?: TemplateUse): Prompt {
    if (typeof prompt !== 'object') return { text: this.speech(prompt ?? '', spot, use) };
    const file = prompt.file && this.path(prompt.file, spot.at('file'));
    if (file) this.draft.recordings.push({ file, place: spot.at('file').place });
    return { text: this.speech(prompt.text ?? '', spot.at('text'), use), file };
  }

  /** A template that is said aloud. */
  speech(source: string, spot: Spot, use?: TemplateUse): string {
    checkCutByComment(spot);
    const halfBraced = /(?<!\{)\{ *(?:slots|results|content|call|item)\.[\w.]+ *\}/.exec(source)?.[0];
    if (halfBraced) spot.warn('template-syntax', `${quote(halfBraced)} would be read aloud. Write {${halfBraced}}.`);
    return this.template(source.trim(), spot, { ...use, spoken: true });
  }

  template(source: string, spot: Spot, use?: TemplateUse): string {
    if (!isTemplate(source)) return source;
    const qualified = this.inlining ? mapExpressions(source, (expression) => this.qualify(expression)) : source;
    return this.inspect(qualified, false, spot, use);
  }

  /** Braces around a whole condition are a common slip with only one meaning, so they are taken off. */
  expression(source: string, spot: Spot, use?: TemplateUse): string {
    const bare = /^\{\{((?:(?!\}\}).)*)\}\}$/s.exec(source.trim())?.[1] ?? source;
    return this.inspect(this.qualify(bare.trim()), true, spot, use);
  }

  values(values: Map<string, Json | undefined> | undefined, spot: Spot, use?: TemplateUse): ValueTemplates {
    const convert = (value: Json, at: Spot): Json => {
      if (typeof value === 'string') return this.template(value, at, use);
      if (Array.isArray(value)) return value.map((item, index) => convert(item, at.at(index)));
      return isJsonObject(value) ? this.values(new Map(Object.entries(value)), at, use) : value;
    };
    return Object.fromEntries([...(values ?? [])].map(([key, value]) => [key, convert(value ?? null, spot.at(key))]));
  }

  private inspect(source: string, isCondition: boolean, spot: Spot, use: TemplateUse = {}): string {
    const { error, paths } = isCondition ? inspectExpression(source) : inspectTemplate(source);
    if (error === undefined) {
      this.draft.names.push({ spot, source, isCondition, paths, roots: TEMPLATE_ROOTS, ...use });
      return source;
    }
    const fix =
      /&&|\|\||===|!(?!=)|[^=!<>]=(?!=)/.test(source) && isCondition
        ? 'Conditions use and, or, not and ==.'
        : 'Check its braces, brackets and quotes.';
    spot.error('template-syntax', `${spot.name} is not valid Jinja: ${error.replace(/\.$/, '')}. ${fix}`);
    return source;
  }

  /** In a subflow, `results.lookup` means the subflow's own state, which the plan calls `verify.lookup`. */
  private qualify(expression: string): string {
    if (!this.inlining) return expression;
    return mapReferences(expression, (root, state) => {
      const owner = PER_STATE_ROOTS.includes(root) ? this.owning(state) : undefined;
      return owner?.inlining && `${root}[${JSON.stringify(owner.fullName(state))}]`;
    });
  }

  private owning(state: string): Scope | undefined {
    return this.flow.states?.has(state.replace(/\..*/, '')) ? this : this.inlining?.parent.owning(state);
  }
}
