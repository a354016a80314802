import { instantOf, localTime } from '../../time/local-time.js';
import type { Clock } from '../language/findings.js';
import type { Said } from '../said.js';
import { clockTime, DAY_MINUTES } from './calendar.js';
import { meant, type Reading, type Setting } from './reading.js';

/** With no "a.m." or "p.m.", hours before this are taken for the afternoon, and read back. */
const FIRST_MORNING_HOUR = 8;
const KEYED_LENGTH = 4;

const inDay = (minutes: number): number => ((minutes % DAY_MINUTES) + DAY_MINUTES) % DAY_MINUTES;

/** An instant on the flow's clock. A time alone cannot say that it is on another day, so that is read back. */
function onOwnClock(instant: number, date: string, { timezone }: Setting) {
  const local = localTime(instant, timezone);
  return { value: clockTime(local.minutes), unsure: local.date !== date };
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
  if (!zone) return { value: clockTime(minutes), unsure, span, also };
  const own = onOwnClock(instantOf(today, minutes, zone), today, setting);
  // "Eastern" is another zone on another continent.
  const abroad = zone.split('/')[0] !== setting.timezone.split('/')[0] && own.value !== clockTime(minutes);
  return { value: own.value, unsure: unsure || own.unsure || abroad, span, also };
}

function readKeyedTime(said: Said, setting: Setting): Reading {
  const keys = said.words.join('');
  const [span, unfinished] = [{ from: 0, to: said.words.length }, keys.length < KEYED_LENGTH];
  if (!/^\d{1,4}$/.test(keys)) return { reason: said.language.reasons.keyTheTime, span };
  const [hour, minute] = keys.length > 2 ? [keys.slice(0, -2), keys.slice(-2)] : [keys, '0'];
  const exact = hour.length === 2 && (!unfinished || hour < '1');
  const clock = { hour: Number(hour), minute: Number(minute), shift: 0, exact, announced: true, span };
  return { ...fromClock(clock, said, setting), unfinished };
}

export function readTime(said: Said, setting: Setting): Reading | undefined {
  if (setting.keyed) return readKeyedTime(said, setting);
  const all = said.language.findTimes(said);
  const certain = all.some(({ announced }) => announced);
  if (!certain && !setting.asked) return undefined;
  const clocks = all.filter(({ counted }) => !counted || all.every((one) => one.counted));
  // "3 p.m., no, four" and "two to 4 p.m." stay in one half of the day.
  const half = clocks.findLast((clock) => clock.half)?.half;
  const isSettled = (clock: Clock) => clock.half || clock.exact || !half || (clock.hour ?? 0) > 12;
  const readings = clocks.map((clock) =>
    fromClock(isSettled(clock) ? clock : { ...clock, half, unsure: true }, said, setting),
  );
  return meant(said, readings, (at) => clocks[at]?.announced === true);
}
