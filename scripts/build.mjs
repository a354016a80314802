// Usage: node scripts/build.mjs [STEP...]. With no step, all that Riff needs to run.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildCode, sourceFiles } from './build/code.mjs';
import { digestOf, dist, filesUnder, root, whenChanged, writeIfChanged } from './build/files.mjs';
import { buildModels } from './build/models.mjs';

// Progress goes to standard error, because `npm pack --json` runs this too.
const node = (...args) => execFileSync(process.execPath, args, { cwd: root, stdio: ['ignore', 2, 2] });

const FAILURE_CONVERTER = 'adapters/temporal/failure-converter.ts';

function buildWorkflows() {
  const output = join(dist, 'workflow-bundle.js');
  const inputs = ['package.json', FAILURE_CONVERTER, ...filesUnder('workflows'), ...filesUnder('engine')].filter(
    (path) => !/^engine.(compile|.*understanding)/.test(path),
  );
  // Calls are pinned to this. It covers `step` and the call protocol, so builds that share it can share a call.
  const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  writeIfChanged(join(dist, 'build-id'), `${version}-${digestOf(inputs).slice(0, 12)}\n`);
  return whenChanged({ name: 'workflows', inputs, output }, async () => {
    console.error('Bundling the workflows...');
    await buildCode();
    const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
    const bundle = (failureConverterPath) =>
      bundleWorkflowCode({
        workflowsPath: join(dist, 'workflows/index.js'),
        workflowInterceptorModules: [join(dist, 'workflows/reset-guard.js')],
        failureConverterPath,
        logger: new DefaultLogger('WARN'),
      });
    // A bundle has its failure converter built in, so deployments that encrypt get one of their own.
    const encrypting = await bundle(join(dist, FAILURE_CONVERTER.replace(/ts$/, 'js')));
    writeIfChanged(join(dist, 'workflow-bundle-encrypting.js'), encrypting.code);
    writeIfChanged(output, (await bundle()).code);
  });
}

function buildConsole() {
  const output = join(dist, 'console/public/index.html');
  const inputs = ['package.json', 'console/api/types.ts', ...filesUnder('console/app'), ...filesUnder('engine')];
  return whenChanged({ name: 'console', inputs, output }, async () => {
    console.error('Building the console...');
    const { createBuilder } = await import('vite');
    const builder = await createBuilder({ configFile: join(root, 'console/app/vite.config.ts'), logLevel: 'warn' });
    await builder.buildApp();
  });
}

function buildTypes() {
  return whenChanged({ name: 'types', inputs: sourceFiles(), output: join(dist, 'index.d.ts') }, () => {
    console.error('Writing type declarations...');
    node(join(root, 'node_modules/typescript/bin/tsc'), '--project', 'tsconfig.types.json');
  });
}

const STEPS = {
  code: buildCode,
  workflows: buildWorkflows,
  models: buildModels,
  console: buildConsole,
  types: buildTypes,
};

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(STEPS, name));
if (unknown) {
  console.error(`There is no build step "${unknown}". The steps are: ${Object.keys(STEPS).join(', ')}.`);
  process.exit(2);
}
for (const name of asked.length > 0 ? asked : Object.keys(STEPS)) {
  try {
    await STEPS[name]();
  } catch (error) {
    console.error(`The build step "${name}" failed.\n${error.message}`);
    process.exitCode = 1;
  }
}
