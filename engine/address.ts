import { isJsonObject, type Json } from './json.js';

export const ADDRESS_PARTS = ['street', 'unit', 'city', 'region', 'postal_code'] as const;
export type AddressPart = (typeof ADDRESS_PARTS)[number];

/** A slot holds one with every part but `unit` filled. */
export type Address = Record<AddressPart, string | null>;

export const SAMPLE_ADDRESS: Address = {
  street: '12 Example Street',
  unit: null,
  city: 'Springfield',
  region: 'IL',
  postal_code: '62701',
};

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

export const missingParts = (address: Address): AddressPart[] =>
  ADDRESS_PARTS.filter((part) => part !== 'unit' && address[part] === null);

/** On one line, as on an envelope. */
export const writeAddress = ({ street, unit, city, region, postal_code }: Address): string =>
  [street, unit, city, [region, postal_code].filter(Boolean).join(' ')].filter(Boolean).join(', ');
