import type { TraceEvent } from '../../engine/call/trace.js';
import { canonicalJson } from '../../engine/json.js';
import { type EventOf, groupBy, ofType } from './timeline.js';

/** Twice is a caller listening again; three identical laps is a loop. */
const LAPS = 3;
const MAX_LAP_VISITS = 12;

interface Lap {
  entry: EventOf<'transition_committed'>;
  /** Equal for two visits that were the same to the caller. */
  felt: string;
  speaks: boolean;
}

function feltVisits(events: TraceEvent[]): Lap[] {
  const eventsIn = groupBy(events, (event) => event.visit_id);
  return ofType(events, 'transition_committed').map((entry) => {
    const own = eventsIn.get(entry.visit_id) ?? [];
    const said = ofType(own, 'stage_started').flatMap(({ sentences }) => sentences);
    const given = ofType(own, 'slot_write').filter(({ writer, new: value }) => writer !== 'set' && value !== null);
    const chosen = ofType(own, 'transition_verdict').map(({ winner }) => winner);
    const attended = own.some(({ type }) => type === 'key_pressed' || type === 'transcription');
    return {
      entry,
      speaks: said.length > 0,
      felt: canonicalJson([entry.to, attended && [chosen, given.map((write) => write.new)]]),
    };
  });
}

/** Each run of identical laps through the same states. */
export function loopsIn(events: TraceEvent[]): { entry: Lap['entry']; states: string[]; laps: number }[] {
  const visits = feltVisits(events);
  const loops: ReturnType<typeof loopsIn> = [];
  for (let start = 0; start < visits.length; start++) {
    for (let size = 1; size <= MAX_LAP_VISITS; size++) {
      let end = start + size;
      while (end < visits.length && visits[end]?.felt === visits[end - size]?.felt) end++;
      const lap = visits.slice(start, start + size);
      const laps = Math.floor((end - start) / size);
      if (!lap[0] || laps < LAPS || !lap.some(({ speaks }) => speaks)) continue;
      loops.push({ entry: lap[0].entry, states: lap.map(({ entry }) => entry.to), laps });
      start = end - 1;
      break;
    }
  }
  return loops;
}
