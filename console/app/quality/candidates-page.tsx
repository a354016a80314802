import { Lightbulb } from 'lucide-react';
import { Link } from 'wouter';
import type { Candidate, CandidateList } from '../../api/types.js';
import { route, useApi } from '../api.js';
import { percent, words } from '../ui/format.js';
import { Badge, Page } from '../ui/layout.js';
import { Empty, Loaded } from '../ui/states.js';
import { type Columns, Table } from '../ui/table.js';
import { Gain, RestsOn, VerdictBadge } from './evidence.js';
import { QualityTabs } from './quality-page.js';

export function CandidateStatus({ candidate: { status, shadow, promotion } }: { candidate: Candidate }) {
  if (status === 'canary') return <Badge tone="accent">with {percent(promotion?.share ?? 0)} of callers</Badge>;
  return <Badge tone={status === 'promoted' ? 'good' : 'plain'}>{shadow ? 'simulation only' : words(status)}</Badge>;
}

const COLUMNS: Columns<Candidate> = {
  change: ({ id, title, flow, kind }) => (
    <>
      <Link href={route`/quality/candidates/${id}`}>{title}</Link>
      <p className="muted small">{`${flow}, ${kind}`}</p>
    </>
  ),
  verdict: ({ evidence }) => <VerdictBadge verdict={evidence.verdict} />,
  gain: ({ evidence }) => <Gain {...evidence} />,
  'rests on': ({ evidence }) => <RestsOn evidence={evidence} />,
  status: (candidate) => <CandidateStatus candidate={candidate} />,
};

const NONE = (
  <Empty icon={Lightbulb} title="No candidates yet">
    <code>riff dream FLOW</code> proposes changes from recorded calls, and tests each on other calls.
  </Empty>
);

export function CandidatesPage() {
  const list = useApi<CandidateList>('/candidates');
  return (
    <Page
      title="Candidates"
      lead="Proposed changes, best first. None reaches a caller until a person says yes."
      actions={<QualityTabs current="/quality/candidates" />}
    >
      <div className="card candidates">
        <Loaded from={list} what="the candidates">
          {({ candidates }) => <Table rows={candidates} idOf={({ id }) => id} columns={COLUMNS} none={NONE} />}
        </Loaded>
      </div>
    </Page>
  );
}
