import type { DateParts } from '../../../understanding/slots/date-parts.js';

type Holiday = Omit<DateParts, 'span'>;

const [SUNDAY, MONDAY, THURSDAY] = [0, 1, 4];
const on = (month: number, day: number): Holiday => ({ month, day });
const nth = (count: number, weekday: number, month: number): Holiday => ({ month, nth: count, weekday });
const fromEaster = (days: number): Holiday => ({ easter: true, shift: { days } });
/** Its day differs from country to country. */
const regional = (holiday: Holiday): Holiday => ({ ...holiday, holiday: 'american' });

/** Days that have a name, longest name first. Those of other calendars are left out, since they must be looked up. */
export const HOLIDAYS: [name: string, date: Holiday][] = [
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
  ['(?:martin luther king|mlk)(?: junior| jr)? day', nth(3, MONDAY, 1)],
  ['presidents? day', nth(3, MONDAY, 2)],
  ['memorial day', nth(-1, MONDAY, 5)],
  ['columbus day', nth(2, MONDAY, 10)],
  ['black friday', { ...nth(4, THURSDAY, 11), shift: { days: 1 } }],
  ['cyber monday', { ...nth(4, THURSDAY, 11), shift: { days: 4 } }],
  ['independence day', regional(on(7, 4))],
  ['mothers? day', regional(nth(2, SUNDAY, 5))],
  ['fathers? day', regional(nth(3, SUNDAY, 6))],
  ['labou?r day', regional(nth(1, MONDAY, 9))],
  ['thanksgiving(?: day)?', regional(nth(4, THURSDAY, 11))],
];
