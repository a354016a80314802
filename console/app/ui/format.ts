import { isJsonObject } from '../../../engine/json.js';
import { addressOf, isAddress, writeAddress } from '../../../engine/values/address.js';

/** A place on a call's clock: `1:05`, or `1:05.3` with tenths. */
export function clock(ms: number, tenths = false): string {
  const whole = Math.floor(Math.max(0, ms) / 100);
  const seconds = String(Math.floor(whole / 10) % 60).padStart(2, '0');
  return `${Math.floor(whole / 600)}:${seconds}${tenths ? `.${whole % 10}` : ''}`;
}

export function span(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  if (ms < 3_600_000) return `${Math.round(ms / 60_000)} min`;
  return ms < 172_800_000 ? `${Math.round(ms / 3_600_000)} h` : `${Math.round(ms / 86_400_000)} days`;
}

export function relative(at: number): string {
  const distance = Math.abs(Date.now() - at);
  if (distance < 60_000) return at > Date.now() ? 'in under a minute' : 'just now';
  return at > Date.now() ? `in ${span(distance)}` : `${span(distance)} ago`;
}

const DATE_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
export const dateTime = (at: number): string => DATE_TIME.format(at);

export const percent = (share: number): string => `${(share * 100).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;

export const count = (amount: number, noun: string): string =>
  `${amount.toLocaleString()} ${noun}${amount === 1 ? '' : 's'}`;

/** `caller_hung_up` as people write it. */
export const words = (name: string): string => name.replaceAll('_', ' ');

export const shortVersion = (version: string): string => version.slice(0, 8);

export function showValue(value: unknown): string {
  if (isJsonObject(value) && isAddress(value)) return writeAddress(addressOf(value));
  return typeof value === 'string' ? value : JSON.stringify(value);
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
