import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { archiveKey } from '../../postflow/archive/files.js';
import type { Evidence } from '../../postflow/archive/types.js';
import { describePrepared } from '../../preflow/option-table.js';
import { callDetail, flowOfCall } from './call-detail.js';
import type { ConsoleDependencies } from './dependencies.js';
import { PUBLIC_DIR } from './pages.js';
import { readPeaks } from './peaks.js';
import type { Replay } from './types.js';

const allowed = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

/** One HTML file that shows and plays a call with no server, and whose policy lets it reach none. */
export async function replayPage(
  evidence: Evidence,
  { blobs, clips }: Pick<ConsoleDependencies, 'blobs' | 'clips'>,
): Promise<AsyncIterable<string>> {
  const id = evidence.manifest.call_id;
  const { flow, at } = flowOfCall(evidence);
  const [built, style, prepared, peaks] = await Promise.all([
    readFile(join(PUBLIC_DIR, 'replay.js'), 'utf8'),
    readFile(join(PUBLIC_DIR, 'replay.css'), 'utf8'),
    describePrepared(flow, clips, at),
    readPeaks(blobs, id),
  ]);
  // These would end a script element early. In built code they occur only in strings and patterns.
  const script = built.replace(/<(?=\/script|!--)/gi, '\\x3C');
  const call = callDetail(evidence, { archived: true, temporal_url: null });
  const data = JSON.stringify({ call, prepared, peaks: peaks ?? null } satisfies Replay).replaceAll('<', '\\u003c');
  const policy = `default-src 'none'; script-src ${allowed(script)}; style-src ${allowed(style)}; media-src blob:; worker-src blob:; base-uri 'none'; form-action 'none'`;

  async function* parts(): AsyncIterable<string> {
    yield `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<style>${style}</style>
<main id="root"></main>
<script type="application/json" id="replay">${data}</script>
<script type="text/plain" id="audio">`;
    // Each line is base64 by itself, so neither side holds a long recording as one string.
    for await (const piece of (await blobs.stream(archiveKey(id, 'audio_replay.wav'))) ?? []) {
      yield `${Buffer.from(piece).toString('base64')}\n`;
    }
    yield `</script>\n<script>${script}</script>\n</html>\n`;
  }
  return parts();
}
