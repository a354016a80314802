import { Play, Square } from 'lucide-react';
import type { OptionRow, PreparedFlow } from '../../api/types.js';
import { audioState, spokenText } from '../call/audio-state.js';
import { usePreview } from '../call/use-preview.js';
import { span, words } from '../ui/format.js';
import { Badge, Card, Table, When } from '../ui/layout.js';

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
  if (options.length === 0) return null;
  return (
    <Card title="Options" aside={preview.failure}>
      <Table columns={[...(manyMenus ? ['Menu'] : []), 'Key', 'Words', 'Destination', 'Audio', 'Freshness']}>
        {options.map((row, index) => (
          <tr key={`${row.state} ${row.kind} ${row.option}`}>
            {manyMenus && <td>{row.state !== options[index - 1]?.state && <code>{row.state}</code>}</td>}
            <td>{row.key && <kbd>{row.key}</kbd>}</td>
            <td>
              <strong>{words(row.option)}</strong> <span className="muted">{row.words.slice(1).join(', ')}</span>{' '}
              {row.kind === 'interrupt' && <Badge>anywhere</Badge>}
            </td>
            <td className="nowrap">
              <code>{row.destination}</code> <span className="muted">{row.content && words(row.content.name)}</span>
            </td>
            <td className="nowrap">
              {preview.canPlay(row) && (
                <button
                  type="button"
                  className="quiet"
                  aria-label={`Hear ${words(row.option)}`}
                  title={spokenText(row)}
                  onClick={() => preview.toggle(row)}
                >
                  {preview.isPlaying(row) ? <Square size={14} /> : <Play size={14} />} {row.audio}
                  {row.audio !== 'live' && `, ${span(row.lengthMs)}`}
                </button>
              )}
            </td>
            <td className="nowrap">
              <Freshness row={row} />
            </td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}
