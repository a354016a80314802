import { casual } from 'chrono-node/en';
import type { Span } from '../tokens.js';
import type { Day } from './calendar.js';
import { type Said, search } from './reading.js';

const WEEKDAY = '(?:mon|tues|wednes|thurs|fri|satur|sun)day';
const ANCHOR = `today|tonight|tomorrow|yesterday|last night|this (?:morning|afternoon|evening)|(?:(?:this coming|this|next|last|coming) )?${WEEKDAY}(?: (?:of )?(?:this|next|last) week)?`;
const AMOUNT = String.raw`(?<count>\d{1,3}|an?|the) (?<unit>day|week|fortnight|month|year)s?`;
const RELATIVE = new RegExp(
  String.raw`\b(?:(?:in )?${AMOUNT} (?<way>from|after|before|on|ago)(?: (?<base>${ANCHOR}|now))?|(?<span>in (?:\d{1,3}|an?) (?:day|week|fortnight|month|year)s?)|(?<anchor>${ANCHOR}))\b`,
  'g',
);

/** The library follows the host's zone, so it is given the flow's local date at the host's midday. */
function resolve(phrase: string, from: Day, forwardDate: boolean): Day | undefined {
  const plain = phrase
    .replace(/(this )?coming /, '')
    .replace(/(\d+|an?|the) fortnights?/, (_all, count) => `${(Number(count) || 1) * 2} weeks`);
  const start = casual.parse(plain, new Date(from.year, from.month - 1, from.day, 12), { forwardDate })[0]?.start;
  const [year, month, day] = [start?.get('year'), start?.get('month'), start?.get('day')];
  return year && month && day ? { year, month, day } : undefined;
}

function anchored(phrase: string, today: Day, past: boolean): Day | undefined {
  if (/^(now|tonight|this (morning|afternoon|evening))$/.test(phrase)) return today;
  if (phrase === 'last night') return resolve('yesterday', today, false);
  const bare = new RegExp(`^(this )?${WEEKDAY}$`).test(phrase);
  if (bare && past) return resolve(`last ${phrase.replace('this ', '')}`, today, false);
  return resolve(phrase.replace(/^this (?=\w+day$)/, ''), today, bare || phrase.includes('coming'));
}

/** "Tomorrow", "next Tuesday", "in two weeks", "the day after tomorrow", in the order said. */
export function relativeDates(said: Said, today: Day, past: boolean): { day: Day; span: Span }[] {
  return search(said.words, RELATIVE).flatMap(({ groups, span }) => {
    const { count, unit, way, base, anchor } = groups;
    if (way && way !== 'ago' && !base) return [];
    const start = anchored(anchor ?? base ?? 'now', today, past);
    const amount = `${Number(count) || 1} ${unit}s`;
    const step = groups.span ?? (way && (way === 'ago' || way === 'before' ? `${amount} ago` : `in ${amount}`));
    const day = start && step ? resolve(step, start, false) : start;
    return day ? [{ day, span }] : [];
  });
}
