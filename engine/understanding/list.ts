import type { Expectation, Meaning } from '../call/listening.js';
import { localTime } from '../time/local-time.js';
import type { Language } from './language/language.js';
import { type Choice, isItem, isListed, type Menu } from './menu.js';
import { type Said, saidOf } from './said.js';
import { type Fit, fits, isTime, type Limit, type Moment, type Wish } from './when.js';

type Options = Extract<Expectation, { kind: 'option' }>;

interface Entry {
  choice: Choice;
  moment: Moment;
}

const DAY_MS = 86_400_000;
const NEAR_MINUTES = 30;

/** The label says when an item is, since that is what the caller hears. The item's own date adds to it if they agree. */
function momentOf({ aliases: [label = ''], date }: Choice, language: Language, today: Date, earliest: number): Moment {
  const limits = (language.when.read(saidOf(label, language), today.getUTCDay()).wanted[0] ?? []).filter(
    ({ bare }) => !bare,
  );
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
  const day = days.find(
    (one) =>
      !Number.isNaN(one.getTime()) &&
      (weekday ?? one.getUTCDay()) === one.getUTCDay() &&
      (written?.day ?? one.getUTCDate()) === one.getUTCDate(),
  );
  if (!day) {
    const offset =
      weekday === undefined ? undefined : earliest + ((weekday - ((today.getUTCDay() + earliest) % 7) + 14) % 7);
    return { weekday, month: written?.month, day: written?.day, offset, dated: false, times, until };
  }
  const offset = Math.round((day.getTime() - today.getTime()) / DAY_MS);
  return {
    weekday: day.getUTCDay(),
    month: day.getUTCMonth() + 1,
    day: day.getUTCDate(),
    offset,
    dated: true,
    times,
    until,
  };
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
const instantOf = (entry: Entry): number => (entry.moment.offset ?? 0) * 1440 + minutesOf(entry);

/** The entries beyond those just offered. */
function shifted(entries: Entry[], offered: Entry[], { shift, ofDay }: Wish): Entry[] {
  const sign = shift === 'later' ? 1 : -1;
  const measure = (entry: Entry) => sign * (ofDay ? minutesOf(entry) : instantOf(entry));
  const known = entries.filter((entry) => offered.includes(entry));
  const edge = Math.max(...(known.length > 0 ? known : offered).map(measure));
  return entries.filter((entry) => measure(entry) > edge);
}

/** Whether an entry is on a day that was asked for, and just misses the time: 10:30 for "Thursday at ten". */
function isNear(entry: Entry, { wanted }: Wish, fitOf: (group: Limit[], entry: Entry) => Fit): boolean {
  const isClose = (limit: Limit) =>
    limit.of === 'time' &&
    !limit.bound &&
    limit.times.some((time) => Math.abs(time - minutesOf(entry)) <= NEAR_MINUTES);
  return wanted.some((group) => {
    const days = group.filter((limit) => !isTime(limit));
    return days.length > 0 && fitOf(days, entry) !== 'no' && group.some(isClose);
  });
}

export interface Narrowing {
  meaning: Meaning;
  /** The utterance was only a number, which may be a key or a place instead. */
  bare: boolean;
}

/** What a day or a time makes of a list, over all its pages. Undefined if either has none. */
export function narrow(
  said: Said,
  menu: Menu,
  { among = [] }: Options,
  now: number,
  zone: string,
): Narrowing | undefined {
  if (!menu.choices.some(isItem)) return undefined;
  const { language } = said;
  const today = new Date(localTime(now, zone).date);
  const wish = language.when.read(said, today.getUTCDay());
  const limits = [...wish.wanted, ...wish.refused].flat();
  const entries = limits.length > 0 || wish.shift || wish.end ? entriesOf(menu, today) : [];
  const moments = entries.map(({ moment }) => moment);
  const fitOf = (group: Limit[], { moment }: Entry): Fit => {
    const each = group.map((limit) => fits(limit, moment, moments, today.getUTCDay()));
    return each.includes('no') ? 'no' : each.includes('maybe') ? 'maybe' : 'yes';
  };
  const tells = (limit: Limit) => limit.of === 'days' || entries.some((entry) => fitOf([limit], entry) !== 'maybe');
  if (entries.length === 0 || (limits.length > 0 && !limits.some(tells))) return undefined;

  // Other words may be part of a label: "Wednesday with Doctor Patel".
  const holders = wish.rest.map((word) => menu.byStem.get(language.menus.stem(word)) ?? []);
  const labelled = holders.filter((choices) => choices.some(isItem));
  const meets = (entry: Entry) =>
    (wish.wanted.length === 0 || wish.wanted.some((group) => fitOf(group, entry) !== 'no')) &&
    !wish.refused.some((group) => fitOf(group, entry) === 'yes');
  const timely = entries.filter(meets);
  const described = timely.filter(({ choice }) => labelled.every((choices) => choices.includes(choice)));
  const met = described.length > 0 ? described : timely;
  const current = entries.filter(({ choice }) => among.includes(choice.name));
  const offered = current.length === 1 ? current : entries.filter(({ choice }) => choice.position !== undefined);
  const inPlay = current.length > 1 ? met.filter((entry) => current.includes(entry)) : [];
  let found = wish.shift ? shifted(met, offered, wish) : inPlay.length > 0 ? inPlay : met;
  if (wish.end) {
    const instant = (wish.end === 'first' ? Math.min : Math.max)(...found.map(instantOf));
    found = found.filter((entry) => instantOf(entry) === instant);
  }

  const why = { rung: 'when' };
  const bare = limits.length > 0 && limits.every((limit) => limit.bare) && !wish.shift;
  const [only, second] = found;
  const offer = (some: Entry[]): Meaning => ({
    kind: 'unsure',
    candidates: some.map(({ choice }) => ({ kind: 'option', name: choice.name })),
    why,
  });
  if (!only) {
    const near = wish.shift || wish.refused.length > 0 ? [] : entries.filter((entry) => isNear(entry, wish, fitOf));
    return {
      meaning: near.length > 0 ? offer(near) : { kind: 'clarify', reply: language.when.nothing(wish), why },
      bare,
    };
  }
  const [group = [], otherGroup] = wish.wanted;
  const firstOffered = entries.findIndex(({ choice }) => choice.position !== undefined);
  // Nobody is booked into a time that they have neither heard nor said.
  const heard =
    only.choice.position !== undefined ||
    offered.includes(only) ||
    (among.length === 0 && entries.indexOf(only) < firstOffered);
  const spelled =
    (only.moment.times.length === 0 || group.some(({ of }) => of === 'time')) &&
    (new Set(moments.map(({ offset }) => offset)).size === 1 || group.some((limit) => !isTime(limit)));
  const sure =
    !second &&
    !otherGroup &&
    !wish.browses &&
    !wish.shift &&
    (group.length > 0 || wish.end !== undefined) &&
    described.length > 0 &&
    labelled.length === holders.length &&
    group.every(({ bound, rough }) => !bound && !rough) &&
    fitOf(group, only) === 'yes' &&
    wish.refused.every((refused) => fitOf(refused, only) === 'no') &&
    (heard || spelled);
  return { meaning: sure ? { kind: 'option', name: only.choice.name, why } : offer(found), bare };
}
