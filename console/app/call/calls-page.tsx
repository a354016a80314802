import { History, PhoneOutgoing, SearchX } from 'lucide-react';
import { Link, useLocation } from 'wouter';
import type { CallList, FlowList, FlowSummary } from '../../api/types.js';
import { post, query, route, useApi } from '../api.js';
import { useIsOperator, useSession } from '../shell/session.js';
import { Choice, Pager, SearchBox, Tabs, useFilters } from '../ui/filters.js';
import { clock, dateTime, words } from '../ui/format.js';
import { DialogButton, type Fields, jsonField, NumberField, SelectField, TextArea } from '../ui/forms.js';
import { Badge, Outcome, Page, TemporalLink } from '../ui/layout.js';
import { Empty, Loaded } from '../ui/states.js';
import { type Columns, Table } from '../ui/table.js';
import { otherParty } from './call-facts.js';

const VIEWS = { '': 'All', live: 'Live', diagnosed: 'With faults', simulated: 'Simulated' };

function DialButton({ flows }: { flows: FlowSummary[] }) {
  const [, navigate] = useLocation();
  const { carrier } = useSession();
  async function dial(field: Fields): Promise<void> {
    const inputs = jsonField(field, 'inputs');
    const { id } = await post<{ id: string }>('/calls', { flow: field('flow'), to: field('to'), inputs });
    navigate(route`/calls/${id}`);
  }
  return (
    <DialogButton
      icon={PhoneOutgoing}
      label="Dial out"
      title="Dial out"
      about={carrier ? 'This dials a real number.' : 'No carrier is set up, so it will ring in this browser.'}
      confirm="Dial"
      onConfirm={dial}
    >
      <NumberField name="to" />
      <SelectField label="Flow" name="flow" options={flows.map(({ name }) => name)} required />
      <TextArea label="Inputs, as JSON (optional)" name="inputs" rows={2} placeholder="{}" />
    </DialogButton>
  );
}

const COLUMNS: Columns<CallList['calls'][number]> = {
  started: ({ id, started_at }) => (
    <Link href={route`/calls/${id}`} title={id}>
      <time>{dateTime(started_at)}</time>
    </Link>
  ),
  flow: ({ flow }) => flow,
  caller: (call) => (call.simulated ? <Badge tone="accent">simulated</Badge> : otherParty(call)),
  length: ({ started_at, ended_at }) => clock((ended_at ?? Date.now()) - started_at),
  outcome: ({ outcome }) => <Outcome outcome={outcome} />,
  'last state': ({ last_state }) => <code>{last_state}</code>,
  faults: ({ diagnoses }) => (
    <div className="row">
      {diagnoses.map((code) => (
        <Badge key={code} tone="bad">
          {words(code)}
        </Badge>
      ))}
    </div>
  ),
  history: ({ temporal_url }) => <TemporalLink href={temporal_url} className="nowrap" />,
};

function NoCalls({ filtered }: { filtered: boolean }) {
  return filtered ? (
    <Empty icon={SearchX} title="No call matches">
      <Link href="/calls">Clear the filters</Link>
    </Empty>
  ) : (
    <Empty icon={History} title="No calls yet">
      <Link href="/">Make the first from the phone</Link>
    </Empty>
  );
}

export function CallsPage() {
  const { get, set, hrefWith } = useFilters();
  const operator = useIsOperator();
  const flows = useApi<FlowList>('/flows').data?.flows.filter((flow) => flow.needs_caller) ?? [];
  const [search, flow, view, after] = [get('search'), get('flow'), get('view'), get('after')];
  const filter = query({ search, flow, after, ...(view && { [view]: 'true' }) });
  // A search reads the whole table, so it is not repeated by itself.
  const list = useApi<CallList>(`/calls${filter}`, {
    refreshInterval: search || after ? 0 : 3000,
    keepPreviousData: true,
  });
  return (
    <Page
      title="Calls"
      lead="Open any call to see what happened, and why."
      actions={operator && <DialButton flows={flows} />}
    >
      <div className="row">
        <SearchBox
          label="Search words, numbers, states, outcomes"
          value={search}
          onSearch={(text) => set({ search: text, after: null })}
        />
        <Choice
          label="Flow"
          value={flow}
          of={{ '': 'Every flow', ...Object.fromEntries(flows.map(({ name }) => [name, name])) }}
          onChoose={(name) => set({ flow: name, after: null })}
        />
        <Tabs label="Which calls" of={VIEWS} current={view} hrefOf={(name) => hrefWith({ view: name, after: null })} />
      </div>
      <Loaded from={list} what="the calls">
        {({ calls, next }) => (
          <div className="card">
            <Table rows={calls} idOf={({ id }) => id} columns={COLUMNS} none={<NoCalls filtered={filter !== ''} />} />
            <Pager first={after ? hrefWith({ after: null }) : null} next={next && hrefWith({ after: next })} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}
