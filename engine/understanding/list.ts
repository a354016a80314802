import type { Choice, Meaning, Target } from '../call/listening.js';
import type { Language } from '../languages/understanding.js';
import { type Bound, isTime, type Limit, sinceMonday, type TimeRequest } from './language/findings.js';
import { isItem, isListed, type Menu } from './menu.js';
import { type Said, saidOf } from './said.js';
import { DAY_MINUTES, DAY_MS } from './slots/calendar.js';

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

type Fit = 'yes' | 'maybe' | 'no';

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

  const listed = all.find(({ weekday }) => weekday === limit.days[0])?.offset;
  const start = listed ?? first - sinceMonday(today + first) + sinceMonday(limit.days[0] ?? 0);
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
function fits(limit: Limit, moment: Moment, all: Moment[], today: number): Fit {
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

interface Entry {
  choice: Choice;
  moment: Moment;
}

const NEAR_MINUTES = 30;

/** The label says when an item is, since that is what the caller hears. The item's own date adds to it if they agree. */
function momentOf({ aliases: [label = ''], date }: Choice, language: Language, today: Date, earliest: number): Moment {
  const [said = []] = language.when.read(saidOf(label, language), today.getUTCDay()).wanted;
  const limits = said.filter(({ bare }) => !bare);
  const find = <Of extends Limit['of']>(of: Of) => limits.find((limit): limit is Limit & { of: Of } => limit.of === of);
  const [weekday, written, relative, part] = [find('weekday')?.days[0], find('date'), find('days'), find('part')];
  const clocks = limits.filter((limit) => limit.of === 'time');
  const [start, end] = clocks.some(({ announced }) => announced) ? clocks : [];
  // "From 1 to 3 PM" starts in the half of the day that comes just before its end.
  const until = end?.times[0] ?? (start ? undefined : part?.within[1]);
  const before = start?.times.filter((time) => until === undefined || time < until) ?? [];
  const times = end && before.length > 0 ? [Math.max(...before)] : (start?.times ?? part?.within.slice(0, 1) ?? []);
  if (times.length === 0 && weekday === undefined && !written && !relative) return { dated: false, times };

  const nearest = [0, 1, -1].map((years) =>
    Date.UTC(today.getUTCFullYear() + years, (written?.month ?? 1) - 1, written?.day),
  );
  const days = [
    ...(date ? [Date.parse(date)] : []),
    ...nearest.sort((a, b) => Math.abs(a - today.getTime()) - Math.abs(b - today.getTime())),
    ...(relative && relative.within[0] === relative.within[1] ? [today.getTime() + relative.within[0] * DAY_MS] : []),
  ].map((ms) => new Date(ms));
  // An invalid date agrees with nothing, since NaN is not equal to itself.
  const agrees = (said: number | undefined, own: number) => (said ?? own) === own;
  const day = days.find((one) => agrees(weekday, one.getUTCDay()) && agrees(written?.day, one.getUTCDate()));
  if (!day) {
    const offset =
      weekday === undefined ? undefined : earliest + ((weekday - ((today.getUTCDay() + earliest) % 7) + 14) % 7);
    return { weekday, month: written?.month, day: written?.day, offset, dated: false, times, until };
  }
  const offset = Math.round((day.getTime() - today.getTime()) / DAY_MS);
  const calendar = { weekday: day.getUTCDay(), month: day.getUTCMonth() + 1, day: day.getUTCDate() };
  return { ...calendar, offset, dated: true, times, until };
}

/** The items with their moments, or none if the list is not one of days or times. */
function entriesOf({ choices, language }: Menu, today: Date): Entry[] {
  let earliest = 0;
  const entries = choices.filter(isListed).map((choice) => {
    const moment = momentOf(choice, language, today, earliest);
    earliest = moment.offset ?? earliest;
    return { choice, moment };
  });
  const timed = entries.filter(({ moment }) => moment.times.length > 0 || (moment.offset ?? moment.day) !== undefined);
  return timed.length * 2 > entries.length ? timed : [];
}

const minutesOf = ({ moment }: Entry): number => moment.times[0] ?? 0;
const instantOf = (entry: Entry): number => (entry.moment.offset ?? 0) * DAY_MINUTES + minutesOf(entry);

/** The entries beyond those just offered. */
function shifted(entries: Entry[], offered: Entry[], { shift, ofDay }: TimeRequest): Entry[] {
  const sign = shift === 'later' ? 1 : -1;
  const measure = (entry: Entry) => sign * (ofDay ? minutesOf(entry) : instantOf(entry));
  const known = entries.filter((entry) => offered.includes(entry));
  const edge = Math.max(...(known.length > 0 ? known : offered).map(measure));
  return entries.filter((entry) => measure(entry) > edge);
}

/** Whether an entry is on a day that was asked for, and just misses the time: 10:30 for "Thursday at ten". */
function isNear(entry: Entry, { wanted }: TimeRequest, fitOfGroup: (group: Limit[], entry: Entry) => Fit): boolean {
  const near = (time: number) => Math.abs(time - minutesOf(entry)) <= NEAR_MINUTES;
  const isClose = (limit: Limit) => limit.of === 'time' && !limit.bound && limit.times.some(near);
  return wanted.some((group) => {
    const days = group.filter((limit) => !isTime(limit));
    return days.length > 0 && fitOfGroup(days, entry) !== 'no' && group.some(isClose);
  });
}

/** With `bare`, the utterance was only a number, which may be a key or a place instead. */
type Narrowing = { meaning: Meaning; bare: boolean };

/** What a day or a time makes of a list, over all its pages. Undefined if either has none. */
export function narrow(said: Said, menu: Menu, among: string[], today: Date): Narrowing | undefined {
  if (!menu.choices.some(isItem)) return undefined;
  const { language } = said;

  const request = language.when.read(said, today.getUTCDay());
  const limits = [...request.wanted, ...request.refused].flat();
  const entries = limits.length > 0 || request.shift || request.end ? entriesOf(menu, today) : [];
  const moments = entries.map(({ moment }) => moment);
  const fitOfGroup = (group: Limit[], { moment }: Entry): Fit => {
    const each = group.map((limit) => fits(limit, moment, moments, today.getUTCDay()));
    return each.includes('no') ? 'no' : each.includes('maybe') ? 'maybe' : 'yes';
  };
  const tells = (limit: Limit) =>
    limit.of === 'days' || entries.some((entry) => fitOfGroup([limit], entry) !== 'maybe');
  if (entries.length === 0 || (limits.length > 0 && !limits.some(tells))) return undefined;

  // Other words may be part of a label: "Wednesday with Doctor Patel".
  const holders = request.rest.map((word) => menu.byStem.get(language.menus.stem(word)) ?? []);
  const labelled = holders.filter((choices) => choices.some(isItem));
  const meets = (entry: Entry) =>
    (request.wanted.length === 0 || request.wanted.some((group) => fitOfGroup(group, entry) !== 'no')) &&
    !request.refused.some((group) => fitOfGroup(group, entry) === 'yes');
  const timely = entries.filter(meets);
  const described = timely.filter(({ choice }) => labelled.every((choices) => choices.includes(choice)));
  const met = described.length > 0 ? described : timely;
  const current = entries.filter(({ choice }) => among.includes(choice.name));
  const offered = current.length === 1 ? current : entries.filter(({ choice }) => choice.position !== undefined);
  const inPlay = current.length > 1 ? met.filter((entry) => current.includes(entry)) : [];
  let found = request.shift ? shifted(met, offered, request) : inPlay.length > 0 ? inPlay : met;
  if (request.end) {
    const instant = (request.end === 'first' ? Math.min : Math.max)(...found.map(instantOf));
    found = found.filter((entry) => instantOf(entry) === instant);
  }

  const why = { rung: 'when' };
  const bare = limits.length > 0 && limits.every((limit) => limit.bare) && !request.shift;
  const [only, second] = found;
  const targetOf = ({ choice }: Entry): Target => ({ kind: 'option', name: choice.name });
  const offer = (some: Entry[]): Meaning => ({ kind: 'unsure', candidates: some.map(targetOf), why });
  if (!only) {
    const near =
      request.shift || request.refused.length > 0 ? [] : entries.filter((entry) => isNear(entry, request, fitOfGroup));
    const nothing: Meaning = { kind: 'clarify', reply: language.when.nothing(request), why };
    return { meaning: near.length > 0 ? offer(near) : nothing, bare };
  }
  const [group = [], otherGroup] = request.wanted;
  const firstOffered = entries.findIndex(({ choice }) => choice.position !== undefined);
  // Nobody is booked into a time that they have neither heard nor said.
  const passed = among.length === 0 && entries.indexOf(only) < firstOffered;
  const heard = only.choice.position !== undefined || offered.includes(only) || passed;
  const spelled =
    (only.moment.times.length === 0 || group.some(({ of }) => of === 'time')) &&
    (new Set(moments.map(({ offset }) => offset)).size === 1 || group.some((limit) => !isTime(limit)));
  const chooses = !otherGroup && !request.browses && !request.shift && (group.length > 0 || request.end !== undefined);
  const explained = described.length > 0 && labelled.length === holders.length;
  const exact = group.every(({ bound, rough }) => !bound && !rough) && fitOfGroup(group, only) === 'yes';
  const allowed = request.refused.every((refused) => fitOfGroup(refused, only) === 'no');
  const sure = !second && chooses && explained && exact && allowed && (heard || spelled);
  return { meaning: sure ? { kind: 'option', name: only.choice.name, why } : offer(found), bare };
}
