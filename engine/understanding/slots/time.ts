import { instantOf, localTime } from '../../time/local-time.js';
import type { Span } from '../tokens.js';
import { meant, type Reading, type Said, type Setting } from './reading.js';

/** A time of day as it was said, in any language. */
export interface Clock {
  /** Absent for a time that counts from now. */
  hour?: number;
  minute: number;
  /** Minutes to add once the half of the day is known, so that "quarter to twelve" works. */
  shift: number;
  /** The hour is on the 24-hour clock. */
  exact: boolean;
  half?: 'am' | 'pm';
  /** The zone that the caller named. */
  zone?: string;
  /** The words themselves say that this is a time of day. */
  announced: boolean;
  /** The words rather suggest a count, as in "for six". */
  counted?: boolean;
  unsure?: boolean;
  span: Span;
  also?: Span[];
}

/** With no "a.m." or "p.m.", hours before this are taken for the afternoon, and read back. */
const FIRST_MORNING_HOUR = 8;
const DAY_MINUTES = 1440;
const KEYED_LENGTH = 4;

const inDay = (minutes: number): number => ((minutes % DAY_MINUTES) + DAY_MINUTES) % DAY_MINUTES;
const written = (minutes: number): string =>
  [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, '0')).join(':');

/** An instant on the flow's clock. A time alone cannot say that it is on another day, so that is read back. */
function onOwnClock(instant: number, date: string, { timezone }: Setting) {
  const local = localTime(instant, timezone);
  return { value: written(local.minutes), unsure: local.date !== date };
}

function fromClock(clock: Clock, { language: { reasons } }: Said, setting: Setting): Reading {
  const { hour, minute, shift, half, zone, span, also } = clock;
  const today = localTime(setting.now, setting.timezone).date;
  if (hour === undefined) {
    const { value, unsure } = onOwnClock(setting.now + shift * 60_000, today, setting);
    return { value, unsure: unsure || clock.unsure, span };
  }
  if (minute > 59) return { reason: reasons.tooManyMinutes, span };
  if (hour > 24 || (hour === 24 && minute > 0)) return { reason: reasons.tooManyHours, span };
  if (hour > 12 && half === 'am' && !also) return { reason: reasons.noSuchMorningHour(hour), span };

  const settled = hour === 0 || hour > 12 || (clock.exact && !half);
  const afternoon = half ? half === 'pm' : hour < FIRST_MORNING_HOUR || hour === 12;
  const minutes = inDay((settled ? hour : (hour % 12) + (afternoon ? 12 : 0)) * 60 + minute + shift);
  const unsure = clock.unsure || (!settled && !half);
  if (!zone) return { value: written(minutes), unsure, span, also };
  const own = onOwnClock(instantOf(today, minutes, zone), today, setting);
  // "Eastern" is another zone on another continent.
  const abroad = zone.split('/')[0] !== setting.timezone.split('/')[0] && own.value !== written(minutes);
  return { value: own.value, unsure: unsure || own.unsure || abroad, span, also };
}

function readKeyedTime(said: Said, setting: Setting): Reading {
  const keys = said.words.join('');
  const [span, unfinished] = [{ from: 0, to: said.words.length }, keys.length < KEYED_LENGTH];
  if (!/^\d{1,4}$/.test(keys)) return { reason: said.language.reasons.keyTheTime, span };
  const [hour, minute] = keys.length > 2 ? [keys.slice(0, -2), keys.slice(-2)] : [keys, '0'];
  const clock = {
    hour: Number(hour),
    minute: Number(minute),
    shift: 0,
    exact: hour.length === 2 && (!unfinished || hour < '1'),
  };
  return { ...fromClock({ ...clock, announced: true, span }, said, setting), unfinished };
}

export function readTime(said: Said, setting: Setting): Reading | undefined {
  if (setting.keyed) return readKeyedTime(said, setting);
  const all = said.language.findTimes(said);
  const certain = all.some(({ announced }) => announced);
  if (!certain && !setting.asked) return undefined;
  const clocks = all.filter(({ counted }) => !counted || all.every((one) => one.counted));
  // "3 p.m., no, four" and "two to 4 p.m." stay in one half of the day.
  const half = clocks.findLast((clock) => clock.half)?.half;
  const readings = clocks.map((clock) =>
    fromClock(
      clock.half || clock.exact || !half || (clock.hour ?? 0) > 12 ? clock : { ...clock, half, unsure: true },
      said,
      setting,
    ),
  );
  return meant(said, readings, (_reading, at) => clocks[at]?.announced === true);
}
