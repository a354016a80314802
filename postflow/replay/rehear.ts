import type { Input, Played } from '../../engine/call/input.js';
import type { Heard } from '../../engine/call/listening.js';
import type { Stage } from '../../engine/call/stage.js';
import type { StepEvent, TraceEvent } from '../../engine/call/trace.js';
import { canonicalJson } from '../../engine/json.js';
import type { Plan } from '../../engine/plan/plan.js';
import { fold } from '../../engine/protocol/fold.js';
import type { CallRecord } from '../../engine/protocol/messages.js';
import { MASK, maskText } from '../../engine/sealed.js';
import { initialState, planOf, step } from '../../engine/step.js';
import { understand } from '../../engine/understanding/understand.js';
import { traceOf } from '../../engine/wording/sentences.js';
import { STORED_WORDS } from '../../engine/wording/stored-words.js';
import { triggerOf } from '../debugger/rows.js';
import { type EventOf, groupBy, ofType } from '../debugger/timeline.js';

/** The first input after which a caller or a backend would have met something else. */
export interface Difference {
  seq: number;
  at_ms: number;
  visit_id: string;
  /** Such as "Pressed 4". */
  after: string;
  was: string[];
  now: string[];
}

const inQuotes = ({ sentences }: EventOf<'stage_started'>): string[] => sentences.map((text) => `say “${text}”`);
/** A rewording may have more sentences, or fewer. */
const byId = ({ part_of: ids = [] }: EventOf<'stage_started'>): string[] => ids.filter((id, at) => id !== ids[at - 1]);

/** What a caller or a backend can tell. How it was decided is left out. */
function effectsOf(events: TraceEvent[], speechOf = inQuotes): string[] {
  return events.flatMap((event) => {
    if (event.type === 'transition_committed') return [`go to ${event.to}`];
    if (event.type === 'slot_write') return [`set ${event.slot} to ${canonicalJson(event.new)}`];
    if (event.type === 'tool_called') return [`call ${event.tool} with ${canonicalJson(event.args)}`];
    if (event.type === 'stage_started') return [...speechOf(event), `then ${event.after.replace('_', ' ')}`];
    return event.type === 'call_ended' ? [`end as ${event.outcome}`] : [];
  });
}

/** Whether `step` did what a trace says. A built-in sentence is the same one however it is worded today. */
export function hasSameEffects(recorded: TraceEvent[], events: StepEvent[], language: string): boolean {
  const same = (today: TraceEvent[], speechOf = inQuotes) =>
    canonicalJson(effectsOf(recorded, speechOf)) === canonicalJson(effectsOf(today, speechOf));
  if (ofType(recorded, 'stage_started').some(({ part_of }) => !part_of))
    return same(traceOf(events, language, STORED_WORDS));
  const today = traceOf(events, language);
  return same(today) || same(today, byId);
}

function heardIn(input: Input): Heard | undefined {
  if (input.type === 'dtmf' && input.key !== MASK) return { kind: 'key', key: input.key };
  if (input.type !== 'transcript' || input.text === MASK) return undefined;
  return { kind: 'speech', text: input.text, alternatives: input.alternatives, confidence: input.confidence };
}

/** A masked input keeps the meaning that it had, since its words are gone. */
export function heardAgain(input: Input, { listen, sensitive }: Stage): Input {
  const heard = input.type === 'timeout' && input.meaning && !sensitive ? { kind: 'pause' as const } : heardIn(input);
  return heard && 'meaning' in input ? { ...input, meaning: understand(listen, heard, input.at) } : input;
}

/** Takes a journal through today's `step`, one input at a time, for as long as the reader goes on. */
export function* stepThrough({ start, journal }: CallRecord, hear: typeof heardAgain = (input) => input) {
  const plan = planOf(start);
  let before = initialState(start);
  for (const recorded of journal) {
    const input = hear(recorded, before.stage);
    const { state, events } = step(plan, before, input);
    yield { input, before, state, events };
    before = state;
  }
}

/** Whether today's engine, by default given the recorded meanings, still does what the trace says. */
export function refold(record: CallRecord, recorded: TraceEvent[], hear?: typeof heardAgain): Difference | undefined {
  const { language } = planOf(record.start);
  const bySeq = groupBy(recorded, ({ seq }) => seq);
  for (const { input, before, events } of stepThrough(record, hear)) {
    const then = bySeq.get(input.seq) ?? [];
    if (hasSameEffects(then, events, language)) continue;
    return {
      seq: input.seq,
      at_ms: Math.round(input.at - record.start.startedAt),
      visit_id: before.visit.id,
      after: then[0] ? triggerOf(then[0]).label : input.type,
      was: effectsOf(then),
      now: effectsOf(traceOf(events, language)),
    };
  }
  return undefined;
}

/**
 * For a history, which holds no trace: the first stage at which the line played words that today's engine would not
 * have given it. `events` is today's trace.
 */
export function differenceInSpeech({ start, journal }: CallRecord, events: TraceEvent[]): Difference | undefined {
  const bySeq = groupBy(events, ({ seq }) => seq);
  // Clips that have no id are in the words of their day.
  const stored = ofType(fold({ start, journal }, STORED_WORDS).events, 'stage_started');
  const stages = new Map(stored.map((stage) => [stage.stage_id, stage]));
  for (const { stage: stage_id, played, how } of journal.filter((input) => input.type === 'audio_done')) {
    const stage = stages.get(stage_id);
    const said = played.map(({ text }) => maskText(text));
    const isAsked = ({ text, partOf }: Played) =>
      (partOf && stage?.part_of?.includes(partOf)) || stage?.sentences.includes(maskText(text));
    // A Talker's words, and what the line plays in place of a clip that failed, are not the engine's.
    if (stage?.talker || how === 'failed' || played.every(isAsked)) continue;
    // A stage is named after the input that began it.
    const seq = Number(stage_id.slice(1));
    const today = bySeq.get(seq) ?? [];
    return {
      seq,
      at_ms: Math.round((journal[seq - 1]?.at ?? start.startedAt) - start.startedAt),
      visit_id: events.findLast((event) => event.seq < seq)?.visit_id ?? '',
      after: today[0] ? triggerOf(today[0]).label : `Input ${seq}`,
      was: said.map((text) => `say “${text}”`),
      now: effectsOf(today),
    };
  }
  return undefined;
}

/** Hears the recorded words and keys again under `plan`. Tools and models answer as they did. */
export function rehear(record: CallRecord, recorded: TraceEvent[], plan: Plan): Difference | undefined {
  const { flow } = record.start;
  const start = { ...record.start, plan, flow: flow !== undefined && flow in plan.flows ? flow : undefined };
  return refold({ ...record, start }, recorded, heardAgain);
}
