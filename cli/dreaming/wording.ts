import type { Findings } from '../../postflow/dreaming/dream.js';
import type { CanaryComparison, Review } from '../../postflow/dreaming/promote.js';
import type { Candidate, Estimate } from '../../postflow/dreaming/types.js';
import type { Figures, QualityReport } from '../../postflow/quality/report.js';
import { formatTable } from '../output.js';

const CALLS_NAMED = 5;
const WORDS_LISTED = 15;

const spaced = (name: string): string => name.replaceAll('_', ' ');
const signed = (value: number): string => `${value > 0 ? '+' : ''}${value.toFixed(2)}`;
const interval = ({ mean, low, high }: Estimate): string => `${signed(mean)} (${signed(low)} to ${signed(high)})`;
const percent = (share: number | null): string => (share === null ? '-' : `${(100 * share).toFixed(1)}%`);
const fixed = (value: number | null, digits: number, unit = ''): string =>
  value === null ? '-' : unit + value.toFixed(digits);
const paragraphs = (parts: (string | false | null | undefined)[]): string => `${parts.filter(Boolean).join('\n\n')}\n`;

function describeCandidate({ id, flow, title, reason, shadow, status, evidence }: Candidate): string {
  const { verdict, gain, unit, rests_on, calls, behind } = evidence;
  const marks = [shadow && 'shadow', status !== 'open' && spaced(status)].filter((mark) => typeof mark === 'string');
  const named = behind.slice(0, CALLS_NAMED).map((call) => call.id);
  return [
    `${id}  ${spaced(verdict).toUpperCase()}  ${flow}, ${title}${marks.map((mark) => ` [${mark}]`).join('')}`,
    reason,
    `${interval(gain)} ${unit}. Rests on ${spaced(rests_on)}.`,
    `Of ${calls.tested} tested, ${calls.better} went better and ${calls.worse} worse${named.length > 0 ? `. See ${named.join(', ')}` : ''}.`,
  ].join('\n    ');
}

export const describeCandidates = (candidates: Candidate[]): string =>
  candidates.map(describeCandidate).join('\n\n') || 'There are no candidates.';

function describeCertification({ state, role, models, pick }: Findings['certifications'][number]): string {
  const rows = models.map(({ model, status, cases, accuracy, difference, p95_ms, cost_per_1000_calls_usd: cost }) => {
    const against = status === 'present' ? '' : interval(difference);
    const figures = [percent(accuracy), against, `${p95_ms} ms`, `$${cost.toPrecision(3)}`];
    return [model, spaced(status), String(cases), ...(cases > 0 ? figures : [])];
  });
  const errors = new Set(models.flatMap(({ model, error }) => (error ? `${model}: ${error}` : [])));
  const faults = models.flatMap(({ model, faults }) => {
    const counts = Object.entries(faults).map(([fault, count]) => `${count} ${spaced(fault)}`);
    return role === 'talker' && counts.length > 0 ? `${model}, replies with a fault: ${counts.join(', ')}` : [];
  });
  const table = formatTable([
    [`${state} (${role})`, 'status', 'cases', 'right', 'against the present', 'p95', 'per 1,000 calls'],
    ...rows,
  ]);
  return [
    table,
    ...faults,
    ...errors,
    pick ? `The cheapest that is no worse is ${pick}.` : 'No cheaper model was shown to be no worse.',
  ].join('\n');
}

export function describeFindings(findings: Findings): string {
  const { flow, version, calls, candidates, certifications, spending, notes } = findings;
  const tested = candidates.filter(({ kind }) => kind !== 'model');
  return paragraphs([
    `${flow}, version ${version}: ${calls.studied} ${calls.simulated ? 'SIMULATED' : 'recorded'} calls.`,
    ...certifications.map(describeCertification),
    describeCandidates(candidates),
    tested.length > 0 &&
      `Each was tested on callers who had no part in proposing it. The 95% intervals allow for ${tested[0]?.evidence.tried} tried on this version.\n` +
        'Replay is evidence only up to the first point where a caller would have heard something else.',
    spending.requests + spending.cached > 0 &&
      `Models: ${spending.requests} requests and ${spending.cached} cached replies, for $${spending.usd.toFixed(4)} of $${spending.cap_usd}.`,
    notes.join('\n'),
    candidates.length > 0 && '"riff promote ID" shows the diff and the evidence, and asks before it changes anything.',
  ]);
}

function describeCanary({ baseline, canary, gain, verdict }: CanaryComparison): string {
  const rows = Object.entries({ before: baseline, canary }).map(([name, arm]) => [
    ...[name, arm.version, String(arm.calls), percent(arm.completion_rate)],
    ...[fixed(arm.turns_per_call, 2), fixed(arm.cost_per_1000_calls_usd, 2, '$')],
  ]);
  const table = formatTable([['real callers', 'version', 'calls', 'completed', 'turns', 'per 1,000 calls'], ...rows]);
  return `${table}\nCompletion: ${spaced(verdict)}, ${interval(gain)}.`;
}

export const describeReview = ({ candidate, diff, warnings, canary }: Review): string =>
  paragraphs([
    describeCandidate(candidate),
    candidate.evidence.notes.join('\n'),
    diff.trimEnd(),
    canary && describeCanary(canary),
    warnings.map((warning) => `Warning: ${warning}`).join('\n'),
  ]);

const toneOf = ({ tone }: Figures): string =>
  tone ? `${tone.mean.toFixed(1)} (spread ${tone.spread.toFixed(1)}, ${tone.calls} calls)` : '-';

export function describeVersions({ versions }: QualityReport): string {
  const rows = versions.map((row) => [
    ...[row.flow, row.version, `${row.calls}${row.simulated > 0 ? ` (${row.simulated} simulated)` : ''}`],
    ...[row.completion_rate, row.abandonment_rate, row.no_match_rate, row.no_input_rate].map(percent),
    ...[fixed(row.turns_per_call, 2), fixed(row.delay_ms, 0), fixed(row.cost_per_1000_calls_usd, 2, '$'), toneOf(row)],
  ]);
  const rates = ['completed', 'abandoned', 'no match', 'no input'];
  return formatTable([['flow', 'version', 'calls', ...rates, 'turns', 'delay ms', 'per 1,000', 'tone'], ...rows]);
}

export function describeQuality(report: QualityReport): string {
  if (report.total.calls === 0) return 'There are no finished calls. "riff demo" makes some simulated ones.\n';
  const states = report.states
    .filter(({ left, no_match_rate, no_input_rate }) => left > 0 || no_match_rate !== null || no_input_rate !== null)
    .map((row) => [
      row.flow,
      row.state,
      String(row.calls),
      ...[row.left_rate, row.no_match_rate, row.no_input_rate, row.refusal_rate, row.went_back_rate].map(percent),
    ]);
  const words = report.unmatched
    .slice(0, WORDS_LISTED)
    .map(({ flow, state, text, calls }) => [flow, state, text, String(calls)]);
  return paragraphs([
    describeVersions(report),
    formatTable([['flow', 'state', 'calls', 'left here', 'no match', 'no input', 'refused', 'went back'], ...states]),
    words.length > 0 && formatTable([['flow', 'state', 'matched nothing', 'calls'], ...words]),
  ]);
}
