import { ApplicationFailure } from '@temporalio/activity';
import { ModelError } from '../adapters/models/model-error.js';
import type { LanguageModels, Verdict } from '../adapters/models/types.js';
import type { VerdictRequest } from '../engine/call/models.js';

export function createVerdictActivities({ models }: { models: LanguageModels }) {
  return {
    /**
     * One request, given up at `deadlineAt`. A failure's message is the provider's own, its type names the kind of
     * error, and its one detail is the `ModelUse`.
     */
    async askModel(request: VerdictRequest, deadlineAt: number): Promise<Verdict> {
      const leftMs = Math.ceil(deadlineAt - Date.now());
      try {
        return await models.verdict(request, leftMs > 0 ? AbortSignal.timeout(leftMs) : AbortSignal.abort());
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        const { message, kind, retryable, use } = error;
        const nonRetryable = !retryable || kind === 'slow';
        throw ApplicationFailure.create({ message, type: kind, nonRetryable, details: [use] });
      }
    },
  };
}
