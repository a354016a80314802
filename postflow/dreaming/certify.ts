import { ModelError } from '../../adapters/models/model-error.js';
import type { VerdictRequest } from '../../engine/call/models.js';
import { canonicalJson } from '../../engine/json.js';
import { groupBy } from '../debugger/timeline.js';
import { verdictsIn } from './acting.js';
import { agrees, type Case } from './cases.js';
import type { RecordedCall } from './recorded-calls.js';
import { type FlowSource, placeOf } from './source.js';
import { type Spending, SpendingStopped } from './spending.js';
import { estimate, LEAST_UNITS, mean, quantile } from './statistics.js';
import type { Estimate, Proposal, Trial } from './types.js';

export interface CertifyRules {
  models: string[];
  /** How much lower a model's share of right answers may be, at the far end of its interval. */
  margin: number;
  /** For the 95th percentile. */
  latencyMs: number;
  runs: number;
}

export interface ModelResult {
  model: string;
  status: 'present' | 'certified' | 'worse' | 'not_enough_evidence' | 'too_slow' | 'dearer' | 'failed';
  cases: number;
  accuracy: number;
  /** Its accuracy less the present model's, on the same cases. */
  difference: Estimate;
  p95_ms: number;
  /** With no recorded calls, as if each call asked once. */
  cost_per_1000_calls_usd: number;
  error?: string;
}

export interface Certification {
  state: string;
  role: VerdictRequest['role'];
  /** The present model first. */
  models: ModelResult[];
  /** The cheapest that is certified. */
  pick: string | null;
  candidate?: { proposal: Proposal; evidence: Trial };
}

/** Enough to show a margin of 0.03. More would only cost more. */
const MAX_CASES = 400;
const CALLS_SHOWN = 20;

interface Runs {
  model: string;
  /** For each case that was finished, the share of its runs that were right. */
  scores: number[];
  latencies: number[];
  costs: number[];
  stopped?: Error;
}

async function runCase(
  runs: Runs,
  { request, expect, callId }: Case,
  count: number,
  spending: Spending,
): Promise<void> {
  const once = async (run: number) => {
    try {
      const { value, use } = await spending.askOnce({ ...request, model: runs.model }, run, callId);
      return { right: agrees(value, expect), use };
    } catch (error) {
      // A caller would get no answer either. But a bad key or a wrong name says nothing about the model.
      if (error instanceof ModelError && error.retryable && error.kind !== 'quota')
        return { right: false, use: error.use };
      throw error;
    }
  };
  try {
    const results = [];
    for (let run = 0; run < count; run++) results.push(await once(run));
    runs.scores.push(mean(results.map(({ right }) => Number(right))));
    runs.latencies.push(...results.flatMap(({ use }) => use?.latency_ms ?? []));
    runs.costs.push(...results.flatMap(({ use }) => use?.cost_usd ?? []));
  } catch (error) {
    if (!(error instanceof ModelError || error instanceof SpendingStopped)) throw error;
    runs.stopped = error;
  }
}

function statusOf(
  own: Runs,
  present: Runs,
  difference: Estimate,
  { margin, latencyMs }: CertifyRules,
): ModelResult['status'] {
  if (own.stopped instanceof ModelError) return 'failed';
  if (own === present) return 'present';
  if (difference.units < LEAST_UNITS || present.stopped instanceof ModelError) return 'not_enough_evidence';
  if (difference.high < 0 && difference.low < -margin) return 'worse';
  if (quantile(own.latencies, 0.95) > latencyMs) return 'too_slow';
  if (mean(own.costs) >= mean(present.costs)) return 'dearer';
  return difference.low >= -margin ? 'certified' : 'not_enough_evidence';
}

