import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { temporalBinary } from '../../adapters/temporal/binary.js';
import { scratchFolder } from '../support/folders.js';

// The SDK's download would reach the internet.
const download = vi.hoisted(() => vi.fn());
vi.mock('@temporalio/testing', () => ({ TestWorkflowEnvironment: { createLocal: download } }));

const WORKING_CONDA = `#!/bin/sh
echo "$@" >> "$RIFF_CACHE/../asked"
/bin/mkdir -p "$5/bin" && echo "from conda" > "$5/bin/temporal" && /bin/chmod +x "$5/bin/temporal"`;
const BROKEN_CONDA = '#!/bin/sh\necho "no route to the channel" >&2; exit 1';

function machineWith(programs: Record<string, string>) {
  const folder = scratchFolder(programs);
  for (const name of Object.keys(programs)) chmodSync(join(folder, name), 0o755);
  download.mockReset().mockRejectedValue(new Error('the download was refused'));
  return { folder, env: { PATH: join(folder, 'bin'), RIFF_CACHE: join(folder, 'cache') } };
}

test('PATH comes before the cache, and the cache before an install', async () => {
  const both = machineWith({ 'bin/temporal': '', 'cache/temporal': '', 'bin/conda': BROKEN_CONDA });
  expect(await temporalBinary(both.env)).toBe(join(both.folder, 'bin/temporal'));
  const cached = machineWith({ 'cache/temporal': '', 'bin/conda': BROKEN_CONDA });
  expect(await temporalBinary(cached.env)).toBe(join(cached.folder, 'cache/temporal'));
});

test('the first conda tool that works installs it, once, however many ask', async () => {
  const { folder, env } = machineWith({ 'bin/micromamba': BROKEN_CONDA, 'bin/conda': WORKING_CONDA });
  const [binary, again] = await Promise.all([temporalBinary(env), temporalBinary(env)]);
  expect(again).toBe(binary);
  expect(readFileSync(binary, 'utf8')).toBe('from conda\n');
  expect(readFileSync(join(folder, 'asked'), 'utf8')).toMatch(/^create .* conda-forge temporalio-cli\n$/);
  expect(readdirSync(env.RIFF_CACHE).sort()).toEqual(['install.lock', 'temporal']);
  expect(download).not.toHaveBeenCalled();
});

test("with no conda tool, the SDK's download is kept in the cache", async () => {
  const { env } = machineWith({});
  download.mockImplementation(async ({ server }) => {
    writeFileSync(join(server.executable.downloadDir, 'temporal-sdk-typescript'), 'from the SDK');
    return { teardown() {} };
  });
  expect(readFileSync(await temporalBinary(env), 'utf8')).toBe('from the SDK');
});

test('when all fail, the message has each reason and the command to install it', async () => {
  const { env } = machineWith({ 'bin/mamba': BROKEN_CONDA });
  await expect(temporalBinary(env)).rejects.toThrow(
    /mamba: no route to the channel\n.*the download was refused\n.*TEMPORAL_ADDRESS.*\n {2}brew install temporal/,
  );
});
