import { CircleCheck, Inbox, PhoneOff } from 'lucide-react';
import { Link } from 'wouter';
import type { Action, ActionBacklog, ActionCounts, ActionList, ActionView } from '../../api/types.js';
import { query, useApi } from '../api.js';
import { DownloadButton } from '../ui/download-button.js';
import { Pager, SearchBox, Tab, useFilters } from '../ui/filters.js';
import { Page, Table, When } from '../ui/layout.js';
import { Empty, Loaded, Notice } from '../ui/states.js';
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

function ActionRow({ action, href, open }: { action: Action; href: string; open: boolean }) {
  return (
    <tr className={open ? 'open' : undefined}>
      <td>
        <Link href={href}>{action.title}</Link>
        <p className="muted small clamped">{action.error?.message ?? action.flow}</p>
      </td>
      <td>
        <ActionStatus action={action} />
      </td>
      <td>{action.caller ?? <span className="muted">no number</span>}</td>
      <td>
        <When at={action.createdAt} />
      </td>
      <td>{action.can.length > 0 && action.deadlineAt && <When at={action.deadlineAt} />}</td>
    </tr>
  );
}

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
      <Link className="button" href="/queue/do-not-call">
        <PhoneOff size={15} /> Do not call
      </Link>
      <DownloadButton path={`/actions.csv${query({ view, search })}`} filename="actions.csv" label="Export CSV" />
    </>
  );
  return (
    <Page title="Queue" lead="Everything promised on a call ends as done, or here in front of you." actions={actions}>
      <BacklogWarnings />
      <div className="row">
        <nav className="tabs" aria-label="Which entries">
          {VIEWS.map(([name, label]) => (
            <Tab key={name} href={hrefWith({ view: name, offset: null })} current={name === view}>
              {label} <span className="muted small">{counts.data?.[name].toLocaleString()}</span>
            </Tab>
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
                {found.length === 0 ? (
                  <Nothing allClear={view === 'attention' && !search} />
                ) : (
                  <Table columns={['Promise', 'Status', 'Caller', 'Made', 'Due']}>
                    {found.slice(0, PAGE_SIZE).map((action) => (
                      <ActionRow
                        key={action.id}
                        action={action}
                        href={hrefWith({ open: action.id })}
                        open={action.id === open}
                      />
                    ))}
                  </Table>
                )}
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
