import { isTruthy, type Json, type JsonObject, valueAt } from '../../json.js';
import type { Expression, Template } from '../../plan/plan.js';
import { parsePython } from '../../python/parse.js';
import { maskText, maskValues } from '../../sealed.js';
import { type RenderOptions, renderText, TemplateError } from '../../templates/render.js';
import type { Transition } from '../transition.js';
import { conversationOf } from './conversation.js';

/** An empty slot is undefined in a Playbook, where a flow has `none`. */
export const filled = (values: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== null));

export const printAsPython = (value: Json): string => {
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return value === null ? '' : typeof value === 'object' ? JSON.stringify(value) : String(value);
};

export function viewsOf({ plan, state: { slots, results } }: Transition): JsonObject {
  const views = Object.entries(plan.playbook?.views ?? {});
  return filled(
    Object.fromEntries(views.map(([name, view]) => [name, parsePython(view).run({ slots, results, env: null })])),
  );
}

/** A Playbook's template never fails a call: if it cannot be filled in, its plain words are used. */
export function renderPlaybookText(transition: Transition, template: Template, options: RenderOptions): string {
  const scope = {
    slots: filled(transition.state.slots),
    results: transition.state.results,
    get views() {
      return viewsOf(transition);
    },
  };
  try {
    return renderText(template, scope, options);
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    transition.emit({ type: 'warning', code: 'template_failed', message: maskText(error.message) });
    return template.replace(/\{[{%#].*?(?:[}%#]\}|$)/gs, '');
  }
}

/** Text for a model. It never holds a sealed value. */
export function renderForModel(transition: Transition, template: Template): string {
  const text = transition.plan.playbook
    ? renderPlaybookText(transition, template, { print: printAsPython })
    : transition.words(template);
  return maskText(text).trim();
}

/** Tries a condition in the plan's own language, and records what it read. */
export function holds(transition: Transition, condition: Expression): boolean {
  const { playbook } = transition.plan;
  if (!playbook) return transition.guard(condition);
  const { env, pipelineOk } = conversationOf(transition);
  const scope = {
    slots: transition.state.slots,
    results: transition.state.results,
    env: { ...playbook.env, ...env },
    pipeline: { ok: pipelineOk === true, failed: pipelineOk === false },
  };
  const { run, paths } = parsePython(condition);
  const result = isTruthy(run(scope));
  const reads = paths.map((path) => [path.join('.'), maskValues(valueAt(scope, path) ?? null)]);
  transition.emit({ type: 'guard_evaluated', condition, result, reads: Object.fromEntries(reads) });
  return result;
}
