import type { DateParts } from '../../../understanding/language/date-parts.js';
import { cover, type Groups, type Span, search, type Words, within } from '../../../understanding/language/words.js';
import { mendDate, namedDates, numericDate } from './calendar-dates.js';
import { CORRECTION } from './objections.js';
import {
  anyOf,
  DURATION_UNIT,
  either,
  GROUP,
  MONTH,
  monthOf,
  PART_OF_DAY,
  PEOPLE,
  TOMORROW,
  WEEKDAY,
  weekdayNamed,
} from './words.js';

type Holiday = Omit<DateParts, 'span'>;

const [SUNDAY, MONDAY, THURSDAY] = [0, 1, 4];
const on = (month: number, day: number): Holiday => ({ month, day });
const nthOf = (count: number, weekday: number, month: number): Holiday => ({ month, nth: count, weekday });
const fromEaster = (days: number): Holiday => ({ easter: true, shift: { days } });
/** Its day differs from country to country. */
const regional = (holiday: Holiday): Holiday => ({ ...holiday, holiday: 'american' });

/** Days that have a name, longest name first. Those of other calendars are left out, since they must be looked up. */
const HOLIDAYS: [name: string, date: Holiday][] = [
  ['(?:christmas|xmas) eve', on(12, 24)],
  ['(?:christmas|xmas)(?: day)?', on(12, 25)],
  ['boxing day', on(12, 26)],
  ['new years? eve', on(12, 31)],
  ['new years? day', on(1, 1)],
  ['new years?', { ...on(1, 1), unsure: true }],
  ['(?:(?:saint|st(?: \\.)?) )?valentines?(?: day)?', on(2, 14)],
  ['(?:saint|st(?: \\.)?) (?:patrick|paddy)s?(?: day)?', on(3, 17)],
  ['april fools?(?: day)?', on(4, 1)],
  ['juneteenth', on(6, 19)],
  ['canada day', on(7, 1)],
  ['halloween', on(10, 31)],
  ['(?:veterans?|remembrance) day', on(11, 11)],
  ['good friday', fromEaster(-2)],
  ['(?:easter|holy) saturday', fromEaster(-1)],
  ['maundy thursday', fromEaster(-3)],
  ['easter monday', fromEaster(1)],
  ['easter(?: sunday| day)?', fromEaster(0)],
  ['palm sunday', fromEaster(-7)],
  ['ash wednesday', fromEaster(-46)],
  ['(?:martin luther king|mlk)(?: junior| jr)? day', nthOf(3, MONDAY, 1)],
  ['presidents? day', nthOf(3, MONDAY, 2)],
  ['memorial day', nthOf(-1, MONDAY, 5)],
  ['columbus day', nthOf(2, MONDAY, 10)],
  ['black friday', { ...nthOf(4, THURSDAY, 11), shift: { days: 1 } }],
  ['cyber monday', { ...nthOf(4, THURSDAY, 11), shift: { days: 4 } }],
  ['independence day', regional(on(7, 4))],
  ['mothers? day', regional(nthOf(2, SUNDAY, 5))],
  ['fathers? day', regional(nthOf(3, SUNDAY, 6))],
  ['labou?r day', regional(nthOf(1, MONDAY, 9))],
  ['thanksgiving(?: day)?', regional(nthOf(4, THURSDAY, 11))],
];

type Parts = Omit<DateParts, 'span'>;

const WHICH = '(?:this coming|this past|this|next|last|coming|upcoming|following|previous|past|current)';
const YEAR = String.raw`(?:(?: ,| of| in)? (?<year>(?:19|20) ?\d\d))?`;
const COUNT = String.raw`(?:\d{1,3}|an?|a couple(?: of)?)`;
const LENGTH = `${COUNT} (?:day|week|fortnight|month|year)s?(?: and ${COUNT} (?:day|week|month)s?)?`;

function lengthOf(phrase: string, way: number): { days: number; months: number } {
  const total = { days: 0, months: 0 };
  for (const part of phrase.split(' and ')) {
    const count = way * (part.includes('couple') ? 2 : part.startsWith('0') ? 0 : Number.parseInt(part, 10) || 1);
    if (/month|year/.test(part)) total.months += count * (part.includes('year') ? 12 : 1);
    else total.days += count * (part.includes('fortnight') ? 14 : part.includes('week') ? 7 : 1);
  }
  return total;
}

const wayOf = (which = ''): 1 | -1 | undefined =>
  /next|coming|following/.test(which) ? 1 : /last|past|previous/.test(which) ? -1 : undefined;
const yearIn = ({ year }: Groups): Parts => (year ? { year: year.replace(' ', '') } : {});

