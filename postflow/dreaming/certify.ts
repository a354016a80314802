import { ModelError } from '../../adapters/models/model-error.js';
import { canonicalJson } from '../../engine/json.js';
import type { ModelRole, PlanState } from '../../engine/plan/plan.js';
import { groupBy } from '../debugger/timeline.js';
import { type Case, type Fault, timesAsked } from './cases.js';
import { modelEdits, sharesModels } from './places.js';
import type { RecordedCall } from './recorded-calls.js';
import type { FlowSource } from './source.js';
import { isModelFailure, type Spending, SpendingStopped } from './spending.js';
import { estimate, LEAST_UNITS, mean, quantile, sum } from './statistics.js';
import { UNSAFE_FAULTS } from './talker-checks.js';
import type { Estimate, Proposal, Trial } from './types.js';

export interface Certifying {
  source: FlowSource;
  calls: RecordedCall[];
  cases: Case[];
  spending: Spending;
  rules: {
    models: string[];
    /** How much lower a model's share of right answers may be, at the far end of its interval. */
    margin: number;
    /** For the 95th percentile. */
    latencyMs: number;
    runs: number;
  };
  onProgress?(done: number, total: number): void;
}

export interface Certification {
  /** `EVERY_STATE` where one setting names the model for all of them. */
  state: string;
  role: ModelRole;
  /** The present model first. */
  models: ReturnType<typeof resultOf>[];
  /** The cheapest that is certified. */
  pick: string | null;
  candidate?: { proposal: Proposal; evidence: Trial };
}

const EVERY_STATE = 'every checkpoint';
/** Enough to show a margin of 0.03. More would only cost more. */
const MAX_CASES = 400;
const CALLS_SHOWN = 20;
/** A model that has answered none of this many cases is not there to be measured. */
const MAX_UNANSWERED_CASES = 5;

const ROLE_NOTES: Record<ModelRole, string[]> = {
  classifier: [],
  director: ['A recorded case expects what the Director said then, so this measures agreement with it.'],
  talker: [
    'A reply is right if it passes the checks. They cannot tell whether it was helpful, or see an invented name or claim, so try it on a share of callers first.',
  ],
};

/** The cases that one setting decides the model for. */
interface Group extends Pick<Certification, 'state' | 'role'> {
  planned: PlanState;
  cases: Case[];
  /** The present model first. */
  contenders: [Contender, ...Contender[]];
}

interface Reply {
  faults: Fault[];
  latencyMs?: number;
  costUsd?: number;
  error?: ModelError;
}

interface Contender {
  model: string;
  /** Its replies to each case that was finished. */
  replies: Reply[][];
  stopped?: Error;
}

const contenderOf = (model: string): Contender => ({ model, replies: [] });

function groupsOf({ source, cases, rules }: Certifying): Group[] {
  const start = source.plan.states[source.plan.start];
  const shared = start && sharesModels(source, start);
  const known = cases.filter(({ state }) => Object.hasOwn(source.plan.states, state));
  return [...groupBy(known, ({ state, request }) => `${request.role} ${shared || state}`).values()].flatMap((all) => {
    const [role, planned] = [all[0]?.request.role, source.plan.states[all[0]?.state ?? '']];
    const present = role && planned?.models[role];
    if (!present) return [];
    // The same words asked again are the same case, and would make a few lucky answers look like many.
    const distinct = new Map(all.map((one) => [canonicalJson([one.state, one.request.messages]), one]));
    const others = [...new Set(rules.models)].filter((model) => model !== present);
    const contenders: Group['contenders'] = [contenderOf(present), ...others.map(contenderOf)];
    const state = shared ? EVERY_STATE : planned.name;
    return { state, role, planned, contenders, cases: [...distinct.values()].slice(0, MAX_CASES) };
  });
}

async function runCase(contender: Contender, { request, faultsOf, callId }: Case, { spending, rules }: Certifying) {
  const replies: Reply[] = [];
  for (let run = 0; run < rules.runs; run++) {
    try {
      const reply = await spending.askOnce({ ...request, model: contender.model }, run, callId);
      replies.push({ faults: faultsOf(reply), latencyMs: reply.use.latency_ms, costUsd: reply.use.cost_usd });
    } catch (error) {
      if (!isModelFailure(error)) throw error;
      // A caller would get no answer either. But a bad key or a wrong name says nothing about the model.
      if (error instanceof SpendingStopped || !error.retryable || error.kind === 'quota') {
        contender.stopped = error;
        return;
      }
      replies.push({ faults: ['no_reply'], latencyMs: error.use?.latency_ms, costUsd: error.use?.cost_usd, error });
    }
  }
  if (contender.replies.push(replies) === MAX_UNANSWERED_CASES && contender.replies.flat().every(({ error }) => error))
    contender.stopped = replies[0]?.error;
}

const scoreOf = (replies: Reply[] = []): number => mean(replies.map(({ faults }) => Number(faults.length === 0)));
const costOf = ({ replies }: Contender): number => mean(replies.flat().flatMap(({ costUsd }) => costUsd ?? []));
const p95Of = ({ replies }: Contender): number =>
  quantile(
    replies.flat().flatMap(({ latencyMs }) => latencyMs ?? []),
    0.95,
  );

const faultsIn = (replies: Reply[][]): Fault[][] => replies.flat().map(({ faults }) => faults);
const unsafeIn = ({ replies }: Contender, cases: number): number =>
  faultsIn(replies.slice(0, cases)).filter((faults) => UNSAFE_FAULTS.some((fault) => faults.includes(fault))).length;

