import type { Phrasing, SlotSpec, SlotType } from '../plan.js';
import type { Draft } from './draft.js';
import { checkPhrasings } from './lint/phrasings.js';
import type { shapeSchema } from './schema.js';
import type { Read } from './source/read.js';
import type { Spot } from './source/spot.js';

/** Longer than any account or card number. */
const DEFAULT_MAX_DIGITS = 32;
const TYPE_OF_KEY = {
  min: 'number',
  max: 'number',
  length: 'digits',
  min_length: 'digits',
  max_length: 'digits',
  range: 'date',
  values: 'enum',
};

export function slotOf(draft: Draft, name: string): SlotSpec | undefined {
  return Object.hasOwn(draft.plan.slots, name) ? draft.plan.slots[name] : undefined;
}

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
  };
}

export function shapeOf(written: Read<typeof shapeSchema>): SlotType | undefined {
  const { $, type, min, max, length, min_length, max_length, range } = written;
  for (const [key, owner] of Object.entries(TYPE_OF_KEY)) {
    if ($.has(key) && type !== owner && (type || !$.has('type'))) {
      $.at(key).error('unknown-key', `"${key}" belongs to "type: ${owner}". Remove it, or change the type.`);
    }
  }
  switch (type) {
    case undefined:
      return undefined;
    case 'number':
      if ((min ?? -Infinity) > (max ?? Infinity))
        $.at('min').error('invalid-value', '"min" is above "max". Swap them.');
      return { type, min, max };
    case 'digits': {
      if (length && (min_length || max_length)) {
        $.at('length').error('invalid-value', 'Give either "length", or "min_length" and "max_length".');
      }
      const minLength = length ?? min_length ?? 1;
      const maxLength = length ?? max_length ?? Math.max(minLength, DEFAULT_MAX_DIGITS);
      if (minLength > maxLength)
        $.at('min_length').error('invalid-value', '"min_length" is above "max_length". Swap them.');
      return { type, minLength, maxLength };
    }
    case 'date':
      return { type, range };
    case 'enum':
      return { type, values: enumValues(written) };
    default:
      return { type };
  }
}

function enumValues({ $, values = [] }: Read<typeof shapeSchema>): Phrasing[] {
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