function weekdayParts({ which = '', weekday = '', tail }: Groups): Parts {
  const day = { weekday: weekdayNamed(weekday) };
  if (tail === 'after next') return { ...day, weeksAhead: 2, unsure: true };
  if (tail === 'before last') return { ...day, way: -1, shift: { days: -7 }, unsure: true };
  if (tail === 'week') return { ...day, way: 1, shift: { days: 7 }, unsure: true };
  if (which === 'following') return { ...day, weeksAhead: 1, unsure: true, countsFrom: 'earlier' };
  if (which === 'this') return { ...day, countsFrom: 'today' };
  if (/next/.test(tail ?? which)) return { ...day, weeksAhead: 1, unsure: which !== 'next' };
  return { ...day, way: wayOf(tail ?? which), ...(which.includes('past') && { latest: true }) };
}

/** Phrases that name a day without its month's number, each tried on what those before it have left. */
const DAYS: [RegExp, (groups: Groups) => Parts][] = [
  ...HOLIDAYS.map(([name, date]): (typeof DAYS)[number] => [
    anyOf(`(?:(?<which>${WHICH}) )?${name}${YEAR}`),
    (groups) => ({ holiday: 'common', ...date, way: wayOf(groups.which), ...yearIn(groups) }),
  ]),
  [
    anyOf(
      `(?:(?<nth>[1-5]th|last|final) (?:(?<weekday>${WEEKDAY})|day)|(?<edge>end|start|beginning)|(?<first>1th|last)(?= of the month)) (?:of|in)(?: (?<month>${MONTH})${YEAR}| the month|(?= (?:the )?${WHICH} month))`,
    ),
    ({ nth, weekday, edge, first, month, ...groups }) => {
      const count = /^(start|beginning)$/.test(edge ?? '') ? 1 : Number.parseInt(nth ?? first ?? '', 10) || -1;
      const day = weekday ? { nth: count, weekday: weekdayNamed(weekday) } : { day: count };
      return { ...day, month: monthOf(month), ...yearIn(groups), unsure: edge !== undefined };
    },
  ],
  [
    anyOf(
      `in (?<ahead>${LENGTH})(?: time| from now| from today)?(?! (?:from|after|before))`,
      `(?<length>${LENGTH}) (?<way>ago|back|from now)`,
    ),
    ({ ahead, length = '', way }) => ({
      daysAhead: 0,
      unsure: (ahead ?? length).includes('couple'),
      shift: lengthOf(ahead ?? length, ahead || way === 'from now' ? 1 : -1),
    }),
  ],
  [
    anyOf(`(?<name>today|tonight|${TOMORROW}|yesterday|last night|this ${PART_OF_DAY})(?<week> week)?`),
    ({ name = '', week }) => ({
      daysAhead: (/^(yes|last)/.test(name) ? -1 : new RegExp(TOMORROW).test(name) ? 1 : 0) + (week ? 7 : 0),
      unsure: week !== undefined,
    }),
  ],
];
const WEEKDAYS = anyOf(
  `(?:(?<which>${WHICH}) )?(?<weekday>${WEEKDAY})(?: (?<tail>after next|before last|week|next|last)(?! (?:week|weekend|month|year|of|${WEEKDAY}|${MONTH})(?: |$)))?`,
);
const OFFSET = anyOf(
  `(?:(?<length>${LENGTH}|the (?:day|night)|(?<!(?:any|some|other|another) )day(?= after ${TOMORROW}| before yesterday))|the (?<weekday>${WEEKDAY})) (?<way>before|after|from|prior to|following)(?! now| next$| last$| next [,.]| next please)`,
  `(?<back>${LENGTH}) ago(?= (?:today|yesterday|${TOMORROW}))`,
  `(?<weeks>${COUNT} (?:weeks?|fortnight))(?: on(?= ${WEEKDAY})|(?= today| ${TOMORROW}))`,
);
const PERIOD = anyOf(
  `(?:the )?(?:(?<which>${WHICH}) (?<unit>weekend|week|month|year)|(?<far>week|month|year) (?<farWay>after next|before last))`,
);
/** A "today" that is only manners. */
const IDLE_TODAY = anyOf(
  '(?<=(?:that (?:is|will be|would be) (?:all|it|everything|enough)|nothing(?: else| more)?|all set|(?:am|are|all) (?:done|finished)|how are you(?: doing)?|your (?:help|time))(?: for)? |thank(?:s| you) for |(?:calling|ringing|phoning) )today',
);
/** "I'm good today" may decline. */
const DECLINING = /\b(?:i am|we are) (?:all )?(?:good|fine|okay|alright)(?: for)?$/;
/** Days that count from a date that was given before. */
const LATER = anyOf(`(?<length>${LENGTH}) later|(?:the |that )?same day|the (?<next>next|following) (?:day|morning)`);
const NO_DATES = anyOf(
  String.raw`\d+ (?:${PEOPLE}|${DURATION_UNIT})|${GROUP} of \d+|[$£€] \d+(?: \. \d+)?|(?<=[a-z] )(?<!\dth )for \d\d?(?=$| [,.]| (?!of|${MONTH})[a-z;])`,
);
const WRITTEN = anyOf(
  String.raw`\d+ (?<mark>[/-]) \d\d? \k<mark> \d+|(?<=(?:on|; (?:to|until|till|through)) the )\d\d?th(?! (?:floor|street|avenue|of))`,
);
/** A day that leans on a date beside it: "June 15 to 20", "3 or 4 June", "March 3rd, no, 4", "Friday 31". */
const LONE_DAY = anyOf(
  String.raw`(?<=; (?:, )?(?:to|or|and|through|until|till|-|(?:(?:${CORRECTION})(?: ,)? )*(?:${CORRECTION})(?: ,)?) |the )\d\d?(?! [/:.-] \d| \d| of)`,
  String.raw`(?<!\d [/:.-] |\d )\d\d?(?= (?:to|or|and|through|until|till|-) ;)|(?<=; )(?:1[3-9]|[23]\d)(?=$| [,.!?a-z])`,
);
const LONE_YEAR = anyOf(String.raw`(?<=; (?:, )?(?:(?:${CORRECTION}|it is)(?: ,)? )+)(?:19|20) ?\d\d`);
const JOINING = new RegExp(`^${either('[,.-]|on|of|the|in|for|that is|which is', PART_OF_DAY)}$`);
const MAX_NUMERIC_DATES = 3;

