import { readFileSync } from 'node:fs';
import type { WorkflowBundle } from '@temporalio/worker';
import { packagePath } from '../package-paths.js';

/** Every workflow, as bundled by the build, for a worker or a replay. */
export function workflowBundle({ encryptsFailures = false } = {}): WorkflowBundle {
  const code = readFileSync(packagePath('dist/workflow-bundle.js'), 'utf8');
  // On the first line, so that the source map still holds.
  return { code: encryptsFailures ? `globalThis.riffEncryptsFailures = true;${code}` : code };
}
