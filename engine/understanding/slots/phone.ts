import { getCountries, parsePhoneNumberFromString, validatePhoneNumberLength } from 'libphonenumber-js';
import { dictated } from './digits.js';
import type { Reading, Said, Setting } from './reading.js';

const REGIONS = getCountries();

export function readPhone(said: Said, setting: Setting): Reading | undefined {
  const named = setting.language.split('-').at(-1)?.toUpperCase();
  const region = REGIONS.find((code) => code === named) ?? 'US';
  const prefix = said.words.includes('+') || said.words.includes('plus') ? '+' : '';
  const parse = (digits: string) => parsePhoneNumberFromString(prefix + digits, region);
  const isValid = (digits: string) => parse(digits)?.isValid() === true;
  const run = dictated(said, setting, isValid);
  if (!run) return undefined;

  const { digits, span } = run;
  const number = parse(digits);
  const longer = `${digits}0`;
  const unfinished = isValid(digits)
    ? isValid(longer)
    : validatePhoneNumberLength(prefix + longer, region) !== 'TOO_LONG';
  if (number?.isValid()) return { value: number.number, span, unfinished };
  if (!number?.isPossible()) {
    const problem = validatePhoneNumberLength(prefix + digits, region) === 'TOO_LONG' ? 'too many' : 'too few';
    return { reason: `That is ${problem} digits for a phone number. Please include the area code.`, span, unfinished };
  }
  if (/^[01]/.test(number.nationalNumber) && number.countryCallingCode === '1') {
    return { reason: 'An area code cannot start with zero or one.', span, unfinished };
  }
  // The right length in a range that the library does not list. New ranges open all the time, so ask.
  return { value: number.number, unsure: true, span, unfinished };
}
