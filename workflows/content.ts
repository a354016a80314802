import { proxyActivities } from '@temporalio/workflow';
import type { ContentOfVersion, PrepareActivities, Rendered } from '../activities/types.js';

/** On the last, the offline voice stands in for a hosted one that keeps failing. */
export const RENDER_ATTEMPTS = 4;

export const preflow = proxyActivities<PrepareActivities>({
  startToCloseTimeout: '1m',
  retry: { maximumAttempts: 3, initialInterval: '500ms' },
});

export const rendering = proxyActivities<PrepareActivities>({
  startToCloseTimeout: '30m',
  heartbeatTimeout: '2m',
  retry: { maximumAttempts: RENDER_ATTEMPTS, initialInterval: '500ms', backoffCoefficient: 3 },
});

/** Fetch, render, then swap: callers are given new words only once their audio exists. A failure changes nothing. */
export async function refreshContent(source: ContentOfVersion): Promise<Rendered> {
  const fetched = await preflow.fetchContent.executeWithOptions({ summary: `Fetch ${source.name}` }, [source]);
  const rendered = await rendering.renderContent.executeWithOptions({ summary: `Render ${source.name}` }, [
    { version: source.version, text: fetched.text, attempts: RENDER_ATTEMPTS },
  ]);
  await preflow.swapContent.executeWithOptions({ summary: `Swap in ${source.name}` }, [{ ...source, fetched }]);
  return rendered;
}
