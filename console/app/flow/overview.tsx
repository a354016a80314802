import { useState } from 'react';
import type { FlowDetail, OptionRow, PreparedFlow } from '../../api/types.js';
import { CallerView } from '../call/caller-view.js';
import { Graph } from '../graph/graph.js';
import { shortVersion } from '../ui/format.js';
import { Badge, Card, Table, When } from '../ui/layout.js';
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

function Facts({ title, columns, rows }: { title: string; columns: string[]; rows: string[][] }) {
  if (rows.length === 0) return null;
  return (
    <Card title={title}>
      <Table columns={columns}>
        {rows.map((cells) => (
          <tr key={cells.join()}>
            {columns.map((column, index) => (
              <td key={column}>{cells[index]}</td>
            ))}
          </tr>
        ))}
      </Table>
    </Card>
  );
}

function Releases({ releases }: Pick<FlowDetail, 'releases'>) {
  if (releases.length === 0) return null;
  return (
    <Card title="Releases">
      <Table columns={['When', 'What', 'Version']}>
        {releases.map(({ number, at, action, version, canary }) => (
          <tr key={number}>
            <td>
              <When at={at} />
            </td>
            <td>{action}</td>
            <td>
              <code>{shortVersion(canary?.version ?? version)}</code>
            </td>
          </tr>
        ))}
      </Table>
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
        <Facts
          title="Rendered live"
          columns={['State', 'Sentence']}
          rows={prepared.live.map(({ state, template }) => [state, template])}
        />
        <Facts
          title="Models"
          columns={['State', 'Role', 'Model']}
          rows={prepared.models.map(({ state, role, model }) => [state, role, model])}
        />
        <Releases releases={flow.releases} />
      </div>
    </>
  );
}
