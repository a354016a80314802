import { getCountries, parsePhoneNumberFromString, validatePhoneNumberLength } from 'libphonenumber-js';
import { wordsUsed } from './dictated.js';
import { dictatedDigits } from './digits.js';
import type { Reading, Said, Setting } from './reading.js';

const REGIONS = getCountries();

export function readPhone(said: Said, setting: Setting): Reading | undefined {
  const { plus, replies } = said.language.dictation.digits;
  const named = setting.language.split('-').at(-1)?.toUpperCase();
  const region = REGIONS.find((code) => code === named) ?? 'US';
  const sign = said.words.findIndex(
    (word, at) => plus.has(word) && /^\d/.test(said.words[at + 1] ?? '') && !/^\d/.test(said.words[at - 1] ?? ''),
  );
  const prefix = sign < 0 ? '' : '+';
  const parse = (digits: string) => parsePhoneNumberFromString(prefix + digits, region);
  const isValid = (digits: string) => parse(digits)?.isValid() === true;
  const found = dictatedDigits(said, setting, isValid);
  if (!found || (!setting.asked && !isValid(found.text))) return undefined;

  const { text: digits, unsure, restarted } = found;
  const number = parse(digits);
  const longer = `${digits}0`;
  const mayGrow = isValid(digits) ? isValid(longer) : validatePhoneNumberLength(prefix + longer, region) !== 'TOO_LONG';
  const { span, also } = wordsUsed(said, found);
  const used = {
    span: sign === span.from - 1 && prefix ? { ...span, from: sign } : span,
    also,
    unfinished: restarted || mayGrow,
  };
  if (number?.isValid()) return { value: number.number, unsure, ...used };
  if (!number?.isPossible()) {
    const tooLong = validatePhoneNumberLength(prefix + digits, region) === 'TOO_LONG';
    return { reason: tooLong ? replies.phoneTooLong : replies.phoneTooShort, ...used };
  }
  if (/^[01]/.test(number.nationalNumber) && number.countryCallingCode === '1')
    return { reason: replies.badAreaCode, ...used };
  // The right length in a range that the library does not list. New ranges open all the time, so ask.
  return { value: number.number, unsure: true, ...used };
}
