import { ApplicationFailure, defaultPayloadConverter } from '@temporalio/common';
import type { ActivityInterceptorsFactory } from '@temporalio/worker';
import { ORIGINAL_RUN_HEADER, RESET_REFUSED } from '../../workflows/names.js';

/** Refuses an activity that a reset has copied into a new run: the original run has had it done already. */
export const refuseAfterReset: ActivityInterceptorsFactory = ({ info }) => ({
  inbound: {
    async execute(input, next) {
      const header = input.headers[ORIGINAL_RUN_HEADER];
      if (header && defaultPayloadConverter.fromPayload(header) !== info.workflowExecution?.runId)
        throw ApplicationFailure.nonRetryable(RESET_REFUSED, 'Reset');
      return next(input);
    },
  },
});
