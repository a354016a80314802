import { hash } from 'node:crypto';
import { meaningOf, standingOf } from '../../engine/call/outcomes.js';
import type { Evidence } from '../archive/types.js';
import { diagnose } from './diagnose.js';
import { rowsOf } from './rows.js';
import { clockOf, ofType, pauseGapsOf, spansOf, stagesOf } from './timeline.js';
import { visitsOf } from './visits.js';

const hashOf = (value: unknown): string => hash('sha256', JSON.stringify(value));

/** `hash` covers evidence and annotations, and `evidence_hash` leaves the annotations out. */
export function identityOf({ events, annotations }: Evidence) {
  const evidence_hash = hashOf(events);
  return { hash: hashOf([evidence_hash, annotations]), evidence_hash, revision: annotations.length };
}

/** What arrived in another visit than the one that caused it. */
function lateEventsOf(evidence: Evidence) {
  const ms = clockOf(evidence);
  const stageVisits = new Map(stagesOf(evidence.events).map(({ stage }) => [stage.stage_id, stage.visit_id]));
  return evidence.events.flatMap((event) => {
    // A stage that is cut is always reported just after the move that cut it, which is not lateness.
    const overtaken = event.type === 'timeout' || (event.type === 'audio_done' && event.how !== 'cut');
    const causal =
      'causal_visit_id' in event ? event.causal_visit_id : overtaken ? stageVisits.get(event.stage_id) : undefined;
    const late = causal !== undefined && (causal !== event.visit_id || (event.type === 'tool_result' && event.late));
    return late
      ? [{ type: event.type, at_ms: ms(event.at), causal_visit_id: causal, observed_visit_id: event.visit_id }]
      : [];
  });
}

/** An older trace has none of its own, and gets the outcome's general meaning unless the call was at an End. */
function explanationOf({ manifest: { outcome }, events }: Evidence): string | undefined {
  const atEnd = ofType(events, 'transition_committed').at(-1)?.kind === 'end';
  const general = outcome !== null && !atEnd && standingOf(outcome) !== 'finished' ? meaningOf(outcome) : undefined;
  return ofType(events, 'call_ended')[0]?.explanation ?? general;
}

export type Projection = ReturnType<typeof project>;

/** All that the debugger shows of a call. The same evidence always gives the same projection. */
export function project(evidence: Evidence) {
  const { manifest, events, annotations } = evidence;
  const ms = clockOf(evidence);
  const diagnoses = diagnose(evidence);
  return {
    call: manifest,
    /** Why the call ended as it did. Null while it is live, and where the flow chose the outcome. */
    explanation: explanationOf(evidence) ?? null,
    ...identityOf(evidence),
    visits: visitsOf(evidence),
    rows: rowsOf(evidence, diagnoses),
    spans: spansOf(evidence),
    /** With `visits[0].values.entry`, these give the slots at any moment. */
    slot_writes: ofType(events, 'slot_write').map(({ at, visit_id, slot, old, new: value, writer }) => ({
      at_ms: ms(at),
      visit_id,
      slot,
      old,
      new: value,
      writer,
    })),
    late_events: lateEventsOf(evidence),
    pause_gaps: pauseGapsOf(evidence),
    diagnoses,
    annotations,
    model_cost_usd: ofType(events, 'model_called').reduce((total, { cost_usd = 0 }) => total + cost_usd, 0),
  };
}
