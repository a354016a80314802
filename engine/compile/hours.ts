import type { Hours, Weekday } from '../plan/plan.js';
import { quote, suggest } from './problem.js';
import type { hoursSchema } from './schema.js';
import type { Read } from './source/read.js';
import type { Spot } from './source/spot.js';

const WEEKDAYS: Weekday[] = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];
const RANGE = /^([01]?\d|2[0-3]):([0-5]\d) *[-–] *([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)$/;

export function buildHours(written: Read<typeof hoursSchema>): Hours {
  const days: Hours['days'] = {};
  for (const day of WEEKDAYS) {
    const ranges = written[day];
    if (ranges) days[day] = [ranges].flat().flatMap((text, index) => readRange(text, written.$.at(day).at(index)));
  }
  return { days, holidays: written.holidays ?? [] };
}

function readRange(text: string, spot: Spot): [number, number][] {
  const [, fromHour, fromMinute, toHour, toMinute] = RANGE.exec(text.trim()) ?? [];
  if (fromHour === undefined) {
    spot.error(
      'invalid-value',
      `${quote(text)} is not a range of hours. Write it on the 24-hour clock: "08:00-17:00".`,
    );
    return [];
  }
  const [from, to] = [Number(fromHour) * 60 + Number(fromMinute), Number(toHour) * 60 + Number(toMinute)];
  if (to <= from && toHour?.length === 1) {
    const fix = `If it ends in the afternoon, write ${Number(toHour) + 12}:${toMinute}; if not, 0${toHour}:${toMinute}.`;
    spot.error('invalid-value', `${quote(text)} would run through the night. ${fix}`);
  }
  return [[from, to]];
}

/** The zone if it is one, else UTC. */
export function checkTimezone(zone: string, spot: Spot, severity: 'error' | 'warn' = 'error'): string {
  try {
    new Intl.DateTimeFormat('en-US', { timeZone: zone });
    return zone;
  } catch {
    const zones = Intl.supportedValuesOf('timeZone');
    const city = zones.find((known) => known.toLowerCase().endsWith(`/${zone.toLowerCase().replaceAll(' ', '_')}`));
    const fix = suggest(city ?? zone, zones, 'Use an IANA name, such as America/Chicago.');
    spot[severity]('invalid-value', `${quote(zone)} is not a time zone. ${fix}`);
    return 'UTC';
  }
}
