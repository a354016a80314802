import { CornerUpRight, PhoneOff } from 'lucide-react';
import { Link } from 'wouter';
import type { ActionList, CallDetail, Peaks, PreparedFlow } from '../../api/types.js';
import { post, query, route, useApi } from '../api.js';
import { ActionLinks } from '../queue/action-parts.js';
import { useIsOperator } from '../shell/session.js';
import { DownloadButton } from '../ui/download-button.js';
import { clock } from '../ui/format.js';
import { Card, Page, TemporalLink } from '../ui/layout.js';
import { NoteField, Signature } from '../ui/signature.js';
import { Loaded } from '../ui/states.js';
import { AskButton } from '../ui/task.js';
import { CallFacts } from './call-facts.js';
import { CallView } from './call-view.js';

const ONCE = { revalidateOnFocus: false, revalidateIfStale: false };

function refreshInterval(call: CallDetail | undefined): number {
  if (!call?.archived) return 1000;
  return call.call.backup_transcript?.status === 'pending' ? 5000 : 0;
}

function LiveControls({ call, source }: { call: CallDetail; source: string }) {
  return (
    <>
      <AskButton
        label={
          <>
            <CornerUpRight size={15} /> Redirect
          </>
        }
        title="Redirect this call"
        confirm="Redirect the call"
        onConfirm={(field) => post(`${source}/redirect`, { to: field('to') })}
      >
        <p className="muted">What is playing stops, and the caller goes to this state at once.</p>
        <label>
          State
          <select name="to">
            {Object.keys(call.plan.states).map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
      </AskButton>
      <AskButton
        label={
          <>
            <PhoneOff size={15} /> End
          </>
        }
        title="End this call?"
        confirm="End the call"
        dangerous
        onConfirm={() => post(`${source}/end`)}
      >
        <p className="muted">The caller hears a goodbye. Anything already promised is still done.</p>
      </AskButton>
    </>
  );
}

function Promised({ id }: { id: string }) {
  const actions = useApi<ActionList>(`/actions${query({ callId: id })}`, { refreshInterval: 5000 }).data?.actions ?? [];
  if (actions.length === 0) return null;
  return (
    <Card title="After the call">
      <div className="padded">
        <ActionLinks actions={actions} />
      </div>
    </Card>
  );
}

export function CallPage({ id }: { id: string }) {
  const source = route`/calls/${id}`;
  const operator = useIsOperator();
  const detail = useApi<CallDetail>(source, { refreshInterval, revalidateOnFocus: false });
  const call = detail.data;
  const prepared = useApi<PreparedFlow>(call ? `${source}/options` : null, ONCE);
  const peaks = useApi<Peaks>(call?.call.recording.tracks ? `${source}/peaks` : null, ONCE);

  const actions = call && (
    <>
      {operator && call.outcome === null && <LiveControls call={call} source={source} />}
      <Link className="button" href={route`/flows/${call.call.flow}`}>
        Flow
      </Link>
      <TemporalLink className="button" href={call.temporal_url} />
      {call.archived && <DownloadButton path={`${source}/replay.html`} filename="replay.html" label="Export" />}
    </>
  );
  const addNote = (at: { at_ms: number }) => (
    <AskButton
      label="Add a note"
      className="quiet"
      title={`Add a note at ${clock(at.at_ms, true)}`}
      confirm="Save the note"
      onConfirm={async (field) => {
        await post(`${source}/debug`, { action: 'record_issue', text: field('note'), author: field('by'), ...at });
        await detail.mutate();
      }}
    >
      <NoteField required />
      <Signature />
    </AskButton>
  );
  return (
    <Page title={call?.call.flow ?? 'Call'} lead={call && <CallFacts call={call} />} actions={actions}>
      <Loaded from={detail} what="the call">
        {(loaded) => (
          <CallView
            call={loaded}
            prepared={prepared.data}
            peaks={peaks.data}
            source={source}
            addNote={operator ? addNote : undefined}
          >
            <Promised id={id} />
          </CallView>
        )}
      </Loaded>
    </Page>
  );
}
