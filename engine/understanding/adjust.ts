import type { Json } from '../json.js';
import type { SlotType } from '../plan/plan.js';
import type { Said } from './said.js';
import { isWord } from './tokens.js';

const DAY_MINUTES = 1440;
const NOON = 720;

const twoDigits = (number: number | string): string => String(number).padStart(2, '0');
const lineOf = ({ words }: Said): string => words.filter(isWord).join(' ');

/** Whether the words change a value by some amount, and so hold no value themselves. */
export const isShift = (said: Said): boolean =>
  said.language.dictation.corrections.shifts.some((shift) => shift.test(lineOf(said)));

/** "Twenty less", "an hour later". With `timed`, it is a length of time, in minutes. */
function shiftIn(said: Said): { by: number; timed: boolean } | undefined {
  const { shifts, minutes } = said.language.dictation.corrections;
  const groups = shifts.map((shift) => shift.exec(lineOf(said))?.groups).find(Boolean);
  if (!groups) return undefined;
  const unit = minutes.get(groups.unit ?? '');
  const [quantity, other] = unit ? [{ value: 1, minutes: unit }] : said.language.findQuantities(said);
  if (!quantity || other) return undefined;
  const by = quantity.value * (quantity.minutes ?? 1);
  return { by: groups.down ? -by : by, timed: quantity.minutes !== undefined };
}

function adjustTime(said: Said, held: string): string | undefined {
  const minutes = Number(held.slice(0, 2)) * 60 + Number(held.slice(3));
  const half = said.language.dictation.corrections.halfOfDay.exec(lineOf(said))?.groups;
  const shift = shiftIn(said);
  const moved = half ? (minutes % NOON) + (half.pm ? NOON : 0) : shift?.timed ? minutes + shift.by : -1;
  const sameDay = Number.isInteger(moved) && moved >= 0 && moved < DAY_MINUTES;
  // Twelve "at night" is not noon.
  if (!sameDay || (half?.pm && minutes >= NOON)) return undefined;
  return `${twoDigits(Math.floor(moved / 60))}:${twoDigits(moved % 60)}`;
}

function adjustDate(said: Said, held: string): string | undefined {
  const { datePart, months } = said.language.dictation.corrections;
  const part = datePart.exec(lineOf(said))?.groups;
  if (part) {
    const [year, month, day = ''] = held.split('-');
    const named = part.month ? twoDigits(months.indexOf(part.month) + 1) : month;
    return `${part.year?.replace(' ', '') ?? year}-${named}-${twoDigits(part.day ?? day)}`;
  }
  const shift = shiftIn(said);
  if (!shift?.timed || shift.by % DAY_MINUTES !== 0) return undefined;
  return new Date(Date.parse(held) + shift.by * 60_000).toJSON()?.slice(0, 10);
}

function adjustAmount(said: Said, held: number, isMoney: boolean): number | undefined {
  const { minor, added } = said.language.dictation.corrections.minorUnits.exec(lineOf(said))?.groups ?? {};
  if (isMoney && minor && held >= 1 && (added || !Number.isInteger(held)))
    return Number(`${Math.trunc(held)}.${twoDigits(minor)}`);
  const shift = shiftIn(said);
  const amount = shift && !shift.timed ? Number((held + shift.by).toFixed(6)) : undefined;
  return amount !== undefined && amount >= Math.min(held, 0) ? amount : undefined;
}

/** A date, a time or an amount as a correction of one part leaves it, or a change by some amount. */
export function adjusted(said: Said, held: Json, type: SlotType['type']): Json | undefined {
  if (typeof held === 'number') return adjustAmount(said, held, type === 'money');
  if (typeof held !== 'string') return undefined;
  return type === 'time' ? adjustTime(said, held) : adjustDate(said, held);
}
