import { z } from 'zod';
import type { Json } from '../../json.js';
import { quote, suggest } from '../problem.js';
import type { Spot } from './spot.js';
import { checkCutByComment } from './traps.js';
import { isEmpty, type Scalar, scalarValue, type Tree } from './tree.js';

/**
 * What could be read of a schema's value. Any part may be absent, because a bad part is reported and left out while
 * the rest goes on to be checked. `$` is where an object was written. Maps keep the file's order and any name.
 */
export type Read<S> =
  S extends z.ZodOptional<infer Inner>
    ? Read<Inner>
    : S extends z.ZodObject<infer Shape, z.core.$ZodObjectConfig>
      ? { [Key in keyof Shape]?: Read<Shape[Key]> } & { $: Spot }
      : S extends z.ZodRecord<z.core.$ZodRecordKey, infer Value>
        ? Map<string, Read<Value> | undefined>
        : S extends z.ZodArray<infer Item>
          ? Read<Item>[]
          : S extends z.ZodUnion<infer Options>
            ? Read<Options[number]>
            : S extends z.ZodUnknown
              ? Json
              : z.output<S>;

/** Reads YAML as a zod schema describes it. An unknown key is an error in a strict object, else a warning. */
export function read<S extends z.ZodType>(schema: S, spot: Spot): Read<S> | undefined {
  // `Read` is the type of what `readValue` builds, case for case; the checker cannot follow a walk over a schema.
  return readValue(schema, spot) as Read<S> | undefined;
}

type Schema = z.core.$ZodType;

function readValue(schema: Schema, spot: Spot): unknown {
  const { tree } = spot;
  if (!tree || tree.kind === 'misread') return undefined;
  if (schema instanceof z.ZodOptional) return readValue(schema.unwrap(), spot);
  if (schema instanceof z.ZodUnknown) return readData(spot);
  if (schema instanceof z.ZodAny) return undefined;
  if (schema instanceof z.ZodUnion) {
    const options = schema.options.filter((option) => kindOf(option) === tree.kind);
    const fitting = tree.kind === 'scalar' ? options.find((option) => parseScalar(option, tree).success) : undefined;
    const chosen = fitting ?? options.at(-1);
    return chosen ? readValue(chosen, spot) : wrongKind(schema.options, spot, tree);
  }
  if (isEmpty(tree)) return readEmpty(schema, spot, tree);
  if (schema instanceof z.ZodObject && tree.kind === 'map') return readObject(schema, spot, tree.entries);
  if (schema instanceof z.ZodRecord && tree.kind === 'map') return readRecord(schema, spot, tree.entries);
  if (schema instanceof z.ZodArray && tree.kind === 'list') {
    return tree.items.map((_item, index) => readValue(schema.element, spot.at(index))).filter((v) => v !== undefined);
  }
  if (tree.kind !== 'scalar' || kindOf(schema) !== 'scalar') return wrongKind([schema], spot, tree);
  const result = parseScalar(schema, tree);
  if (result.success) return result.data;
  const choices = schema instanceof z.ZodEnum ? suggest(tree.text, schema.options.map(String)) : undefined;
  spot.error('invalid-value', `${spot.name} cannot be ${quote(tree.text)}. ${choices ?? fixFor(result.error)}`);
  return undefined;
}

function readObject(schema: z.ZodObject, spot: Spot, entries: Map<string, Tree>): unknown {
  const strict = schema.def.catchall instanceof z.ZodNever;
  const shape = new Map<string, Schema>(Object.entries(schema.shape));
  const fields: Record<string, unknown> = { $: spot };
  for (const [key, tree] of entries) {
    const field = shape.get(key);
    if (field) {
      // A format that drops unknown keys also writes null for "not given".
      if (strict || !isEmpty(tree) || !(field instanceof z.ZodOptional)) fields[key] = readValue(field, spot.at(key));
      continue;
    }
    const fix = key.includes(' ')
      ? 'If this is text with a colon in it, put it in quotes.'
      : suggest(key, shape.keys(), 'Remove it, or check its indentation.');
    const where = spot.path.length > 0 ? `in ${spot.name}` : 'at the top level';
    if (strict) spot.at(key).error('unknown-key', `Unknown key ${quote(key)} ${where}. ${fix}`);
    else spot.at(key).warn('unknown-key', `Unknown key ${quote(key)} ${where} is ignored. ${fix}`);
  }
  for (const [key, field] of shape) {
    if (field instanceof z.ZodOptional || entries.has(key)) continue;
    const purpose = z.globalRegistry.get(field)?.description ?? '';
    if (strict) spot.needs(key, purpose);
    else spot.error('missing-key', `${spot.name} needs "${key}". ${purpose}`);
  }
  return fields;
}

