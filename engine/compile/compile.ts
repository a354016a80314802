import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { type JsonObject, mapValues } from '../json.js';
import type { Models, Plan } from '../plan/plan.js';
import type { DialPolicy } from '../tools/phone-number.js';
import { type Draft, type Needs, needsOf, type Project } from './draft.js';
import { buildFlow } from './flow.js';
import { MAX_FLOW_FILES, MAX_PLAN_BYTES } from './limits.js';
import { linkFlows } from './link.js';
import { checkBuiltIns } from './lint/built-ins.js';
import { checkGraph } from './lint/graph.js';
import { checkConfig, checkNames } from './lint/names.js';
import { hasErrors, type Problem, quote, sortProblems } from './problem.js';
import { parseYaml } from './source/parse.js';
import { CompileAborted, Spot } from './source/spot.js';
import { isEmpty } from './source/tree.js';

export interface CompileInput {
  /** The root flow's file name, with no folder. */
  file: string;
  /** The text at a path from the root flow's folder, or nothing if there is none. What it throws becomes a problem. */
  read(path: string): string | undefined;
  /** The project's models: the last step of the cascade. */
  models?: Models;
  /** The project's `config`, if prompts are to be checked against it. It is no part of the plan. */
  config?: JsonObject;
  /** The project's, if the numbers that the flow dials are to be checked against it. */
  dialPolicy?: DialPolicy;
  /** The name of the root flow's folder. */
  folderName?: string;
}

export interface Compiled {
  /** Absent if any problem is an error. */
  plan?: Plan;
  problems: Problem[];
  /** The flow files that were asked for, found or not. */
  files: string[];
  /** Recordings and tool modules, which only a caller with a file system can check. */
  needs: Needs;
}

/** 64 bits: no two versions of one flow will ever share them. */
const VERSION_HEX_DIGITS = 16;

/** Turns a flow and the flows that it names into a plan, and reports everything that is wrong with them. */
export function compile(input: CompileInput): Compiled {
  const problems: Problem[] = [];
  const { project, texts } = openProject(input, problems);
  let drafts: Draft[] = [];
  let plan: Plan | undefined;
  try {
    const top = project.open(input.file, new Spot(problems, input.file));
    const root = top && buildFlow(project, top);
    if (root) {
      drafts = linkFlows(project, root);
      for (const draft of drafts) {
        checkBuiltIns(draft, root.plan.flows, input.dialPolicy);
        checkNames(draft, draft === root);
        checkGraph(draft);
        if (input.config) checkConfig(draft, input.config);
      }
      if (!hasErrors(problems)) plan = finish(root, [JSON.stringify([...texts])]);
    }
  } catch (error) {
    if (!(error instanceof CompileAborted)) throw error;
  }
  return { plan, problems: sortProblems(problems), files: [...texts.keys()], needs: needsOf(drafts) };
}

/** The same plan under a version that also depends on `contents`, such as the hashes of its tools and recordings. */
export function withVersion(plan: Plan, contents: string[]): Plan {
  const hash = sha256(utf8ToBytes(JSON.stringify([plan.version, contents])));
  const version = bytesToHex(hash).slice(0, VERSION_HEX_DIGITS);
  return { ...plan, version, flows: mapValues(plan.flows, (flow) => ({ ...flow, version })) };
}

function finish({ plan, spot }: Draft, sources: string[]): Plan {
  const json = JSON.stringify(plan);
  const bytes = utf8ToBytes(json).length;
  if (bytes > MAX_PLAN_BYTES) {
    const sizes = `${Math.ceil(bytes / 1024)} KiB, and a call can carry ${MAX_PLAN_BYTES / 1024} KiB`;
    spot.refuse('limit', `The compiled flow is ${sizes}. Split it, or move long text into content.`);
  }
  // Read back from its JSON, the plan is exactly what a history will hold: no undefined keys, nothing shared.
  return withVersion(JSON.parse(json), [json, ...sources]);
}

function openProject({ read, models = {}, folderName = 'playbook' }: CompileInput, problems: Problem[]) {
  const texts = new Map<string, string | undefined>();
  const tops = new Map<string, Spot | undefined>();
  const open = (file: string, from: Spot): Spot | undefined => {
    if (tops.has(file)) return tops.get(file);
    if (texts.size >= MAX_FLOW_FILES) from.refuse('limit', `A flow may use at most ${MAX_FLOW_FILES} flow files.`);
    texts.set(file, undefined);
    let text: string | undefined;
    try {
      text = read(file);
    } catch (error) {
      from.error('unreadable-file', `Cannot read ${quote(file)}: ${error instanceof Error ? error.message : error}`);
      return undefined;
    }
    if (text === undefined) {
      from.error('missing-file', `There is no file ${quote(file)}. A path starts at the file that holds it.`);
      return undefined;
    }
    texts.set(file, text);
    let top = parseYaml(text, new Spot(problems, file));
    if (top?.tree && isEmpty(top.tree)) {
      top.error('missing-key', 'The file is empty. A flow needs "riff: 1", "name", "start" and "states".');
      top = undefined;
    }
    tops.set(file, top);
    return top;
  };
  const exists = (file: string) => {
    try {
      return read(file) !== undefined;
    } catch {
      // It is there, and whoever loads it will say what is wrong with it.
      return true;
    }
  };
  const project: Project = { models, folderName, open, exists };
  return { project, texts };
}
