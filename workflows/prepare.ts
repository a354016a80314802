import { defineQuery, executeChild, rootCause, setHandler, sleep, workflowInfo } from '@temporalio/workflow';
import type { ContentOfVersion, Rendered } from '../activities/types.js';
import { activities } from './activities.js';

/** On the last, the offline voice stands in for a hosted one that keeps failing. */
const RENDER_ATTEMPTS = 4;

const preflow = (summary: string) =>
  activities(summary, { startToCloseTimeout: '1m', retry: { maximumAttempts: 3, initialInterval: '500ms' } });

const rendering = (summary: string) =>
  activities(summary, {
    startToCloseTimeout: '30m',
    heartbeatTimeout: '2m',
    retry: { maximumAttempts: RENDER_ATTEMPTS, initialInterval: '500ms', backoffCoefficient: 3 },
  });

/** Fetch, render, then swap: callers are given new words only once their audio exists. A failure changes nothing. */
export async function refreshContent(source: ContentOfVersion): Promise<Rendered> {
  const { version, name } = source;
  const fetched = await preflow(`Fetch ${name}`).fetchContent(source);
  const content = { version, text: fetched.text, attempts: RENDER_ATTEMPTS };
  const rendered = await rendering(`Render ${name}`).renderContent(content);
  await preflow(`Swap in ${name}`).swapContent({ ...source, fetched });
  return rendered;
}

export interface Prepared extends Rendered {
  sentences: number;
}

export const prepareProgressQuery = defineQuery<{ done: number; total: number }>('progress');

/** Few enough that the bar moves, and enough that a flow with nothing new to render is through in moments. */
const SENTENCES_PER_ACTIVITY = 20;
/** Keeps the largest flow's history far below Temporal's limit. */
const MOST_ACTIVITIES = 500;
const ACTIVITIES_AT_ONCE = 3;
/** A source that has a last good text need not hold up a start. Its refresh carries on alone. */
const WAIT_FOR_KNOWN_CONTENT = '5s';

const NOTHING: Rendered = { rendered: 0, costUsd: 0, problems: [] };

async function prepareContent(version: string, { name, isKnown }: { name: string; isKnown: boolean }) {
  const refreshed = executeChild(refreshContent, {
    workflowId: `${workflowInfo().workflowId}-${name}`,
    args: [{ version, name }],
    parentClosePolicy: 'ABANDON',
    workflowExecutionTimeout: '30m',
    staticSummary: `Refresh ${name}`,
  }).catch((error: unknown) => {
    const instead = isKnown ? 'keeps its last good text' : 'is unavailable';
    return { ...NOTHING, problems: [`Content "${name}" ${instead}. ${rootCause(error)}`] };
  });
  if (!isKnown) return refreshed;
  const waited = sleep(WAIT_FOR_KNOWN_CONTENT, { summary: `Wait for ${name}` }).then(() => NOTHING);
  return Promise.race([refreshed, waited]);
}

/** Pre-flow for one stored version: every sentence that can be known, and every content source. */
export async function prepare({ version }: { version: string }): Promise<Prepared> {
  const progress = { done: 0, total: 0 };
  setHandler(prepareProgressQuery, () => progress);
  const { sentences, content } = await preflow('List the work').surveyVersion(version);
  progress.total = sentences + content.length;

  const results: Rendered[] = [];
  const size = Math.max(SENTENCES_PER_ACTIVITY, Math.ceil(sentences / MOST_ACTIVITIES));
  let next = 0;
  async function renderInTurn() {
    while (next < sentences) {
      const [from, to] = [next, Math.min(next + size, sentences)];
      next = to;
      const part = { version, from, to, attempts: RENDER_ATTEMPTS };
      results.push(await rendering(`Render sentences ${from + 1} to ${to}`).renderSentences(part));
      progress.done += to - from;
    }
  }
  const refreshes = content.map(async (source) => {
    results.push(await prepareContent(version, source));
    progress.done += 1;
  });
  await Promise.all([...refreshes, ...Array.from({ length: ACTIVITIES_AT_ONCE }, renderInTurn)]);

  return {
    sentences,
    rendered: results.reduce((sum, { rendered }) => sum + rendered, 0),
    costUsd: results.reduce((sum, { costUsd }) => sum + costUsd, 0),
    problems: [...new Set(results.flatMap(({ problems }) => problems))],
  };
}
