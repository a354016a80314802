import { Lightbulb } from 'lucide-react';
import { Link } from 'wouter';
import type { Candidate, CandidateList } from '../../api/types.js';
import { route, useApi } from '../api.js';
import { percent, words } from '../ui/format.js';
import { Badge, Page, Table } from '../ui/layout.js';
import { Empty, Loaded } from '../ui/states.js';
import { Gain, RestsOn, VerdictBadge } from './evidence.js';
import { QualityTabs } from './quality-tabs.js';

export function CandidateStatus({ candidate: { status, shadow, promotion } }: { candidate: Candidate }) {
  if (status === 'canary') return <Badge tone="accent">with {percent(promotion?.share ?? 0)} of callers</Badge>;
  return <Badge tone={status === 'promoted' ? 'good' : 'plain'}>{shadow ? 'simulation only' : words(status)}</Badge>;
}

function CandidateRow({ candidate }: { candidate: Candidate }) {
  const { id, title, flow, kind, evidence } = candidate;
  return (
    <tr>
      <td>
        <Link href={route`/quality/candidates/${id}`}>{title}</Link>
        <p className="muted small">
          {flow}, {kind}
        </p>
      </td>
      <td>
        <VerdictBadge verdict={evidence.verdict} />
      </td>
      <td>
        <Gain {...evidence} />
      </td>
      <td>
        <RestsOn evidence={evidence} />
      </td>
      <td>
        <CandidateStatus candidate={candidate} />
      </td>
    </tr>
  );
}

export function CandidatesPage() {
  const list = useApi<CandidateList>('/candidates');
  return (
    <Page
      title="Candidates"
      lead="Proposed changes, best first. None reaches a caller until a person says yes."
      actions={<QualityTabs current="candidates" />}
    >
      <div className="card candidates">
        <Loaded from={list} what="the candidates">
          {({ candidates }) =>
            candidates.length === 0 ? (
              <Empty icon={Lightbulb} title="No candidates yet">
                <code>riff dream FLOW</code> proposes changes from recorded calls, and tests each on other calls.
              </Empty>
            ) : (
              <Table columns={['Change', 'Verdict', 'Gain', 'Rests on', 'Status']}>
                {candidates.map((candidate) => (
                  <CandidateRow key={candidate.id} candidate={candidate} />
                ))}
              </Table>
            )
          }
        </Loaded>
      </div>
    </Page>
  );
}