/** On each case that both finished, how much better `own` did. */
const gainsOf = (own: Contender, present: Contender, cases: Case[]) =>
  cases
    .slice(0, Math.min(own.replies.length, present.replies.length))
    .map(({ callId, unit }, at) => ({ callId, unit, value: scoreOf(own.replies[at]) - scoreOf(present.replies[at]) }));

function statusOf(
  own: Contender,
  present: Contender,
  difference: Estimate,
  { margin, latencyMs }: Certifying['rules'],
) {
  const paired = Math.min(own.replies.length, present.replies.length);
  if (own.stopped instanceof ModelError) return 'failed';
  if (own === present) return 'present';
  if (unsafeIn(own, paired) > unsafeIn(present, paired)) return 'unsafe';
  if (difference.units < LEAST_UNITS || present.stopped instanceof ModelError) return 'not_enough_evidence';
  if (difference.high < 0 && difference.low < -margin) return 'worse';
  if (p95Of(own) > latencyMs) return 'too_slow';
  if (costOf(own) >= costOf(present)) return 'dearer';
  return difference.low >= -margin ? 'certified' : 'not_enough_evidence';
}

function resultOf(
  own: Contender,
  { contenders: [present], cases }: Group,
  { tried, perCall, rules }: Pick<Certifying, 'rules'> & { tried: number; perCall: number },
) {
  const difference = estimate(gainsOf(own, present, cases), tried, own === present ? 0 : 1);
  const faults = groupBy(faultsIn(own.replies).flat(), (fault) => fault);
  return {
    model: own.model,
    status: statusOf(own, present, difference, rules),
    cases: own.replies.length,
    /** The share of replies with no fault. */
    accuracy: mean(own.replies.map(scoreOf)),
    /** How many replies had each. */
    faults: Object.fromEntries([...faults].map(([fault, all]) => [fault, all.length])),
    /** Its accuracy less the present model's, on the same cases. */
    difference,
    /** For a Talker, to the end of its first sentence. */
    p95_ms: p95Of(own),
    /** With no recorded calls, as if each call asked once. */
    cost_per_1000_calls_usd: 1000 * costOf(own) * perCall,
    ...(own.stopped && { error: own.stopped.message }),
  };
}

function certificationOf(group: Group, tried: number, { source, calls, rules }: Certifying): Certification {
  const { state, role, planned, cases, contenders } = group;
  const [present] = contenders;
  const asked = timesAsked(calls, role, state === EVERY_STATE ? undefined : state);
  const perCall = asked > 0 ? asked / calls.length : 1;
  const results = contenders.map((own) => ({ own, result: resultOf(own, group, { tried, perCall, rules }) }));
  const [best] = results
    .filter(({ result }) => result.status === 'certified')
    .sort((a, b) => costOf(a.own) - costOf(b.own));
  const certification = { state, role, models: results.map(({ result }) => result), pick: best?.result.model ?? null };
  const edits = best ? modelEdits(source, planned, role, best.result.model) : [];
  if (!best || edits.length === 0) return certification;

  const { model, difference, p95_ms } = best.result;
  const dollars = (cost: number) => `$${(1000 * cost * perCall).toPrecision(3)}`;
  const reason = `It costs ${dollars(costOf(best.own))} per 1,000 calls, against ${dollars(costOf(present))} for ${present.model}.`;
  const gains = gainsOf(best.own, present, cases);
  const changed = gains.filter(({ value }) => value !== 0).sort((a, b) => a.value - b.value);
  const worse = changed.filter(({ value }) => value < 0).length;
  const evidence: Trial = {
    verdict: 'better',
    rests_on: 'model_runs',
    unit: 'change in the share of cases right',
    gain: difference,
    tried,
    simulated_calls: cases.some(({ callId }) => callId) && calls.some(({ simulated }) => simulated),
    calls: { tested: gains.length, changed: changed.length, better: changed.length - worse, worse },
    behind: changed
      .flatMap(({ callId: id, value: gain }, at) =>
        id && changed.findIndex(({ callId }) => callId === id) === at ? { id, gain } : [],
      )
      .slice(0, CALLS_SHOWN),
    notes: [
      `"Better" here means cheaper and no worse: the interval stays above -${rules.margin}, and 95% of replies came within ${p95_ms} ms.`,
      `Each case was run ${rules.runs} times on each model.`,
      ...ROLE_NOTES[role],
    ],
  };
  const title = `${state}: use ${model} as the ${role}`;
  return {
    ...certification,
    candidate: { proposal: { kind: 'model', title, reason, edits, shadow: false }, evidence },
  };
}

/** Runs each state's cases on its present model and on the others, side by side, so a cap cuts all of them alike. */
export async function certify(certifying: Certifying): Promise<Certification[]> {
  const groups = groupsOf(certifying);
  const tried = sum(groups.map(({ contenders }) => contenders.length - 1));
  const total = sum(groups.map(({ cases }) => cases.length));
  const certifications: Certification[] = [];
  let done = 0;
  for (const group of groups) {
    for (const one of group.cases) {
      if (group.contenders[0].stopped) break;
      const running = group.contenders.filter(({ stopped }) => !stopped);
      await Promise.all(running.map((contender) => runCase(contender, one, certifying)));
      certifying.onProgress?.(++done, total);
    }
    certifications.push(certificationOf(group, tried, certifying));
  }
  return certifications;
}
