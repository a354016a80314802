import { hostProblem } from '../../tools/http-target.js';
import type { Spot } from '../source/spot.js';

/** What the url and headers of an HTTP tool see. `args` is the `with` of the state that uses it. */
export const TOOL_ROOTS = ['env', 'config', 'args', 'call', 'slots', 'results'];

export function checkToolAddress(url: string, spot: Spot): void {
  const problem = hostProblem(url);
  if (problem) spot.error('tool-host', problem);
}
