import type { z } from 'zod';
import { isJsonObject, type Json } from '../../json.js';
import { isTemplate } from '../../templates/render.js';
import type { NeededTool } from '../needs.js';
import { type Problem, quote, suggest } from '../problem.js';

type Schema = z.core.JSONSchema.BaseSchema;

const TYPE_WORDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
  null: 'empty',
};

/** Checks each `with` against the JSON Schema of the tool's input, as far as that can be done before a call. */
export function checkToolInput({ name, uses }: NeededTool, input: Schema): Problem[] {
  return uses.flatMap((use) =>
    misfits(use.with, input, []).map(({ path, text }): Problem => {
      return { severity: 'error', rule: 'tool-input', message: `"${name}" ${text}`, ...use.placeOf(path[0]) };
    }),
  );
}

interface Misfit {
  path: string[];
  text: string;
}

function misfits(value: Json, schema: Schema | boolean | undefined, path: string[]): Misfit[] {
  if (typeof schema !== 'object') return [];
  // One whole `{{ expression }}` may give any type. With words around it, it is text of unknown content.
  const templated = typeof value === 'string' && isTemplate(value);
  if (templated && /^\s*\{\{((?!\}\}).)*\}\}\s*$/s.test(value)) return [];
  const branches = (schema.anyOf ?? schema.oneOf)?.map((branch) => misfits(value, branch, path));
  if (branches) return branches.find((found) => found.length === 0) ?? branches[0] ?? [];
  const wants = (wanted: string, fix = '') => [
    { path, text: `wants ${path.length > 0 ? quote(path.join('.')) : 'its input'} to be ${wanted}. ${fix}`.trim() },
  ];
  const types = [schema.type ?? []].flat();
  if (types.length > 0 && !types.some((type) => hasType(value, type))) {
    const fix = types.includes('string') && typeof value !== 'object' ? 'Put it in quotes.' : '';
    return wants(types.map((type) => TYPE_WORDS[type]).join(' or '), fix);
  }
  if (templated) return [];
  const allowed = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (allowed && !allowed.some((choice) => choice === value)) return wants(`one of ${allowed.join(', ')}`);
  if (typeof value === 'number') {
    if (value < (schema.minimum ?? -Infinity)) return wants(`at least ${schema.minimum}`);
    if (value > (schema.maximum ?? Infinity)) return wants(`at most ${schema.maximum}`);
  }
  if (Array.isArray(value)) {
    const { items } = schema;
    return Array.isArray(items) ? [] : value.flatMap((item, index) => misfits(item, items, [...path, `${index}`]));
  }
  return isJsonObject(value) && schema.properties ? keyMisfits(new Map(Object.entries(value)), schema, path) : [];
}

function keyMisfits(given: Map<string, Json>, schema: Schema, path: string[]): Misfit[] {
  const properties = new Map(Object.entries(schema.properties ?? {}));
  const found = [...given].flatMap(([key, value]): Misfit[] => {
    const here = [...path, key];
    if (properties.has(key)) return misfits(value, properties.get(key), here);
    if (schema.additionalProperties) return misfits(value, schema.additionalProperties, here);
    return [
      { path: here, text: `takes no ${quote(here.join('.'))}. ${suggest(key, properties.keys(), 'Or remove it.')}` },
    ];
  });
  const missing = (schema.required ?? []).filter((key) => !given.has(key));
  return [
    ...found,
    ...missing.map((key) => ({ path, text: `needs ${quote([...path, key].join('.'))}. Add it under "with".` })),
  ];
}

function hasType(value: Json, type: string): boolean {
  if (type === 'integer') return Number.isInteger(value);
  return type === (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);
}
