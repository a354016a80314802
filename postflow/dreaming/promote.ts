import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { totalOf } from '../../adapters/database/quality.js';
import { releaseStore } from '../../adapters/database/releases.js';
import { UserError } from '../../adapters/user-error.js';
import type { Models } from '../../engine/plan/plan.js';
import type { Storage } from '../archive/files.js';
import { measure } from '../quality/measure.js';
import { openCandidates, type StoredCandidate, withoutFiles } from './candidates.js';
import { loadCalls } from './recorded-calls.js';
import { type FlowSource, openSource, type Patched, patch } from './source.js';
import { compareShares, mean, verdictOf } from './statistics.js';
import type { Candidate, Promotion } from './types.js';

/** Of each version. Enough to show a gap of about three points in completion. */
const MAX_CALLS = 2000;

async function armOf(stores: Storage, flow: string, version: string, startedSince: number) {
  const { calls } = await loadCalls(stores, { flow, version, startedSince }, MAX_CALLS);
  const measured = calls
    .filter(({ simulated }) => !simulated)
    .map(({ caller, events }) => {
      const { completed, states } = measure(events);
      return { unit: caller, value: Number(completed), ...totalOf(states.values()) };
    });
  const average = (of: (call: (typeof measured)[number]) => number) =>
    measured.length > 0 ? mean(measured.map(of)) : null;
  const arm = {
    version,
    calls: measured.length,
    completion_rate: average(({ value }) => value),
    turns_per_call: average(({ turns }) => turns),
    cost_per_1000_calls_usd: average(({ cost_usd }) => 1000 * cost_usd),
  };
  return { arm, measured };
}

export type CanaryComparison = Awaited<ReturnType<typeof compareCanary>>;

/**
 * Real callers on both versions since a promotion with a share began. The verdict is on completion. Callers were
 * assigned by a hash before their calls began, so the two groups differ only by chance and the version.
 */
async function compareCanary(stores: Storage, flow: string, { from_version, version, at }: Promotion) {
  const [baseline, canary] = [await armOf(stores, flow, from_version, at), await armOf(stores, flow, version, at)];
  const gain = compareShares(baseline.measured, canary.measured);
  return { baseline: baseline.arm, canary: canary.arm, gain, verdict: verdictOf(gain) };
}

export interface Promoter extends Storage {
  models: Models;
  /** Check, scenarios and pre-flow, and then the release. Gives the version. */
  publish(file: string, share?: number): Promise<string>;
}

type Reviewer = Omit<Promoter, 'publish'>;
type Side = 'before' | 'after';
type Changes = Patched['changes'];

interface Inspection {
  refusal?: string;
  warnings: string[];
  ready?: { source: FlowSource; patched: Patched; published: boolean };
}

async function inspect({ database, models }: Reviewer, candidate: Candidate): Promise<Inspection> {
  const { id, flow, status, evidence, promotion } = candidate;
  const refuse = (refusal: string): Inspection => ({ refusal, warnings: [] });
  if (candidate.shadow)
    return refuse('This is a shadow branch, which exists only in simulation. Write the real one into the flow.');
  if (status === 'promoted')
    return refuse(`It is already promoted. "riff rollback ${flow}" undoes the latest publish.`);
  const [release] = await releaseStore(database).history(flow);
  const ownTrial = status === 'canary' && release?.canary?.version === promotion?.version;
  if (release?.canary && !ownTrial)
    return refuse(
      `Version ${release.canary.version} of ${flow} is still on trial. Promote that to everyone, or roll it back, first.`,
    );
  try {
    const source = await openSource(candidate.path, models);
    if (source.plan.name !== flow)
      return refuse(`${candidate.path} now holds the flow ${source.plan.name}, not ${flow}.`);
    const patched = patch(source, candidate.edits);
    const { version } = source.plan;
    if (ownTrial && version !== promotion?.version)
      return refuse(`The flow's files have changed since the trial of ${id} began. Use riff publish, or roll back.`);
    if (!ownTrial && patched.changes.length === 0) return refuse('The flow already has this change.');
    const warnings = [
      evidence.verdict === 'worse' && 'The evidence is that this makes calls worse.',
      evidence.verdict === 'not_enough_evidence' &&
        'There is not enough evidence that this helps. A share of callers can try it first.',
      evidence.simulated_calls && 'The calls behind the evidence were simulated.',
      !ownTrial &&
        version !== candidate.base_version &&
        `The evidence is about version ${candidate.base_version}, and the flow has changed since.`,
      !ownTrial &&
        release &&
        release.version !== version &&
        "The flow's files have other changes that are not published. They will be published too.",
      !release &&
        'The flow has never been published. It will first be published as it is, so that a rollback has somewhere to go.',
    ].filter((warning) => typeof warning === 'string');
    return { warnings, ready: { source, patched, published: release !== undefined } };
  } catch (error) {
    if (error instanceof UserError) return refuse(error.message);
    throw error;
  }
}

