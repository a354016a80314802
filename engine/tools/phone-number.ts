import { getCountries, isSupportedCountry, parsePhoneNumberFromString } from 'libphonenumber-js';

function regionOf(language: string) {
  const region = language.split('-').at(-1)?.toUpperCase() ?? '';
  return isSupportedCountry(region) ? region : 'US';
}

/** E.164, however it was punctuated. Without a country code it is read as in the region of `language`. */
export function normalNumber(written: string, language = 'en-US'): string | undefined {
  const number = parsePhoneNumberFromString(written.trim(), { defaultCountry: regionOf(language), extract: false });
  return number?.isPossible() ? number.number : undefined;
}

export const isNumberAnywhere = (written: string): boolean =>
  getCountries().some((country) => normalNumber(written, country) !== undefined);

/** Where a project's calls, transfers and texts may go. */
export interface DialPolicy {
  /** Its country is that of a number with no country code, and the default of `countries`. */
  callerId?: string;
  countries?: string[];
  /** The section of riff.yaml that holds both. */
  section?: string;
  /** With no carrier nothing leaves the machine, so there is nothing to limit unless a list was written. */
  hasCarrier?: boolean;
  /** Where the project is not known, the region of this language stands in for the caller id's country. */
  language?: string;
}

export type Destination = { allowed: true; number: string } | { allowed: false; reason: string };

/** Every call, transfer and text passes here, since a caller's words can end up in `to`. A reason never repeats the number. */
export function checkDestination(policy: DialPolicy, to: string): Destination {
  const { callerId = '', countries, section, hasCarrier, language } = policy;
  const home = language ? regionOf(language) : parsePhoneNumberFromString(callerId)?.country;
  const parsed = parsePhoneNumberFromString(to, { defaultCountry: home, extract: false });
  if (!parsed?.isPossible()) {
    return { allowed: false, reason: 'That is not a phone number. Write it with its country code, like +12025550100.' };
  }
  const { number, country } = parsed;
  const allowed = countries ?? (home ? [home] : []);
  if ((!countries && !hasCarrier) || (country && allowed.includes(country))) return { allowed: true, number };
  const where = country ? `is in ${country}` : 'belongs to no country';
  const reason = `That number ${where}, and ${section}.countries in riff.yaml allows ${allowed.join(', ') || 'none'}.`;
  return { allowed: false, reason };
}
