import { own } from '../json.js';
import type { Phrasing, SlotSpec, SlotType } from '../plan/plan.js';
import type { Draft } from './draft.js';
import { checkPhrasings } from './lint/phrasings.js';
import { quote } from './problem.js';
import type { shapeSchema } from './schema.js';
import type { Read } from './source/read.js';
import type { Spot } from './source/spot.js';

type WrittenShape = Read<typeof shapeSchema>;

/** Longer than any account or card number. */
const DEFAULT_MAX_LENGTH = 32;
const TYPES_OF_KEY = {
  min: ['number', 'money'],
  max: ['number', 'money'],
  currency: ['money'],
  length: ['digits', 'code'],
  min_length: ['digits', 'code'],
  max_length: ['digits', 'code'],
  pattern: ['code'],
  range: ['date'],
  values: ['enum'],
};
const LENGTH_KEYS = ['length', 'min_length', 'max_length'];

export const slotOf = ({ plan }: Draft, name: string): SlotSpec | undefined => own(plan.slots, name);

/** A slot may be declared many times. It is sensitive everywhere if it is anywhere. */
export function declareSlot(draft: Draft, name: string, spec: Partial<SlotSpec>, spot: Spot): void {
  const known = slotOf(draft, name);
  if (known?.shape && spec.shape && known.shape.type !== spec.shape.type) {
    const message = `The slot "${name}" is ${spec.shape.type} here and ${known.shape.type} elsewhere.`;
    spot.warn('slot-type', `${message} It is spoken as ${known.shape.type}. Use one type, or two slots.`);
  }
  draft.plan.slots[name] = {
    shape: known?.shape ?? spec.shape,
    initial: known?.initial ?? spec.initial,
    input: Boolean(known?.input || spec.input),
    sensitive: Boolean(known?.sensitive || spec.sensitive),
    invalidates: known?.invalidates ?? spec.invalidates,
  };
}

export function shapeOf(written: WrittenShape): SlotType | undefined {
  const { $, type, range } = written;
  for (const [key, owners] of Object.entries(TYPES_OF_KEY)) {
    if ($.has(key) && !owners.includes(type ?? '') && (type || !$.has('type'))) {
      const types = owners.map((owner) => `"type: ${owner}"`).join(' or ');
      $.at(key).error('unknown-key', `"${key}" belongs to ${types}. Remove it, or change the type.`);
    }
  }
  switch (type) {
    case undefined:
      return undefined;
    case 'number':
      return { type, ...bounds(written) };
    case 'money':
      return { type, ...bounds(written), currency: currency(written) };
    case 'digits':
      return { type, ...lengths(written) };
    case 'code':
      return { type, ...codeForm(written) };
    case 'date':
      return { type, range };
    case 'enum':
      return { type, values: enumValues(written) };
    default:
      return { type };
  }
}

function bounds({ $, min, max }: WrittenShape) {
  if ((min ?? -Infinity) > (max ?? Infinity)) $.at('min').error('invalid-value', '"min" is above "max". Swap them.');
  return { min, max };
}

function currency({ $, currency: written }: WrittenShape): string | undefined {
  const code = written?.toUpperCase();
  if (code !== undefined && !Intl.supportedValuesOf('currency').includes(code)) {
    const message = `${quote(written ?? '')} is not a currency. Write its three-letter code, such as USD, EUR or GBP.`;
    $.at('currency').error('invalid-value', message);
  }
  return code;
}

function lengths({ $, length, min_length, max_length }: WrittenShape) {
  if (length && (min_length || max_length)) {
    $.at('length').error('invalid-value', 'Give either "length", or "min_length" and "max_length".');
  }
  const minLength = length ?? min_length ?? 1;
  const maxLength = length ?? max_length ?? Math.max(minLength, DEFAULT_MAX_LENGTH);
  if (minLength > maxLength)
    $.at('min_length').error('invalid-value', '"min_length" is above "max_length". Swap them.');
  return { minLength, maxLength };
}

function codeForm(written: WrittenShape) {
  const { $, pattern } = written;
  if (pattern === undefined) return lengths(written);
  for (const key of LENGTH_KEYS.filter((each) => $.has(each))) {
    $.at(key).error('invalid-value', `"pattern" already fixes the length. Remove "${key}", or the pattern.`);
  }
  return { pattern, minLength: pattern.length, maxLength: pattern.length };
}

function enumValues({ $, values = [] }: WrittenShape): Phrasing[] {
  const spot = $.at('values');
  const written = Array.isArray(values)
    ? values.map((name, index) => ({ phrasing: phrasingOf(name), spot: spot.at(index) }))
    : [...values].map(([name, ways]) => ({ phrasing: phrasingOf(name, ways), spot: spot.at(name) }));
  if (written.length === 0) $.error('missing-key', `${$.name} is an enum, so it needs "values": a list or a map.`);
  checkPhrasings(written);
  return written.map(({ phrasing }) => phrasing);
}

export function phrasingOf(name: string, ways: Partial<Phrasing> = {}): Phrasing {
  return { name, key: ways.key, aliases: ways.aliases ?? [], examples: ways.examples ?? [] };
}
