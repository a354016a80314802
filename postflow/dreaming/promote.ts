import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { releaseStore } from '../../adapters/database/releases.js';
import { UserError } from '../../adapters/user-error.js';
import type { Models } from '../../engine/plan/plan.js';
import { compareCanary } from './canary.js';
import { openCandidates, type StoredCandidate, withoutFiles } from './candidates.js';
import type { Stores } from './recorded-calls.js';
import { type FlowSource, openSource, type Patched, patch } from './source.js';
import type { Candidate, Review } from './types.js';

export interface Promoter extends Stores {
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

export async function review(reviewer: Reviewer, stored: StoredCandidate): Promise<Review> {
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

export async function dismiss({ database }: Pick<Stores, 'database'>, id: string): Promise<Candidate> {
  const candidates = openCandidates(database);
  const candidate = await candidates.require(id);
  if (candidate.status === 'canary' || candidate.status === 'promoted')
    throw new UserError(`${id} is answering calls. "riff rollback ${candidate.flow}" undoes it.`);
  const dismissed: StoredCandidate = { ...candidate, status: 'dismissed' };
  await candidates.save(dismissed);
  return withoutFiles(dismissed);
}

/** After a rollback from `version`: if a promotion made it, takes its edit out of the files too. Says what was done. */
export async function undoPromotion(
  { database }: Pick<Stores, 'database'>,
  flow: string,
  version: string,
): Promise<string | undefined> {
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
