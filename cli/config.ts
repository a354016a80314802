import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { z } from 'zod';
import { dialPolicyOf, telephonyConfigShape, webAddressFrom } from '../adapters/carriers/config.js';
import { LOG_LEVELS } from '../adapters/logger.js';
import { UsageError, UserError } from '../adapters/user-error.js';
import type { Problem } from '../engine/compile/problem.js';
import { formatProblem, hasErrors, sortProblems } from '../engine/compile/problem.js';
import { readDocument } from '../engine/compile/source/document.js';
import type { Models } from '../engine/plan/plan.js';
import { gatewayConfigShape } from '../gateway/config.js';
import { actionsConfigShape } from '../postflow/actions/config.js';
import { dreamingConfigShape } from '../postflow/dreaming/config.js';
import type { LoadOptions } from '../preflow/flow-files.js';
import { CARRIERS } from './carriers.js';
import { modelApisConfigShape } from './model-apis.js';
import { note } from './output.js';

const projectSchema = z.strictObject({
  riff: z.literal([1, '1'], 'This release of Riff reads version 1 of riff.yaml.').optional(),
  /** What templates and tools see as `config`. */
  config: z.record(z.string(), z.json()).default({}),
  backup_transcript: z.boolean().default(true),
  ...telephonyConfigShape(CARRIERS),
  ...gatewayConfigShape,
  ...actionsConfigShape,
  ...dreamingConfigShape,
  ...modelApisConfigShape,
});

/** riff.yaml, with its defaults filled in. */
export type ProjectSettings = z.output<typeof projectSchema>;

export const defaultSettings = (): ProjectSettings => projectSchema.parse({});

export function parseProjectFile(text: string, file: string): { settings?: ProjectSettings; problems: Problem[] } {
  const { data: settings, problems } = readDocument(projectSchema, { text, file, asWritten: ['config'] });
  return { settings, problems };
}

export type Environment = Readonly<Record<string, string | undefined>>;

/** riff.yaml's keys as they are written there, and what the environment adds. */
export interface Config extends ProjectSettings {
  /** Absent when there is no riff.yaml. */
  file?: string;
  /** The folder of riff.yaml, else the working folder. */
  projectDir: string;
  dataDir: string;
  env: Environment;
  logLevel: (typeof LOG_LEVELS)[number];
  /** Newest first. Empty when payloads are not encrypted. */
  payloadKeys: string[];
  /** Where carriers reach Riff. */
  publicUrl?: string;
}

export interface ConfigOptions {
  dataDir: string;
  /** `--config`. */
  file?: string;
  /** A FLOW argument. Without a riff.yaml in the working folder, the nearest above the flow is used. */
  near?: string;
  env?: Environment;
}

const PROJECT_FILE = 'riff.yaml';
/** Keys are derived from it with no stretching, so it must be too long to guess. */
const MIN_PAYLOAD_KEY_CHARS = 32;

function projectFileAbove(path: string): string | undefined {
  const file = join(path, PROJECT_FILE);
  if (existsSync(file)) return file;
  return dirname(path) === path ? undefined : projectFileAbove(dirname(path));
}

export function findProjectFile({ file, near }: Pick<ConfigOptions, 'file' | 'near'>): string | undefined {
  if (file && !statSync(file, { throwIfNoEntry: false })?.isFile()) throw new UsageError(`There is no file ${file}.`);
  if (file) return resolve(file);
  if (existsSync(PROJECT_FILE)) return resolve(PROJECT_FILE);
  if (existsSync('riff.yml')) throw new UserError(`Riff reads ${PROJECT_FILE}, not riff.yml. Rename the file.`);
  return near && existsSync(near) ? projectFileAbove(resolve(near)) : undefined;
}

export const readProjectFile = (file: string) =>
  parseProjectFile(new TextDecoder().decode(readFileSync(file)), relative('.', file));

function readSettings(file: string): ProjectSettings {
  const { settings, problems } = readProjectFile(file);
  const report = sortProblems(problems).map(formatProblem).join('\n');
  if (!settings || hasErrors(problems)) throw new UserError(report);
  if (report) note(report);
  return settings;
}

function payloadKeysFrom(env: Environment): string[] {
  const keys = (env.RIFF_PAYLOAD_KEY ?? '').split(/[\s,]+/).filter(Boolean);
  if (keys.every((key) => key.length >= MIN_PAYLOAD_KEY_CHARS)) return keys;
  throw new UserError(
    `A key in RIFF_PAYLOAD_KEY needs at least ${MIN_PAYLOAD_KEY_CHARS} characters. Make one with: openssl rand -base64 32`,
  );
}

function logLevelFrom(env: Environment): Config['logLevel'] {
  const asked = env.RIFF_LOG_LEVEL?.toLowerCase() || 'info';
  const level = LOG_LEVELS.find((known) => known === asked);
  if (!level) throw new UserError(`RIFF_LOG_LEVEL cannot be "${asked}". Use one of: ${LOG_LEVELS.join(', ')}.`);
  return level;
}

export function loadConfig(options: ConfigOptions): Config {
  const { env = process.env } = options;
  const dataDir = resolve(options.dataDir || '.riff');
  if (existsSync(dataDir) && !statSync(dataDir).isDirectory()) {
    throw new UsageError(`The data folder ${options.dataDir} is a file. Name a folder with --data.`);
  }
  const file = findProjectFile(options);
  const settings = file ? readSettings(file) : defaultSettings();
  return {
    ...settings,
    file,
    projectDir: file ? dirname(file) : process.cwd(),
    dataDir,
    env,
    logLevel: logLevelFrom(env),
    payloadKeys: payloadKeysFrom(env),
    publicUrl: webAddressFrom(env, 'RIFF_PUBLIC_URL'),
  };
}

/** The project's level of the model cascade. Every command must compile with it, or versions would not agree. */
export function projectModels({ models: { classifier, director, talker } }: Config): Models {
  return { classifier, director, talker };
}

/** How a flow is compiled when callers are going to hear it. */
export const forCallers = (project: Config): LoadOptions => ({
  models: projectModels(project),
  config: project.config,
  dialPolicy: dialPolicyOf(CARRIERS, project),
});
