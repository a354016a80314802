import { messageOf } from '../user-error.js';
import { ModelError } from './model-error.js';
import type { Probe } from './types.js';

/** A local model may have to be loaded from disk first. */
const PROBE_DEADLINE_MS = 20_000;

export async function runProbe(name: string, attempt: (signal: AbortSignal) => Promise<unknown>): Promise<Probe> {
  const startedAt = performance.now();
  try {
    await attempt(AbortSignal.timeout(PROBE_DEADLINE_MS));
    return { name, status: 'ok', detail: `Answered in ${Math.round(performance.now() - startedAt)} ms.` };
  } catch (error) {
    if (!(error instanceof ModelError)) return { name, status: 'failed', detail: messageOf(error) };
    if (error.kind === 'not_set_up') return { name, status: 'off', detail: error.message };
    return { name, status: 'failed', detail: error.message, fix: error.fix };
  }
}
