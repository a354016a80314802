import type { TraceEvent } from '../../engine/call/trace.js';
import type { BackupSpan, Evidence } from '../archive/types.js';

export type EventOf<Type extends TraceEvent['type']> = Extract<TraceEvent, { type: Type }>;

export const ofType = <Type extends TraceEvent['type']>(events: TraceEvent[], type: Type): EventOf<Type>[] =>
  events.filter((event): event is EventOf<Type> => event.type === type);

export function groupBy<Key, Item>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

/** Turns an event's time into the call's clock, which the recording and every `_ms` time of the debugger are on. */
export type Clock = (at: number) => number;

export function clockOf({ manifest }: Evidence): Clock {
  const zero = Date.parse(manifest.started_at);
  return (at) => Math.round(at - zero);
}

export const stateOf = (visitId: string): string => visitId.slice(0, visitId.lastIndexOf('#'));

export const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;

export type Staged = ReturnType<typeof stagesOf>[number];

/** Each stage, with every report of its audio. There is more than one after a line reconnects. */
export function stagesOf(events: TraceEvent[]) {
  const reports = groupBy(ofType(events, 'audio_done'), (report) => report.stage_id);
  return ofType(events, 'stage_started').map((stage) => ({ stage, reports: reports.get(stage.stage_id) ?? [] }));
}

/** What each side said, as the call heard it and as the backup transcript did. */
export function spansOf(evidence: Evidence) {
  const ms = clockOf(evidence);
  const live = evidence.events.flatMap((event): Omit<BackupSpan, 'confidence'>[] => {
    if (event.type === 'key_pressed')
      return [{ channel: 'caller', start_ms: ms(event.at), end_ms: ms(event.at), text: `[${event.key}]` }];
    if (event.type === 'transcription')
      return [{ channel: 'caller', start_ms: ms(event.started_at), end_ms: ms(event.ended_at), text: event.text }];
    if (event.type !== 'audio_done') return [];
    return event.played.map(({ text, started_at, played_ms }) => ({
      channel: 'riff',
      start_ms: ms(started_at),
      end_ms: ms(started_at + played_ms),
      text,
    }));
  });
  return [
    ...live.map((span) => ({ ...span, source: 'live' as const })),
    ...evidence.backup.map(({ confidence: _confidence, ...span }) => ({ ...span, source: 'backup' as const })),
  ].sort((a, b) => a.start_ms - b.start_ms);
}

/** A gap no longer than this between two of our own sentences is heard as one speech. */
const BACK_TO_BACK_MS = 500;

export interface PauseGap {
  kind: 'caller_wait' | 'our_delay' | 'back_to_back';
  start_ms: number;
  duration_ms: number;
  visit_id: string;
  basis: 'derived';
}

interface Sound {
  start: number;
  end: number;
  visit: string;
  by: 'riff' | 'caller';
  /** Whether it is the caller's turn afterwards. */
  thenCaller: boolean;
}

function soundsOf(events: TraceEvent[]): Sound[] {
  const stages = stagesOf(events);
  const silentQuestions = new Set(
    stages
      .filter(({ stage }) => stage.after === 'listen' && stage.sentences.length === 0 && !stage.talker)
      .map(({ stage }) => stage.seq),
  );
  const output = stages.flatMap(({ stage, reports }) =>
    reports.flatMap(({ played, how }) =>
      played.map(({ started_at, played_ms }, index): Sound => {
        const thenCaller = stage.after === 'listen' && how !== 'cut' && index === played.length - 1;
        return { start: started_at, end: started_at + played_ms, visit: stage.visit_id, by: 'riff', thenCaller };
      }),
    ),
  );
  const input = events.flatMap((event): Sound[] => {
    const heard = { visit: event.visit_id, by: 'caller', thenCaller: silentQuestions.has(event.seq) } as const;
    if (event.type === 'transcription') return [{ ...heard, start: event.started_at, end: event.ended_at }];
    const gaveUpWaiting =
      event.type === 'timeout' && !event.stale && (event.timer === 'no_input' || event.timer === 'entry');
    return event.type === 'key_pressed' || gaveUpWaiting ? [{ ...heard, start: event.at, end: event.at }] : [];
  });
  return [...input, ...output].sort((a, b) => a.start - b.start);
}

/** Every silence from the first stage that speaks to the end of the call, and whose it was. */
export function pauseGapsOf(evidence: Evidence): PauseGap[] {
  const { events } = evidence;
  const ms = clockOf(evidence);
  const opening = ofType(events, 'stage_started').find((stage) => stage.sentences.length > 0 || stage.talker);
  if (!opening) return [];
  const ending = ofType(events, 'call_ended').map(
    ({ at, visit_id }): Sound => ({ start: at, end: at, visit: visit_id, by: 'caller', thenCaller: false }),
  );
  const gaps: PauseGap[] = [];
  let last: Sound = { start: opening.at, end: opening.at, visit: opening.visit_id, by: 'caller', thenCaller: false };
  for (const sound of [...soundsOf(events), ...ending]) {
    const duration_ms = Math.round(sound.start - last.end);
    const oneSpeech = last.by === 'riff' && sound.by === 'riff' && duration_ms <= BACK_TO_BACK_MS;
    const kind = oneSpeech ? 'back_to_back' : last.thenCaller ? 'caller_wait' : 'our_delay';
    if (duration_ms > 0 || (oneSpeech && sound.visit !== last.visit)) {
      gaps.push({
        kind,
        start_ms: ms(last.end),
        duration_ms: Math.max(0, duration_ms),
        visit_id: last.visit,
        basis: 'derived',
      });
    }
    if (sound.end >= last.end) last = sound;
  }
  return gaps;
}
