import { stat } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import PQueue from 'p-queue';
import { HOLD_MS } from '../adapters/database/blob-uses.js';
import { messageOf, UserError } from '../adapters/user-error.js';
import { formatProblem } from '../engine/compile/problem.js';
import { findFlows, type LoadedFlow, loadFlow } from '../preflow/flow-files.js';
import { contentSchedules } from '../preflow/schedules.js';
import { forCallers } from './config.js';
import type { Context } from './context.js';
import { note } from './output.js';
import { describePreflow, prepareFlow } from './preflow.js';
import { findRunning } from './running.js';

/** Polling a flow's few files works on every file system, and with every editor's way of saving. */
const LOOK_EVERY_MS = 250;
const LOOK_FOR_NEW_FLOWS_EVERY_MS = 2000;

interface Draft {
  /** The files that were last read, and how they stood just before. */
  watched: string[];
  stamp: string;
  report: string;
  serving?: { name: string; version: string };
}

async function stampOf(paths: string[]): Promise<string> {
  const stats = await Promise.all(paths.map((path) => stat(path).catch(() => undefined)));
  return stats.map((found) => found && `${found.ctimeMs} ${found.size}`).join();
}

/** A flow that does not compile may lack a file, so the folders where that could appear are watched too. */
function pathsToWatch({ plan, file, folder, files }: LoadedFlow, before: string[]): string[] {
  const paths = [file, ...files.map((name) => join(folder, name))];
  return [...new Set(plan ? paths : [...paths, ...paths.map(dirname), ...before])];
}

/** The flows that `riff dev` serves straight from their files. */
export class Drafts {
  /** By the absolute path of the flow's file. */
  private readonly drafts = new Map<string, Draft>();
  private schedules: ReturnType<typeof contentSchedules> | undefined;
  private readonly loading = new PQueue({ concurrency: 1 });

  constructor(
    private readonly context: Context,
    private readonly say: (text: string) => void = note,
  ) {}

  /** Checks and prepares a flow, then serves it. If anything fails, the last good version keeps answering. */
  load(path: string, loaded?: LoadedFlow): Promise<boolean> {
    return this.loading.add(() => this.loadNow(resolve(path), loaded));
  }

  /** Reloads a flow when a file of it changes, and picks up new flows under `roots`. */
  watch(roots: string[]): void {
    const { context } = this;
    const reloadChanged = async () => {
      for (const [path, { watched, stamp }] of this.drafts) {
        if ((await stampOf(watched)) !== stamp) await this.load(path);
      }
    };
    const loadNew = async () => {
      const found = roots.flatMap((root) => findFlows(root));
      for (const path of found) if (!this.drafts.has(resolve(path))) await this.load(path);
    };
    context.repeat(reloadChanged, LOOK_EVERY_MS, 'Could not reload a flow');
    const holdServed = async () => {
      const [catalog, versions] = [await this.context.catalog(), await this.context.versions()];
      await Promise.all(catalog.draftVersions().map(versions.hold));
    };
    context.repeat(holdServed, HOLD_MS / 4, 'Could not keep the drafts from being pruned');
    context.repeat(loadNew, LOOK_FOR_NEW_FLOWS_EVERY_MS, 'Could not look for new flows');
  }

  private async loadNow(path: string, loaded?: LoadedFlow): Promise<boolean> {
    const draft = this.drafts.get(path) ?? { watched: [], stamp: '', report: '' };
    // Taken before the reading, so that a file saved during it, or not yet known to matter, is read again.
    const stamp = loaded ? '' : await stampOf(draft.watched);
    const flow = loaded ?? (await loadFlow(relative('.', path), forCallers(this.context.config)));
    this.drafts.set(path, Object.assign(draft, { watched: pathsToWatch(flow, draft.watched), stamp }));

    const report = flow.problems.map(formatProblem).join('\n');
    const isChanged = report !== draft.report;
    if (report && isChanged) this.say(report);
    draft.report = report;
    const catalog = await this.context.catalog();
    const lastGood = () => (draft.serving ? ` Version ${draft.serving.version} keeps answering.` : '');
    if (!flow.plan) {
      catalog.noteProblems(path, flow.problems);
      if (isChanged) this.say(`${relative('.', path)} was not loaded.${lastGood()}`);
      return false;
    }
    if (flow.plan.version === draft.serving?.version) {
      catalog.noteProblems(path, flow.problems);
      if (isChanged) this.say(`${flow.plan.name} is back at version ${flow.plan.version}.`);
      return true;
    }
    try {
      await this.serve(path, draft, { ...flow, plan: flow.plan });
      return true;
    } catch (error) {
      const problem = { rule: 'prepare', message: messageOf(error), file: relative('.', path), line: 1 };
      catalog.noteProblems(path, [{ severity: 'error', ...problem }, ...flow.problems]);
      this.say(`${messageOf(error)}${lastGood()}`);
      return false;
    }
  }

  private async serve(path: string, draft: Draft, flow: Parameters<typeof prepareFlow>[1]): Promise<void> {
    const { name, version } = flow.plan;
    const [rival] = [...this.drafts].find(([other, { serving }]) => other !== path && serving?.name === name) ?? [];
    if (rival)
      throw new UserError(`${relative('.', rival)} is named ${name} too. Give ${relative('.', path)} another name.`);
    const { queues } = await this.context.temporal();
    const prepared = await prepareFlow(this.context, flow, queues.background);
    await (await this.context.catalog()).serveDraft(path, version, flow.problems);
    this.say(`${draft.serving ? 'Reloaded' : 'Loaded'} ${name}, version ${version}: ${describePreflow(prepared)}.`);
    for (const problem of prepared.problems) this.say(`  ${problem}`);
    draft.serving = { name, version };
    await this.keepSchedules().catch((err: unknown) =>
      this.context.logger.warn({ err }, 'Content will not be refreshed'),
    );
  }

  private async keepSchedules(): Promise<void> {
    const { context } = this;
    // Another `dev` on this data folder has Schedules of its own. Alone, this one clears away a killed one's.
    const keepOthers = () =>
      findRunning(context.dataDir).some(({ command, pid }) => command === 'dev' && pid !== process.pid);
    if (!this.schedules) {
      const [{ client, queues }, releases] = [await context.temporal(), await context.releases()];
      const schedules = contentSchedules({ client, releases, taskQueue: queues.background, group: 'draft' });
      context.defer(() => schedules.keepOnly([], { keepOthers: true, timeoutMs: 2000 }));
      this.schedules = schedules;
    }
    const [catalog, versions] = [await context.catalog(), await context.versions()];
    const plans = await Promise.all(catalog.draftVersions().map(versions.planOf));
    await this.schedules.keepOnly(plans, { keepOthers: keepOthers() });
  }
}
