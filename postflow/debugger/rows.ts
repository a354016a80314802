import type { TraceEvent } from '../../engine/call/trace.js';
import type { Evidence } from '../archive/types.js';
import type { Diagnosis } from './diagnose.js';
import { type Clock, clockOf, groupBy, ofType, type Staged, stagesOf } from './timeline.js';
import { describe, triggerOf } from './wording.js';

export type Row = ReturnType<typeof rowOf> & {
  index: number;
  /** Indexes into `Projection.diagnoses`. */
  diagnoses: number[];
};
export type Clip = ReturnType<typeof clipsOf>[number];

/** `start_ms` is null for one that never began. */
function clipsOf({ stage, reports }: Staged, ms: Clock) {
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

/** What one input did, how that was decided, and what played as a result. */
function rowOf(first: TraceEvent, events: TraceEvent[], staged: Staged | undefined, ms: Clock) {
  const played = staged ? clipsOf(staged, ms) : [];
  const [verdict] = ofType(events, 'transition_verdict');
  const rung = first.type === 'key_pressed' || first.type === 'transcription' ? first.meaning.why.rung : null;
  const firstAudio = played[0]?.start_ms ?? null;
  const triggeredAt = ms(first.type === 'transcription' ? first.ended_at : first.at);
  const reached = events.at(-1)?.visit_id ?? first.visit_id;
  return {
    at_ms: ms(first.at),
    /** The visit in which it happened, and the one that it led to. */
    visit_id: first.visit_id || reached,
    reached_visit_id: reached,
    trigger: triggerOf(first),
    decided_by: rung ?? verdict?.decided_by ?? null,
    winner: verdict?.winner ?? null,
    candidates: verdict?.candidates ?? [],
    /** Guards, slot writes, tool and model calls, and moves, a sentence each, in order. */
    steps: events.flatMap((event) => describe(event) ?? []),
    played,
    /** From the trigger to the first audio. */
    delay_ms: firstAudio === null ? null : Math.max(0, firstAudio - triggeredAt),
  };
}

/** One row for each input that mattered. */
export function rowsOf(evidence: Evidence, diagnoses: Diagnosis[]): Row[] {
  const ms = clockOf(evidence);
  const stages = new Map(stagesOf(evidence.events).map((staged) => [staged.stage.seq, staged]));
  const rows: Row[] = [];
  for (const [seq, events] of groupBy(evidence.events, (event) => event.seq)) {
    if (events[0] && !isQuiet(events))
      rows.push({ index: rows.length, ...rowOf(events[0], events, stages.get(seq), ms), diagnoses: [] });
  }
  diagnoses.forEach(({ at_ms }, index) => {
    (rows.findLast((row) => row.at_ms <= at_ms) ?? rows[0])?.diagnoses.push(index);
  });
  return rows;
}
