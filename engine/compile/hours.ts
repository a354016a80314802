import type { Hours } from '../plan/plan.js';
import { WEEKDAYS } from '../time/local-time.js';
import { readRange } from '../tools/parameters.js';
import { quote, suggest } from './problem.js';
import type { hoursSchema } from './schema.js';
import type { Read } from './source/read.js';
import type { Spot } from './source/spot.js';

export function buildHours(written: Read<typeof hoursSchema>): Hours {
  const days: Hours['days'] = {};
  for (const day of WEEKDAYS) {
    const ranges = written[day];
    if (ranges) days[day] = [ranges].flat().flatMap((text, index) => checkRange(text, written.$.at(day).at(index)));
  }
  return { days, holidays: written.holidays ?? [] };
}

function checkRange(text: string, spot: Spot): [number, number][] {
  const range = readRange(text);
  if (range) return [range];
  const [, start, hour, minute] = /^(.*[-–] *)(\d):(\d\d) *$/.exec(text) ?? [];
  const problem = readRange(`${start}0${hour}:${minute}`)
    ? `would run through the night. If it ends in the afternoon, write ${Number(hour) + 12}:${minute}; if not, 0${hour}:${minute}.`
    : 'is not a range of hours. Write it on the 24-hour clock: "08:00-17:00".';
  spot.error('invalid-value', `${quote(text)} ${problem}`);
  return [];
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
