import { DefaultFailureConverter } from '@temporalio/common';

/** Built into the workflow bundle, which cannot read the environment: `workflowBundle` sets this flag. */
export const failureConverter = new DefaultFailureConverter({
  encodeCommonAttributes: 'riffEncryptsFailures' in globalThis,
});
