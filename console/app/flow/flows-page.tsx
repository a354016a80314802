import { Link } from 'wouter';
import type { FlowList, FlowSummary } from '../../api/types.js';
import { query, route, useApi } from '../api.js';
import { shortVersion } from '../ui/format.js';
import { Page } from '../ui/layout.js';
import { Loaded } from '../ui/states.js';
import { type Columns, Table } from '../ui/table.js';
import { FlowHealth, NoFlows } from './notices.js';

const COLUMNS: Columns<FlowSummary> = {
  flow: ({ name }) => (
    <Link href={route`/flows/${name}`}>
      <strong>{name}</strong>
    </Link>
  ),
  version: ({ version, source }) => (
    <>
      <code>{shortVersion(version)}</code> <span className="muted">{source}</span>
    </>
  ),
  states: ({ states }) => states,
  health: (flow) => <FlowHealth flow={flow} />,
  'try it': ({ name, needs_caller }) => (
    <>
      {needs_caller && <Link href={`/${query({ flow: name })}`}>Call</Link>}
      <Link href={route`/flows/${name}?tab=simulate`}>Simulate</Link>
    </>
  ),
};

export function FlowsPage() {
  const list = useApi<FlowList>('/flows', { refreshInterval: 3000 });
  return (
    <Page title="Flows" lead="The versions that answer new calls.">
      <Loaded from={list} what="the flows">
        {({ flows }) => (
          <div className="card">
            <Table
              rows={flows}
              idOf={({ name }) => name}
              columns={COLUMNS}
              cellClasses={{ 'try it': 'links' }}
              none={<NoFlows />}
            />
          </div>
        )}
      </Loaded>
    </Page>
  );
}
