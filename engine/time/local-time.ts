import type { Hours, Weekday } from '../plan/plan.js';

export const MINUTE_MS = 60_000;
export const DAY_MINUTES = 24 * 60;
export const DAY_MS = 86_400_000;
export const WEEKDAYS: Weekday[] = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];

export interface LocalTime {
  /** YYYY-MM-DD */
  date: string;
  weekday: Weekday;
  /** After local midnight. */
  minutes: number;
  /** With the zone's offset, to the second. */
  iso: string;
}

const offsetFormats = new Map<string, Intl.DateTimeFormat>();

function offsetAt(ms: number, zone: string): { ms: number; text: string } {
  let format = offsetFormats.get(zone);
  if (!format) {
    format = new Intl.DateTimeFormat('en-US', { timeZone: zone, timeZoneName: 'longOffset' });
    offsetFormats.set(zone, format);
  }
  const [text = '+00:00', sign, hours = '0', minutes = '0'] = /([+-])(\d\d):(\d\d)/.exec(format.format(ms)) ?? [];
  return { ms: (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS, text };
}

/** A wall clock is kept as the instant at which a UTC clock would read the same. */
function calendarOf(wall: number): Pick<LocalTime, 'date' | 'weekday'> {
  const day = new Date(wall);
  return { date: day.toISOString().slice(0, 10), weekday: WEEKDAYS[day.getUTCDay()] ?? 'sun' };
}

export function localTime(ms: number, zone: string): LocalTime {
  const offset = offsetAt(ms, zone);
  const wall = new Date(ms + offset.ms);
  return {
    ...calendarOf(wall.getTime()),
    minutes: wall.getUTCHours() * 60 + wall.getUTCMinutes(),
    iso: wall.toISOString().slice(0, 19) + offset.text,
  };
}

/** The instant of a local time. One that a clock change repeats is its first; one that it skips moves forward. */
export function instantOf(date: string, minutes: number, zone: string): number {
  const wall = Date.parse(`${date}T00:00:00Z`) + minutes * MINUTE_MS;
  const [before = wall, after = wall] = [-DAY_MS, DAY_MS].map((shift) => wall - offsetAt(wall + shift, zone).ms);
  return [before, after].find((instant) => instant + offsetAt(instant, zone).ms === wall) ?? before;
}

/** The opening spans that begin on the local day `days` after the one holding `ms`. */
function spansOn(hours: Hours, zone: string, ms: number, days: number): [number, number][] {
  const { date, weekday } = calendarOf(ms + offsetAt(ms, zone).ms + days * DAY_MS);
  if (hours.holidays.includes(date)) return [];
  return (hours.days[weekday] ?? []).map(([from, to]) => [
    instantOf(date, from, zone),
    // People write 23:59 for the end of the day.
    instantOf(date, to === DAY_MINUTES - 1 ? DAY_MINUTES : to <= from ? to + DAY_MINUTES : to, zone),
  ]);
}

export function isOpen(hours: Hours, zone: string, ms: number): boolean {
  return [0, -1].some((days) => spansOn(hours, zone, ms, days).some(([from, to]) => from <= ms && ms < to));
}

/** `ms` itself when open, else the next opening; undefined if there is none within a year. */
export function nextOpen(hours: Hours, zone: string, ms: number): number | undefined {
  for (let days = -1; days <= 366; days++) {
    const starts = spansOn(hours, zone, ms, days).flatMap(([from, to]) => (ms < to ? [Math.max(from, ms)] : []));
    if (starts.length > 0) return Math.min(...starts);
  }
  return undefined;
}
