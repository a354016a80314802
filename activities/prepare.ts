import { ApplicationFailure, Context } from '@temporalio/activity';
import type { BlobUses } from '../adapters/database/blob-uses.js';
import type { ReleaseStore } from '../adapters/database/releases.js';
import type { ClipLibrary } from '../adapters/speech/types.js';
import type { ToolRunner } from '../adapters/tools/runner.js';
import { messageOf } from '../adapters/user-error.js';
import { knownSpeech } from '../engine/analysis/known-speech.js';
import type { Sentence } from '../engine/call/stage.js';
import type { ContentSnapshot } from '../engine/call/state.js';
import type { JsonObject } from '../engine/json.js';
import {
  contentKey,
  contentSentences,
  contentSources,
  fetchContent,
  inheritedKey,
  storedContent,
} from '../preflow/content.js';
import type { Versions } from '../preflow/versions.js';

export interface PrepareDependencies {
  versions: Versions;
  releases: ReleaseStore;
  clips: ClipLibrary;
  uses: BlobUses;
  runner: ToolRunner;
  config: JsonObject;
}

export interface Rendered {
  /** Sentences that had no audio before. */
  rendered: number;
  costUsd: number;
  problems: string[];
}

export interface ContentOfVersion {
  version: string;
  name: string;
}

type Fetched = ContentSnapshot[string];

export function createPrepareActivities({ versions, releases, clips, uses, runner, config }: PrepareDependencies) {
  const fixedSentences = async (version: string) => knownSpeech(await versions.planOf(version), config).sentences;

  /** A retry passes quickly over what the last attempt stored. */
  async function render(sentences: Sentence[], version: string, attempts: number): Promise<Rendered> {
    const context = Context.current();
    const lastAttempt = context.info.attempt >= attempts;
    const total: Rendered = { rendered: 0, costUsd: 0, problems: [] };
    // Before looking for them, so that a clip which is found is not then pruned.
    await uses.hold(sentences.flatMap(({ text, file }) => (file ? [] : clips.keysOf(text))));
    for (const sentence of sentences) {
      const { rendered, use, problem } = await clips.prepare(sentence, { version, lastAttempt });
      total.rendered += Number(rendered);
      total.costUsd += use?.cost_usd ?? 0;
      if (problem && !total.problems.includes(problem)) total.problems.push(problem);
      context.heartbeat();
    }
    return total;
  }

  return {
    /** Also loads the flow's tools, and gives each content source the last good text of the version before. */
    async surveyVersion(version: string) {
      const plan = await versions.planOf(version);
      await runner.warm(await versions.folderOf(version), plan);
      const own = await storedContent(releases, plan);
      const content = [];
      for (const name of contentSources(plan).keys()) {
        const [inherited] = own[name] ? [] : await releases.content([inheritedKey(plan, name)]);
        if (inherited) await releases.swapContent({ ...inherited, key: contentKey(plan, name) });
        content.push({ name, isKnown: Boolean(own[name] ?? inherited) });
      }
      return { sentences: (await fixedSentences(version)).length, content };
    },

    async renderSentences(part: { version: string; from: number; to: number; attempts: number }): Promise<Rendered> {
      return render((await fixedSentences(part.version)).slice(part.from, part.to), part.version, part.attempts);
    },

    async fetchContent({ version, name }: ContentOfVersion): Promise<Fetched> {
      const [plan, folder] = [await versions.planOf(version), await versions.folderOf(version)];
      // The tool has had its own retries.
      return fetchContent({ run: (request) => runner.run(request, folder), plan, config }, name).catch(
        (error: unknown) => {
          throw ApplicationFailure.nonRetryable(messageOf(error), 'ContentUnavailable');
        },
      );
    },

    renderContent: ({ version, text, attempts }: { version: string; text: string; attempts: number }) =>
      render(contentSentences(text), version, attempts),

    async swapContent({ version, name, fetched }: ContentOfVersion & { fetched: Fetched }): Promise<void> {
      const plan = await versions.planOf(version);
      await releases.swapContent({ ...fetched, key: contentKey(plan, name) });
      await releases.swapContent({ ...fetched, key: inheritedKey(plan, name) });
    },
  };
}
