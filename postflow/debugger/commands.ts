import { z } from 'zod';
import { UsageError } from '../../adapters/user-error.js';
import type { Note } from '../archive/archive.js';
import type { Annotation, Evidence } from '../archive/types.js';
import { compareVisits } from './compare.js';
import { diagnose } from './diagnose.js';
import { identityOf } from './project.js';
import { type PauseGap, pauseGapsOf } from './timeline.js';
import { type VisitView, visitsOf } from './visits.js';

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
