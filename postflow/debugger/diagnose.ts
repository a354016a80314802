import { distance } from 'fastest-levenshtein';
import type { TraceEvent } from '../../engine/call/trace.js';
import { canonicalJson } from '../../engine/json.js';
import { hasSealed, MASK } from '../../engine/sealed.js';
import { planOf } from '../../engine/step.js';
import { speakName } from '../../engine/wording/values.js';
import type { Evidence } from '../archive/types.js';
import { clockOf, type EventOf, groupBy, ofType, pauseGapsOf, seconds, stagesOf, stateOf } from './timeline.js';

/** A silence of ours that is longer than this makes callers ask "hello?". */
const DEAD_AIR_MS = 4000;
/** A prompt cut sooner than this was overtaken by the caller, not lost. */
const OVERTAKEN_MS = 1500;

type DiagnosisCode =
  | 'prompt_never_played'
  | 'acknowledgement_missing'
  | 'speech_repeated'
  | 'loop'
  | 'dead_air'
  | 'degraded_model'
  | 'late_tool'
  | 'event_unhandled'
  | 'transcripts_disagree'
  | 'error'
  | 'gap';

export interface Diagnosis {
  code: DiagnosisCode;
  message: string;
  at_ms: number;
  visit_id: string;
  basis: 'recorded' | 'derived';
}

type Where = Pick<TraceEvent, 'at' | 'visit_id'>;
type Finding = Omit<Diagnosis, 'at_ms'> & Where;

const finding =
  (basis: Diagnosis['basis']) =>
  (code: DiagnosisCode, { at, visit_id }: Where, message: string): Finding[] => [
    { code, message, at, visit_id, basis },
  ];
const recorded = finding('recorded');
const derived = finding('derived');

function audioFindings(events: TraceEvent[]): Finding[] {
  const stages = stagesOf(events);
  const [ending] = ofType(events, 'call_ended');
  const gaps = ofType(events, 'gap');
  const bySeq = groupBy(events, ({ seq }) => seq);
  return stages.flatMap(({ stage, reports }, index): Finding[] => {
    if (stage.sentences.length === 0 && !stage.talker) return [];
    const words = stage.sentences[0] ? `“${stage.sentences[0]}”` : "The Talker's reply";
    const until = stages[index + 1]?.stage ?? ending;
    const played = reports.flatMap((report) => report.played);
    const interrupted = gaps.some(({ seq }) => seq > stage.seq && seq <= (until?.seq ?? seq));
    const ended = (way: string) => reports.some(({ how }) => how === way);
    const isLost = played.length === 0 && until && until.at - stage.at > OVERTAKEN_MS && !interrupted;
    const whole = played
      .filter((clip) => clip.played_ms >= clip.length_ms && clip.source !== 'talker')
      .map(({ text }) => text);
    const count = (texts: string[], text: string) => texts.filter((other) => other === text).length;
    const twice = whole.find((text) => count(whole, text) > Math.max(1, count(stage.sentences, text)));
    const before = stages[index - 1];
    const unprompted = bySeq.get(stage.seq)?.[0]?.type === 'audio_done';
    const echoed =
      unprompted && stage.sentences.length > 0 && before?.stage.sentences.join() === stage.sentences.join();
    const repeated = (interrupted ? undefined : twice) ?? (echoed ? (twice ?? stage.sentences[0]) : undefined);
    return [
      ended('failed') && recorded('prompt_never_played', stage, `${words} could not be made into audio.`),
      !ended('failed') &&
        isLost &&
        derived('prompt_never_played', stage, `${words} should have played, and the line never reported it.`),
      ended('timer') &&
        recorded(
          'acknowledgement_missing',
          stage,
          `The far end never acknowledged ${words} A timer moved the call on.`,
        ),
      repeated && derived('speech_repeated', stage, `“${repeated}” played twice with nothing from the caller between.`),
    ].flatMap((found) => found || []);
  });
}

