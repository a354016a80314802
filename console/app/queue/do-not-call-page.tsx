import { PhoneOff } from 'lucide-react';
import type { DoNotCallList } from '../../api/types.js';
import { post, route, useApi } from '../api.js';
import { useIsOperator } from '../shell/session.js';
import { SearchBox, useFilters } from '../ui/filters.js';
import { DialogButton, NumberField, SignedNote } from '../ui/forms.js';
import { Page, When } from '../ui/layout.js';
import { Empty, Loaded } from '../ui/states.js';
import { type Columns, Table } from '../ui/table.js';

/** The rest are found by searching. */
const MAX_SHOWN = 500;

export function DoNotCallPage() {
  const list = useApi<DoNotCallList>('/do-not-call');
  const operator = useIsOperator();
  const { get, set } = useFilters();
  const digits = get('search').replace(/\D/g, '');
  const change = (path: string, body?: object) => post(path, body).then(() => list.mutate());
  const add = (
    <DialogButton
      label="Add a number"
      title="Never call this number"
      confirm="Add it"
      onConfirm={(field) =>
        change('/do-not-call', { number: field('number'), by: field('by'), note: field('note') || undefined })
      }
    >
      <NumberField name="number" />
      <SignedNote />
    </DialogButton>
  );
  const columns: Columns<DoNotCallList['numbers'][number]> = {
    number: ({ number }) => number,
    added: ({ addedAt }) => <When at={addedAt} />,
    by: ({ by }) => by,
    note: ({ note }) => note,
    change: ({ number }) =>
      operator && (
        <DialogButton
          label="Remove"
          className="quiet"
          title={`Remove ${number}?`}
          about="Callbacks may dial it again."
          confirm="Remove it"
          dangerous
          onConfirm={() => change(route`/do-not-call/${number}/remove`)}
        />
      ),
  };
  const found = list.data?.numbers.filter(({ number }) => number.includes(digits)).slice(0, MAX_SHOWN) ?? [];
  const none = <Empty icon={PhoneOff} title={digits ? 'That number is not listed' : 'No number is listed'} />;
  return (
    <Page title="Do not call" lead="Callbacks never dial these numbers." actions={operator && add}>
      <div className="row">
        <SearchBox label="Search numbers" value={get('search')} onSearch={(search) => set({ search })} />
      </div>
      <div className="card">
        <Loaded from={list} what="the list">
          {() => <Table rows={found} idOf={({ number }) => number} columns={columns} none={none} />}
        </Loaded>
      </div>
    </Page>
  );
}
