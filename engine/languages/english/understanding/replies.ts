import { MONTHS } from '../../../time/written-time.js';
import type { Day, Replies } from '../../../understanding/language/findings.js';

const NOUNS = new Map(Object.entries({ date: 'day', time: 'time', number: 'number', money: 'amount' }));

export const replies: Replies = {
  negation: ({ quoted }) => ({ reply: `Not ${quoted.join(' or ')}.` }),
  range: ({ type, quoted: [from, to] }) => ({
    reply: to ? `What ${NOUNS.get(type)} between ${from} and ${to}?` : `Which ${NOUNS.get(type)} ${from}?`,
    asks: true,
  }),
  choice: ({ quoted }) => ({ reply: `Which one, ${quoted.join(' or ')}?`, asks: true }),
  bound: ({ type }) => ({ reply: NOUNS.has(type) ? `I need the exact ${NOUNS.get(type)}.` : 'I need all of it.' }),
  condition: () => ({ reply: "I can't promise that, so I need a definite answer." }),
  question: () => ({ reply: "I can't answer that here." }),
};

const limits = (min?: string, max?: string): string =>
  min === undefined ? `at most ${max}` : max === undefined ? `at least ${min}` : `between ${min} and ${max}`;

/** Why a date, a time or an amount cannot be used, as whole sentences for the caller. */
export const reasons = {
  noSuchDay({ year, month, day }: Day) {
    const name = MONTHS[month - 1];
    if (!name) return `There is no month ${month}.`;
    if (day < 1) return 'A month has no day zero.';
    return month === 2 && day === 29 ? `February ${year} has only 28 days.` : `${name} does not have ${day} days.`;
  },
  noSuchWeekday: 'That month has no such day.',
  unclearYear: 'I did not catch the year.',
  inFuture: 'That date is in the future.',
  inPast: 'That date has already passed.',
  needDay: 'I need the day of the month as well.',
  needMonthAndYear: 'I need the month and the year as well.',
  needWholeDate: (monthFirst: boolean) =>
    `I need ${monthFirst ? 'the month, the day' : 'the day, the month'} and the year.`,
  keyTheTime: 'Key the time as four digits, on the 24-hour clock.',
  tooManyMinutes: 'An hour has only 60 minutes.',
  tooManyHours: 'A day has only 24 hours.',
  noSuchMorningHour: (hour: number) => `There is no ${hour} o'clock in the morning.`,
  tooLarge: 'That number is too large.',
  secondPoint: 'A number has only one decimal point.',
  onlyPoint: 'I need some digits after the point.',
  numberLimits: (min?: string, max?: string) => `The number must be ${limits(min, max)}.`,
  amountLimits: (min?: string, max?: string) => `The amount must be ${limits(min, max)}.`,
  tooPrecise: (places: number) =>
    places === 0 ? 'The amount must be a whole number.' : `An amount has at most ${places} digits after the point.`,
  otherCurrency: (currency: string) =>
    `I need the amount in ${new Intl.NumberFormat('en', { style: 'currency', currency, currencyDisplay: 'name' }).formatToParts(2).find(({ type }) => type === 'currency')?.value}.`,
};
