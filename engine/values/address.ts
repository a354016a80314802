import { isJsonObject, type Json } from '../json.js';
import { countryOf } from './countries.js';

export const ADDRESS_PARTS = ['street', 'unit', 'city', 'region', 'postal_code'] as const;
export type AddressPart = (typeof ADDRESS_PARTS)[number];

/** In a slot, only `unit` and the parts that the country does without are null. */
export type Address = Record<AddressPart, string | null>;

/** A made-up address in the language's country, for simulated callers. */
export function sampleAddress(language: string): Address {
  const { regions, postalCodes } = countryOf(language);
  return {
    street: '12 Example Street',
    unit: null,
    city: 'Springfield',
    region: [...(regions?.keys() ?? [])][0] ?? null,
    postal_code: postalCodes?.[0]?.replace(/[AX]/g, 'B').replaceAll('9', '1') ?? null,
  };
}

/** The text parts of a value, with null for the rest. */
export function addressOf(value: Json | undefined): Address {
  const part = (name: AddressPart) => {
    const given = isJsonObject(value) ? value[name] : undefined;
    return (typeof given === 'string' || typeof given === 'number' ? String(given).trim() : '') || null;
  };
  return {
    street: part('street'),
    unit: part('unit'),
    city: part('city'),
    region: part('region'),
    postal_code: part('postal_code'),
  };
}

export const isAddress = (value: Json): boolean =>
  isJsonObject(value) &&
  Object.keys(value).length === ADDRESS_PARTS.length &&
  ADDRESS_PARTS.every((part) => part in value);

export function missingParts(address: Address, language: string): AddressPart[] {
  const { regions, postalCodes } = countryOf(language);
  const needed = { street: true, unit: false, city: true, region: regions, postal_code: postalCodes };
  return ADDRESS_PARTS.filter((part) => needed[part] && address[part] === null);
}

/** On one line, as on an envelope. */
export const writeAddress = ({ street, unit, city, region, postal_code }: Address): string =>
  [street, unit, city, [region, postal_code].filter(Boolean).join(' ')].filter(Boolean).join(', ');
