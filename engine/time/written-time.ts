import { DAY_MINUTES, localTime, MINUTE_MS } from './local-time.js';

/** A date, a time of day or both, on the flow's own clock. */
export interface WallTime {
  /** YYYY-MM-DD */
  date?: string;
  /** After midnight. */
  minutes?: number;
}

export interface Locale {
  timezone: string;
  /** How 03/04/2027 is read. */
  monthFirst: boolean;
}

export const DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
export const MONTHS = 'January February March April May June July August September October November December'.split(
  ' ',
);

const WEEKDAY = '(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\\.?,? )?';
const DAY = '(?<day>\\d\\d?)(?:st|nd|rd|th)?';
const MONTH_NAME = '(?<month>[a-z]{3,9})\\.?';
const DATES = [
  '(?<year>\\d{4})[-/.](?<month>\\d\\d?)[-/.](?<day>\\d\\d?)',
  '(?<year>\\d{4})(?<month>\\d\\d)(?<day>\\d\\d)',
  '(?<first>\\d\\d?)[-/.](?<second>\\d\\d?)[-/.](?<year>\\d{4})',
  `${MONTH_NAME} ${DAY},? (?<year>\\d{4})`,
  `(?:the )?${DAY}(?: of)?[ -]${MONTH_NAME},?[ -](?<year>\\d{4})`,
].map((date) => new RegExp(`^${WEEKDAY}${date}(?:(?:t|,? (?:at )?)(?<clock>\\d.*))?$`));
const CLOCK =
  /^(?<hour>\d\d?)(?:[:.](?<minute>[0-5]\d)(?::(?:[0-5]\d|60)(?:[.,]\d+)?)?)? ?(?:(?<half>[ap])\.?m\.?)? ?(?<zone>z|utc|gmt)?(?<offset>[+-]\d\d(?::?[0-5]\d)?)?(?:\[[\w/+-]+\])?$/;

type Parts = Record<string, string | undefined>;

/** Midnight in UTC of a day that exists. Its month is a number, or the start of an English name. */
export function dayOf({ year, month = '', day, first, second }: Parts, monthFirst = false): number | undefined {
  const [early, late] = [Number(first), Number(second)];
  const named = Number(month) || MONTHS.findIndex((name) => month && name.toLowerCase().startsWith(month)) + 1;
  const inOrder = (monthFirst ? early <= 12 : late > 12) ? [early, late] : [late, early];
  const [monthNumber, dayNumber] = first ? inOrder : [named, Number(day)];
  const date = `${year}-${String(monthNumber).padStart(2, '0')}-${String(dayNumber).padStart(2, '0')}`;
  const ms = Date.parse(`${date}T00:00:00Z`);
  // Date would turn February 30 into March 2.
  return Number.isNaN(ms) || !new Date(ms).toISOString().startsWith(date) ? undefined : ms;
}

function clockOf(text: string): { minutes: number; offsetMinutes?: number } | undefined {
  const { hour, minute, half, zone, offset }: Parts = CLOCK.exec(text)?.groups ?? {};
  if (hour === undefined || (!minute && !half) || (half && (Number(hour) < 1 || Number(hour) > 12))) return undefined;
  const minutes = (half ? (Number(hour) % 12) + (half === 'p' ? 12 : 0) : Number(hour)) * 60 + Number(minute ?? 0);
  if (minutes > DAY_MINUTES) return undefined;
  if (!offset) return zone ? { minutes, offsetMinutes: 0 } : { minutes };
  const size = Number(offset.slice(1, 3)) * 60 + Number(offset.slice(3).replace(':', ''));
  return { minutes, offsetMinutes: offset.startsWith('-') ? -size : size };
}

/**
 * Reads a date or time as tools and spreadsheets write it. An instant (text with an offset, or Unix time in seconds or
 * milliseconds) is moved to the zone. Undefined if it is unreadable or impossible.
 */
export function readWallTime(written: string, { timezone, monthFirst }: Locale): WallTime | undefined {
  const text = written.trim().toLowerCase().replace(/\s+/g, ' ');
  if (/^\d{10}(\.\d+)?$/.test(text)) return localTime(Number(text) * 1000, timezone);
  if (/^\d{12,13}$/.test(text) && !/^(19|20)\d\d[01]\d[0-3]\d[0-2]\d[0-5]\d$/.test(text))
    return localTime(Number(text), timezone);
  const parts: Parts | undefined = DATES.map((date) => date.exec(text)?.groups).find(Boolean);
  if (!parts) {
    const clock = clockOf(text);
    // With no date, an offset cannot say whether summer time applies.
    return clock && clock.offsetMinutes === undefined ? { minutes: clock.minutes % DAY_MINUTES } : undefined;
  }
  const day = dayOf(parts, monthFirst);
  if (day === undefined) return undefined;
  if (parts.clock === undefined) return { date: localTime(day, 'UTC').date };
  const clock = clockOf(parts.clock);
  if (!clock) return undefined;
  const { minutes, offsetMinutes } = clock;
  return localTime(day + (minutes - (offsetMinutes ?? 0)) * MINUTE_MS, offsetMinutes === undefined ? 'UTC' : timezone);
}

export const ordinalOf = (number: number): string =>
  number + ((Math.floor(number / 10) % 10 !== 1 && ['th', 'st', 'nd', 'rd'][number % 10]) || 'th');

/** YYYY-MM-DD for a model's prompt, which is English whatever the caller speaks, and is part of a call's digest. */
export function longDate(date: string): string {
  const day = new Date(`${date}T00:00:00Z`);
  return `${DAYS[day.getUTCDay()]}, ${MONTHS[day.getUTCMonth()]} ${ordinalOf(day.getUTCDate())}, ${day.getUTCFullYear()}`;
}
