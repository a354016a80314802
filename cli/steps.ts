import { UsageError } from '../adapters/user-error.js';
import { parseStep, type Step, StepError } from '../simulator/steps.js';

export function parseSteps(written: string[]): Step[] {
  try {
    return written.map(parseStep);
  } catch (error) {
    throw error instanceof StepError ? new UsageError(error.message) : error;
  }
}