function eventFindings(event: TraceEvent, events: TraceEvent[]): Finding[] {
  if (event.type === 'model_called' && event.error) {
    return recorded('degraded_model', event, `${event.model}, as ${event.role}, failed: ${event.error}`);
  }
  if (event.type === 'warning' && event.code === 'model_degraded') {
    const told = ofType(events, 'model_called').some(({ seq, error }) => seq === event.seq && error);
    return told ? [] : recorded('degraded_model', event, event.message);
  }
  if (event.type === 'tool_result' && (event.late || event.status === 'unknown')) {
    const how = event.late
      ? `ended ${event.status} after ${seconds(event.took_ms)}, when the call had moved on`
      : `gave no sure result in ${seconds(event.took_ms)}`;
    return recorded('late_tool', { at: event.at, visit_id: event.causal_visit_id }, `${event.tool} ${how}.`);
  }
  if (event.type === 'warning' && event.code === 'event_unhandled')
    return recorded('event_unhandled', event, event.message);
  if (event.type === 'error') return recorded('error', event, event.message);
  return event.type === 'gap' ? recorded('gap', event, `${event.reason} Inputs may be missing here.`) : [];
}

/** What went wrong in a call, from its evidence alone. Annotations are never read. */
export function diagnose(evidence: Evidence): Diagnosis[] {
  const { events } = evidence;
  const ms = clockOf(evidence);
  const findings: Finding[] = [
    ...audioFindings(events),
    ...events.flatMap((event) => eventFindings(event, events)),
    ...loopsIn(events).flatMap(({ entry, states, laps }) =>
      derived('loop', entry, `The call went round ${states.join(' → ')} ${laps} times with nothing changing.`),
    ),
    ...disagreements(evidence).flatMap(({ heard, backup }) =>
      derived('transcripts_disagree', heard, `The call heard “${heard.text}”, and the backup transcript “${backup}”.`),
    ),
  ];
  const silences = pauseGapsOf(evidence)
    .filter(({ kind, duration_ms }) => kind === 'our_delay' && duration_ms > DEAD_AIR_MS)
    .map(({ start_ms: at_ms, duration_ms, visit_id }): Diagnosis => {
      const message = `The caller waited ${seconds(duration_ms)} in silence.`;
      return { code: 'dead_air', message, at_ms, visit_id, basis: 'derived' };
    });
  return [
    ...findings.map(({ code, message, at, visit_id, basis }) => ({ code, message, at_ms: ms(at), visit_id, basis })),
    ...silences,
  ].sort((a, b) => a.at_ms - b.at_ms);
}

/** Dictation slips on single words, and recognisers write numbers differently, so neither is compared by spelling. */
const MIN_WORDS = 4;
const MIN_LIKENESS = 0.4;

const plain = (text: string): string => ` ${(text.toLowerCase().match(/[\p{L}\p{N}']+/gu) ?? []).join(' ')} `;
const isSentence = (text: string): boolean => text.trim().split(' ').length >= MIN_WORDS && !/\d/.test(text);

/** Utterances that the backup transcript heard as other words, or as another of the menu's options. */
function disagreements(evidence: Evidence): { heard: EventOf<'transcription'>; backup: string }[] {
  const ms = clockOf(evidence);
  const { states } = planOf(evidence.record.start);
  const spans = evidence.backup.filter(({ channel }) => channel === 'caller');
  return ofType(evidence.events, 'transcription').flatMap((heard) => {
    const { meaning, source, text, visit_id } = heard;
    const during = spans.filter(
      ({ start_ms, end_ms }) => start_ms < ms(heard.ended_at) && end_ms > ms(heard.started_at),
    );
    if (source === 'typed' || text === MASK || hasSealed(text) || during.length === 0) return [];
    const backup = during.map((span) => span.text).join(' ');
    const [live, again] = [plain(text), plain(backup)];
    const state = states[stateOf(visit_id)];
    const named = (state?.kind === 'choose' ? state.options : []).filter(({ name, aliases }) =>
      [speakName(name), ...aliases].some((phrase) => again.includes(plain(phrase))),
    );
    const otherOption =
      meaning.kind === 'option' &&
      named.length > 0 &&
      !named.some(({ name }) => name === meaning.name) &&
      live !== again;
    const likeness = 1 - distance(live, again) / Math.max(live.length, again.length);
    return otherOption || (isSentence(live) && isSentence(again) && likeness < MIN_LIKENESS) ? [{ heard, backup }] : [];
  });
}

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
function loopsIn(events: TraceEvent[]): { entry: Lap['entry']; states: string[]; laps: number }[] {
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
