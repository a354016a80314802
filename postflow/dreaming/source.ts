import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createTwoFilesPatch } from 'diff';
import { z } from 'zod';
import { UserError } from '../../adapters/user-error.js';
import { entriesOf, reachable, successorsIn } from '../../engine/analysis/edges.js';
import { compile } from '../../engine/compile/compile.js';
import { hasErrors } from '../../engine/compile/problem.js';
import { readDocument } from '../../engine/compile/source/document.js';
import { isJsonObject, type Json } from '../../engine/json.js';
import type { Models, Plan } from '../../engine/plan/plan.js';
import { isFile } from '../../preflow/flow-assets.js';
import { FlowError, readNamedFile, requireFlow } from '../../preflow/flow-files.js';
import type { Edit, Proposal } from './types.js';
import { applyEdit, isListById, valueIn } from './yaml-edit.js';

/** A flow as it stands in its files. */
export interface FlowSource {
  plan: Plan;
  file: string;
  folder: string;
  models: Models;
  /** The text of a file of the flow, by its path from `folder`. */
  read(name: string): string | undefined;
}

export interface Patched {
  plan: Plan;
  /** Only the files that changed. */
  changes: { name: string; before: string; after: string }[];
  diff: string;
}

export async function openSource(path: string, models: Models): Promise<FlowSource> {
  const { plan, file, folder, files } = await requireFlow(path, { models, checkTools: false });
  const written = files.filter((name) => /\.(ya?ml|json)$/i.test(name) || name === basename(file));
  const texts = new Map(
    written
      .filter((name) => isFile(join(folder, name)))
      .map((name) => [name, readFileSync(join(folder, name), 'utf8')]),
  );
  return { plan, file, folder, models, read: (name) => texts.get(name) };
}

/** Makes the edits in memory, and checks the result. Throws what `riff check` would say. */
export function patch(source: FlowSource, edits: Edit[]): Patched {
  const texts = new Map<string, string>();
  const read = (name: string) => texts.get(name) ?? source.read(name);
  for (const edit of edits) {
    const text = read(edit.file);
    if (text === undefined) throw new UserError(`${edit.file} is not one of this flow's files.`);
    texts.set(edit.file, applyEdit(text, edit));
  }
  const changes = [...texts]
    .map(([name, after]) => ({ name, before: source.read(name) ?? '', after }))
    .filter(({ before, after }) => before !== after);
  const { plan, problems } = compile({
    file: basename(source.file),
    read,
    models: source.models,
    folderName: basename(source.folder),
  });
  if (!plan) throw new FlowError(problems.filter(({ severity }) => severity === 'error'));
  const entered = reachable(entriesOf(plan), successorsIn(plan, plan.interrupts));
  const stray = Object.keys(plan.states).find((name) => !entered.has(name) && !Object.hasOwn(source.plan.states, name));
  if (stray) throw new UserError(`It adds "${stray}", which no call can reach. Check its spelling, or route to it.`);
  const diffs = changes.map(({ name, before, after }) =>
    createTwoFilesPatch(`a/${name}`, `b/${name}`, before, after, undefined, undefined, { context: 2 }),
  );
  return { plan, changes, diff: diffs.join('').replace(/^=+\n/gm, '') };
}

const patchSchema = z.strictObject({
  riff: z.literal(1, 'This release of Riff reads version 1 of a patch.').optional(),
  title: z.string().optional(),
  shadow: z.boolean().default(false),
  /** A subflow's file, from the root flow's folder. */
  file: z.string().optional(),
  /** Part of a flow, merged into it as in RFC 7386: maps merge, null removes, and all else replaces. A map merges into a list by its items' ids. */
  patch: z.record(z.string(), z.json()),
});

function editsOf(value: Json, text: string, file: string, path: string[]): Edit[] {
  if (value === null) return [{ op: 'remove', file, path }];
  const old = valueIn(text, path);
  if (!isJsonObject(value) || !(isJsonObject(old) || isListById(old))) return [{ op: 'set', file, path, value }];
  return Object.entries(value).flatMap(([id, inner]) =>
    editsOf(Array.isArray(old) && isJsonObject(inner) ? { id, ...inner } : inner, text, file, [...path, id]),
  );
}

/** A person's own candidate. */
export function readPatch(path: string, source: FlowSource): Proposal {
  const { data, problems } = readDocument(patchSchema, { text: readNamedFile(path), file: path, asWritten: ['patch'] });
  if (!data || hasErrors(problems)) throw new FlowError(problems);
  const file = data.file?.replace(/^\.\//, '') ?? basename(source.file);
  const edits = editsOf(data.patch, source.read(file) ?? '', file, []);
  const reason = `Written by hand in ${basename(path)}.`;
  return { kind: 'patch', title: data.title ?? basename(path), reason, shadow: data.shadow, edits };
}
