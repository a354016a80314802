import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import type { ModelUse } from '../../engine/call/models.js';
import type { Sentence } from '../../engine/call/stage.js';
import { hasSealed } from '../../engine/sealed.js';
import type { Blobs } from '../blobs/types.js';
import type { Logger } from '../logger.js';
import { ModelError } from '../models/model-error.js';
import { type Clip, clipKey, lengthMsOf, packClip, unpackClip } from './clip.js';
import type { ClipLibrary, PreparedClip, Voice } from './types.js';

export interface ClipLibraryParts {
  offline: Voice;
  hosted?: Voice | undefined;
  blobs: Blobs;
  readRecording(path: string, name: string): Promise<Clip>;
  /** Where a version's files are, for authors' recordings. */
  folderOf(version: string): string | Promise<string>;
  memoryMb: number;
  logger: Logger;
}

interface CachedClip {
  clip: Clip;
  voice: string;
}

/** Over five minutes of speech, which no sentence is. */
const MAX_TEXT_LENGTH = 5000;
/** A store that is slower than this to answer costs the caller more than rendering again does. */
const STORE_WAIT_MS = 400;
/** Reads at once while loading a flow, to keep within the limit on open files. */
const LOAD_CONCURRENCY = 32;

/** The text itself, so that a hit costs one lookup and no hashing. */
const memoryKey = ({ text, file }: Sentence, version: string): string => (file ? `\0${version}/${file}` : text);

export class Clips implements ClipLibrary {
  private readonly memory: LRUCache<string, CachedClip>;
  private readonly preparing = new Map<string, Promise<PreparedClip>>();

  constructor(private readonly parts: ClipLibraryParts) {
    this.memory = new LRUCache({
      maxSize: Math.ceil(parts.memoryMb * 1e6),
      sizeCalculation: ({ clip }, key) => clip.PCMU.length + clip.PCMA.length + key.length,
    });
  }

  peek: ClipLibrary['peek'] = (sentence, codec, version) => this.memory.get(memoryKey(sentence, version))?.clip[codec];

  render: ClipLibrary['render'] = async (sentence, codec, { version, cache }) => {
    const ready = this.peek(sentence, codec, version);
    if (ready) return { audio: ready, live: false };
    if (cache || sentence.file) {
      const finding = this.find(sentence, version).catch((err) => {
        this.parts.logger.warn({ err }, 'A prepared clip could not be read, so its words are rendered live');
        return undefined;
      });
      const cached = await (sentence.file ? finding : Promise.race([finding, sleep(STORE_WAIT_MS, undefined)]));
      if (cached) return { audio: cached.clip[codec], live: false };
    }
    const { clip, use } = await this.speak(sentence.text, { live: true, mayFallBack: () => true });
    return { audio: clip[codec], live: true, ...(use && { use }) };
  };

  prepare: ClipLibrary['prepare'] = (sentence, { version, lastAttempt }) => {
    const key = memoryKey(sentence, version);
    const running =
      this.preparing.get(key) ?? this.ensure(sentence, version, lastAttempt).finally(() => this.preparing.delete(key));
    this.preparing.set(key, running);
    return running;
  };

  load: ClipLibrary['load'] = async (sentences, version) => {
    const find = (sentence: Sentence) => this.find(sentence, version).catch(() => undefined);
    const found = await pMap(sentences, find, { concurrency: LOAD_CONCURRENCY });
    return sentences.filter((_, index) => !found[index]);
  };

  keysOf: ClipLibrary['keysOf'] = (text) =>
    [this.parts.hosted ?? [], this.parts.offline].flat().map(({ identity }) => clipKey(identity, text));

  private async ensure(sentence: Sentence, version: string, lastAttempt: boolean): Promise<PreparedClip> {
    const { hosted, offline, blobs } = this.parts;
    const { text, file } = sentence;
    if (hasSealed(text)) throw new Error('A sentence that holds a sensitive value is never prepared.');
    const cached = file ? await this.find(sentence, version) : await this.read(hosted ?? offline, text);
    if (cached) return { rendered: false, lengthMs: lengthMsOf(cached.clip), voice: cached.voice };
    const mayFallBack = (error: ModelError) => lastAttempt || !error.retryable;
    const { clip, voice, use, problem } = await this.speak(text, { live: false, mayFallBack });
    const key = clipKey(voice.identity, text);
    await blobs.put(key, packClip(key, text, clip));
    this.remember(text, clip, voice.name);
    const evidence = { ...(use && { use }), ...(problem && { problem }) };
    return { rendered: true, lengthMs: lengthMsOf(clip), voice: voice.name, ...evidence };
  }

  /** In the voice that is wanted, else in the offline voice that stood in for it. */
  private async find(sentence: Sentence, version: string): Promise<CachedClip | undefined> {
    const { hosted, offline, folderOf, readRecording } = this.parts;
    const key = memoryKey(sentence, version);
    const cached = this.memory.get(key);
    if (sentence.file) {
      const read = async (file: string) => readRecording(join(await folderOf(version), file), file);
      return cached ?? this.remember(key, await read(sentence.file), 'recording');
    }
    if (cached?.voice === (hosted ?? offline).name) return cached;
    return (hosted && (await this.read(hosted, sentence.text))) ?? cached ?? this.read(offline, sentence.text);
  }

  private async read(voice: Voice, text: string): Promise<CachedClip | undefined> {
    const key = clipKey(voice.identity, text);
    const file = await this.parts.blobs.get(key);
    const clip = file && unpackClip(key, file)?.clip;
    return clip && this.remember(text, clip, voice.name);
  }

  private remember(key: string, clip: Clip, voice: string): CachedClip {
    this.memory.set(key, { clip, voice });
    return { clip, voice };
  }

  private async speak(
    text: string,
    { live, mayFallBack }: { live: boolean; mayFallBack(error: ModelError): boolean },
  ): Promise<{ clip: Clip; voice: Voice; use?: ModelUse; problem?: string }> {
    const { hosted, offline } = this.parts;
    if (text.length > MAX_TEXT_LENGTH) {
      throw new Error(`A sentence of ${text.length} characters is past the limit of ${MAX_TEXT_LENGTH}.`);
    }
    const voice = hosted ?? offline;
    try {
      return { ...(await voice.speak(text, live)), voice };
    } catch (error) {
      if (!(error instanceof ModelError) || !mayFallBack(error)) throw error;
      const stored = live ? undefined : await this.read(offline, text);
      const { clip } = stored ?? (await offline.speak(text, live));
      const problem = `${voice.name} failed, so the offline voice speaks instead. ${error.message} ${error.fix}`;
      return { clip, voice: offline, problem, ...(error.use && { use: error.use }) };
    }
  }
}
