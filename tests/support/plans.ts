import { compile } from '../../engine/compile/compile.js';
import { formatProblem } from '../../engine/compile/problem.js';
import type { Plan } from '../../engine/plan/plan.js';

/** Compiles `text` as `flow.yaml`, with `otherFiles` beside it. Tool modules and recordings are not looked for. */
export function compileText(text: string, otherFiles: Record<string, string> = {}, options = {}) {
  const files = new Map(Object.entries(otherFiles).map(([path, content]) => [path.replace(/^\.\//, ''), content]));
  files.set('flow.yaml', text);
  return compile({ file: 'flow.yaml', read: (path) => files.get(path), ...options });
}

export function planFrom(...args: Parameters<typeof compileText>): Plan {
  const { plan, problems } = compileText(...args);
  if (!plan) throw new Error(`The test's flow does not compile:\n${problems.map(formatProblem).join('\n')}`);
  return plan;
}
