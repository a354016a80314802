import { isTruthy, type Json, type JsonObject, valueAt } from '../json.js';
import type { Turn } from '../machine/turn.js';
import type { Expression, Template } from '../plan.js';
import { maskText, maskValues } from '../sealed.js';
import { type RenderOptions, renderText, TemplateError } from '../templates/render.js';
import { conversationOf } from './conversation.js';
import { parsePython } from './python.js';

/** An empty slot is undefined in a Playbook, where a flow has `none`. */
export const filled = (values: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== null));

export const printAsPython = (value: Json): string => {
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return value === null ? '' : typeof value === 'object' ? JSON.stringify(value) : String(value);
};

export function viewsOf({ plan, state: { slots, results } }: Turn): JsonObject {
  const views = Object.entries(plan.playbook?.views ?? {});
  return filled(
    Object.fromEntries(views.map(([name, view]) => [name, parsePython(view).run({ slots, results, env: null })])),
  );
}

/** A Playbook's template never fails a call: if it cannot be filled in, its plain words are used. */
export function renderPlaybookText(turn: Turn, template: Template, options: RenderOptions): string {
  const scope = {
    slots: filled(turn.state.slots),
    results: turn.state.results,
    get views() {
      return viewsOf(turn);
    },
  };
  try {
    return renderText(template, scope, options);
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    turn.emit({ type: 'warning', code: 'template_failed', message: maskText(error.message) });
    return template.replace(/\{[{%#].*?(?:[}%#]\}|$)/gs, '');
  }
}

/** Text for a model. It never holds a sealed value. */
export function renderForModel(turn: Turn, template: Template): string {
  const text = turn.plan.playbook ? renderPlaybookText(turn, template, { print: printAsPython }) : turn.words(template);
  return maskText(text).trim();
}

/** Tries a condition in the plan's own language, and records what it read. */
export function holds(turn: Turn, condition: Expression): boolean {
  const { playbook } = turn.plan;
  if (!playbook) return turn.guard(condition);
  const { env, pipelineOk } = conversationOf(turn);
  const scope = {
    slots: turn.state.slots,
    results: turn.state.results,
    env: { ...playbook.env, ...env },
    pipeline: { ok: pipelineOk === true, failed: pipelineOk === false },
  };
  const { run, paths } = parsePython(condition);
  const result = isTruthy(run(scope));
  const reads = paths.map((path) => [path.join('.'), maskValues(valueAt(scope, path) ?? null)]);
  turn.emit({ type: 'guard_evaluated', condition, result, reads: Object.fromEntries(reads) });
  return result;
}