function candidateFor(
  source: FlowSource,
  { state, role, models }: Certification,
  pick: ModelResult,
  evidence: Pick<Trial, 'tried' | 'simulated_calls'> & { gains: { id?: string; gain: number }[] },
  rules: CertifyRules,
): Certification['candidate'] {
  const [present] = models;
  const planned = source.plan.states[state];
  const place = planned && placeOf(source, planned, 'models', role);
  if (!place || !present) return undefined;
  const { gains, ...common } = evidence;
  const changed = gains.filter(({ gain }) => gain !== 0).sort((a, b) => a.gain - b.gain);
  const dollars = ({ cost_per_1000_calls_usd: cost }: ModelResult) => `$${cost.toPrecision(3)}`;
  const reason = `It costs ${dollars(pick)} per 1,000 calls, against ${dollars(present)} for ${present.model}.`;
  const notes = [
    `"Better" here means cheaper and no worse: the interval stays above -${rules.margin}, and 95% of replies came within ${pick.p95_ms} ms.`,
    `Each case was run ${rules.runs} times on each model.`,
    ...(role === 'director'
      ? ['A recorded case expects what the Director said then, so this measures agreement with it.']
      : []),
  ];
  const worse = changed.filter(({ gain }) => gain < 0).length;
  return {
    proposal: {
      kind: 'model',
      title: `${state}: use ${pick.model} as the ${role}`,
      reason,
      edits: [{ ...place, op: 'set', value: pick.model }],
      shadow: false,
    },
    evidence: {
      ...{
        verdict: 'better',
        rests_on: 'model_runs',
        unit: 'change in the share of cases right',
        gain: pick.difference,
        ...common,
        notes,
      },
      calls: { tested: gains.length, changed: changed.length, better: changed.length - worse, worse },
      behind: changed.flatMap(({ id, gain }) => (id ? [{ id, gain }] : [])).slice(0, CALLS_SHOWN),
    },
  };
}

/** The same words asked again are the same case, and would make a few lucky answers look like many. */
const distinct = (cases: Case[]): Case[] => [
  ...new Map(cases.map((one) => [canonicalJson(one.request.messages), one])).values(),
];

export interface Certifying {
  source: FlowSource;
  calls: RecordedCall[];
  cases: Case[];
  spending: Spending;
  rules: CertifyRules;
  onProgress?(done: number, total: number): void;
}

/** Runs each state's cases on its present model and on the others, side by side, so a cap cuts all of them alike. */
export async function certify({
  source,
  calls,
  cases,
  spending,
  rules,
  onProgress,
}: Certifying): Promise<Certification[]> {
  const groups = [...groupBy(cases, ({ state }) => state)].flatMap(([state, all]) => {
    const role = all[0]?.request.role;
    const present = role && source.plan.states[state]?.models[role];
    return present
      ? [{ state, role, models: [...new Set([present, ...rules.models])], cases: distinct(all).slice(0, MAX_CASES) }]
      : [];
  });
  const tried = groups.flatMap(({ models }) => models.slice(1)).length;
  const total = groups.flatMap((group) => group.cases).length;
  const certifications: Certification[] = [];
  let done = 0;
  for (const { state, role, models, cases: own } of groups) {
    const all = models.map((model): Runs => ({ model, scores: [], latencies: [], costs: [] }));
    const [present] = all;
    if (!present) continue;
    for (const one of own) {
      if (present.stopped) break;
      await Promise.all(all.filter(({ stopped }) => !stopped).map((runs) => runCase(runs, one, rules.runs, spending)));
      onProgress?.(++done, total);
    }
    const asked = calls.flatMap(verdictsIn).filter(({ job }) => job.visit.startsWith(`${state}#`)).length;
    const gainsOf = ({ scores }: Runs) =>
      scores.slice(0, present.scores.length).map((score, at) => ({
        id: own[at]?.callId,
        unit: own[at]?.unit ?? '',
        gain: score - (present.scores[at] ?? 0),
      }));
    const results = all.map((runs): ModelResult => {
      const difference = estimate(
        gainsOf(runs).map(({ unit, gain }) => ({ unit, value: gain })),
        tried,
        runs === present ? 0 : 1,
      );
      const cost = 1000 * mean(runs.costs) * (asked > 0 ? asked / calls.length : 1);
      const figures = {
        cases: runs.scores.length,
        accuracy: mean(runs.scores),
        difference,
        p95_ms: quantile(runs.latencies, 0.95),
      };
      const error = runs.stopped && { error: runs.stopped.message };
      return {
        model: runs.model,
        status: statusOf(runs, present, difference, rules),
        ...figures,
        cost_per_1000_calls_usd: cost,
        ...error,
      };
    });
    const [pick] = results
      .filter(({ status }) => status === 'certified')
      .sort((a, b) => a.cost_per_1000_calls_usd - b.cost_per_1000_calls_usd);
    const certification: Certification = { state, role, models: results, pick: pick?.model ?? null };
    const gains = gainsOf(all.find(({ model }) => model === pick?.model) ?? present);
    const simulated_calls = own.some(({ callId }) => callId) && calls.some(({ simulated }) => simulated);
    certifications.push({
      ...certification,
      candidate: pick && candidateFor(source, certification, pick, { gains, tried, simulated_calls }, rules),
    });
  }
  return certifications;
}
