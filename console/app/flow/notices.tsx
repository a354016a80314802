import type { FlowSummary } from '../../api/types.js';
import { Notice } from '../ui/states.js';

export const errorsIn = ({ problems }: FlowSummary) => problems.filter(({ severity }) => severity === 'error');

/** What someone should know before calling a flow. */
export function FlowNeeds({ flow }: { flow: FlowSummary }) {
  const [error] = errorsIn(flow);
  return (
    <>
      {error && (
        <Notice tone="bad">
          <strong>The last edit has errors, so the version before it is answering.</strong> {error.file}:{error.line}:{' '}
          {error.message}
        </Notice>
      )}
      {flow.needs.length > 0 && (
        <Notice tone="warn">
          <strong>This flow uses a model that is not set up.</strong> {flow.needs.join(' ')} Until then it speaks its
          fixed lines, and does only what needs no model.
        </Notice>
      )}
    </>
  );
}