function readRecord(schema: z.ZodRecord, spot: Spot, entries: Map<string, Tree>): unknown {
  const values = new Map<string, unknown>();
  for (const name of entries.keys()) {
    const { error } = z.safeParse(schema.keyType, name);
    if (error) spot.at(name).error('invalid-name', `${quote(name)} cannot be a name in ${spot.name}. ${fixFor(error)}`);
    values.set(name, readValue(schema.valueType, spot.at(name)));
  }
  return values;
}

function readEmpty(schema: Schema, spot: Spot, tree: Tree): unknown {
  if (schema instanceof z.ZodObject) return readObject(schema, spot, new Map());
  if (schema instanceof z.ZodRecord) return new Map();
  if (schema instanceof z.ZodArray) return [];
  if (tree.kind === 'scalar' && tree.comment) {
    const text = quote(/^\s*#(\s|$)/.test(tree.comment) && /key$/.test(spot.name) ? '#' : tree.comment.trim());
    spot.error('yaml-trap', `${spot.name} is empty, since YAML reads "#" as a comment. Put it in quotes: ${text}.`);
  } else spot.error('invalid-value', `${spot.name} is empty. Give it a value, or remove it.`);
  return undefined;
}

function readData(spot: Spot): Json {
  const { tree } = spot;
  if (tree?.kind === 'list') return tree.items.map((_item, index) => readData(spot.at(index)));
  if (tree?.kind === 'map') return Object.fromEntries([...tree.entries.keys()].map((k) => [k, readData(spot.at(k))]));
  if (tree?.kind !== 'scalar') return null;
  const prose = tree.text.includes(' ') || /^\p{Lu}\p{Ll}+$/u.test(tree.text);
  if (prose || /^\s*#(\S|\s*$)/.test(tree.comment ?? '')) checkCutByComment(spot);
  return scalarValue(tree);
}

/** Text is taken as written where text is wanted, so `key: 0` and `say: 1.50` need no quotes. */
function parseScalar(schema: Schema, scalar: Scalar): z.ZodSafeParseResult<unknown> {
  const typed = scalarValue({ ...scalar, plain: scalar.plain || !(schema instanceof z.ZodBoolean) });
  if (schema instanceof z.ZodString || schema instanceof z.ZodEnum) return z.safeParse(schema, scalar.text);
  return z.safeParse(schema, typed);
}

function kindOf(schema: Schema): Tree['kind'] {
  if (schema instanceof z.ZodObject || schema instanceof z.ZodRecord) return 'map';
  return schema instanceof z.ZodArray ? 'list' : 'scalar';
}

const KIND_WORDS = { scalar: 'a single value', list: 'a list', map: 'a map of keys to values', misread: '' };

function wrongKind(wanted: readonly Schema[], spot: Spot, tree: Tree): undefined {
  const kinds = [...new Set(wanted.map(kindOf))];
  const forOneValue =
    spot.path.at(-1) === 'to'
      ? 'To branch, lead to a state that has only "next", and put the list there.'
      : 'If it is text that starts with "[", put it in quotes.';
  const fix = {
    scalar: kinds.includes('list') ? 'Write it in [ ].' : 'Write its keys below it, indented.',
    list: kinds.includes('scalar') ? forOneValue : 'Write "name: value".',
    map: kinds.includes('list') ? 'Start each item with "- ".' : 'If it is text with a colon in it, put it in quotes.',
    misread: '',
  }[tree.kind];
  const expected = kinds.map((kind) => KIND_WORDS[kind]).join(' or ');
  spot.error('invalid-value', `${spot.name} should be ${expected}, not ${KIND_WORDS[tree.kind]}. ${fix}`);
  return undefined;
}

function fixFor({ issues: [issue] }: z.ZodError): string {
  if (issue?.code === 'invalid_type') {
    return (
      { boolean: 'Write true or false.', int: 'Write a whole number.' }[String(issue.expected)] ?? 'Write a number.'
    );
  }
  if (issue?.code === 'too_small' && issue.origin !== 'string') return `The least allowed is ${issue.minimum}.`;
  if (issue?.code === 'too_big' && issue.origin !== 'string') return `The most allowed is ${issue.maximum}.`;
  if (issue?.code === 'invalid_value') return `Write ${issue.values.join(' or ')}.`;
  return issue?.message ?? '';
}
