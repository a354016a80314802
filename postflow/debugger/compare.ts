import type { TraceEvent } from '../../engine/call/trace.js';
import { canonicalJson, type JsonObject } from '../../engine/json.js';
import type { Evidence } from '../archive/types.js';
import { clockOf, stagesOf } from './timeline.js';
import type { VisitView } from './visits.js';

const IDS_AND_TIMES = /^(seq|at|stale|attempts|confidence|alternatives|score|scores|cost_usd)$|_(id|at|ms|tokens)$/;
/** Fields that hold the flow's own data, whose names are none of our business. */
const DATA = new Set(['old', 'new', 'args', 'value', 'reads', 'values', 'slots']);

function withoutIdsAndTimes(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutIdsAndTimes);
  if (typeof value !== 'object' || value === null) return value;
  const kept = Object.entries(value).filter(([key]) => !IDS_AND_TIMES.test(key));
  return Object.fromEntries(kept.map(([key, item]) => [key, DATA.has(key) ? item : withoutIdsAndTimes(item)]));
}

/** What happened in a visit, from after its entry to its exit. Audio belongs to the visit that began it. */
function eventsOfVisit({ events }: Evidence, visitId: string): TraceEvent[] {
  const reports = stagesOf(events).flatMap((staged) => (staged.stage.visit_id === visitId ? staged.reports : []));
  return events.filter((event) => {
    if (event.type === 'transition_committed') return event.from_visit_id === visitId;
    return event.type === 'audio_done' ? reports.includes(event) : event.visit_id === visitId;
  });
}

/** Step by step, ignoring ids and times. */
export function compareVisits(evidence: Evidence, baseline: VisitView, candidate: VisitView) {
  const ms = clockOf(evidence);
  const [first, second] = [eventsOfVisit(evidence, baseline.visit_id), eventsOfVisit(evidence, candidate.visit_id)];
  const side = ({ visit_id, left_ms, entered_ms }: VisitView, event: TraceEvent | undefined) => ({
    visit_id,
    /** Where to put the cursor. */
    at_ms: event ? ms(event.at) : (left_ms ?? entered_ms),
    /** Null where this visit had already ended. */
    event: event ?? null,
  });
  const differences = Array.from({ length: Math.max(first.length, second.length) }, (_, step) => step)
    .filter(
      (step) => canonicalJson(withoutIdsAndTimes(first[step])) !== canonicalJson(withoutIdsAndTimes(second[step])),
    )
    .map((step) => ({ step, baseline: side(baseline, first[step]), candidate: side(candidate, second[step]) }));
  const [before, after]: JsonObject[] = [baseline.values.entry.value ?? {}, candidate.values.entry.value ?? {}];
  // Slots that differed on entry, which often explains the rest.
  const entry_differences = Object.keys({ ...before, ...after })
    .map((slot) => ({ slot, baseline: before?.[slot] ?? null, candidate: after?.[slot] ?? null }))
    .filter((slot) => canonicalJson(slot.baseline) !== canonicalJson(slot.candidate));
  return { equal: differences.length === 0, entry_differences, differences };
}
