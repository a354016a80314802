import type { Projection } from './project.js';
import type { Clip, Row } from './rows.js';

const INDENT = ' '.repeat(9);

const clock = (ms: number): string =>
  `${Math.floor(ms / 60_000)}:${(Math.floor((ms % 60_000) / 100) / 10).toFixed(1).padStart(4, '0')}`;

const clipLine = ({ text, start_ms, cut }: Clip): string =>
  `${start_ms === null ? 'Not played' : cut ? 'Played in part' : 'Played'}: “${text}”`;

function rowLines(row: Row, { diagnoses }: Projection): string[] {
  const decided = row.decided_by ? ` → ${row.winner ? `${row.winner}, by ` : ''}${row.decided_by}` : '';
  const delay = row.delay_ms === null ? '' : ` (answered in ${row.delay_ms} ms)`;
  const details = [
    ...row.steps,
    ...row.played.map(clipLine),
    ...row.diagnoses.map((index) => `! ${diagnoses[index]?.code}`),
  ];
  return [
    `${clock(row.at_ms).padStart(7)}  [${row.visit_id}] ${row.trigger.label}${decided}${delay}`,
    ...details.map((line) => INDENT + line),
  ];
}

/** A call as a person would read it, with what went wrong first. */
export function accountOf(projection: Projection): string {
  const { call, diagnoses, annotations } = projection;
  const { tracks, on } = call.recording;
  const recording = tracks ? `caller ${tracks.caller}, Riff ${tracks.riff}` : on ? 'on, with no audio stored' : 'off';
  const lines = [
    `${call.simulated ? 'Simulated call' : 'Call'} ${call.call_id}: ${call.flow} ${call.version}, ${call.direction} by ${call.transport}`,
    `Began ${call.started_at} and lasted ${call.duration_sec.toFixed(1)} s. Outcome: ${call.outcome ?? 'none yet'}.`,
    ...(projection.explanation ? [projection.explanation] : []),
    `Recording: ${recording}. Backup transcript: ${call.backup_transcript?.status ?? 'none'}.`,
    '',
    diagnoses.length === 0 ? 'No diagnosis.' : 'Diagnoses:',
    ...diagnoses.map(
      ({ at_ms, code, visit_id, message }) => `${clock(at_ms).padStart(7)}  ${code} in ${visit_id}: ${message}`,
    ),
    '',
    ...projection.rows.flatMap((row) => rowLines(row, projection)),
    ...(annotations.length > 0 ? ['', 'Annotations, which are not evidence:'] : []),
    ...annotations.map(
      ({ created_at, author, visit_id, text }) =>
        `  ${[created_at, author, visit_id].filter(Boolean).join(', ')}: ${text}`,
    ),
  ];
  // A caller's words must not be able to drive the terminal.
  return lines.map((line) => line.replace(/\p{Cc}/gu, ' ')).join('\n');
}
