import { parsePhoneNumberFromString } from 'libphonenumber-js';
import type { TelephonySettings } from './telnyx/config.js';

export const callerId = (settings: TelephonySettings): string | undefined =>
  settings.telnyx.from ?? Object.keys(settings.numbers)[0];

export const isE164 = (text: string): boolean => /^\+[1-9]\d{5,14}$/.test(text);

/** The keys that riff.yaml still needs before the carrier can place a call. */
export function missingForDialling(settings: TelephonySettings): string[] {
  const wanted = { 'telnyx.connection_id': settings.telnyx.connection_id, 'telnyx.from': callerId(settings) };
  return Object.entries(wanted).flatMap(([key, value]) => (value ? [] : [key]));
}

export type Destination = { allowed: true; number: string } | { allowed: false; reason: string };

/** Every call, transfer and text passes here, since a caller's words can end up in `to`. A reason never repeats the number. */
export function checkDestination(settings: TelephonySettings, to: string): Destination {
  const home = parsePhoneNumberFromString(callerId(settings) ?? '')?.country;
  const number = parsePhoneNumberFromString(to, { defaultCountry: home, extract: false });
  if (!number?.isPossible()) {
    return { allowed: false, reason: 'That is not a phone number. Write it with its country code, like +12025550100.' };
  }
  const { countries } = settings.telnyx;
  // With no carrier nothing leaves the machine, so there is nothing to limit unless a list was written.
  if (!countries && !settings.apiKey) return { allowed: true, number: number.number };
  const allowed = countries ?? (home ? [home] : []);
  if (number.country && allowed.includes(number.country)) return { allowed: true, number: number.number };
  const where = number.country ? `is in ${number.country}` : 'belongs to no country';
  const list = allowed.join(', ') || 'none';
  return { allowed: false, reason: `That number ${where}, and telnyx.countries in riff.yaml allows ${list}.` };
}
