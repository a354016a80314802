import { Link } from 'wouter';
import type { Review } from '../../api/types.js';
import { post, route, useApi } from '../api.js';
import { useIsOperator } from '../shell/session.js';
import { shortVersion, words } from '../ui/format.js';
import { DialogButton, type Option, SelectField } from '../ui/forms.js';
import { Card, Page } from '../ui/layout.js';
import { Loaded, Notice } from '../ui/states.js';
import { CandidateStatus } from './candidates-page.js';
import { Canary, Evidence } from './evidence.js';

const SHARES = ['', '5', '10', '25', '50'].map(
  (share): Option => [share, share ? `${share}% of callers first` : 'Every caller'],
);

function toneOf(line: string): string | undefined {
  if (/^(\+\+\+ |--- |@@|===|Index: )/.test(line)) return 'plain';
  return line.startsWith('+') ? 'good' : line.startsWith('-') ? 'bad' : undefined;
}

function Diff({ diff }: { diff: string }) {
  return (
    <pre className="diff">
      {diff.split('\n').map((line, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: lines repeat, and never move.
        <span key={index} className={toneOf(line)}>
          {line}
          {'\n'}
        </span>
      ))}
    </pre>
  );
}

function Decision({ review, send }: { review: Review; send(verb: string, body?: object): Promise<unknown> }) {
  const { flow, status, evidence } = review.candidate;
  return (
    <>
      {status === 'open' && (
        <DialogButton
          label="Dismiss"
          title="Dismiss this candidate?"
          about="The flow stays as it is."
          confirm="Dismiss it"
          onConfirm={() => send('dismiss')}
        />
      )}
      {!review.refusal && (
        <DialogButton
          label="Promote"
          className="primary"
          title={`Change ${flow}?`}
          confirm="Yes, promote it"
          onConfirm={(field) => send('promote', { confirm: true, share: Number(field('share')) / 100 || undefined })}
        >
          {evidence.verdict !== 'better' && <Notice tone="warn">The verdict was: {words(evidence.verdict)}.</Notice>}
          <p className="muted">
            Riff checks the flow, runs its scenarios, edits the YAML and publishes, which can take a minute.{' '}
            <code>riff rollback {flow}</code> undoes it.
          </p>
          <SelectField label="Who gets it" name="share" options={SHARES} />
        </DialogButton>
      )}
    </>
  );
}

export function CandidatePage({ id }: { id: string }) {
  const source = route`/candidates/${id}`;
  const loaded = useApi<Review>(source);
  const operator = useIsOperator();
  const candidate = loaded.data?.candidate;
  const send = (verb: string, body?: object) => post(`${source}/${verb}`, body).then(() => loaded.mutate());
  const lead = candidate && (
    <>
      <CandidateStatus candidate={candidate} /> <span>{candidate.flow}</span>
      <span>against version {shortVersion(candidate.base_version)}</span>
      <Link href="/quality/candidates">All candidates</Link>
    </>
  );
  return (
    <Page
      title={candidate?.title ?? 'Candidate'}
      lead={lead}
      actions={operator && loaded.data && <Decision review={loaded.data} send={send} />}
    >
      <Loaded from={loaded} what="the candidate">
        {({ candidate: { reason, evidence, diff: proposed }, diff, refusal, warnings, canary }) => (
          <>
            {refusal && <Notice tone="info">{refusal}</Notice>}
            {warnings.map((warning) => (
              <Notice key={warning} tone="warn">
                {warning}
              </Notice>
            ))}
            {canary && <Canary comparison={canary} />}
            <div className="columns">
              <Card title="The change">
                <p className="padded">{reason}</p>
                <Diff diff={diff || proposed} />
              </Card>
              <Evidence evidence={evidence} />
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
