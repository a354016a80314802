import { UserError } from '../../adapters/user-error.js';
import type { ModelRole } from '../../engine/plan/plan.js';
import { isTalking } from '../../engine/plan/talk.js';
import { parseDuration } from '../../engine/time/duration.js';
import type { DialPolicy } from '../../engine/tools/phone-number.js';
import type { Storage } from '../archive/files.js';
import { toneJudge } from '../quality/tone.js';
import { idOf, openCandidates, ranked } from './candidates.js';
import { type Case, recordedCases } from './cases.js';
import { certify } from './certify.js';
import type { DreamingSettings } from './config.js';
import { experiment, type Setup } from './experiment.js';
import { attemptsAt } from './proposals/attempts.js';
import { proposeExitCondition, proposeTurnBudget } from './proposals/conversation.js';
import { proposeOrder } from './proposals/order.js';
import { proposePhrases } from './proposals/phrases.js';
import { proposeThreshold, proposeTimeout } from './proposals/settings.js';
import { proposeWording } from './proposals/wording.js';
import { loadCalls, type RecordedCall, splitByCaller } from './recorded-calls.js';
import { type FlowSource, patch } from './source.js';
import { forTalker, isModelFailure, type Models, Spending } from './spending.js';
import type { Candidate, Proposal } from './types.js';

/** All that dreaming may touch. It has no carrier, no tool runner and no way to publish. */
export interface Study extends Storage {
  source: FlowSource;
  models: Models;
  settings: DreamingSettings;
  /** The project's, which simulated calls obey as real ones do. */
  dialPolicy?: DialPolicy;
  /** Use the simulated calls even if there are real ones. */
  simulated?: boolean;
  onProgress?(done: number, total: number): void;
}

export type Findings = Awaited<ReturnType<typeof dream>>;

/** Each one widens every interval, and takes a simulation of each call. */
const MAX_PROPOSALS = 30;

async function unlessModelFails<T>(notes: string[], what: string, work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!isModelFailure(error)) throw error;
    notes.push(`${what}: ${error.message}`);
    return undefined;
  }
}

async function propose({ source, settings: { writer } }: Study, calls: RecordedCall[], { spending, notes }: Run) {
  const proposals: Proposal[] = [];
  for (const state of Object.values(source.plan.states)) {
    const tries = attemptsAt(state, calls);
    if (tries.length === 0 || (state.kind !== 'choose' && state.kind !== 'collect')) continue;
    proposals.push(...proposeTimeout(source, state, tries));
    if (state.kind === 'choose')
      proposals.push(...[proposePhrases, proposeThreshold, proposeOrder].flatMap((find) => find(source, state, tries)));
    else if (isTalking(state))
      proposals.push(...[proposeTurnBudget, proposeExitCondition].flatMap((find) => find(source, state, tries)));
    if (!writer) continue;
    const reword = () => proposeWording(source, state, tries, writer, spending);
    proposals.push(...((await unlessModelFails(notes, `${state.name} was not reworded`, reword)) ?? []));
  }
  if (proposals.length > MAX_PROPOSALS)
    notes.push(`Only the first ${MAX_PROPOSALS} of ${proposals.length} proposals were tried.`);
  return proposals.slice(0, MAX_PROPOSALS);
}

/** A person's own patch must pass the check. A proposal that does not is dropped with a note. */
function checked(source: FlowSource, proposals: Proposal[], notes: string[]) {
  return proposals.flatMap((proposal) => {
    try {
      const patched = patch(source, proposal.edits);
      if (patched.changes.length === 0) throw new UserError('It changes nothing.');
      return [{ proposal, patched }];
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (proposal.kind === 'patch')
        throw new UserError(`The patch "${proposal.title}" cannot be used.\n${error.message}`);
      notes.push(`Dropped "${proposal.title}": ${error.message}`);
      return [];
    }
  });
}

async function begin(study: Study) {
  const { source, settings, simulated } = study;
  const { calls, unreadable } = await loadCalls(study, { flow: source.plan.name, simulated }, settings.calls);
  const spending = new Spending(study.models, study.blobs, settings.max_spend);
  const notes = unreadable > 0 ? [`${unreadable} calls have a missing or damaged archive, and were left out.`] : [];
  return { calls, spending, notes };
}

type Run = Awaited<ReturnType<typeof begin>>;

