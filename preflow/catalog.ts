import type { Release, ReleaseStore } from '../adapters/database/releases.js';
import type { Logger } from '../adapters/logger.js';
import type { ClipLibrary } from '../adapters/speech/types.js';
import type { Problem } from '../engine/compile/problem.js';
import { canonicalJson, type JsonObject } from '../engine/json.js';
import { type ServedFlow, sentencesOf, storedContent } from './content.js';
import { versionFor } from './releases.js';
import { UnknownVersionError, type Versions } from './versions.js';

/** How soon a publish, a rollback or new content reaches a gateway. */
const REFRESH_EVERY_MS = 1000;

export interface CatalogDependencies {
  releases: ReleaseStore;
  versions: Versions;
  clips: ClipLibrary;
  numbers: Record<string, string>;
  config: JsonObject;
  logger: Logger;
}

export interface FlowListing extends ServedFlow, Pick<Release, 'canary'> {
  name: string;
  /** `draft`: straight from the files that `riff dev` watches. */
  source: 'draft' | 'published';
  /** Where a draft's files are. */
  path?: string;
  /** From the latest check of a draft's files. With an error among them, `plan` is the last good version. */
  problems: Problem[];
}

interface Draft {
  version: string;
  at: number;
  problems: Problem[];
}

type Entry = Pick<Release, 'version' | 'canary' | 'at'> & Pick<FlowListing, 'source' | 'path'>;

/** The flows that answer new calls, held in memory with their audio, so that a call waits for no store. */
export class Catalog {
  /** By the path of their files. */
  private readonly drafts = new Map<string, Draft>();
  private entries = new Map<string, Entry>();
  private served = new Map<string, ServedFlow>();
  private releases: Release[] = [];
  private lastRefresh: Promise<void> = Promise.resolve();
  private lastFailure: string | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(private readonly deps: CatalogDependencies) {}

  flows(): FlowListing[] {
    return [...this.entries].flatMap(([name, { version, canary, source, path }]) => {
      const flow = this.served.get(version);
      const problems = this.drafts.get(path ?? '')?.problems ?? [];
      return flow ? [{ ...flow, name, source, canary, path, problems }] : [];
    });
  }

  /** The flow that answers a dialled number: the one named in riff.yaml, else the only one. */
  nameForNumber(number: string | null): string | undefined {
    const { numbers } = this.deps;
    if (number && Object.hasOwn(numbers, number)) return numbers[number];
    const callable = this.flows().filter(({ plan }) => plan.needsCaller);
    const drafts = callable.filter(({ path }) => path !== undefined);
    const [only, another] = drafts.length > 0 ? drafts : callable;
    return another ? undefined : only?.name;
  }

  /**
   * The version that answers this caller. `NAME@VERSION` asks for any stored version, which may have to be loaded.
   * `caller` is a phone number, or any stable text; without one a canary's share is drawn at random.
   */
  async answering(reference: string, caller?: string | null): Promise<ServedFlow | undefined> {
    const entry = this.entries.get(reference);
    if (entry) return this.served.get(versionFor(entry, caller)) ?? this.served.get(entry.version);
    const [, name, version] = /^(.+)@([\w-]+)$/.exec(reference) ?? [];
    if (!version) return undefined;
    try {
      if (!this.served.has(version)) await this.deps.versions.hold(version);
      const flow = await this.load(version);
      return flow.plan.name === name ? flow : undefined;
    } catch (error) {
      if (error instanceof UnknownVersionError) return undefined;
      throw error;
    }
  }

  /** Answers with a stored, prepared version of the files at `path`, until the next draft or publish of that flow. */
  async serveDraft(path: string, version: string, problems: Problem[]): Promise<void> {
    this.drafts.set(path, { version, problems, at: Date.now() });
    await this.refresh();
  }

  /** The files at `path` were checked again, and the last good version still answers. */
  noteProblems(path: string, problems: Problem[]): void {
    const draft = this.drafts.get(path);
    if (draft) draft.problems = problems;
  }

  draftVersions(): string[] {
    return [...this.drafts.values()].map(({ version }) => version);
  }

  /** Catches up with the database now, as it does by itself every second. */
  refresh(): Promise<void> {
    this.lastRefresh = this.lastRefresh.then(() => this.catchUp());
    return this.lastRefresh;
  }

  /** Refreshes now and from now on. */
  async watch(): Promise<void> {
    await this.refresh();
    if (!this.isClosed) this.timer = setTimeout(() => this.watch(), REFRESH_EVERY_MS).unref();
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.timer);
  }

  /** Whatever cannot be read or loaded stays as it was, so calls are answered through an outage of either store. */
  private async catchUp(): Promise<void> {
    const failures: unknown[] = [];
    const attempt = <T>(work: Promise<T>) => work.catch((error: unknown) => void failures.push(error));
    this.releases = (await attempt(this.deps.releases.current())) ?? this.releases;
    const entries = new Map<string, Entry>();
    const served = new Map<string, ServedFlow>();
    for (const [name, wanted] of (await attempt(this.wantedEntries())) ?? this.entries) {
      const known = this.entries.get(name);
      for (const version of [wanted.version, wanted.canary?.version ?? []].flat()) {
        const flow = (await attempt(this.load(version))) ?? this.served.get(version);
        if (flow) served.set(version, flow);
      }
      const lastGood = known && this.served.get(known.version);
      if (served.has(wanted.version)) entries.set(name, wanted);
      else if (lastGood) {
        entries.set(name, known);
        served.set(known.version, lastGood);
      }
    }
    [this.entries, this.served] = [entries, served];
    this.reportOnce(failures[0]);
  }

  private async wantedEntries(): Promise<Map<string, Entry>> {
    const wanted = new Map(
      this.releases.map((release): [string, Entry] => [release.flow, { ...release, source: 'published' }]),
    );
    for (const [path, { version, at }] of this.drafts) {
      const { name } = await this.deps.versions.planOf(version);
      const rival = wanted.get(name);
      wanted.set(name, rival && rival.at > at ? { ...rival, path } : { version, at, path, source: 'draft' });
    }
    return wanted;
  }

  /** A version with its latest content. The audio is in memory before anyone can be given the words. */
  private async load(version: string): Promise<ServedFlow> {
    const { versions, releases, clips, config, logger } = this.deps;
    const known = this.served.get(version);
    const plan = known?.plan ?? (await versions.planOf(version));
    const flow = { plan, config, content: await storedContent(releases, plan) };
    if (known && canonicalJson(known.content) === canonicalJson(flow.content)) return known;
    const missing = await clips.load(sentencesOf(flow), version);
    if (missing.length > 0 && !known) {
      const fields = { flow: plan.name, version, sentences: missing.length };
      logger.warn(fields, 'Some sentences have no audio in this voice and will be rendered live. Run riff prepare');
    }
    return flow;
  }

  private reportOnce(err: unknown): void {
    const failure = err === undefined ? undefined : String(err);
    if (failure && failure !== this.lastFailure && !this.isClosed) {
      this.deps.logger.warn({ err }, 'Could not refresh the flows; the last good ones keep answering');
    }
    this.lastFailure = failure;
  }
}

export async function openCatalog(deps: CatalogDependencies): Promise<Catalog> {
  const catalog = new Catalog(deps);
  await catalog.watch();
  return catalog;
}
