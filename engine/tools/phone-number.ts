import { isSupportedCountry, parsePhoneNumberFromString } from 'libphonenumber-js';

/** E.164, however it was punctuated. Without a country code it is read as in the region of `language`. */
export function normalNumber(written: string, language = 'en-US'): string | undefined {
  const region = language.split('-').at(-1)?.toUpperCase() ?? '';
  const defaultCountry = isSupportedCountry(region) ? region : 'US';
  const number = parsePhoneNumberFromString(written.trim(), { defaultCountry, extract: false });
  return number?.isPossible() ? number.number : undefined;
}
