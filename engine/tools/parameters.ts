// Written without a schema library, because `step` reads the table of built-in tools and every workflow loads `step`.
import { isJsonObject, type Json, type JsonObject } from '../json.js';
import type { Hours, Plan } from '../plan/plan.js';
import { hasSealed } from '../sealed.js';
import { parseDuration } from '../time/duration.js';
import { instantOf, localTime, nextOpen, WEEKDAYS } from '../time/local-time.js';

/** What reading a tool's arguments needs to know of the flow that gives them. */
export interface Setting extends Pick<Plan, 'language' | 'timezone' | 'hours'> {
  now: number;
  /** Gives E.164. Absent inside a workflow, which does not load the numbering plans. */
  readNumber?(text: string, language: string): string | undefined;
}

/** One key of a built-in tool's `with`. */
export interface Parameter<Value = unknown> {
  /** Follows "must be". */
  wanted: string;
  /** Undefined if the value does not fit. */
  read(given: Json, setting: Setting): Value | undefined;
  /** Absent: the key is required. */
  default?: { value: Value };
  /** Somebody is rung on it, so the dial policy applies, or somebody reads or hears it. */
  is?: 'destination' | 'message';
  /** Its parts may be templates, and it cannot be read until they are filled in. */
  hasParts?: true;
}

export const optional = <Value, Default = undefined>(
  parameter: Parameter<Value>,
  value?: Default,
): Parameter<Value | Default> => ({ ...parameter, default: { value: value as Default } });

/** Ten parts of 153 characters, which is as long as carriers will join. */
const MAX_SMS_CHARS = 1530;
/** More tries than this is harassment, not service. */
const MOST_DIALS = 20;
const CLOCK = /^([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)$/;
const MOMENT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::([0-5]\d(?:\.\d+)?))?(Z|[+-]\d\d:\d\d)?)?$/;

const fromText = <Value>(
  wanted: string,
  read: (text: string, setting: Setting) => Value | undefined,
): Parameter<Value> => ({
  wanted,
  read: (given, setting) => (typeof given === 'object' ? undefined : read(String(given), setting)),
});

/** Undefined unless every item fits. */
function each<Value>(items: Json[], read: (item: Json) => Value | undefined): Value[] | undefined {
  const values = items.map(read);
  return values.every((value) => value !== undefined) ? values : undefined;
}

export const anything: Parameter<Json> = { wanted: 'any value', read: (given) => given };
export const words = fromText('some words', (text) => text.trim() || undefined);
export const duration = fromText('a duration, such as 30s, 10m or 2h', parseDuration);
export const key = fromText('one key: 0 to 9, * or #', (text) => (/^[0-9*#]$/.test(text) ? text : undefined));
export const flowPath = fromText('the path of a flow', (text) => text);

/** A template that comes to `false` or 0 has nothing to say. */
export const speech: Parameter<string> = {
  wanted: 'text',
  is: 'message',
  read: (given) => (typeof given === 'object' ? undefined : String(given || '')),
};

export const choices: Parameter<string[]> = {
  wanted: 'a list of choices, each with some words',
  read: (given, setting) => (Array.isArray(given) ? each(given, (item) => words.read(item, setting)) : undefined),
};

export const slotValues: Parameter<JsonObject> = {
  wanted: 'a map of slots to values',
  read: (given) => (isJsonObject(given) ? given : undefined),
};

export const dialAttempts = fromText(`a whole number, at least 1 and at most ${MOST_DIALS}`, (text) => {
  const count = Number(text);
  return Number.isInteger(count) && count >= 1 && count <= MOST_DIALS ? count : undefined;
});

export const smsText: Parameter<string> = {
  wanted: `some words, of at most ${MAX_SMS_CHARS} characters`,
  is: 'message',
  read(given) {
    const text = typeof given === 'number' ? String(given) : given;
    return typeof text === 'string' && text.trim() && text.length <= MAX_SMS_CHARS ? text : undefined;
  },
};

/** Left as it is written, for the dial policy to read at the moment of dialling. */
export const destination: Parameter<string> = {
  wanted: 'a phone number, such as "+13125550100"',
  is: 'destination',
  read: (given) => (typeof given === 'string' && given ? given : undefined),
};

/** In E.164, by which the do-not-call list knows it. With no country code it is in the region of the flow's language. */
export const phoneNumber: Parameter<string> = {
  ...fromText(destination.wanted, (text, { readNumber, language }) =>
    hasSealed(text) ? text : readNumber?.(text, language),
  ),
  is: 'destination',
};

export const timezone = fromText('an IANA name, such as America/Chicago', (timeZone) => {
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone }) && timeZone;
  } catch {
    return undefined;
  }
});

