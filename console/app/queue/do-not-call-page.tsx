import { PhoneOff } from 'lucide-react';
import type { DoNotCallList } from '../../api/types.js';
import { post, route, useApi } from '../api.js';
import { useIsOperator } from '../shell/session.js';
import { SearchBox, useFilters } from '../ui/filters.js';
import { Page, Table, When } from '../ui/layout.js';
import { NoteField, Signature } from '../ui/signature.js';
import { Empty, Loaded } from '../ui/states.js';
import { AskButton } from '../ui/task.js';

/** The rest are found by searching. */
const MAX_SHOWN = 500;

export function DoNotCallPage() {
  const list = useApi<DoNotCallList>('/do-not-call');
  const operator = useIsOperator();
  const { get, set } = useFilters();
  const digits = get('search').replace(/\D/g, '');
  const change = (path: string, body?: object) => post(path, body).then(() => list.mutate());
  const add = (
    <AskButton
      label="Add a number"
      title="Never call this number"
      confirm="Add it"
      onConfirm={(field) =>
        change('/do-not-call', { number: field('number'), by: field('by'), note: field('note') || undefined })
      }
    >
      <label>
        Number
        <input name="number" type="tel" placeholder="+12025550100" required />
      </label>
      <NoteField />
      <Signature />
    </AskButton>
  );
  return (
    <Page title="Do not call" lead="Callbacks never dial these numbers." actions={operator && add}>
      <div className="row">
        <SearchBox label="Search numbers" value={get('search')} onSearch={(search) => set({ search })} />
      </div>
      <div className="card">
        <Loaded from={list} what="the list">
          {({ numbers }) => {
            const found = numbers.filter(({ number }) => number.includes(digits));
            if (found.length === 0)
              return <Empty icon={PhoneOff} title={digits ? 'That number is not listed' : 'No number is listed'} />;
            return (
              <Table columns={['Number', 'Added', 'By', 'Note', 'Change']}>
                {found.slice(0, MAX_SHOWN).map(({ number, addedAt, by, note }) => (
                  <tr key={number}>
                    <td>{number}</td>
                    <td>
                      <When at={addedAt} />
                    </td>
                    <td>{by}</td>
                    <td>{note}</td>
                    <td>
                      {operator && (
                        <AskButton
                          label="Remove"
                          className="quiet"
                          title={`Remove ${number}?`}
                          confirm="Remove it"
                          dangerous
                          onConfirm={() => change(route`/do-not-call/${number}/remove`)}
                        >
                          <p className="muted">Callbacks may dial it again.</p>
                        </AskButton>
                      )}
                    </td>
                  </tr>
                ))}
              </Table>
            );
          }}
        </Loaded>
      </div>
    </Page>
  );
}
