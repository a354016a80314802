import { ChartColumn } from 'lucide-react';
import { useState } from 'react';
import type { QualityReport } from '../../api/types.js';
import { query, useApi } from '../api.js';
import { Choice, Tabs, useFilters } from '../ui/filters.js';
import { shortVersion } from '../ui/format.js';
import { Page } from '../ui/layout.js';
import { Empty, Loaded } from '../ui/states.js';
import { Report } from './report.js';

const DAY_MS = 86_400_000;
const PERIODS = { '': 'Last 30 days', 1: 'Last 24 hours', 7: 'Last 7 days', 90: 'Last 90 days', all: 'All time' };
const KINDS = { '': 'Real and simulated', false: 'Real calls', true: 'Simulated calls' };
const VIEWS = { '/quality': 'Figures', '/quality/candidates': 'Candidates' };

export const QualityTabs = ({ current }: { current: keyof typeof VIEWS }) => (
  <Tabs label="Views of quality" of={VIEWS} current={current} hrefOf={(href) => href} />
);

export function QualityPage() {
  const { get, set } = useFilters();
  const [now] = useState(Date.now);
  const [flow, version, simulated, days] = [get('flow'), get('version'), get('simulated'), get('days')];
  const since = days === 'all' ? null : now - (Number(days) || 30) * DAY_MS;
  const options = { keepPreviousData: true, revalidateOnFocus: false };
  const report = useApi<QualityReport>(`/quality${query({ flow, version, simulated, since })}`, options);
  const known = useApi<QualityReport>(`/quality${query({ since })}`, options).data?.versions ?? [];
  const flows = Object.fromEntries(known.map((row) => [row.flow, row.flow]));
  const versions = Object.fromEntries(
    known.filter((row) => row.flow === flow).map((row) => [row.version, shortVersion(row.version)]),
  );
  return (
    <Page
      title="Quality"
      lead="How calls go, computed from what happened on them."
      actions={<QualityTabs current="/quality" />}
    >
      <div className="row">
        <Choice
          label="Flow"
          value={flow}
          of={{ '': 'Every flow', ...flows }}
          onChoose={(name) => set({ flow: name, version: null })}
        />
        {flow && (
          <Choice
            label="Version"
            value={version}
            of={{ '': 'Every version', ...versions }}
            onChoose={(id) => set({ version: id })}
          />
        )}
        <Choice label="Period" value={days} of={PERIODS} onChoose={(period) => set({ days: period })} />
        <Choice label="Kind of call" value={simulated} of={KINDS} onChoose={(kind) => set({ simulated: kind })} />
      </div>
      <Loaded from={report} what="the figures">
        {(figures) =>
          figures.total.calls > 0 ? (
            <Report report={figures} />
          ) : (
            <div className="card">
              <Empty icon={ChartColumn} title="No finished calls to measure">
                Make a call, or run <code>riff demo</code> to fill this page with simulated ones.
              </Empty>
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