export type Review = Awaited<ReturnType<typeof review>>;

/** What a person sees before saying yes. `diff` is against the files as they are now. */
export async function review(reviewer: Reviewer, stored: StoredCandidate) {
  const { refusal = null, warnings, ready } = await inspect(reviewer, stored);
  const { status, promotion, flow } = stored;
  const canary = status === 'canary' && promotion ? await compareCanary(reviewer, flow, promotion) : null;
  return { candidate: withoutFiles(stored), diff: ready?.patched.diff || stored.diff, refusal, warnings, canary };
}

/** Writes one side of the changes over the other, unless someone has edited a file meanwhile. */
async function swap(folder: string, changes: Changes, from: Side, to: Side): Promise<boolean> {
  const present = await Promise.all(
    changes.map(({ name }) => readFile(join(folder, name), 'utf8').catch(() => undefined)),
  );
  if (changes.some((change, index) => present[index] !== change[from])) return false;
  for (const change of changes) await writeFileAtomic(join(folder, change.name), change[to]);
  return true;
}

/** Edits the flow and publishes it. If the check, a scenario or pre-flow fails, the files are put back. */
export async function promote(promoter: Promoter, id: string, share = 1): Promise<Candidate> {
  const candidates = openCandidates(promoter.database);
  const candidate = await candidates.require(id);
  const { refusal, ready } = await inspect(promoter, candidate);
  if (!ready) throw new UserError(refusal ?? 'It cannot be promoted.');
  const { source, patched } = ready;
  if (!ready.published) await promoter.publish(source.file);
  const [before] = await releaseStore(promoter.database).history(candidate.flow);

  if (!(await swap(source.folder, patched.changes, 'before', 'after')))
    throw new UserError(`${source.file} changed while it was being read.`);
  const version = await promoter.publish(source.file, share).catch(async (error: unknown) => {
    await swap(source.folder, patched.changes, 'after', 'before');
    throw error;
  });
  const ongoing = patched.changes.length === 0 ? candidate.promotion : undefined;
  const promoted: StoredCandidate = {
    ...candidate,
    status: share < 1 ? 'canary' : 'promoted',
    changes: ongoing ? candidate.changes : patched.changes,
    promotion: { at: Date.now(), from_version: before?.version ?? source.plan.version, version, ...ongoing, share },
  };
  await candidates.save(promoted);
  return withoutFiles(promoted);
}

export async function dismiss({ database }: Pick<Storage, 'database'>, id: string): Promise<Candidate> {
  const candidates = openCandidates(database);
  const candidate = await candidates.require(id);
  if (candidate.status === 'canary' || candidate.status === 'promoted')
    throw new UserError(`${id} is answering calls. "riff rollback ${candidate.flow}" undoes it.`);
  const dismissed: StoredCandidate = { ...candidate, status: 'dismissed' };
  await candidates.save(dismissed);
  return withoutFiles(dismissed);
}

/** After a rollback from `version`: if a promotion made it, takes its edit out of the files too. Says what was done. */
export async function undoPromotion({ database }: Pick<Storage, 'database'>, flow: string, version: string) {
  const candidates = openCandidates(database);
  const candidate = (await candidates.list(flow)).find(
    ({ status, promotion }) => promotion?.version === version && (status === 'promoted' || status === 'canary'),
  );
  if (!candidate) return undefined;
  const restored = await swap(dirname(candidate.path), candidate.changes ?? [], 'after', 'before');
  await candidates.save({ ...candidate, status: 'rolled_back', changes: undefined });
  return restored
    ? `Took "${candidate.title}" out of the flow's files.`
    : `The flow's files have changed since "${candidate.title}" was promoted, so that edit is still in them.`;
}

/** The candidates, for the console. Failures are `UserError`s with a message for a person. */
export interface Improvements {
  /** Ranked: better first, worse last. */
  list(flow?: string): Promise<Candidate[]>;
  review(id: string): Promise<Review | undefined>;
  /** Check, scenarios, the edit and a publish. With `share`, from 0 to 1, only those callers get it. */
  promote(id: string, options: { share?: number }): Promise<Candidate>;
  dismiss(id: string): Promise<Candidate>;
}
