import {
  ArrowRight,
  CircleAlert,
  Cog,
  Grid3x3,
  Headset,
  Hourglass,
  ListTree,
  type LucideIcon,
  MessageCircle,
  PhoneCall,
  PhoneOff,
  Timer,
  Volume2,
  Wifi,
} from 'lucide-react';
import { memo, useEffect, useRef } from 'react';
import type { Clip, Diagnosis, Row } from '../../api/types.js';
import { clock, count, span, words } from '../ui/format.js';
import { Badge, Card } from '../ui/layout.js';
import { Empty } from '../ui/states.js';

const ICONS: Record<Row['trigger']['kind'], LucideIcon> = {
  start: PhoneCall,
  key: Grid3x3,
  speech: MessageCircle,
  silence: Hourglass,
  audio: Volume2,
  result: Cog,
  timer: Timer,
  operator: Headset,
  line: Wifi,
  end: PhoneOff,
};

function Sentence({ clip }: { clip: Clip }) {
  if (!clip.cut) return <span>{clip.text} </span>;
  if (clip.start_ms === null) return <s title="Not played">{clip.text} </s>;
  return (
    <span>
      {clip.text} <em>(cut at {span(clip.played_ms)})</em>{' '}
    </span>
  );
}

function RowDetails({ row }: { row: Row }) {
  const scored = row.candidates.filter(({ score }) => score !== undefined);
  return (
    <span className="workings">
      {scored.length > 0 && (
        <span>Scores: {scored.map(({ name, score }) => `${name} ${score?.toFixed(2)}`).join(', ')}</span>
      )}
      {row.steps.join('\n')}
    </span>
  );
}

interface TraceRowProps {
  row: Row;
  current: boolean;
  diagnoses: Diagnosis[];
  onPick(index: number): void;
}

const TraceRow = memo(function TraceRow({ row, current, diagnoses, onPick }: TraceRowProps) {
  const Icon = ICONS[row.trigger.kind];
  const found = row.diagnoses.flatMap((index) => diagnoses[index] ?? []);
  const byCaller = row.trigger.kind === 'key' || row.trigger.kind === 'speech';
  return (
    <li className={found.length > 0 ? 'faulty' : undefined}>
      <button type="button" aria-current={current} tabIndex={current ? 0 : -1} onClick={() => onPick(row.index)}>
        <time>{clock(row.at_ms, true)}</time>
        <span className="happened">
          <span className={byCaller ? 'by-caller' : undefined}>
            <Icon size={14} /> {row.trigger.label}
          </span>
          {row.decided_by && row.decided_by !== 'next' && <Badge>{words(row.decided_by)}</Badge>}
          {row.reached_visit_id !== row.visit_id && (
            <code>
              <ArrowRight size={12} /> {row.reached_visit_id}
            </code>
          )}
        </span>
        {row.delay_ms !== null && <small title="Until the first audio">+{span(row.delay_ms)}</small>}
        {row.played.length > 0 && (
          <span className="played">
            {row.played.map((clip, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: a sentence can repeat, and they never move.
              <Sentence key={index} clip={clip} />
            ))}
          </span>
        )}
        {found.map(({ code, message }) => (
          <span key={code + message} className="diagnosis">
            <CircleAlert size={14} /> {message}
          </span>
        ))}
        {current && row.steps.length > 0 && <RowDetails row={row} />}
      </button>
    </li>
  );
});

interface TraceProps extends Omit<TraceRowProps, 'row' | 'current'> {
  rows: Row[];
  current: number;
}

export const Trace = memo(function Trace({ rows, current, diagnoses, onPick }: TraceProps) {
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    const frame = list.current;
    const item = frame?.children[current];
    if (!frame || !(item instanceof HTMLElement)) return;
    // scrollIntoView would move the whole page too.
    const lowest = item.offsetTop + item.offsetHeight - frame.clientHeight + 48;
    frame.scrollTop = Math.min(Math.max(frame.scrollTop, lowest), item.offsetTop - 48);
    if (frame.contains(document.activeElement)) item.querySelector('button')?.focus({ preventScroll: true });
  }, [current]);

  const faults = diagnoses.length;
  const verdict = <Badge tone={faults > 0 ? 'bad' : 'good'}>{faults > 0 ? count(faults, 'fault') : 'no faults'}</Badge>;
  return (
    <Card title="Trace" aside={verdict} className="trace-card">
      {rows.length === 0 && (
        <Empty icon={ListTree} title="Nothing has happened yet">
          Rows appear once the call is answered.
        </Empty>
      )}
      <ol className="trace" ref={list}>
        {rows.map((row) => (
          <TraceRow key={row.index} row={row} current={row.index === current} diagnoses={diagnoses} onPick={onPick} />
        ))}
      </ol>
    </Card>
  );
});
