import { speakingOf } from '../../languages/speaking.js';
import { currencyOf } from '../../values/countries.js';
import type { Quantity } from '../language/findings.js';
import { whole, without } from '../language/words.js';
import type { Said } from '../said.js';
import { monthComesFirst } from './calendar.js';
import { meant, type Reading, type Setting } from './reading.js';

type Limits = { min?: number; max?: number };

/** Longer numerals lose digits as floating point. */
const MAX_DIGITS = 15;

const isWithin = (value: number, { min = value, max = value }: Limits): boolean => value >= min && value <= max;

/** The numbers in an answer that are no part of a date or a time of day. */
function quantitiesIn(said: Said, setting: Setting): Quantity[] {
  const { findDates, findTimes, findQuantities } = said.language;
  if (setting.keyed) return findQuantities(said);
  const times = findTimes(said).filter(({ announced, hour = 0 }) => announced && hour <= 24);
  const timeless = without(said, ...times.map(({ span }) => span));
  const dates = findDates(timeless, { asked: false, monthFirst: monthComesFirst(setting.language) });
  return findQuantities(without(timeless, ...dates.map(({ span }) => span)));
}

/** Nothing but # or a pause shows that a keyed number is whole: 1 may be the start of 12. */
function likeliest(said: Said, { keyed }: Setting, readings: Reading[], isLikely: (at: number) => boolean) {
  const reading = meant(said, readings, isLikely);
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
  const fits = wanted === 'yes' && !(quantity.money && !language.asksAmount(topic));
  return wanted === 'no' ? [] : [fits ? quantity : { ...quantity, unsure: true }];
}

export function readNumber(said: Said, setting: Setting, limits: Limits): Reading | undefined {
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
  return likeliest(said, setting, readings, (at) => (unit ? found[at]?.minutes : found[at]?.heads) !== undefined);
}

type Shape = Limits & { currency?: string };

/** How many digits a currency has after the point: two for dollars, none for yen. */
const placesOf = (currency: string): number =>
  new Intl.NumberFormat('en', { style: 'currency', currency }).resolvedOptions().maximumFractionDigits ?? 2;

function fromQuantity(quantity: Quantity, { language: { reasons } }: Said, shape: Shape, tag: string): Reading {
  const currency = shape.currency ?? currencyOf(tag);
  const { span, split, currencies } = quantity;
  if (currencies && !currencies.includes(currency)) return { reason: reasons.otherCurrency(currency), span };
  const places = placesOf(currency);
  // "Twelve fifty" is most often a price, and is read back either way.
  const amount = split !== undefined && places === 2 && isWithin(split, shape) ? split : quantity.value;
  if (Math.abs(amount) >= 10 ** (MAX_DIGITS - places)) return { reason: reasons.tooLarge, span, unfinished: false };
  const value = Number(amount.toPrecision(MAX_DIGITS)) || 0;
  if (value !== Number(value.toFixed(places))) return { reason: reasons.tooPrecise(places), span };
  if (isWithin(value, shape)) return { value, unsure: quantity.unsure || (value < 0 && shape.min === undefined), span };
  const words = (limit?: number) => (limit === undefined ? undefined : speakingOf(tag).money(limit, currency));
  return { reason: reasons.amountLimits(words(shape.min), words(shape.max)), span };
}

/** An amount in major units of the slot's currency, exact to its smallest unit. */
export function readMoney(said: Said, setting: Setting, shape: Shape): Reading | undefined {
  const found = quantitiesIn(said, setting).filter(
    ({ money, minutes, heads }) => (money || setting.asked) && !minutes && !heads,
  );
  const readings = found.map((quantity) => fromQuantity(quantity, said, shape, setting.language));
  return likeliest(said, setting, readings, (at) => found[at]?.money === true);
}
