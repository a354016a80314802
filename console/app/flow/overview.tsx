import { useState } from 'react';
import type { FlowDetail, OptionRow, PreparedFlow } from '../../api/types.js';
import { CallerView } from '../call/caller-view.js';
import { Graph } from '../graph/graph.js';
import { shortVersion } from '../ui/format.js';
import { Badge, Card, When } from '../ui/layout.js';
import { TableCard } from '../ui/table.js';
import { OptionTable } from './option-table.js';

const NO_PATH: string[] = [];

function Lint({ problems }: Pick<FlowDetail, 'problems'>) {
  return (
    <Card title="Lint">
      <ul className="stack padded">
        {problems.length === 0 && <li className="muted">No problems.</li>}
        {problems.map(({ severity, rule, message, file, line }) => (
          <li key={`${file} ${line} ${message}`}>
            <Badge tone={severity === 'error' ? 'bad' : 'warn'}>{rule}</Badge>{' '}
            <code className="muted">
              {file}:{line}
            </code>
            <p className="prose">{message}</p>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function Overview({ flow, prepared, source }: { flow: FlowDetail; prepared: PreparedFlow; source: string }) {
  const { plan } = flow;
  const [selected, setSelected] = useState(prepared.options[0]?.state);
  const [pointed, setPointed] = useState<OptionRow>();
  return (
    <>
      <div className="views two">
        <CallerView
          asking={plan.states[selected ?? '']}
          options={prepared.options}
          chosen={undefined}
          source={source}
          onPoint={setPointed}
        />
        <Graph plan={plan} path={NO_PATH} current={selected} pointed={pointed} onSelect={setSelected} />
      </div>
      <OptionTable options={prepared.options} source={source} />
      <div className="columns">
        <Lint problems={flow.problems} />
        <TableCard
          title="Rendered live"
          rows={prepared.live}
          idOf={({ state, template }) => `${state} ${template}`}
          columns={{ state: ({ state }) => state, sentence: ({ template }) => template }}
        />
        <TableCard
          title="Models"
          rows={prepared.models}
          idOf={({ state, role, model }) => `${state} ${role} ${model}`}
          columns={{ state: ({ state }) => state, role: ({ role }) => role, model: ({ model }) => model }}
        />
        <TableCard
          title="Releases"
          rows={flow.releases}
          idOf={({ number }) => number}
          columns={{
            when: ({ at }) => <When at={at} />,
            what: ({ action }) => action,
            version: ({ version, canary }) => <code>{shortVersion(canary?.version ?? version)}</code>,
          }}
        />
      </div>
    </>
  );
}
