import { readFileSync } from 'node:fs';
import type { WorkflowBundle } from '@temporalio/worker';
import { packagePath } from '../package-paths.js';

/** Every workflow, as bundled by the build, for a worker or a replay. */
export function workflowBundle({ encryptsFailures = false } = {}): WorkflowBundle {
  const code = readFileSync(packagePath('dist/workflow-bundle.js'), 'utf8');
  // The first line is the SDK's own, and adding a line would shift the source map.
  return { code: encryptsFailures ? code.replace('\n', '\nglobalThis.riffEncryptsFailures = true;') : code };
}
