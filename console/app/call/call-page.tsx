import { CornerUpRight, PhoneOff } from 'lucide-react';
import type { ActionList, CallDetail, Peaks, PreparedFlow } from '../../api/types.js';
import { post, query, route, useApi } from '../api.js';
import { ActionLinks } from '../queue/action-parts.js';
import { useIsOperator } from '../shell/session.js';
import { LinkButton } from '../ui/button.js';
import { clock } from '../ui/format.js';
import { DialogButton, DownloadButton, SelectField, SignedNote } from '../ui/forms.js';
import { Card, Page, TemporalLink } from '../ui/layout.js';
import { Loaded } from '../ui/states.js';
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
      <DialogButton
        icon={CornerUpRight}
        label="Redirect"
        title="Redirect this call"
        about="What is playing stops, and the caller goes to this state at once."
        confirm="Redirect the call"
        onConfirm={(field) => post(`${source}/redirect`, { to: field('to') })}
      >
        <SelectField label="State" name="to" options={Object.keys(call.plan.states)} />
      </DialogButton>
      <DialogButton
        icon={PhoneOff}
        label="End"
        title="End this call?"
        about="The caller hears a goodbye. Anything already promised is still done."
        confirm="End the call"
        dangerous
        onConfirm={() => post(`${source}/end`)}
      />
    </>
  );
}

function DeferredActions({ id }: { id: string }) {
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
      <LinkButton href={route`/flows/${call.call.flow}`} label="Flow" />
      <TemporalLink className="button" href={call.temporal_url} />
      {call.archived && <DownloadButton path={`${source}/replay.html`} filename="replay.html" label="Export" />}
    </>
  );
  const addNote = (at: { at_ms: number }) => (
    <DialogButton
      label="Add a note"
      className="quiet"
      title={`Add a note at ${clock(at.at_ms, true)}`}
      confirm="Save the note"
      onConfirm={async (field) => {
        await post(`${source}/debug`, { action: 'record_issue', text: field('note'), author: field('by'), ...at });
        await detail.mutate();
      }}
    >
      <SignedNote required />
    </DialogButton>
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
            <DeferredActions id={id} />
          </CallView>
        )}
      </Loaded>
    </Page>
  );
}
