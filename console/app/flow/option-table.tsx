import { Play, Square } from 'lucide-react';
import type { OptionRow, PreparedFlow } from '../../api/types.js';
import { audioState, spokenText, usePreview } from '../call/option-audio.js';
import { Button } from '../ui/button.js';
import { span, words } from '../ui/format.js';
import { Badge, When } from '../ui/layout.js';
import { type Columns, TableCard } from '../ui/table.js';

function Freshness({ row }: { row: OptionRow }) {
  const { label, tone } = audioState(row);
  const { content } = row;
  return (
    <>
      <Badge tone={tone}>{label}</Badge>{' '}
      <span className="muted small">{content?.fetchedAt && <When at={content.fetchedAt} />}</span>
    </>
  );
}

export function OptionTable({ options, source }: Pick<PreparedFlow, 'options'> & { source: string }) {
  const preview = usePreview(source);
  const manyMenus = options.some(({ state }) => state !== options[0]?.state);
  const columns: Columns<OptionRow> = {
    ...(manyMenus && { menu: ({ state }, index) => state !== options[index - 1]?.state && <code>{state}</code> }),
    key: ({ key }) => key && <kbd>{key}</kbd>,
    words: (row) => (
      <>
        <strong>{words(row.option)}</strong> <span className="muted">{row.words.slice(1).join(', ')}</span>{' '}
        {row.kind === 'interrupt' && <Badge>anywhere</Badge>}
      </>
    ),
    destination: ({ destination, content }) => (
      <>
        <code>{destination}</code> <span className="muted">{content && words(content.name)}</span>
      </>
    ),
    audio: (row) =>
      preview.canPlay(row) && (
        <Button
          icon={preview.isPlaying(row) ? Square : Play}
          iconSize={14}
          label={row.audio === 'live' ? row.audio : `${row.audio}, ${span(row.lengthMs)}`}
          className="quiet"
          aria-label={`Hear ${words(row.option)}`}
          title={spokenText(row)}
          onClick={() => preview.toggle(row)}
        />
      ),
    freshness: (row) => <Freshness row={row} />,
  };
  return (
    <TableCard
      title="Options"
      aside={preview.failure}
      rows={options}
      idOf={({ state, kind, option }) => `${state} ${kind} ${option}`}
      columns={columns}
      cellClasses={{ destination: 'nowrap', audio: 'nowrap', freshness: 'nowrap' }}
    />
  );
}