const inOrder = (dates: DateParts[]): DateParts[] => dates.toSorted((a, b) => a.span.from - b.span.from);

function adjacent(words: string[], a: Span, b: Span): boolean {
  const between = words.slice(Math.min(a.to, b.to), Math.max(a.from, b.from)).join(' ');
  return (between.match(/(?:that|which) is|\S+/g) ?? []).every((word) => JOINING.test(word));
}

function periodParts({ which, unit, far, farWay }: Groups): Parts {
  const count = farWay ? (farWay === 'after next' ? 2 : -2) : which === 'this coming' ? 0 : (wayOf(which) ?? 0);
  // "The following week" follows whatever was spoken of last.
  const unsure = /following|coming/.test(which ?? '') || (unit === 'weekend' && count !== 0);
  const name = unit ?? far;
  return { [name === 'month' ? 'monthsAhead' : name === 'year' ? 'yearsAhead' : 'weeksAhead']: count, unsure };
}

function fits(period: Parts, date: DateParts): boolean {
  const inMonth = date.day !== undefined || date.nth !== undefined;
  if (date.year || date.way || date.daysAhead !== undefined || date.weeksAhead !== undefined) return false;
  if (period.weeksAhead !== undefined) return !inMonth && date.weekday !== undefined;
  return period.monthsAhead === undefined ? date.month !== undefined || date.easter === true : inMonth && !date.month;
}

/** Gives "next week" to the days that it is said of. With no day at all, it stands by itself. */
function withPeriods(words: string[], dates: DateParts[], periods: DateParts[]): DateParts[] {
  const placed = dates.map((date) => {
    const own = periods.find((period) => fits(period, date) && adjacent(words, period.span, date.span));
    const period = own ?? (periods.length === 1 ? periods.find((one) => fits(one, date)) : undefined);
    if (!period) return date;
    const unsure = date.unsure || period.unsure || (!own && dates.length > 1);
    if (own) return { ...period, ...date, unsure, span: cover(own.span, date.span) };
    return { ...period, ...date, unsure, also: [period.span] };
  });
  return dates.length > 0 ? placed : periods;
}

/** "Friday the 13th" and "tomorrow, Thursday" are one date, and "Friday in two weeks" is in that week. */
function withWeekdays(words: string[], dates: DateParts[], weekdays: DateParts[]): DateParts[] {
  const merged = [...dates];
  for (const one of weekdays) {
    const at = dates.findIndex(
      (date, index) => merged[index]?.weekday === undefined && adjacent(words, date.span, one.span),
    );
    const date = dates[at];
    if (!date || (date.day === undefined && date.daysAhead === undefined)) merged.push(one);
    else {
      const [span, days] = [cover(date.span, one.span), date.shift?.days];
      const inWeeks = days && days % 7 === 0 && !date.shift?.months;
      merged[at] = inWeeks
        ? { ...one, weeksAhead: days / 7, unsure: true, span }
        : { ...date, weekday: one.weekday, span };
    }
  }
  return inOrder(merged);
}

