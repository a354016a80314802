import type { ReactNode } from 'react';
import type { QualityReport } from '../../api/types.js';
import { count } from '../ui/format.js';
import { MEASURES, type MeasureName, shown } from './measures.js';

const DAY_MS = 86_400_000;
const MAX_DAYS = 366;
const MIN_DAYS = 7;
const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });

/** A column for each day up to the last with calls, the days without any included. */
export function DayPlot({ days, name }: Pick<QualityReport, 'days'> & { name: MeasureName }) {
  const measure = MEASURES[name];
  const last = days.at(-1)?.day ?? 0;
  const length = Math.min(MAX_DAYS, Math.max(MIN_DAYS, (last - (days[0]?.day ?? last)) / DAY_MS + 1));
  const calendar = Array.from({ length }, (_, index) => last - (length - 1 - index) * DAY_MS);
  const byDay = new Map(days.map((figures) => [figures.day, figures]));
  const top = Math.max(...calendar.map((day) => byDay.get(day)?.[name] ?? 0));
  const labelEvery = Math.ceil(length / 7);
  return (
    <figure className="day-plot">
      <div className="axis" aria-hidden>
        <span>{measure.show(top)}</span>
        <span>0</span>
      </div>
      <ol>
        {calendar.map((day, index) => {
          const figures = byDay.get(day);
          const value = figures?.[name] ?? null;
          const text = `${DAY.format(day)}: ${shown(measure, value)} (${count(figures?.calls ?? 0, 'call')})`;
          return (
            <li key={day} title={text}>
              <span className="unseen">{text}</span>
              {value !== null && <i style={{ height: `${top && (100 * value) / top}%` }} />}
              {(length - 1 - index) % labelEvery === 0 && <small aria-hidden>{DAY.format(day)}</small>}
            </li>
          );
        })}
      </ol>
    </figure>
  );
}

export interface Bar {
  id: string;
  label: ReactNode;
  value: number;
  text: string;
}

export function Bars({ bars, tone = 'accent', none }: { bars: Bar[]; tone?: 'accent' | 'warn'; none: string }) {
  const top = Math.max(...bars.map(({ value }) => value));
  if (bars.length === 0) return <p className="muted padded">{none}</p>;
  return (
    <ol className={`bars padded ${tone}`}>
      {bars.map(({ id, label, value, text }) => (
        <li key={id}>
          <span>{label}</span>
          <span>
            <i style={{ width: `${top && (100 * value) / top}%` }} />
          </span>
          <span>{text}</span>
        </li>
      ))}
    </ol>
  );
}
