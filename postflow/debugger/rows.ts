import type { TraceEvent } from '../../engine/call/trace.js';
import type { Evidence } from '../archive/types.js';
import { clockOf, groupBy, ofType, stagesOf } from './timeline.js';
import type { Clip, Diagnosis, Row } from './types.js';
import { describe, triggerOf } from './wording.js';

function clipsOf({ stage, reports }: ReturnType<typeof stagesOf>[number], ms: (at: number) => number): Clip[] {
  const played = reports.flatMap((report) => report.played);
  const unplayed = stage.sentences.filter((text) => !played.some((clip) => clip.text === text));
  return [
    ...played.map(({ text, started_at, played_ms, length_ms, source }) => ({
      text,
      start_ms: ms(started_at),
      played_ms,
      cut: played_ms < length_ms,
      source,
    })),
    ...unplayed.map((text) => ({ text, start_ms: null, played_ms: 0, cut: reports.length > 0, source: null })),
  ];
}

/** The end of some audio, or a timer that had been overtaken, with nothing following from it. */
const isQuiet = (events: TraceEvent[]): boolean =>
  events.every(({ type }) => type === 'audio_done' || type === 'timeout');

/** One row for each input that mattered. */
export function rowsOf(evidence: Evidence, diagnoses: Diagnosis[]): Row[] {
  const ms = clockOf(evidence);
  const stages = new Map(stagesOf(evidence.events).map((staged) => [staged.stage.seq, staged]));
  const rows: Row[] = [];
  for (const [seq, events] of groupBy(evidence.events, (event) => event.seq)) {
    const [first] = events;
    if (!first || isQuiet(events)) continue;
    const staged = stages.get(seq);
    const played = staged ? clipsOf(staged, ms) : [];
    const [verdict] = ofType(events, 'transition_verdict');
    const rung = first.type === 'key_pressed' || first.type === 'transcription' ? first.meaning.why.rung : null;
    const firstAudio = played[0]?.start_ms ?? null;
    const reached = events.at(-1)?.visit_id ?? first.visit_id;
    rows.push({
      index: rows.length,
      at_ms: ms(first.at),
      visit_id: first.visit_id || reached,
      reached_visit_id: reached,
      trigger: triggerOf(first),
      decided_by: rung ?? verdict?.decided_by ?? null,
      winner: verdict?.winner ?? null,
      candidates: verdict?.candidates ?? [],
      steps: events.flatMap((event) => describe(event) ?? []),
      played,
      delay_ms:
        firstAudio === null
          ? null
          : Math.max(0, firstAudio - ms(first.type === 'transcription' ? first.ended_at : first.at)),
      diagnoses: [],
    });
  }
  diagnoses.forEach(({ at_ms }, index) => {
    (rows.findLast((row) => row.at_ms <= at_ms) ?? rows[0])?.diagnoses.push(index);
  });
  return rows;
}
