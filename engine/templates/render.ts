import { type Json, type JsonObject, mapStrings } from '../json.js';
import type { Expression, Template, ValueTemplates } from '../plan/plan.js';
import { interpret, type RenderOptions, type Scope } from './interpreter.js';
import { parseExpression, parseTemplate, TemplateError } from './syntax.js';

export type { RenderOptions, Scope };
export { TemplateError };

export const isTemplate = (text: string): boolean => /\{[{%#]/.test(text);

function naming<T>(source: string, run: () => T): T {
  try {
    return run();
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    throw new TemplateError(`"${source.length > 80 ? `${source.slice(0, 80)}…` : source}" failed: ${error.message}`);
  }
}

/** Whatever is missing is null. */
export function evaluate(expression: Expression, scope: Scope, options: RenderOptions = {}): Json {
  return naming(expression, () => {
    const parsed = parseExpression(expression);
    return interpret(parsed, parsed.expression, scope, options);
  });
}

export function renderText(template: Template, scope: Scope, options: RenderOptions = {}): string {
  if (!isTemplate(template)) return template;
  return naming(template, () => {
    const parsed = parseTemplate(template);
    return String(interpret(parsed, parsed.program, scope, options));
  });
}

/** Text, unless the template is one `{{ expression }}`, which keeps its type. */
export function renderValue(template: Template, scope: Scope, options: RenderOptions = {}): Json {
  if (!isTemplate(template)) return template;
  return naming(template, () => {
    const parsed = parseTemplate(template);
    return interpret(parsed, parsed.expression ?? parsed.program, scope, options);
  });
}

export function renderValues(templates: ValueTemplates, scope: Scope, options: RenderOptions = {}): JsonObject {
  const render = (template: string) => renderValue(template, scope, options);
  return Object.fromEntries(Object.entries(templates).map(([name, value]) => [name, mapStrings(value, render)]));
}
