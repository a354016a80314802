import { History, PhoneOutgoing, SearchX } from 'lucide-react';
import { Link, useLocation } from 'wouter';
import type { CallList, FlowList, FlowSummary } from '../../api/types.js';
import { post, query, route, useApi } from '../api.js';
import { useIsOperator, useSession } from '../shell/session.js';
import { Choice, Pager, SearchBox, Tab, useFilters } from '../ui/filters.js';
import { clock, dateTime, words } from '../ui/format.js';
import { Badge, Outcome, Page, Table, TemporalLink } from '../ui/layout.js';
import { Empty, Loaded } from '../ui/states.js';
import { AskButton, type Fields } from '../ui/task.js';
import { otherParty } from './call-facts.js';

const VIEWS = { '': 'All', live: 'Live', diagnosed: 'With faults', simulated: 'Simulated' };

function DialButton({ flows }: { flows: FlowSummary[] }) {
  const [, navigate] = useLocation();
  const { carrier } = useSession();
  async function dial(field: Fields): Promise<void> {
    const inputs = JSON.parse(field('inputs') || '{}');
    const { id } = await post<{ id: string }>('/calls', { flow: field('flow'), to: field('to'), inputs });
    navigate(route`/calls/${id}`);
  }
  return (
    <AskButton
      label={
        <>
          <PhoneOutgoing size={15} /> Dial out
        </>
      }
      title="Dial out"
      confirm="Dial"
      onConfirm={dial}
    >
      <p className="muted">
        {carrier ? 'This dials a real number.' : 'No carrier is set up, so it will ring in this browser.'}
      </p>
      <label>
        Number
        <input name="to" type="tel" placeholder="+12025550100" required />
      </label>
      <label>
        Flow
        <select name="flow" required>
          {flows.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </label>
      <label>
        Inputs, as JSON (optional)
        <textarea name="inputs" rows={2} placeholder="{}" />
      </label>
    </AskButton>
  );
}

function CallRow({ call }: { call: CallList['calls'][number] }) {
  return (
    <tr>
      <td>
        <Link href={route`/calls/${call.id}`} title={call.id}>
          <time>{dateTime(call.started_at)}</time>
        </Link>
      </td>
      <td>{call.flow}</td>
      <td>{call.simulated ? <Badge tone="accent">simulated</Badge> : otherParty(call)}</td>
      <td>{clock((call.ended_at ?? Date.now()) - call.started_at)}</td>
      <td>
        <Outcome outcome={call.outcome} />
      </td>
      <td>
        <code>{call.last_state}</code>
      </td>
      <td>
        <div className="row">
          {call.diagnoses.map((code) => (
            <Badge key={code} tone="bad">
              {words(code)}
            </Badge>
          ))}
        </div>
      </td>
      <td>
        <TemporalLink href={call.temporal_url} className="nowrap" />
      </td>
    </tr>
  );
}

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
        <nav className="tabs" aria-label="Which calls">
          {Object.entries(VIEWS).map(([name, label]) => (
            <Tab key={name} href={hrefWith({ view: name, after: null })} current={name === view}>
              {label}
            </Tab>
          ))}
        </nav>
      </div>
      <Loaded from={list} what="the calls">
        {({ calls, next }) => (
          <div className="card">
            {calls.length === 0 ? (
              <NoCalls filtered={filter !== ''} />
            ) : (
              <Table columns={['Started', 'Flow', 'Caller', 'Length', 'Outcome', 'Last state', 'Faults', 'History']}>
                {calls.map((call) => (
                  <CallRow key={call.id} call={call} />
                ))}
              </Table>
            )}
            <Pager first={after ? hrefWith({ after: null }) : null} next={next && hrefWith({ after: next })} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}
