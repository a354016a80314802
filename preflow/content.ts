import { hash } from 'node:crypto';
import type { ReleaseStore } from '../adapters/database/releases.js';
import { knownSpeech } from '../engine/analysis/known-speech.js';
import type { JobResult } from '../engine/call/job.js';
import type { Sentence } from '../engine/call/stage.js';
import type { CallStart, ContentSnapshot } from '../engine/call/state.js';
import { canonicalJson, type JsonObject } from '../engine/json.js';
import { localeOf } from '../engine/machine/scope.js';
import type { ContentSource, Plan } from '../engine/plan/plan.js';
import { renderText, renderValues } from '../engine/templates/render.js';
import type { ToolRequest } from '../engine/tools/request.js';
import { splitSentences } from '../engine/wording/sentences.js';

/** No caller waits for this, but the first start of a flow does. */
const FETCH_DEADLINE_MS = 30_000;
/** About ten minutes of speech. Content travels in every call's history, and each sentence is rendered. */
const MAX_CONTENT_CHARS = 10_000;

/** What a new call begins with: the `plan`, `content` and `config` of its `CallStart`. */
export type ServedFlow = Pick<CallStart, 'plan' | 'content' | 'config'>;

export interface ContentFetcher {
  run(request: ToolRequest): Promise<JobResult>;
  plan: Plan;
  config: JsonObject;
  /** A simulation's time. */
  now?: number;
}

/** The flows that a plan calls out with share its snapshot. */
export function contentSources(plan: Plan): Map<string, { source: ContentSource; owner: Plan }> {
  const owners = [...Object.values(plan.flows), plan];
  return new Map(
    owners.flatMap((owner) => Object.entries(owner.content).map(([name, source]) => [name, { source, owner }])),
  );
}

/** Runs a source's tool and words the result. It rejects rather than give a text that is not fit to replace the last. */
export async function fetchContent(fetcher: ContentFetcher, name: string): Promise<ContentSnapshot[string]> {
  const { run, plan, config, now } = fetcher;
  const found = contentSources(plan).get(name);
  if (!found) throw new Error(`${plan.name} has no content named "${name}".`);
  const { source, owner } = found;
  const fetchedAt = now ?? Date.now();
  const request = {
    name: source.tool,
    spec: owner.tools[source.tool],
    version: plan.version,
    args: renderValues(source.with, { config }, localeOf(owner)),
    callId: null,
    key: `content-${plan.version}-${name}-${fetchedAt}`,
    deadlineAt: fetchedAt + FETCH_DEADLINE_MS,
    config,
    timezone: owner.timezone,
  };
  const result = await run(request);
  if (result.status !== 'ok') throw new Error(`The tool ${source.tool} failed: ${result.message}`);
  const text = renderText(source.text, { result: result.value, config }, localeOf(owner)).replace(/\s+/g, ' ').trim();
  if (!/[\p{L}\p{N}]/u.test(text)) throw new Error('Its text came out with no words in it.');
  if (text.length > MAX_CONTENT_CHARS) {
    throw new Error(`Its text is ${text.length} characters long, and the limit is ${MAX_CONTENT_CHARS}.`);
  }
  return { text, fetchedAt };
}

/** Each version has content of its own, so that a draft or a failed publish cannot change what live callers hear. */
export const contentKey = (plan: Plan, name: string): string => `${plan.version}/${name}`;

/** Shared by the versions that define a source alike: a new one starts from here if its own first fetch fails. */
export function inheritedKey(plan: Plan, name: string): string {
  const { source, owner } = contentSources(plan).get(name) ?? {};
  const definition = canonicalJson([source?.with, source?.text, owner?.tools[source?.tool ?? '']]);
  return `${plan.name}/${name}/${hash('sha256', definition).slice(0, 16)}`;
}

export async function storedContent(store: ReleaseStore, plan: Plan): Promise<ContentSnapshot> {
  const names = new Map([...contentSources(plan).keys()].map((name) => [contentKey(plan, name), name]));
  const rows = await store.content([...names.keys()]);
  return Object.fromEntries(rows.map(({ key, text, fetchedAt }) => [names.get(key), { text, fetchedAt }]));
}

export const contentSentences = (text: string): Sentence[] =>
  splitSentences(text).map((sentence) => ({ text: sentence }));

/** Every sentence that can be known before a call to this flow. */
export function sentencesOf({ plan, config, content }: ServedFlow): Sentence[] {
  return [
    ...knownSpeech(plan, config).sentences,
    ...Object.values(content).flatMap(({ text }) => contentSentences(text)),
  ];
}
