import { basename } from 'node:path';
import { z } from 'zod';
import { hasErrors } from '../../engine/compile/problem.js';
import { readDocument } from '../../engine/compile/source/document.js';
import { isJsonObject, type Json } from '../../engine/json.js';
import { FlowError, readNamedFile } from '../../preflow/flow-files.js';
import type { FlowSource } from './source.js';
import type { Edit, Proposal } from './types.js';
import { isListById, valueIn } from './yaml-edit.js';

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
