import { DamageError } from '../../adapters/damage.js';
import { blobUses } from '../../adapters/database/blob-uses.js';
import { callSentences } from '../../adapters/database/call-sentences.js';
import { callStore } from '../../adapters/database/calls.js';
import { references } from '../../adapters/database/references.js';
import { releaseStore, versionsOf } from '../../adapters/database/releases.js';
import { unpackClip } from '../../adapters/speech/clip.js';
import type { ClipLibrary } from '../../adapters/speech/types.js';
import { openWorkflows } from '../../adapters/temporal/workflows.js';
import { knownSpeech } from '../../engine/analysis/known-speech.js';
import type { Sentence } from '../../engine/call/stage.js';
import type { JsonObject } from '../../engine/json.js';
import { DEFAULT_TAG, speakingOf } from '../../engine/languages/speaking.js';
import { splitSentences } from '../../engine/wording/sentences.js';
import { contentSentences, sentencesOf, storedContent } from '../../preflow/content.js';
import type { Versions } from '../../preflow/versions.js';
import { UnknownVersionError } from '../../preflow/versions.js';
import type { Storage } from '../archive/files.js';
import type { UnlistedCall } from '../archive/inspect.js';
import { inspectArchive } from '../archive/inspect.js';
import type { Stores } from '../privacy/stores.js';

export interface Prepared extends Storage {
  versions: Versions;
  clips: Pick<ClipLibrary, 'keysOf'>;
  /** riff.yaml's `config`, which sentences can quote. */
  config: JsonObject;
}

/** Their ids and attributes name versions. A command's pre-flow may have a task queue of its own. */
const NAMING_VERSIONS = ['call', 'prepare', 'refreshContent'];
const VERSION = /\b[\da-f]{16}\b/g;

/** An author's recording is a file of the version, and has no clip. */
const textsOf = (sentences: Sentence[]): string[] => sentences.flatMap(({ text, file }) => (file ? [] : [text]));

/**
 * Every version that something refers to. An action runs its call's version, and a call stays listed for as long as one
 * is unfinished. Anything that looks like a version counts, since a name too many only keeps too much.
 */
export async function versionsInUse({ database, client }: Stores, unlisted: UnlistedCall[], now: number) {
  const named = [...(await blobUses(database).held(now)), ...unlisted.map(({ version }) => version)];
  let hasLiveCalls = (await callStore(database).list({ live: true, limit: 1 })).calls.length > 0;
  // In the order in which work moves on, so that none slips between two looks: held, then running, then in the tables.
  for await (const { type, workflowId, searchAttributes } of openWorkflows(client, 'WorkflowType', NAMING_VERSIONS)) {
    named.push(workflowId, JSON.stringify(searchAttributes));
    hasLiveCalls ||= type === 'call';
  }
  const inTables = [await references(database).versions(), await references(database).candidates()].flat();
  const versions = new Set([...named, ...inTables].flatMap((text) => text?.match(VERSION) ?? []));
  return { versions, hasLiveCalls };
}

/**
 * The published flows' own sentences that have no whole clip, in this process's voice and with its `config`. Riff's stock
 * phrases are left out, since a new release may have one that no flow was prepared with.
 */
export async function publishedWithoutAudio({ database, blobs, versions, clips, config }: Prepared) {
  const releases = releaseStore(database);
  const stock = new Set(Object.values(speakingOf(DEFAULT_TAG).fixed).flatMap((phrase) => splitSentences(phrase)));
  const isStored = async (key: string) => {
    const file = await blobs.get(key);
    return Boolean(file && unpackClip(key, file));
  };
  const missing: { flow: string; text: string }[] = [];
  for (const release of await releases.current()) {
    for (const plan of await Promise.all(versionsOf(release).map(versions.planOf))) {
      for (const text of textsOf(sentencesOf({ plan, config, content: await storedContent(releases, plan) }))) {
        if (stock.has(text)) continue;
        if (!(await Promise.all(clips.keysOf(text).map(isStored))).includes(true))
          missing.push({ flow: release.flow, text });
      }
    }
  }
  return missing;
}

/** A call keeps the content and the `config` that it began with, and its page in the console plays those sentences. */
async function noteArchivedSentences({ database, blobs }: Storage): Promise<void> {
  const noted = callSentences(database);
  await noted.dropUnused();
  const fixed = new Map<string, string[]>();
  for (const id of await noted.unread()) {
    const { record } = await inspectArchive(blobs, id);
    if (!record) continue;
    const { plan, config, content } = record.start;
    const flow = JSON.stringify([plan.version, config]);
    const sentences = fixed.get(flow) ?? textsOf(knownSpeech(plan, config).sentences);
    fixed.set(flow, sentences);
    await noted.note(id, [sentences, ...Object.values(content).map(({ text }) => textsOf(contentSentences(text)))]);
  }
}

/** All that these versions, the stored content and the archived calls can play. */
export async function sentencesInUse(prepared: Prepared, versionsKept: Iterable<string>): Promise<Set<string>> {
  const { database, versions, config } = prepared;
  const texts = new Set<string>();
  const keep = (sentences: Sentence[]) => {
    for (const text of textsOf(sentences)) texts.add(text);
  };
  for (const version of versionsKept) {
    try {
      keep(knownSpeech(await versions.planOf(version), config).sentences);
    } catch (error) {
      // A version that is half stored or damaged plays nothing, and saving it holds its clips.
      if (!(error instanceof UnknownVersionError || error instanceof DamageError)) throw error;
    }
  }
  for (const { text } of await releaseStore(database).allContent()) keep(contentSentences(text));
  await noteArchivedSentences(prepared);
  for await (const text of callSentences(database).all()) texts.add(text);
  return texts;
}
