import type { z } from 'zod';
import { isJsonObject, type Json, mapStrings, own } from '../../json.js';
import type { SlotType } from '../../plan/plan.js';
import { isTemplate } from '../../templates/render.js';
import { ADDRESS_PARTS } from '../../values/address.js';
import type { NeededTool } from '../draft.js';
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

/** Values that no check but that of their type can fail: a number that is not one, and text of unknown content. */
const UNKNOWN_VALUES: Partial<Record<SlotType['type'], Json>> = {
  money: Number.NaN,
  code: 'a {{ code }}',
  address: Object.fromEntries(ADDRESS_PARTS.map((part) => [part, '{{ part }}'])),
};

/** A slot that is passed whole has its type, which is plain for the types that are easily taken for another. */
function standIn(text: string, slots: NeededTool['slots']): Json {
  const slot = /^\s*\{\{\s*slots\.(\w+)\s*\}\}\s*$/.exec(text)?.[1] ?? '';
  const type = own(slots, slot)?.shape?.type;
  return (type && UNKNOWN_VALUES[type]) ?? text;
}

/** Checks each `with` against the JSON Schema of the tool's input, as far as that can be done before a call. */
export function checkToolInput({ name, uses, slots }: NeededTool, input: Schema): Problem[] {
  return uses.flatMap((use) => {
    const args = mapStrings(use.with, (text) => standIn(text, slots));
    return misfits(args, input, []).map(({ path, text }): Problem => {
      return { severity: 'error', rule: 'tool-input', message: `"${name}" ${text}`, ...use.placeOf(path[0]) };
    });
  });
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
    const unknown = Number.isNaN(value);
    const quotable = types.includes('string') && typeof value !== 'object';
    const fix = unknown ? 'An amount of money is a number, which may have cents.' : quotable ? 'Put it in quotes.' : '';
    return wants(types.map((type) => TYPE_WORDS[type]).join(' or '), fix);
  }
  if (templated || Number.isNaN(value)) return [];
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
  if (!isJsonObject(value) || !schema.properties) return [];
  // A tool may take only some parts of an address.
  const taken = Object.entries(value).filter(
    ([key]) => value !== UNKNOWN_VALUES.address || key in (schema.properties ?? {}),
  );
  return keyMisfits(new Map(taken), schema, path);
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
