import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { folderBlobs } from '../../adapters/blobs/folder.js';
import { openMemoryDatabase } from '../../adapters/database/database.js';
import { packagePath } from '../../adapters/package-paths.js';
import { openArchive } from '../../postflow/archive/archive.js';
import { dreamingConfigShape } from '../../postflow/dreaming/config.js';
import { readCallersFile, simulateCalls, simulatedModels } from '../../postflow/dreaming/demo.js';
import { openSource } from '../../postflow/dreaming/source.js';
import { writeFiles } from './write-files.js';

export const DEMO_FLOW = readFileSync(packagePath('docs/demo/flow.yaml'), 'utf8');
export const DEMO_CALLERS = readCallersFile(packagePath('docs/demo'));
export const START = Date.parse('2026-03-02T09:00:00Z');
export const DAY_MS = 86_400_000;

export const demoCalls = (plan, count: number, seed: number, callers = DEMO_CALLERS) =>
  simulateCalls(plan, callers, { count, seed, from: START + seed * DAY_MS, to: START + (seed + 1) * DAY_MS });

/** A flow in a folder of its own, with an empty archive. */
export function openLab(files: Record<string, string>) {
  const folder = writeFiles(mkdtempSync(join(tmpdir(), 'riff-dream-')), files);
  const stores = { database: openMemoryDatabase(), blobs: folderBlobs(join(folder, '.riff')) };
  const source = () => openSource(folder, {});
  return {
    ...stores,
    folder,
    source,
    async record(records, simulated = true) {
      for await (const record of records) await openArchive(stores).write({ record, simulated });
    },
    study: async (settings = {}, models = simulatedModels(DEMO_CALLERS, 0)) => ({
      ...stores,
      models,
      source: await source(),
      settings: dreamingConfigShape.dreaming.parse(settings),
    }),
    async close() {
      await stores.database.close();
      rmSync(folder, { recursive: true });
    },
  };
}
