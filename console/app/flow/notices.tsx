import { Workflow } from 'lucide-react';
import type { FlowSummary } from '../../api/types.js';
import { count, percent, shortVersion } from '../ui/format.js';
import { Badge } from '../ui/layout.js';
import { Empty, Notice } from '../ui/states.js';

const errorsIn = ({ problems }: FlowSummary) => problems.filter(({ severity }) => severity === 'error');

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

export function FlowHealth({ flow }: { flow: FlowSummary }) {
  const errors = errorsIn(flow).length;
  const warnings = flow.problems.length - errors;
  return (
    <span className="row">
      {errors > 0 && <Badge tone="bad">{count(errors, 'error')}</Badge>}
      {warnings > 0 && <Badge tone="warn">{count(warnings, 'warning')}</Badge>}
      {flow.problems.length === 0 && <Badge tone="good">checked</Badge>}
      {flow.needs.length > 0 && <Badge tone="warn">needs a model</Badge>}
      {flow.canary && (
        <Badge tone="accent">
          {percent(flow.canary.share)} on {shortVersion(flow.canary.version)}
        </Badge>
      )}
    </span>
  );
}

export function NoFlows() {
  return (
    <Empty icon={Workflow} title="No flow is answering">
      Start one with <code>riff dev FLOW</code>, or publish one with <code>riff publish FLOW</code>. If you have,{' '}
      <code>riff check FLOW</code> says what is wrong with it.
    </Empty>
  );
}
