import type { Said } from './said.js';

export type Bound = 'after' | 'from' | 'before' | 'until' | 'around';

/** One thing said about a day or a time. */
export type Limit = {
  /** How to say it back. */
  words: string;
  bound?: Bound;
  /** A number by itself, which may be a key or a place as well. */
  bare?: boolean;
  /** People differ on what it means: "next Tuesday". */
  rough?: boolean;
} & (
  | /** Sunday is 0. */ { of: 'weekday'; days: number[] }
  | { of: 'date'; month?: number; day?: number }
  | /** Counted from today. */ { of: 'days'; within: [number, number] }
  | /** Minutes after midnight, the likelier half of the day first. */ {
      of: 'time';
      times: number[];
      announced: boolean;
    }
  | { of: 'part'; within: [number, number] }
);

export const isTime = ({ of }: Limit): boolean => of === 'time' || of === 'part';

/** What an utterance, or an item's label, says about when. */
export interface Wish {
  /** An item must meet every limit of one group of these, and of no group of `refused`. */
  wanted: Limit[][];
  refused: Limit[][];
  /** Beyond the items just offered. With `ofDay`, by the clock alone. */
  shift?: 'later' | 'earlier';
  ofDay?: boolean;
  end?: 'first' | 'last';
  /** The caller asks what there is, and has chosen nothing. */
  browses: boolean;
  /** The telling words that say nothing about when. */
  rest: string[];
}

export interface WhenGrammar {
  /** `today` is a weekday. */
  read(said: Said, today: number): Wish;
  /** The reply when no item meets a wish. */
  nothing(wish: Wish): string;
}

/** When an item of a list is, as far as is known. */
export interface Moment {
  weekday?: number;
  month?: number;
  day?: number;
  /** Days from today. Unless `dated`, it is a guess from the weekday and the list's order. */
  offset?: number;
  dated: boolean;
  /** The time, in each half of the day that it may be in, and the end of its window if it has one. */
  times: number[];
  until?: number;
}

export type Fit = 'yes' | 'maybe' | 'no';

/** "Around three" is within this of three. */
const AROUND_MINUTES = 60;

const fitOf = (holds: boolean, known = true): Fit => (!holds ? 'no' : known ? 'yes' : 'maybe');

function beyond(bound: Bound, at: number, [from, to]: [number, number], slack: number): boolean {
  if (bound === 'around') return at >= from - slack && at <= to + slack;
  return { after: at > to, from: at >= from, before: at < from, until: at <= to }[bound];
}

function fitsTime(limit: Limit & { of: 'time' | 'part' }, { times, until }: Moment, all: Moment[]): Fit {
  const [time] = times;
  if (time === undefined) return 'maybe';
  if (limit.of === 'part') return fitOf(beyond(limit.bound ?? 'around', time, limit.within, 0));
  if (!limit.bound) {
    const [likelier = 0] = limit.times;
    if (limit.times.some((one) => times.includes(one))) return 'yes';
    return fitOf(until !== undefined && likelier > time && likelier < until, false);
  }
  // "After eight" is in the half of the day that the list is about.
  const distance = (one: number) => Math.min(...all.map(({ times: [other = Infinity] }) => Math.abs(one - other)));
  const meant = limit.times.reduce((best, one) => (distance(one) < distance(best) ? one : best));
  return fitOf(beyond(limit.bound, time, [meant, meant], AROUND_MINUTES));
}

/** The days from today that a limit stands for, when it is a bound. */
function daysOf(limit: Limit, all: Moment[], today: number): [number, number] | undefined {
  if (limit.of === 'days') return limit.within;
  const [first] = all.flatMap(({ offset }) => offset ?? []).sort((a, b) => a - b);
  if (limit.of !== 'weekday' || first === undefined) return undefined;
  // A weekday is the one in the list's first week, which runs from Monday.
  const fromMonday = (weekday: number) => (((weekday + 6) % 7) + 7) % 7;
  const listed = all.find(({ weekday }) => weekday === limit.days[0])?.offset;
  const start = listed ?? first - fromMonday(today + first) + fromMonday(limit.days[0] ?? 0);
  return [start, start + limit.days.length - 1];
}

function fitsDate(limit: Limit & { of: 'date' }, { month, day }: Moment, all: Moment[]): Fit {
  if (month === undefined || day === undefined) return 'maybe';
  if (!limit.bound) return fitOf((limit.month ?? month) === month && (limit.day ?? day) === day);
  const inMonth = limit.month ?? (all.find((one) => one.day === limit.day) ?? all[0])?.month ?? month;
  // Counted from the named month, so that January comes after December.
  const at = (((month - inMonth + 18) % 12) - 6) * 31 + day;
  return fitOf(beyond(limit.bound, at, [limit.day ?? 1, limit.day ?? 31], 1));
}

/** `maybe` where the item does not say. */
export function fits(limit: Limit, moment: Moment, all: Moment[], today: number): Fit {
  if (limit.of === 'time' || limit.of === 'part') return fitsTime(limit, moment, all);
  if (limit.of === 'date') return fitsDate(limit, moment, all);
  const { weekday, offset, dated } = moment;
  if (offset === undefined || weekday === undefined) return 'maybe';
  if (limit.bound) {
    const days = daysOf(limit, all, today);
    return days ? fitOf(beyond(limit.bound, offset, days, 1)) : 'maybe';
  }
  if (limit.of === 'weekday') return fitOf(limit.days.includes(weekday));
  const [from, to] = limit.within;
  // "Thursday" may be tomorrow, or a week later.
  return dated
    ? fitOf(offset >= from && offset <= to)
    : fitOf((((weekday - today - from) % 7) + 7) % 7 <= to - from, false);
}
