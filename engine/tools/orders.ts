import { z } from 'zod';
import type { JobResult } from '../call/job.js';
import type { Json, JsonObject } from '../json.js';
import type { Hours, Plan, Weekday } from '../plan/plan.js';
import { hasSealed } from '../sealed.js';
import { parseDuration } from '../time/duration.js';
import { instantOf, localTime, nextOpen } from '../time/local-time.js';
import { failed } from './attempts.js';
import type { CallbackOrder } from './callback.js';
import { normalNumber } from './phone-number.js';

/** The arguments of a built-in tool, checked and with every default filled in. */
export type Order =
  | ({ tool: 'callback' } & CallbackOrder)
  | { tool: 'wait'; until: number }
  | { tool: 'ask_staff'; title: string; details: Json; choices: string[] };

/** What reading an order needs to know of the flow that gives it. */
export interface OrderSetting extends Pick<Plan, 'language' | 'timezone' | 'hours'> {
  now: number;
}

const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const satisfies Weekday[];
const CLOCK = /^([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)$/;
/** More tries than this is harassment, not service. */
const MOST_DIALS = 20;
/** For `within_hours: true` where no flow states its hours: the span that telemarketing rules commonly allow. */
const WAKING_HOURS: [number, number] = [8 * 60, 21 * 60];

function minutesOf(text: string): number | undefined {
  const [, hour, minute] = CLOCK.exec(text.trim()) ?? [];
  return hour === undefined ? undefined : Number(hour) * 60 + Number(minute);
}

function readRange(text: string): [number, number] | undefined {
  const [first = '', last = '', ...rest] = text.split(/[-–]/).map((part) => part.trim());
  const [from, to] = [minutesOf(first), minutesOf(last)];
  if (from === undefined || to === undefined || rest.length > 0) return undefined;
  // "9:00-5:00" would ring people all night.
  return to <= from && /^\d:/.test(last) ? undefined : [from, to];
}

function isZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en-US', { timeZone }));
  } catch {
    return false;
  }
}

const parsedBy = <T>(parse: (text: string) => T | undefined, wanted: string) =>
  z.union([z.string(), z.number()], wanted).transform((text, context) => {
    const value = parse(String(text));
    if (value === undefined) context.addIssue(wanted);
    return value ?? z.NEVER;
  });

const everyDay = (ranges: [number, number][]): Hours => ({
  days: Object.fromEntries(WEEKDAYS.map((day) => [day, ranges])),
  holidays: [],
});

const duration = parsedBy(parseDuration, 'must be a duration, such as 30s, 10m or 2h');
const range = parsedBy(readRange, 'must be a range on the 24-hour clock');
const ranges = z.union([range.transform((one) => [one]), z.array(range)]);
const week = z
  .strictObject({
    mon: ranges,
    tue: ranges,
    wed: ranges,
    thu: ranges,
    fri: ranges,
    sat: ranges,
    sun: ranges,
    holidays: z.array(z.iso.date()),
  })
  .partial()
  .transform(({ holidays = [], ...days }): Hours => ({ days, holidays }));

export const withinHours = z.union(
  [z.boolean(), ranges.transform(everyDay), week],
  'must be true, false, a range on the 24-hour clock such as "09:00-17:00", or a map like the flow\'s "hours"',
);

const callbackArgs = ({ language }: OrderSetting) =>
  z.object({
    to: parsedBy((text) => (hasSealed(text) ? text : normalNumber(text, language)), 'must be a phone number'),
    flow: z.string('must be the path of a flow'),
    inputs: z.record(z.string(), z.json(), 'must be a map of slots to values').default({}),
    attempts: z.coerce.number().int().min(1).max(MOST_DIALS, `may be at most ${MOST_DIALS}`).default(3),
    retry_after: duration.prefault('15m'),
    ring_for: duration.prefault('30s'),
    within_hours: withinHours.optional(),
    timezone: z.string().refine(isZone, 'must be an IANA name, such as America/Chicago').optional(),
  });

function readCallback(args: JsonObject, setting: OrderSetting): Order {
  const { retry_after, ring_for, within_hours, timezone, ...rest } = callbackArgs(setting).parse(args);
  const byDefault = setting.hours ?? (within_hours ? everyDay([WAKING_HOURS]) : undefined);
  const hours = typeof within_hours === 'object' ? within_hours : within_hours === false ? undefined : byDefault;
  return {
    tool: 'callback',
    ...rest,
    retryAfterMs: retry_after,
    ringForMs: ring_for,
    hours,
    timezone: timezone ?? setting.timezone,
  };
}

function readMoment(text: string, { now, timezone, hours }: OrderSetting): number | undefined {
  if (text === 'open') return hours ? nextOpen(hours, timezone, now) : now;
  const minutes = minutesOf(text);
  if (minutes !== undefined) {
    const today = localTime(now, timezone).date;
    return [minutes, minutes + 24 * 60].map((later) => instantOf(today, later, timezone)).find((at) => at >= now);
  }
  const [, date, time = '00:00', seconds = '0', offset] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::([0-5]\d(?:\.\d+)?))?(Z|[+-]\d\d:\d\d)?)?$/.exec(text.trim()) ?? [];
  const wall = minutesOf(time);
  if (!date || !z.iso.date().safeParse(date).success || wall === undefined) return undefined;
  const minute = offset ? Date.parse(`${date}T${time}:00${offset}`) : instantOf(date, wall, timezone);
  return Number.isNaN(minute) ? undefined : minute + Math.round(Number(seconds) * 1000);
}

function readWait(args: JsonObject, setting: OrderSetting): Order {
  if (args.for !== undefined) return { tool: 'wait', until: setting.now + z.object({ for: duration }).parse(args).for };
  const wanted = 'must be a time such as 2026-03-02T09:00, a date, a time of day, or "open"';
  return { tool: 'wait', ...z.object({ until: parsedBy((text) => readMoment(text, setting), wanted) }).parse(args) };
}

const words = z
  .union([z.string().trim().min(1, 'must have some words'), z.number(), z.boolean()], 'must be text')
  .transform(String);
const questionArgs = z.object({
  title: words,
  details: z.json().default(null),
  choices: z.array(words, 'must be a list').default([]),
});

function readQuestion(args: JsonObject): Order {
  const { choices, ...question } = questionArgs.parse(args);
  return { tool: 'ask_staff', ...question, choices: choices.length > 0 ? choices : ['done'] };
}

const READERS = { callback: readCallback, wait: readWait, ask_staff: readQuestion };

/** Workflows call this through an activity: a history then holds its result, and no run pays to load its libraries. */
export function readOrder(tool: Order['tool'], args: JsonObject, setting: OrderSetting): Order | JobResult {
  const given = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
  try {
    return READERS[tool](given, setting);
  } catch (error) {
    if (!(error instanceof z.ZodError)) throw error;
    return failed(
      `${tool}: ${error.issues.map(({ path, message }) => `"${path.join('.')}" ${message}`).join('; ')}.`,
      'bad_input',
    );
  }
}
