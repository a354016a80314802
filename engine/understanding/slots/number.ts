import type { Span } from '../tokens.js';
import { monthComesFirst } from './calendar.js';
import { meant, type Reading, type Said, type Setting, whole, without } from './reading.js';

/** A number as it was said, in any language. */
export interface Quantity {
  value: number;
  span: Span;
  unsure?: boolean;
  /** What it comes to as a price, if it was said in two parts: "twelve fifty". */
  split?: number;
  /** It was said as an amount of money, in one of `currencies` if it named any. */
  money?: boolean;
  currencies?: string[];
  /** It is a length of time, and this is its unit in minutes. */
  minutes?: number;
  /** It counts people, and this is what it calls them. */
  heads?: string;
  /** It announces itself as a count, as "for four" and "four boxes" do. */
  counts?: boolean;
}

export interface Limits {
  min?: number;
  max?: number;
}

/** Longer numerals lose digits as floating point. */
export const MAX_DIGITS = 15;

export const isWithin = (value: number, { min = value, max = value }: Limits): boolean => value >= min && value <= max;

/** The numbers in an answer that are no part of a date or a time of day. */
export function quantitiesIn(said: Said, setting: Setting): Quantity[] {
  const { findDates, findTimes, findQuantities } = said.language;
  if (setting.keyed) return findQuantities(said);
  const times = findTimes(said).filter(({ announced, hour = 0 }) => announced && hour <= 24);
  const timeless = without(said, ...times.map(({ span }) => span));
  const dates = findDates(timeless, { asked: false, monthFirst: monthComesFirst(setting.language) });
  return findQuantities(without(timeless, ...dates.map(({ span }) => span)));
}

/** Nothing but # or a pause shows that a keyed number is whole: 1 may be the start of 12. */
export function asKeyed(reading: Reading | undefined, said: Said, { keyed }: Setting): Reading | undefined {
  if (!keyed) return reading;
  // An amount may begin with its point.
  if (!reading) return { reason: said.language.reasons.onlyPoint, span: whole(said), unfinished: true };
  const twoPoints = said.words.filter((word) => word === '*').length > 1;
  return twoPoints
    ? { reason: said.language.reasons.secondPoint, span: reading.span }
    : { unfinished: true, ...reading };
}

/** A length of time answers only a question about one. In another unit it is converted, and read back. */
function inUnit(quantity: Quantity, unit: number | 'any' | undefined): Quantity[] {
  const { value, minutes } = quantity;
  if (minutes === undefined || minutes === unit) return [quantity];
  if (unit === undefined) return [];
  return [{ ...quantity, value: unit === 'any' ? value : (value * minutes) / unit, unsure: true }];
}

/** A count of people is no length of time. It is read back at a question about other things, and so is a price. */
function inKind(quantity: Quantity, { language }: Said, topic: string[]): Quantity[] {
  const wanted = quantity.heads ? language.wantsHeads(quantity.heads, topic) : 'yes';
  if (wanted === 'no') return [];
  return [
    wanted === 'yes' && !(quantity.money && !language.asksAmount(topic)) ? quantity : { ...quantity, unsure: true },
  ];
}

export function readNumber(said: Said, limits: Limits, setting: Setting): Reading | undefined {
  const { reasons, unitAsked, findQuantities } = said.language;
  const { topic = [] } = setting;
  const unit = unitAsked(topic);
  // To "How many days ago?", "three days ago" is no date.
  const all = unit && setting.asked ? findQuantities(said) : quantitiesIn(said, setting);
  const found = all
    .flatMap((quantity) => inUnit(quantity, unit))
    .flatMap((quantity) => inKind(quantity, said, topic))
    .filter(({ counts, money }) => setting.asked || (counts && !money));
  const readings = found.map(({ value: exact, span, unsure }): Reading => {
    const value = Number(exact.toPrecision(MAX_DIGITS)) || 0;
    if (Math.abs(value) >= 10 ** MAX_DIGITS) return { reason: reasons.tooLarge, span, unfinished: false };
    if (isWithin(value, limits)) return { value, unsure, span };
    return { reason: reasons.numberLimits(limits.min?.toString(), limits.max?.toString()), span };
  });
  return asKeyed(
    meant(said, readings, (_reading, at) => (unit ? found[at]?.minutes : found[at]?.heads) !== undefined),
    said,
    setting,
  );
}
