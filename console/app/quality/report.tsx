import { useState } from 'react';
import { Link } from 'wouter';
import type { QualityReport } from '../../api/types.js';
import { route } from '../api.js';
import { count, percent, shortVersion } from '../ui/format.js';
import { Card } from '../ui/layout.js';
import { Notice } from '../ui/states.js';
import { TableCard } from '../ui/table.js';
import { MEASURES, type MeasureName, measureColumns, namesOf, RATES, shown } from './measures.js';
import { Bars, DayPlot } from './plots.js';

const MAX_BARS = 10;
const MAX_STATES = 200;

interface PartProps {
  report: QualityReport;
  /** Names a state or a version, with its flow when there are several. */
  named(flow: string, name: string): string;
}

function Leaving({ report, named }: PartProps) {
  const bars = report.states
    .filter(({ left }) => left > 0)
    .slice(0, MAX_BARS)
    .map(({ flow, state, left, left_rate }) => ({
      id: `${flow} ${state}`,
      label: <code>{named(flow, state)}</code>,
      value: left,
      text: `${count(left, 'call')}, ${percent(left_rate ?? 0)}`,
    }));
  return (
    <Card title="Where callers leave" aside={<span className="muted small">Of the calls that reached each state</span>}>
      <Bars bars={bars} tone="warn" none="No caller left before the end." />
    </Card>
  );
}

function Unmatched({ report, named }: PartProps) {
  const bars = report.unmatched.slice(0, MAX_BARS).map(({ flow, state, text, calls, example_call }) => ({
    id: `${flow} ${state} ${text}`,
    label: (
      <Link href={route`/calls/${example_call}`} title={`Open a call in which “${text}” was said`}>
        “{text}” <code className="muted">{named(flow, state)}</code>
      </Link>
    ),
    value: calls,
    text: count(calls, 'call'),
  }));
  return (
    <Card title="Words that matched nothing">
      <Bars bars={bars} tone="warn" none="Everything that callers said was understood." />
    </Card>
  );
}

function States({ report, named }: PartProps) {
  return (
    <TableCard
      title="By state"
      rows={report.states.slice(0, MAX_STATES)}
      idOf={({ flow, state }) => `${flow} ${state}`}
      columns={{
        state: ({ flow, state }) => <code>{named(flow, state)}</code>,
        calls: ({ calls }) => calls.toLocaleString(),
        'left here': ({ left_rate }) => (left_rate ? percent(left_rate) : '–'),
        ...measureColumns(namesOf(RATES)),
      }}
    />
  );
}

export function Report({ report }: { report: QualityReport }) {
  const [name, setName] = useState<MeasureName>('completion_rate');
  const { total, versions, days } = report;
  const manyFlows = versions.some(({ flow }) => flow !== versions[0]?.flow);
  const named = (flow: string, part: string) => (manyFlows ? `${flow}: ${part}` : part);
  const measure = MEASURES[name];
  const versionBars = versions.slice(-MAX_BARS).map((row) => ({
    id: `${row.flow} ${row.version}`,
    label: <code>{named(row.flow, shortVersion(row.version))}</code>,
    value: row[name] ?? 0,
    text: name === 'calls' ? count(row.calls, 'call') : `${shown(measure, row[name])} in ${count(row.calls, 'call')}`,
  }));
  return (
    <>
      {total.simulated > 0 && (
        <Notice tone="info">
          {total.simulated === total.calls ? 'All' : total.simulated.toLocaleString()} of these calls were simulated,
          not made by people.
        </Notice>
      )}
      <fieldset className="tiles" aria-label="The measure to plot">
        {namesOf(MEASURES).map((tile) => (
          <button key={tile} type="button" aria-pressed={tile === name} onClick={() => setName(tile)}>
            <span>{MEASURES[tile].label}</span> <b>{shown(MEASURES[tile], total[tile])}</b>{' '}
            <small>{MEASURES[tile].meaning}</small>
          </button>
        ))}
      </fieldset>
      {total.tone && (
        <p className="muted">
          A model scored the tone of {count(total.tone.calls, 'call')} at {total.tone.mean.toFixed(1)} out of 10. Its
          scores for one and the same call spread by {total.tone.spread.toFixed(1)}.
        </p>
      )}
      <div className="columns">
        <Card title={`${measure.label}, by day`} aside={<span className="muted small">UTC</span>}>
          <DayPlot days={days} name={name} />
        </Card>
        <Card title={`${measure.label}, by version`}>
          <Bars bars={versionBars} none="" />
        </Card>
      </div>
      <div className="columns">
        <Leaving report={report} named={named} />
        <Unmatched report={report} named={named} />
      </div>
      <States report={report} named={named} />
    </>
  );
}
