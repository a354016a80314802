import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderBlobs } from '../../adapters/blobs/folder.js';
import { openMemoryDatabase } from '../../adapters/database/database.js';
import { silentLogger } from '../../adapters/logger.js';
import { createToolRunner } from '../../adapters/tools/runner.js';
import { loadFlow, requireFlow } from '../../preflow/flow-files.js';
import { openVersions } from '../../preflow/versions.js';
import { realContent, realTools } from '../../simulator/real-world.js';
import { simulate } from '../../simulator/simulate.js';
import { simulationVault } from '../../simulator/vault.js';
import { scratchFolder } from '../support/folders.js';

const READER = `import { readFileSync } from 'node:fs';
export const read = (input, { folder }) => readFileSync(\`\${folder}/\${input.file ?? 'data.txt'}\`, 'utf8');`;

const flowOf = (name, states, { module = './tools.ts', top = '' } = {}) =>
  `riff: 1\nname: ${name}\nstart: a\ntools: { read: { module: ${module} } }\n${top}\nstates:\n  ${states.join('\n  ')}`;
const READ = ['a: { do: read, next: z }', 'z: { end: done }'];
const own = (folder, flow) => ({
  [`${folder}/flow.yaml`]: flow,
  [`${folder}/tools.ts`]: READER,
  [`${folder}/data.txt`]: `data of ${folder}`,
});

const FILES = {
  ...own(
    'main',
    flowOf(
      'main',
      [
        'a: { do: read, next: part }',
        'part: { flow: part/flow.yaml, exits: { done: borrower } }',
        'borrower: { flow: borrower/flow.yaml, exits: { done: later } }',
        'later: { flow: ../sibling/flow.yaml, defer: true, next: ring }',
        'ring: { do: callback, defer: true, with: { to: "+12025550142", flow: calls/flow.yaml }, next: z }',
        'z: { end: done, say: "{{ content.news }}" }',
      ],
      { top: 'after_call: [{ flow: after/flow.yaml }]' },
    ),
  ),
  ...own(
    'main/part',
    flowOf('part', READ, {
      top: 'content: { news: { tool: read, text: "{{ result }}." } }\nafter_call: [{ do: read, with: { file: named.txt } }]',
    }),
  ),
  'main/part/named.txt': 'named by a with',
  'main/borrower/flow.yaml': flowOf('borrower', READ, { module: '../tools.ts' }),
  'main/borrower/data.txt': 'data of main/borrower',
  ...own('main/after', flowOf('after', READ)),
  ...own('main/calls', flowOf('calls', ['a: { do: read, next: z }', 'z: { end: done, say: Bye. }'])),
  ...own('sibling', flowOf('sibling', READ)),
};

/** The flow as a worker on another machine has it, with its source gone. */
async function published(flow, project) {
  const dataDir = scratchFolder();
  const blobs = folderBlobs(dataDir);
  const versions = openVersions({ blobs, uses: { hold: async () => {} }, dataDir, projectDir: dataDir });
  const files = flow.files.map((path) => [path, readFileSync(join(flow.folder, path))]);
  await versions.save(flow.plan, flow.folder, new Map(files));
  rmSync(project, { recursive: true });
  return { plan: await versions.planOf(flow.plan.version), folder: await versions.folderOf(flow.plan.version) };
}

test.each([
  ['as its files stand', (flow) => flow],
  ['as a published version', published],
])('a tool finds the data beside the flow that declares it, however that flow is reached, %s', async (_how, open) => {
  const project = scratchFolder(FILES);
  const flow = await requireFlow(join(project, 'main'));
  expect(flow.problems).toEqual([]);
  const { plan, folder } = await open(flow, project);
  const runner = createToolRunner({ database: openMemoryDatabase(), vault: simulationVault, logger: silentLogger });
  const { content } = await realContent(runner, folder, { plan, now: 0 });
  const world = { ...realTools(runner, folder), callee: () => [] };
  const { state, actions, callbacks } = await simulate({ plan, now: 0, content, world, actions: true });

  expect(state.results).toMatchObject({
    a: 'data of main',
    'part.a': 'data of main/part',
    'borrower.a': 'data of main/borrower',
  });
  expect(content.news.text).toBe('data of main/part.');
  expect(callbacks[0].state.results.a).toBe('data of main/calls');
  expect(actions.map(({ run, result }) => run?.state.results.a ?? result.value)).toEqual([
    'data of sibling',
    expect.objectContaining({ outcome: 'done' }),
    'data of main/after',
    'named by a with',
  ]);
});

test("check warns of data that lies beside the main flow, where a part's tool does not look", async () => {
  const { 'main/borrower/data.txt': _moved, ...files } = FILES;
  const { problems } = await loadFlow(join(scratchFolder(files), 'main'));
  expect(problems).toMatchObject([
    { severity: 'warning', file: expect.stringContaining('borrower'), message: expect.stringContaining('"data.txt"') },
  ]);
});
