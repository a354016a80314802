import { Phone } from 'lucide-react';
import { useEffect } from 'react';
import type { FlowDetail, PreparedFlow } from '../../api/types.js';
import { query, route, useApi } from '../api.js';
import { LinkButton } from '../ui/button.js';
import { Tabs, useFilters } from '../ui/filters.js';
import { count, shortVersion } from '../ui/format.js';
import { Page } from '../ui/layout.js';
import { Loaded } from '../ui/states.js';
import { FlowHealth, FlowNeeds } from './notices.js';
import { Overview } from './overview.js';
import { Simulation } from './simulation.js';

const VIEWS = { '': 'Overview', simulate: 'Simulate' };

export function FlowPage({ name }: { name: string }) {
  const source = route`/flows/${name}`;
  const { get, hrefWith } = useFilters();
  const simulating = get('tab') === 'simulate';
  const detail = useApi<FlowDetail>(source, { refreshInterval: 3000 });
  const flow = detail.data;
  const options = useApi<PreparedFlow>(flow ? `${source}/options` : null, { refreshInterval: 30_000 });
  const { mutate: refreshOptions } = options;
  useEffect(() => {
    if (flow?.version) void refreshOptions();
  }, [flow?.version, refreshOptions]);

  const lead = flow && (
    <>
      <FlowHealth flow={flow} /> <span>{count(flow.states, 'state')}</span>
      <span>
        {flow.source} {shortVersion(flow.version)}
      </span>
    </>
  );
  const actions = flow && (
    <>
      <Tabs
        label="Views of the flow"
        of={VIEWS}
        current={simulating ? 'simulate' : ''}
        hrefOf={(tab) => hrefWith({ tab })}
      />
      <LinkButton href={`/calls${query({ flow: name })}`} label="Its calls" />
      {flow.needs_caller && <LinkButton href={`/${query({ flow: name })}`} icon={Phone} label="Call it" />}
    </>
  );
  const View = simulating ? Simulation : Overview;
  return (
    <Page title={name} lead={lead} actions={actions}>
      {flow && <FlowNeeds flow={flow} />}
      <Loaded from={detail} what="the flow">
        {(loaded) => (
          <Loaded from={options} what="the options">
            {(prepared) => <View flow={loaded} prepared={prepared} source={source} />}
          </Loaded>
        )}
      </Loaded>
    </Page>
  );
}
