import { Link } from 'wouter';
import type { FlowList, FlowSummary } from '../../api/types.js';
import { query, route, useApi } from '../api.js';
import { NoFlows } from '../phone/phone-page.js';
import { count, percent, shortVersion } from '../ui/format.js';
import { Badge, Page, Table } from '../ui/layout.js';
import { Loaded } from '../ui/states.js';
import { errorsIn } from './notices.js';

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

export function FlowsPage() {
  const list = useApi<FlowList>('/flows', { refreshInterval: 3000 });
  return (
    <Page title="Flows" lead="The versions that answer new calls.">
      <Loaded from={list} what="the flows">
        {({ flows }) => (
          <div className="card">
            {flows.length === 0 ? (
              <NoFlows />
            ) : (
              <Table columns={['Flow', 'Version', 'States', 'Health', 'Try it']}>
                {flows.map((flow) => (
                  <tr key={flow.name}>
                    <td>
                      <Link href={route`/flows/${flow.name}`}>
                        <strong>{flow.name}</strong>
                      </Link>
                    </td>
                    <td>
                      <code>{shortVersion(flow.version)}</code> <span className="muted">{flow.source}</span>
                    </td>
                    <td>{flow.states}</td>
                    <td>
                      <FlowHealth flow={flow} />
                    </td>
                    <td className="links">
                      {flow.needs_caller && <Link href={`/${query({ flow: flow.name })}`}>Call</Link>}
                      <Link href={route`/flows/${flow.name}?tab=simulate`}>Simulate</Link>
                    </td>
                  </tr>
                ))}
              </Table>
            )}
          </div>
        )}
      </Loaded>
    </Page>
  );
}
