import { CircleAlert } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import type { CallDetail, OptionRow, Peaks, PreparedFlow } from '../../api/types.js';
import { Graph } from '../graph/graph.js';
import { Button } from '../ui/button.js';
import { clock, dateTime, words } from '../ui/format.js';
import { Card } from '../ui/layout.js';
import { CallerView } from './caller-view.js';
import { momentAt } from './moment.js';
import { Timeline } from './timeline.js';
import { Trace } from './trace.js';
import { type Cursor, useCursor } from './use-cursor.js';
import { Visit } from './visit.js';

/** The rest are in the trace, and marked on the scrubber. */
const DIAGNOSES_ON_TOP = 3;

interface CallViewProps {
  call: CallDetail;
  prepared: PreparedFlow | undefined;
  peaks?: Peaks | undefined;
  /** The API path of the call, or of the flow that is simulated. */
  source: string;
  onPress?: ((key: string) => void) | undefined;
  addNote?: ((at: { at_ms: number; visit_id: string | undefined }) => ReactNode) | undefined;
  /** More cards, beside the visit's. */
  children?: ReactNode;
}

function Diagnoses({ call, cursor }: { call: CallDetail; cursor: Cursor }) {
  const { diagnoses, rows } = call;
  if (diagnoses.length === 0) return null;
  return (
    <ul className="diagnoses" aria-label="What went wrong">
      {diagnoses.slice(0, DIAGNOSES_ON_TOP).map(({ code, message, at_ms }, index) => (
        <li key={`${code} ${at_ms} ${message}`}>
          <button type="button" onClick={() => cursor.toRow(rows.findIndex((row) => row.diagnoses.includes(index)))}>
            <CircleAlert size={15} /> <time>{clock(at_ms, true)}</time> <strong>{words(code)}</strong>{' '}
            <span>{message}</span>
          </button>
        </li>
      ))}
      {diagnoses.length > DIAGNOSES_ON_TOP && (
        <li className="more">And {diagnoses.length - DIAGNOSES_ON_TOP} more, marked in the trace.</li>
      )}
    </ul>
  );
}

function Notes({ notes, add, onSeek }: { notes: CallDetail['annotations']; add: ReactNode; onSeek(ms: number): void }) {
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
              <Button label={`Go to ${clock(at_ms, true)}`} className="quiet small" onClick={() => onSeek(at_ms)} />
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

/** The one view of a call, whether it is live, finished or simulated. One cursor moves through all of it. */
export function CallView({ call, prepared, peaks, source, onPress, addNote, children }: CallViewProps) {
  const cursor = useCursor(call, call.call.recording.tracks ? `${source}/audio` : undefined);
  const moment = useMemo(() => momentAt(call, cursor.row, prepared?.content ?? []), [call, cursor.row, prepared]);
  const [pointed, setPointed] = useState<OptionRow>();
  // A state that the call never reached can be looked at too, until the cursor moves.
  const [peek, setPeek] = useState<{ state: string; row: number }>();
  const peeked = peek?.row === cursor.row ? call.plan.states[peek.state] : undefined;
  const stateOf = useMemo(() => new Map(call.visits.map(({ visit_id, state }) => [visit_id, state])), [call]);

  /** Goes to the state's next visit, and from its last round to its first. */
  function select(state: string): void {
    const entries = call.rows.filter(
      (row, index) =>
        stateOf.get(row.reached_visit_id) === state && row.reached_visit_id !== call.rows[index - 1]?.reached_visit_id,
    );
    const entry = entries.find(({ index }) => index > cursor.row) ?? entries[0];
    setPeek(entry ? undefined : { state, row: cursor.row });
    if (entry) cursor.toRow(entry.index);
  }

  return (
    <>
      <Diagnoses call={call} cursor={cursor} />
      <div className="views">
        <CallerView
          asking={peeked ?? moment.asking}
          options={prepared?.options ?? []}
          chosen={peeked ? undefined : moment.chosen}
          source={source}
          onPoint={setPointed}
          onPress={onPress}
        />
        <Graph
          plan={call.plan}
          path={moment.path}
          current={peeked?.name ?? moment.visit?.state}
          showing={moment.showing}
          faulty={call.diagnoses.flatMap(({ visit_id }) => stateOf.get(visit_id) ?? [])}
          pointed={pointed}
          onSelect={select}
        />
        <Trace rows={call.rows} current={cursor.row} diagnoses={call.diagnoses} onPick={cursor.toRow} />
      </div>
      <Timeline call={call} peaks={peaks} cursor={cursor} />
      <div className="columns">
        {moment.visit && <Visit call={call} visit={moment.visit} ms={cursor.ms} />}
        {call.archived && (
          <Notes
            notes={call.annotations}
            add={addNote?.({ at_ms: Math.round(cursor.ms), visit_id: moment.visit?.visit_id })}
            onSeek={cursor.seek}
          />
        )}
        {children}
      </div>
    </>
  );
}