function stepOf({ length, weeks, back, weekday, way = back ? 'ago' : '' }: Groups) {
  const sign = /before|prior|ago/.test(way) ? -1 : 1;
  return weekday
    ? { days: sign, months: 0, weekday: weekdayNamed(weekday) }
    : lengthOf(length ?? weeks ?? back ?? '', sign);
}

/** "Three days later" and "the Monday after", in an answer that names no date for them to count from. */
function fromEarlier(words: string[], offsets: { groups: Groups; span: Span }[]): DateParts[] {
  const loose = offsets.filter(({ groups }) => /^(?:after|before)$/.test(groups.way ?? ''));
  return [...loose, ...search(words, LATER)].map(({ groups, span }) => ({
    daysAhead: 0,
    shift: groups.length || groups.weekday ? stepOf(groups) : { days: groups.next ? 1 : 0 },
    countsFrom: 'earlier',
    span: words[span.to] === 'that' ? { ...span, to: span.to + 1 } : span,
  }));
}

function shifted(words: string[], date: DateParts, offsets: { groups: Groups; span: Span }[]): DateParts {
  const lead = words[date.span.from - 1] ?? '';
  const inYear = date.month !== undefined && !date.year && /^(next|last|this|coming)$/.test(lead);
  const led = inYear ? { ...date, way: wayOf(lead), span: { ...date.span, from: date.span.from - 1 } } : date;
  const { from } = led.span;
  const offset = offsets.find(({ span }) => span.to === from || (span.to === from - 1 && words[span.to] === 'the'));
  if (!offset) return led;
  const { length, way } = offset.groups;
  const step = stepOf(offset.groups);
  const shift = { ...step, days: step.days + (date.shift?.days ?? 0), months: step.months + (date.shift?.months ?? 0) };
  // "For three days from Friday" is a stay, and "a day after the 20th" may be any day.
  const stay = way === 'from' && words[offset.span.from - 1] === 'for' && date.daysAhead !== 0;
  return { ...led, shift, unsure: date.unsure || stay || length === 'a day', span: cover(offset.span, led.span) };
}

/** Every date in an answer, in the order said. Bare numbers count only if a date was `asked` for. */
export function findDates({ words }: Words, how: { asked: boolean; monthFirst: boolean }): DateParts[] {
  const { asked, monthFirst } = how;
  const rest = asked ? mendDate(words) : [...words];
  const mended = rest.flatMap((word, at) => (word === words[at] ? [] : at));
  const claim = <Found extends { span: Span }>(found: Found[]): Found[] => {
    for (const { span } of found) rest.fill(';', span.from, span.to);
    return found;
  };
  const read = (pattern: RegExp, parts: (groups: Groups) => Parts) =>
    claim(search(rest, pattern)).map(({ groups, span }): DateParts => ({ ...parts(groups), span }));

  claim(search(rest, IDLE_TODAY));
  const periods = claim(search(rest, PERIOD).filter(({ groups }) => groups.far));
  const offsets = claim(search(rest, OFFSET));
  const dates = DAYS.flatMap(([pattern, parts]) => read(pattern, parts));
  periods.push(...claim(search(rest, PERIOD)));
  const weekdays = read(WEEKDAYS, weekdayParts);
  for (const { span } of search(rest, NO_DATES)) rest.fill('#', span.from, span.to);
  dates.push(...claim(namedDates(rest).filter(({ day }) => asked || day !== undefined)));
  if (asked) {
    const digitsAt = ({ from, to }: Span) => words.slice(from, to).join('');
    for (const { span } of claim(search(rest, LONE_YEAR))) dates.push({ year: digitsAt(span), span });
    for (const { span } of claim(search(rest, LONE_DAY))) dates.push({ day: Number(words[span.from]), span });
  }
  const written = search(rest, WRITTEN).map(({ span }) => span);
  for (let count = 0; count < MAX_NUMERIC_DATES; count++) {
    const open = rest.map((word, at) => (asked || within(at, written) ? word : ';'));
    const date = numericDate(open, monthFirst);
    if (!date) break;
    claim([date]);
    // Beside a day that is known, "ten thirty" is no month and day.
    const loose =
      date.month && !date.year && !words.slice(date.span.from, date.span.to).some((word) => /^[/-]$|th$/.test(word));
    if (!loose || dates.length + weekdays.length === 0) dates.push(date);
  }
  if (dates.length + weekdays.length + periods.length === 0) return asked ? fromEarlier(words, offsets) : [];
  for (const date of dates) {
    const { from, to } = date.span;
    date.unsure ||= mended.some((at) => at >= from && at < to);
    date.unsure ||= words[from] === 'today' && DECLINING.test(words.slice(0, from).join(' '));
  }
  const spans = periods.map(({ groups, span }) => ({ ...periodParts(groups), span }));
  return withPeriods(words, withWeekdays(words, dates, weekdays), spans).map((date) => shifted(words, date, offsets));
}
