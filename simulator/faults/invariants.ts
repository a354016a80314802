import type { Meaning } from '../../engine/call/listening.js';
import type { TraceEvent } from '../../engine/call/trace.js';
import { MASK } from '../../engine/sealed.js';
import { type HeardSentence, heardSentences, type Observations, type SimulatedCall } from '../call.js';

export interface Violation {
  invariant: keyof typeof INVARIANTS;
  message: string;
}

/** A finished run, with all that was seen of it. */
export interface Evidence {
  call: SimulatedCall;
  ended: boolean;
  jobsRun: string[];
}

/** The longest that the line may be silent when it is not the caller's turn: the pause between two holds, and a lost mark. */
const DEAD_AIR_MS = 5_000;
/** And after the caller has spoken: the longest end silence, and a recogniser that never answers. */
const WAIT_FOR_WORDS_MS = 6_000;
/** What the trace may be out by on a perfect network: a few frames. */
const ROUNDING_MS = 60;
/** A gateway that dies takes with it the report of the stage that was playing, and a mark can be seconds late. */
const UNREPORTED_MS = 5_000;

type Check = (evidence: Evidence) => string | undefined;
type EventOf<Type> = Extract<TraceEvent, { type: Type }>;

const only = <Type extends TraceEvent['type']>(events: TraceEvent[], type: Type) =>
  events.filter((event): event is EventOf<Type> => event.type === type);

const when = ({ workflow }: SimulatedCall, at: number) =>
  `${((at - workflow.half.start.startedAt) / 1000).toFixed(1)} s`;

const callEnds: Check = ({ call, ended }) => {
  const { phase, visit } = call.workflow.half.state;
  if (ended)
    return only(call.observed.events, 'error').find(({ message }) => message.startsWith('The line failed'))?.message;
  if (phase !== 'over') return `The call never ended. It was left in ${visit.id}.`;
  return call.observed.hungUpAt === undefined
    ? 'The flow ended, and nobody hung up the phone.'
    : 'A job never got its result.';
};

const halvesAgree: Check = ({ call: { workflow, observed } }) => {
  const [mismatch] = workflow.half.mismatches;
  if (mismatch || observed.handovers.length > 0 || workflow.tookOver || !workflow.exists) return mismatch;
  const [gateway, recorded] = [observed.events, workflow.events].map((events) =>
    events.findIndex(({ type }) => type === 'call_ended'),
  );
  return gateway === recorded
    ? undefined
    : `Before the end the gateway saw ${gateway} events, and the workflow recorded ${recorded}.`;
};

const jobOnce: Check = ({ call, jobsRun }) => {
  const twice = jobsRun.find((id, index) => jobsRun.indexOf(id) < index);
  if (twice) return `Job ${twice} was run twice.`;
  const results = call.workflow.half.journal.flatMap((input) => (input.type === 'result' ? [input.job] : []));
  const odd = jobsRun.find((id) => results.filter((job) => job === id).length !== 1);
  return odd && `Job ${odd} does not have exactly one result.`;
};

const isAnotherUrgent = (first: Meaning, second: Meaning): boolean =>
  first.kind === 'interrupt' &&
  second.why.rung.startsWith('urgent') &&
  (second.kind !== 'interrupt' || second.name !== first.name);

const inputKept: Check = ({ call }) => {
  const { keys, utterances, events, handovers, sockets } = call.observed;
  // What reaches a gateway in its last moments, or the call's, may rightly come too late.
  const ends = [...handovers, ...sockets.map(({ to }) => to), ...only(events, 'call_ended').map(({ at }) => at)];
  const counts = (from: number, to: number) =>
    !ends.some((end) => end >= from - UNREPORTED_MS && end <= to + UNREPORTED_MS);
  const pressed = only(events, 'key_pressed');
  if (pressed.length > keys.length) return `${keys.length} keys were pressed, and ${pressed.length} were taken.`;
  const ignored = only(events, 'input_ignored');
  const traces = [...pressed, ...ignored.map(({ heard, at }) => ({ key: heard, at }))].sort((a, b) => a.at - b.at);
  for (const { key, at } of keys) {
    const found = traces.findIndex((trace) => trace.at >= at && (trace.key === key || trace.key === MASK));
    if (found >= 0) traces.splice(found, 1);
    else if (counts(at, at)) return `The key ${key}, pressed at ${when(call, at)}, is not in the trace.`;
  }

  const said = only(events, 'transcription');
  // One utterance may name several urgent interrupts, but each of them once.
  const twice = said.find(({ started_at, meaning }, index) =>
    said.slice(0, index).some((other) => other.started_at === started_at && !isAnotherUrgent(other.meaning, meaning)),
  );
  if (twice) return `The words "${twice.text}" were taken twice.`;
  const excuses = [...ignored, ...only(events, 'warning').filter(({ code }) => /recognition|words/.test(code))];
  // Words are still on their way for as long as the gateway waits for its recogniser.
  const lost = utterances.find(
    ({ from, to }) =>
      counts(from, to + WAIT_FOR_WORDS_MS) &&
      !said.some(({ started_at, ended_at }) => started_at < to && ended_at > from) &&
      !excuses.some(({ at }) => at > from && at < to + 2 * WAIT_FOR_WORDS_MS),
  );
  return lost && `The words "${lost.text}", said at ${when(call, lost.from)}, are not in the trace.`;
};

