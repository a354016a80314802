import { z } from 'zod';
import { UsageError } from '../../adapters/user-error.js';
import type { TraceEvent } from '../../engine/call/trace.js';
import { canonicalJson, type JsonObject } from '../../engine/json.js';
import type { Note } from '../archive/archive.js';
import type { Annotation, Evidence } from '../archive/types.js';
import { diagnose } from './diagnose.js';
import { identityOf } from './project.js';
import { clockOf, type PauseGap, pauseGapsOf, stagesOf } from './timeline.js';
import type { VisitView } from './visits.js';
import { visitsOf } from './visits.js';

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
function compareVisits(evidence: Evidence, baseline: VisitView, candidate: VisitView) {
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

const MAX_NOTE_CHARS = 10_000;
const pair = { baseline_visit_id: z.string(), candidate_visit_id: z.string() };
const words = z.string().trim().min(1).max(MAX_NOTE_CHARS).optional();

const commandSchema = z.discriminatedUnion('action', [
  z.strictObject({ action: z.literal('list_visits'), state: z.string().optional(), at_ms: z.number().optional() }),
  z.strictObject({ action: z.literal('list_diagnoses') }),
  z.strictObject({ action: z.literal('compare_visits'), ...pair }),
  z.strictObject({ action: z.literal('rewind_to_first_divergence'), ...pair }),
  z.strictObject({
    action: z.literal('inspect_pause_gaps'),
    visit_id: z.string().optional(),
    min_ms: z.number().default(0),
  }),
  // Whatever else the writer says of the issue, such as a title or a severity, is kept with it.
  z
    .object({
      action: z.literal('record_issue'),
      author: words,
      visit_id: z.string().optional(),
      at_ms: z.number().min(0).optional(),
      text: words,
    })
    .catchall(z.json()),
]);

function findVisit(visits: VisitView[], id: string): VisitView {
  const visit = visits.find(({ visit_id }) => visit_id === id);
  if (visit) return visit;
  const known = visits.slice(0, 40).map(({ visit_id }) => visit_id);
  throw new UsageError(
    `This call has no visit "${id}". Its visits are ${known.join(', ')}${visits.length > known.length ? '…' : '.'}`,
  );
}

function noteOf(command: Extract<z.output<typeof commandSchema>, { action: 'record_issue' }>): Note {
  const { action: _action, author = null, visit_id = null, at_ms = null, text, ...rest } = command;
  const more = Object.entries(rest).map(
    ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  const whole = [...(text ? [text] : []), ...more].join('\n');
  if (!whole || whole.length > MAX_NOTE_CHARS)
    throw new UsageError(`record_issue needs a "text" of 1 to ${MAX_NOTE_CHARS} characters.`);
  return { text: whole, author, visit_id, at_ms };
}

/** Runs one debugger action. Only `record_issue` changes anything, through `annotate`. */
export async function runCommand(
  evidence: Evidence,
  input: unknown,
  annotate: (note: Note) => Promise<Annotation[]>,
): Promise<object> {
  const parsed = commandSchema.safeParse(input);
  if (!parsed.success) throw new UsageError(`That is not a debugger command.\n${z.prettifyError(parsed.error)}`);
  const command = parsed.data;
  const visits = visitsOf(evidence, command.action === 'list_visits' ? command.at_ms : undefined);
  const reply = (result: object, of = evidence) => ({ action: command.action, ...identityOf(of), ...result });

  switch (command.action) {
    case 'list_visits':
      return reply({ visits: visits.filter(({ state }) => command.state === undefined || state === command.state) });
    case 'list_diagnoses':
      return reply({ diagnoses: diagnose(evidence) });
    case 'compare_visits':
    case 'rewind_to_first_divergence': {
      const { baseline_visit_id, candidate_visit_id } = command;
      const comparison = compareVisits(
        evidence,
        findVisit(visits, baseline_visit_id),
        findVisit(visits, candidate_visit_id),
      );
      const { equal, differences, entry_differences } = comparison;
      const first_divergence = differences[0] ?? null;
      const common = { baseline_visit_id, candidate_visit_id, equal, first_divergence, entry_differences };
      if (command.action === 'compare_visits') return reply({ ...common, differences });
      const cursor_ms = first_divergence?.candidate.at_ms ?? null;
      return reply({
        ...common,
        cursor_ms,
        visit: cursor_ms === null ? null : findVisit(visitsOf(evidence, cursor_ms), candidate_visit_id),
      });
    }
    case 'inspect_pause_gaps': {
      const only = command.visit_id && findVisit(visits, command.visit_id).visit_id;
      const gaps = pauseGapsOf(evidence).filter(
        ({ visit_id, duration_ms }) => (!only || visit_id === only) && duration_ms >= command.min_ms,
      );
      const total = (kind: PauseGap['kind']) =>
        gaps.reduce((sum, gap) => sum + (gap.kind === kind ? gap.duration_ms : 0), 0);
      return reply({
        gaps,
        total_ms: {
          caller_wait: total('caller_wait'),
          our_delay: total('our_delay'),
          back_to_back: total('back_to_back'),
        },
      });
    }
    case 'record_issue': {
      if (command.visit_id !== undefined) findVisit(visits, command.visit_id);
      const note = noteOf(command);
      const annotations = await annotate(note);
      return reply(
        { annotation: annotations.findLast(({ text }) => text === note.text) },
        { ...evidence, annotations },
      );
    }
  }
}
