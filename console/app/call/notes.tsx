import type { ReactNode } from 'react';
import type { CallDetail } from '../../api/types.js';
import { clock, dateTime } from '../ui/format.js';
import { Card } from '../ui/layout.js';

interface NotesProps {
  notes: CallDetail['annotations'];
  add: ReactNode;
  onSeek(ms: number): void;
}

export function Notes({ notes, add, onSeek }: NotesProps) {
  return (
    <Card title="Notes" aside={add}>
      <ul className="stack padded">
        {notes.map(({ id, text, author, created_at, at_ms, visit_id }) => (
          <li key={id}>
            <p className="prose">{text}</p>
            <span className="muted small">
              {[author, dateTime(Date.parse(created_at)), visit_id].filter(Boolean).join(' · ')}
            </span>
            {at_ms !== null && (
              <button type="button" className="quiet small" onClick={() => onSeek(at_ms)}>
                Go to {clock(at_ms, true)}
              </button>
            )}
          </li>
        ))}
        {notes.length === 0 && (
          <li className="muted">None. A note is kept with the call, and never counts as evidence.</li>
        )}
      </ul>
    </Card>
  );
}
