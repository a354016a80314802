import { CircleCheck, Inbox, PhoneOff } from 'lucide-react';
import { Link } from 'wouter';
import type { Action, ActionBacklog, ActionCounts, ActionList, ActionView } from '../../api/types.js';
import { query, useApi } from '../api.js';
import { LinkButton } from '../ui/button.js';
import { NavLink, Pager, SearchBox, useFilters } from '../ui/filters.js';
import { DownloadButton } from '../ui/forms.js';
import { Page, When } from '../ui/layout.js';
import { Empty, Loaded, Notice } from '../ui/states.js';
import { type Columns, Table } from '../ui/table.js';
import { ActionPanel } from './action-panel.js';
import { ActionStatus } from './action-parts.js';

const PAGE_SIZE = 50;
const VIEWS: [ActionView, string][] = [
  ['attention', 'Needs a person'],
  ['waiting', 'Waiting'],
  ['running', 'Running'],
  ['overdue', 'Overdue'],
  ['failed', 'Failed'],
  ['done', 'Done'],
  ['all', 'All'],
];

const columnsWith = (hrefOf: (id: string) => string): Columns<Action> => ({
  promise: ({ id, title, error, flow }) => (
    <>
      <Link href={hrefOf(id)}>{title}</Link>
      <p className="muted small clamped">{error?.message ?? flow}</p>
    </>
  ),
  status: (action) => <ActionStatus action={action} />,
  caller: ({ caller }) => caller ?? <span className="muted">no number</span>,
  made: ({ createdAt }) => <When at={createdAt} />,
  due: ({ can, deadlineAt }) => can.length > 0 && deadlineAt && <When at={deadlineAt} />,
});

function Nothing({ allClear }: { allClear: boolean }) {
  return (
    <Empty icon={allClear ? CircleCheck : Inbox} title={allClear ? 'Nothing needs a person' : 'Nothing here'}>
      Work promised on a call appears in this queue, and stays until it is done or someone has dealt with it.
    </Empty>
  );
}

function BacklogWarnings() {
  const { data } = useApi<ActionBacklog>('/actions/backlog', { refreshInterval: 10_000 });
  return data?.queues.map(
    ({ queue, tasks, warning }) =>
      warning && (
        <Notice key={queue} tone="warn">
          {warning} Tasks waiting: {tasks.toLocaleString()}.
        </Notice>
      ),
  );
}

export function QueuePage() {
  const { get, set, hrefWith } = useFilters();
  const [view, search, open, offset] = [get('view') || 'attention', get('search'), get('open'), Number(get('offset'))];
  const live = { refreshInterval: 3000, keepPreviousData: true };
  // One more than a page, to learn whether there is another.
  const list = useApi<ActionList>(`/actions${query({ view, search, offset, limit: PAGE_SIZE + 1 })}`, live);
  const counts = useApi<ActionCounts>('/actions/counts', live);
  const actions = (
    <>
      <LinkButton href="/queue/do-not-call" icon={PhoneOff} label="Do not call" />
      <DownloadButton path={`/actions.csv${query({ view, search })}`} filename="actions.csv" label="Export CSV" />
    </>
  );
  return (
    <Page title="Queue" lead="Everything promised on a call ends as done, or here in front of you." actions={actions}>
      <BacklogWarnings />
      <div className="row">
        <nav className="tabs" aria-label="Which entries">
          {VIEWS.map(([name, label]) => (
            <NavLink key={name} href={hrefWith({ view: name, offset: null })} current={name === view}>
              {label} <span className="muted small">{counts.data?.[name].toLocaleString()}</span>
            </NavLink>
          ))}
        </nav>
        <SearchBox
          label="Search titles and numbers"
          value={search}
          onSearch={(text) => set({ search: text, offset: null })}
        />
      </div>
      <div className={open ? 'queue with-panel' : 'queue'}>
        <div className="card">
          <Loaded from={list} what="the queue">
            {({ actions: found }) => (
              <>
                <Table
                  rows={found.slice(0, PAGE_SIZE)}
                  idOf={({ id }) => id}
                  columns={columnsWith((id) => hrefWith({ open: id }))}
                  isOpen={({ id }) => id === open}
                  none={<Nothing allClear={view === 'attention' && !search} />}
                />
                <Pager
                  first={offset > 0 ? hrefWith({ offset: null }) : null}
                  next={found.length > PAGE_SIZE ? hrefWith({ offset: offset + PAGE_SIZE }) : null}
                />
              </>
            )}
          </Loaded>
        </div>
        {open && (
          <ActionPanel
            key={open}
            id={open}
            closeHref={hrefWith({ open: null })}
            onChange={() => Promise.all([list.mutate(), counts.mutate()])}
          />
        )}
      </div>
    </Page>
  );
}