const saidOnce: Check = ({ call }) => {
  const reported = new Set<string>();
  for (const event of call.workflow.events) {
    if (event.type === 'line_attached') reported.clear();
    if (event.type !== 'audio_done') continue;
    if (reported.has(event.stage_id)) return `The speech of ${event.visit_id} was played twice.`;
    reported.add(event.stage_id);
  }
  const starts = only(call.workflow.events, 'transition_committed').filter(({ cause }) => cause === 'start');
  return starts.length > 1 ? 'The flow was started twice.' : undefined;
};

/** A sensitive sentence is masked in the trace. */
function isSame({ text = '(tone)' }: HeardSentence, traced: string): boolean {
  return text === traced || (traced.includes(MASK) && text.startsWith(traced.split(MASK)[0] ?? ''));
}

const traceIsPlayed: Check = ({ call }) => {
  const { events, handovers, stages } = call.observed;
  // The gateway knows when it sent audio and a clear, not when they arrived.
  const toleranceMs = ROUNDING_MS + 2 * (call.network.latencyMs + call.network.jitterMs);
  const traced = only(events, 'audio_done')
    .flatMap(({ played }) => played)
    .sort((a, b) => a.started_at - b.started_at);
  const unreported = (at: number) =>
    handovers.some((end) => at <= end + UNREPORTED_MS && at >= (stages.findLast((stage) => stage.at < end)?.at ?? 0));
  for (const heard of heardSentences(call)) {
    const index = traced.findIndex(
      ({ text, started_at, played_ms }) =>
        isSame(heard, text) &&
        (heard.resumed ? started_at - heard.at : Math.abs(started_at - heard.at)) <= toleranceMs &&
        Math.abs(played_ms - heard.ms) <= toleranceMs,
    );
    if (index >= 0) traced.splice(index, 1);
    else if (heard.ms > toleranceMs && !unreported(heard.at)) {
      return `At ${when(call, heard.at)} the caller heard ${heard.ms} ms of "${heard.text}", and the trace does not say so.`;
    }
  }
  const unheard = traced.find(({ played_ms }) => played_ms > toleranceMs);
  if (!unheard) return undefined;
  return `The trace has "${unheard.text}" played at ${when(call, unheard.started_at)}, and the caller did not hear it.`;
};

const noDeadAir: Check = ({ call }) => {
  const { sockets, utterances, keys, stages, hungUpAt = call.clock.now } = call.observed;
  const spoken = utterances.map(({ from, to }) => ({ from, to, thenMs: WAIT_FOR_WORDS_MS + (to - from) / 4 }));
  for (const { phone, takenAt, to: closedAt } of sockets) {
    if (takenAt === undefined) continue;
    const end = Math.min(closedAt, hungUpAt);
    const sounds = [
      ...phone.sounds.map(({ at, ms }) => ({ from: at, to: at + ms, thenMs: 0 })),
      ...keys.map(({ at }) => ({ from: at, to: at, thenMs: 0 })),
      ...spoken,
      { from: end, to: end, thenMs: 0 },
    ].sort((a, b) => a.from - b.from);
    let [silentSince, excusedUntil] = [takenAt, takenAt];
    for (const { from, to, thenMs } of sounds) {
      if (from > end) break;
      const overMs = from - excusedUntil - DEAD_AIR_MS;
      if (overMs > 0 && overMs > callersTurnMs(stages, silentSince, from)) {
        return `The line was silent for ${((from - silentSince) / 1000).toFixed(1)} s from ${when(call, silentSince)}.`;
      }
      silentSince = Math.max(silentSince, to);
      excusedUntil = Math.max(excusedUntil, to + thenMs);
    }
  }
  return undefined;
};

/** How long the questions that were in force between two times leave the caller to answer. */
function callersTurnMs(stages: Observations['stages'], from: number, to: number): number {
  return stages
    .filter(({ stage, at }, index) => stage.after === 'listen' && at < to && (stages[index + 1]?.at ?? Infinity) > from)
    .reduce((sum, { stage }) => sum + (stage.timer?.afterMs ?? 0), 0);
}

const INVARIANTS = {
  call_ends: callEnds,
  halves_agree: halvesAgree,
  job_once: jobOnce,
  input_kept: inputKept,
  said_once: saidOnce,
  trace_is_played: traceIsPlayed,
  no_dead_air: noDeadAir,
};

/** The first invariant that a call broke. */
export function violationOf(evidence: Evidence): Violation | undefined {
  for (const invariant of Object.keys(INVARIANTS) as Violation['invariant'][]) {
    const message = INVARIANTS[invariant](evidence);
    if (message) return { invariant, message };
  }
  return undefined;
}