function minutesOf(text: string): number | undefined {
  const [, hour, minute] = CLOCK.exec(text.trim()) ?? [];
  return hour === undefined ? undefined : Number(hour) * 60 + Number(minute);
}

/** `Date` rolls 30 February over into March, so a real date is one that comes back as it was written. */
const isDate = (text: Json): text is string =>
  typeof text === 'string' && new Date(text).toJSON()?.slice(0, 10) === text;

/** Minutes after midnight. */
export function readRange(text: Json): [number, number] | undefined {
  const [first = '', last = '', ...rest] = typeof text === 'string' ? text.split(/ *[-–] */) : [];
  const [from, to] = [minutesOf(first), minutesOf(last)];
  if (from === undefined || to === undefined || rest.length > 0) return undefined;
  // "9:00-5:00" would ring people all night.
  return to <= from && /^\d:/.test(last) ? undefined : [from, to];
}

export const everyDay = (ranges: [number, number][]): Hours => ({
  days: Object.fromEntries(WEEKDAYS.map((day) => [day, ranges])),
  holidays: [],
});

function readWeek({ holidays = [], ...written }: JsonObject): Hours | undefined {
  if (!Array.isArray(holidays) || !holidays.every(isDate)) return undefined;
  const days = Object.entries(written).map(([day, ranges]) => [day, each([ranges].flat(), readRange)] as const);
  const fits = days.every(([day, ranges]) => ranges && WEEKDAYS.some((weekday) => weekday === day));
  return fits ? { days: Object.fromEntries(days), holidays } : undefined;
}

export const allowedHours: Parameter<Hours | boolean> = {
  wanted: 'true, false, a range on the 24-hour clock such as "09:00-17:00", or a map like the flow\'s "hours"',
  hasParts: true,
  read(given) {
    if (typeof given === 'boolean') return given;
    if (isJsonObject(given)) return readWeek(given);
    const ranges = each([given].flat(), readRange);
    return ranges && everyDay(ranges);
  },
};

/** A date, or a date and time, in epoch milliseconds. With no offset it is in `zone`. */
export function readDateTime(text: string, zone: string): number | undefined {
  const [, date = '', time = '00:00', seconds = '0', offset] = MOMENT.exec(text.trim()) ?? [];
  const wall = minutesOf(time);
  if (!isDate(date) || wall === undefined) return undefined;
  const minute = offset ? Date.parse(`${date}T${time}:00${offset}`) : instantOf(date, wall, zone);
  return Number.isNaN(minute) ? undefined : minute + Math.round(Number(seconds) * 1000);
}

export const moment = fromText(
  'a time such as 2026-03-02T09:00, a date, a time of day, or "open"',
  (text, { now, timezone: zone, hours }) => {
    if (text === 'open') return hours ? nextOpen(hours, zone, now) : now;
    const minutes = minutesOf(text);
    if (minutes === undefined) return readDateTime(text, zone);
    const today = localTime(now, zone).date;
    return [minutes, minutes + 24 * 60].map((later) => instantOf(today, later, zone)).find((at) => at >= now);
  },
);