/** The last part of a run: records the cheaper models beside the candidates already `tested`, and gives the findings. */
async function certifyAndRecord(study: Study, run: Run, cases: Case[], tested: Candidate[], oneState?: string) {
  const { calls, spending, notes } = run;
  const { source, settings, onProgress } = study;
  const rules = { ...settings, latencyMs: parseDuration(settings.latency) ?? 0 };
  const certifications = await certify({ source, calls, cases, spending, rules, onProgress });
  const candidates = [...tested];
  for (const { state, pick, candidate } of certifications) {
    if (pick && !candidate)
      notes.push(`${pick} is certified for ${state}, but Riff cannot edit its model. Set it by hand.`);
    if (!candidate) continue;
    if (oneState && state !== oneState) {
      notes.push(
        `${pick} passed at ${oneState}. "llm" sets the model for every checkpoint, so run this without --state.`,
      );
      continue;
    }
    for (const { proposal, patched } of checked(source, [candidate.proposal], notes)) {
      candidates.push(await openCandidates(study.database).record(source, proposal, patched.diff, candidate.evidence));
    }
  }
  return {
    flow: source.plan.name,
    version: source.plan.version,
    calls: { studied: calls.length, simulated: calls.some((call) => call.simulated) },
    candidates: ranked(candidates),
    certifications: certifications.map(({ candidate: _candidate, ...rest }) => rest),
    spending: spending.totals,
    notes,
  };
}

/** Finds the cheapest model that is no worse, for each state with recorded or `authored` cases. */
export async function certifyFlow(
  study: Study,
  authored: Case[],
  { state, role }: { state?: string; role?: ModelRole } = {},
) {
  const run = await begin(study);
  const cases = [...authored, ...recordedCases(run.calls)].filter(
    (one) => (state ?? one.state) === one.state && (role ?? one.request.role) === one.request.role,
  );
  if (cases.length === 0)
    run.notes.push(
      `No recorded call asked a ${role ?? 'model'}${state ? ` in ${state}` : ''}, so there is nothing to run. Write cases, and give them with --cases.`,
    );
  return certifyAndRecord(study, run, cases, [], state);
}

/** Proposes changes from half of the callers, and tests them on the other half. With `own`, tests only those. */
export async function dream(study: Study, own: Proposal[] = []) {
  const { source, settings, onProgress } = study;
  const { name: flow, version } = source.plan;
  const run = await begin(study);
  const { calls, spending, notes } = run;
  if (calls.length === 0)
    notes.push(
      `There are no recorded calls to ${flow} yet. "riff demo" makes some simulated ones for an example flow.`,
    );
  const { proposing, testing } = splitByCaller(calls, flow);
  const entries = checked(source, own.length > 0 ? own : await propose(study, proposing, run), notes);

  // Earlier tries on this version looked at the same callers, so they widen the intervals too.
  const store = openCandidates(study.database);
  const earlier = (await store.list(flow)).filter(
    ({ base_version, kind }) => base_version === version && kind !== 'model',
  );
  const tried = new Set([...earlier.map(({ id }) => id), ...entries.map(({ proposal }) => idOf(flow, proposal))]).size;
  const setup: Setup = {
    baseline: source.plan,
    calls: testing.map((call) => ({ ...call, dialPolicy: study.dialPolicy })),
    tried,
    judge: settings.judge ? toneJudge(spending, settings.judge) : undefined,
    talk: (call) => async (request) => {
      const { value, use } = await spending.askOnce(forTalker(request), 0, call.id);
      return { text: String(value), use, tookMs: use.latency_ms };
    },
  };
  const candidates: Candidate[] = [];
  for (const { proposal, patched } of entries) {
    onProgress?.(candidates.length, entries.length);
    const judged = await unlessModelFails(notes, `"${proposal.title}" was not judged`, () =>
      experiment(setup, proposal.kind, patched.plan),
    );
    const evidence = judged ?? (await experiment({ ...setup, judge: undefined }, proposal.kind, patched.plan));
    candidates.push(await store.record(source, proposal, patched.diff, evidence));
  }

  const cases = own.length > 0 ? [] : recordedCases(calls);
  if (cases.length > 0 && settings.models.length === 0)
    notes.push('These calls used a model. To look for a cheaper one, name some with --models.');
  return certifyAndRecord(study, run, settings.models.length > 0 ? cases : [], candidates);
}
