import { describeEnding } from '../../engine/call/outcomes.js';
import type { TraceEvent } from '../../engine/call/trace.js';
import type { Json } from '../../engine/json.js';
import type { Evidence } from '../archive/types.js';
import type { Diagnosis } from './diagnose.js';
import { type Clock, clockOf, groupBy, ofType, type Staged, seconds, stagesOf } from './timeline.js';

const MAX_VALUE_CHARS = 200;

function show(value: Json): string {
  const text = JSON.stringify(value);
  return text.length > MAX_VALUE_CHARS ? `${text.slice(0, MAX_VALUE_CHARS)}…` : text;
}

const TIMERS = {
  no_input: ['silence', 'Said nothing'],
  entry: ['silence', 'Paused in an entry'],
  hold: ['timer', 'Still waiting'],
  deadline: ['timer', 'The deadline passed'],
} as const;

type TriggerKind = 'start' | 'key' | 'speech' | 'silence' | 'audio' | 'result' | 'timer' | 'operator' | 'line' | 'end';

/** `label` is a short phrase such as "Pressed 4"; `heard` is the caller's own words or key. */
const trigger = (kind: TriggerKind, label: string, heard: string | null = null) => ({ kind, label, heard });

/** What set a row off, from the first event that its input caused. */
export function triggerOf(event: TraceEvent) {
  switch (event.type) {
    case 'line_attached':
      return event.resumed ? trigger('line', 'The line connected again') : trigger('start', 'The call began');
    case 'key_pressed':
      return trigger('key', `Pressed ${event.key}`, event.key);
    case 'transcription':
      return trigger('speech', `${event.source === 'typed' ? 'Typed' : 'Said'} “${event.text}”`, event.text);
    case 'timeout':
      return trigger(TIMERS[event.timer][0], TIMERS[event.timer][1]);
    case 'audio_done':
      return trigger('audio', event.how === 'failed' ? 'The audio failed' : 'The audio ended');
    case 'tool_result':
      return trigger('result', `${event.tool} answered${event.late ? ' late' : ''}`);
    case 'model_called':
      return trigger('result', `The ${event.role} ${event.error ? 'failed' : 'answered'}`);
    case 'operator_command':
      if (event.action === 'event') return trigger('operator', `An operator raised ${event.name ?? 'an event'}`);
      return trigger('operator', event.to ? `An operator sent the call to ${event.to}` : 'An operator ended the call');
    case 'answered_by':
      return trigger('line', `Answered by: ${event.by}`);
    case 'input_ignored':
      return trigger('line', `Ignored “${event.heard}”`, event.heard);
    case 'call_ended':
      return trigger(
        'end',
        event.by === 'caller' ? 'The caller hung up' : `Hung up by ${event.by === 'riff' ? 'Riff' : `the ${event.by}`}`,
      );
    case 'warning':
      if (/^(end|redirect|event)_refused$/.test(event.code))
        return trigger('operator', `An operator's ${event.code.replace('_refused', '')} command was refused`);
      return trigger('line', 'The line reported');
    default:
      return trigger('line', 'The line reported');
  }
}

/** A sentence for each event that a row does not show in another way. */
export function describe(event: TraceEvent): string | undefined {
  switch (event.type) {
    case 'transition_committed':
      return `Went to ${event.visit_id} by ${event.cause}.`;
    case 'guard_evaluated':
      return `“${event.condition}” was ${event.result}, reading ${show(event.reads)}.`;
    case 'slot_write':
      return `${event.slot} went from ${show(event.old)} to ${show(event.new)} (${event.writer}).`;
    case 'tool_called':
      return `${event.reused ? 'Reused the earlier request to' : event.deferred ? 'Queued' : 'Called'} ${event.tool} with ${show(event.args)}.`;
    case 'tool_result':
      return `${event.tool} ended ${event.status} after ${seconds(event.took_ms)}: ${event.error ?? show(event.value)}`;
    case 'model_called':
      return `${event.model}, as ${event.role}, took ${Math.round(event.latency_ms)} ms${event.error ? ` and failed: ${event.error}` : '.'}`;
    case 'reprompt':
      return `Asked again (${event.reason.replace('_', ' ')}).`;
    case 'confirmation':
      return `The caller ${event.yes ? 'confirmed' : 'refused'} ${event.about}.`;
    case 'gave_up':
      return `Gave up (${event.reason.replace('_', ' ')}).`;
    case 'input_ignored':
      return `It changed nothing (${event.reason.replaceAll('_', ' ')}).`;
    case 'warning':
    case 'error':
      return event.message;
    case 'gap':
      return event.reason;
    case 'call_ended':
      return `The outcome is ${describeEnding(event)}`;
    default:
      return undefined;
  }
}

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
