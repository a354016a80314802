import { MONTHS, ordinalOf } from '../../../time/written-time.js';
import {
  type Bound,
  isTime,
  type Limit,
  sinceMonday,
  type TimeRequest,
} from '../../../understanding/language/findings.js';
import type { Span } from '../../../understanding/language/words.js';
import {
  type Groups,
  matchesOf,
  search,
  spansIn,
  type Words,
  within,
  without,
} from '../../../understanding/language/words.js';
import { findTimes } from './times.js';
import {
  anyOf,
  anyWord,
  GREETING,
  isFiller,
  MONTH,
  MONTH_NAMES,
  monthOf,
  PART_OF_DAY,
  TOMORROW,
  WEEKDAY,
  weekdayNamed,
} from './words.js';

/** Each part of the day, in hours. */
const PARTS = { morning: [0, 12], lunchtime: [11.5, 14], afternoon: [12, 17.5], evening: [17, 24], night: [17, 24] };

type Found = { limit: Limit; span: Span };

const AFTER_TIME = new RegExp(
  `^(?:${WEEKDAY}|${TOMORROW}|works|slot|appointment|sharp|ish|onwards?|does|not|suits|earlier|later|till|until)$`,
);

const LOOSE_PART = new RegExp(String.raw`(?<!(?:\d|oclock) (?:in the|this|at) )\b(?:${PART_OF_DAY}|tonight)\b`, 'g');
const LATER_TODAY = anyOf(`this ${PART_OF_DAY}|tonight`);
const MANNERS = anyOf('why not|if (?:possible|you can|i can)|no problem', GREETING);

function findClocks(said: Words): Found[] {
  // A part of the day is a limit of its own, unless it ends a time: "the morning one" is not at 1 AM.
  const apart = matchesOf(said, LOOSE_PART);
  return findTimes(without(said, ...apart)).flatMap(
    ({ hour, minute, shift, exact, half, announced, span: whole }): Found[] => {
      // The word that leads into a time may make a bound of it.
      const leads = /^(at|around|about|by|for)$/.test(said.words[whole.from] ?? '');
      const span = { ...whole, from: whole.from + Number(leads) };
      const [before = '', after = ''] = [said.words[span.from - 1], said.words[span.to]];
      const alone = span.to - span.from === 1 && minute === 0;
      const cued = /^(at|around|about|after|before|by|from|between|until|till|than|past)$/.test(before);
      const counts = /^\p{L}/u.test(after) && !isFiller(after) && !AFTER_TIME.test(after);
      const pronoun = hour === 1 && alone && !cued && !/^(to|-|or)$/.test(after);
      const key = /^(number|option|press|choice|room)$/.test(before);
      if (hour === undefined || hour > 23 || minute > 59 || key || (!announced && (counts || pronoun))) return [];
      const halves = half ? [half === 'am' ? 0 : 12] : hour < 8 || hour === 12 ? [12, 0] : [0, 12];
      const settled = hour === 0 || hour > 12 || (exact && !half && said.words[span.from] !== 'oh');
      const hours = settled ? [hour] : halves.map((add) => (hour % 12) + add);
      // "The two thirty one" is the one at 2:30.
      const past = before === 'the' && minute > 20 && minute % 10 === 1 && !half ? minute - 1 : minute;
      const times = hours.map((one) => one * 60 + past + shift);
      const [time = 0] = times;
      const face = `${Math.floor(time / 60) % 12 || 12}${time % 60 ? `:${String(time % 60).padStart(2, '0')}` : ''}`;
      const words = times.length > 1 ? face : `${face} ${time < 720 ? 'AM' : 'PM'}`;
      return [{ limit: { of: 'time', times, words, bare: alone && !announced && !cued, announced }, span }];
    },
  );
}

type Reader = (groups: Groups, today: number) => Limit | undefined;

const dateOf: Reader = ({ month, day }) => {
  const number = month === undefined ? undefined : (monthOf(month) ?? Number(month));
  const name = MONTHS[(number ?? 0) - 1];
  const words = day ? `${name ?? 'the'} ${ordinalOf(Number(day))}` : (name ?? '');
  return Number(day ?? 1) > 31
    ? undefined
    : { of: 'date', month: number, day: day ? Number(day) : undefined, words, bare: !month };
};

/** Each pattern takes its words before the next is tried. */
const READERS: [string, Reader][] = [
  [String.raw`\d{4} - (?<month>\d\d) - (?<day>\d\d)\b`, dateOf],
  [
    String.raw`(?<month>${MONTH})(?: \.)? (?:the )?(?<day>\d\d?)(?:th)?\b(?! [ap]m| :| oclock)(?:(?: ,)? 20\d\d\b)?`,
    dateOf,
  ],
  [String.raw`(?<day>\d\d?)(?:th)? (?:of )?(?<month>${MONTH})\b(?! i\b)(?:(?: ,)? 20\d\d\b)?`, dateOf],
  [String.raw`(?<month>${MONTH_NAMES.join('|').replace('may', '(?<=in )may')})\b`, dateOf],
  [
    String.raw`(?<!\b(?:a|1) )(?<day>\d\d?)th\b(?! (?:1|available|option|choice|slot|time|thing|appointment|opening)\b)`,
    dateOf,
  ],
  [
    String.raw`(?:(?<next>next) )?(?<name>${WEEKDAY})s?\b`,
    ({ name = '', next }, today) => {
      const [day, words] = [weekdayNamed(name), name.charAt(0).toUpperCase() + name.slice(1)];
      // As in a date slot, this is the one of next week.
      const ahead = 7 - sinceMonday(today) + sinceMonday(day);
      return next
        ? { of: 'days', within: [ahead, ahead], words: `next ${words}`, rough: true }
        : { of: 'weekday', days: [day], words };
    },
  ],
  [
    String.raw`(?:(?<end>weekends?)|weekdays?|during the week)\b`,
    ({ end }) => ({ of: 'weekday', days: end ? [6, 0] : [1, 2, 3, 4, 5], words: end ? 'the weekend' : 'a weekday' }),
  ],
  [
    String.raw`(?<name>(?:the )?day after ${TOMORROW}|${TOMORROW}|today|(?:the )?week after next|(?:this|next) week)\b`,
    ({ name = '' }, today) => {
      const monday = (name.includes('after') ? 14 : name.includes('next') ? 7 : 0) - sinceMonday(today);
      const day = name.includes('after') ? 2 : name === 'today' ? 0 : 1;
      return { of: 'days', within: name.includes('week') ? [monday, monday + 6] : [day, day], words: name };
    },
  ],
  [
    String.raw`(?<!good )(?:(?<edge>early|late|mid) (?:- |in the )?)?(?<name>${PART_OF_DAY}|tonight|lunch ?time|lunch)s?\b`,
    ({ name = '', edge }) => {
      const part = name === 'tonight' ? 'night' : name.startsWith('lunch') ? 'lunchtime' : name;
      const [from, to] = Object.entries(PARTS).find(([one]) => one === part)?.[1] ?? [0, 24];
      const middle = part === 'morning' ? 10 : part === 'afternoon' ? 15 : 20;
      const hours = edge === 'early' ? [from, middle] : edge === 'late' ? [middle, to] : [from, to];
      const words = part === 'lunchtime' || part === 'night' ? part : `the ${edge ? `${edge} ` : ''}${part}`;
      return { of: 'part', within: [(hours[0] ?? 0) * 60, (hours[1] ?? 0) * 60 - 1], words, rough: edge === 'mid' };
    },
  ],
];
const PATTERNS = READERS.map(([pattern, read]) => ({ pattern: new RegExp(String.raw`\b${pattern}`, 'g'), read }));

function findLimits(said: Words, today: number): Found[] {
  const found: Found[] = [];
  for (const { pattern, read } of PATTERNS) {
    // Clocks come after dates, whose numbers they would take, and before parts of the day, which they may hold.
    if (pattern === PATTERNS.at(-1)?.pattern)
      found.push(...findClocks(without(said, ...found.map(({ span }) => span))));
    const left = without(said, ...found.map(({ span }) => span));
    for (const { groups, span } of search(left.words, pattern)) {
      const limit = read(groups, today);
      if (limit) found.push({ limit, span });
    }
  }
  // "This afternoon" and "tonight" name a day as well.
  for (const { span } of search(said.words, LATER_TODAY))
    found.push({ limit: { of: 'days', within: [0, 0], words: 'today' }, span: { from: span.from, to: span.from } });
  return found.sort((a, b) => a.span.from - b.span.from || a.span.to - b.span.to);
}

/** In a line, each limit reads as `L` and its index. */
const THE = '(?:the |at |on |in the |about )?';
const BOUNDS: [Bound, RegExp][] = (
  [
    [
      'until',
      `(?:(?:no|not|nothing) (?:any )?later than|by|up to) ${THE}L(\\d+)|L(\\d+) (?:(?:or|and) (?:earlier|before|sooner)(?! ${THE}L)|at the latest)`,
    ],
    [
      'from',
      `(?:(?:no|not|nothing) (?:any )?(?:earlier|sooner) than|not (?:until|till)|between|from|starting) ${THE}L(\\d+)|L(\\d+) (?:(?:or|and) (?:later|after)(?! ${THE}L)|onwards?|at the earliest)`,
    ],
    ['until', `(?<=B )(?:and|to|until|till|through) ${THE}L(\\d+)|(?:until|till) ${THE}L(\\d+)`],
    ['after', `(?:after|later than|past) ${THE}L(\\d+)|L(\\d+) is (?:a (?:bit|little) |way |much )?too (?:early|soon)`],
    ['before', `(?:before|(?:earlier|sooner) than) ${THE}L(\\d+)|L(\\d+) is (?:a (?:bit|little) |way |much )?too late`],
    ['around', `(?:around|(?<!(?:how|what) )about|near|close to|closer to) ${THE}L(\\d+)|L(\\d+) (?:- )?(?:ish|or so)`],
  ] as const
).map(([bound, pattern]) => [bound, new RegExp(String.raw`\b(?:${pattern})\b`, 'g')]);

const ENDS = {
  first: anyOf(
    'earliest|soonest|asap|as (?:soon|early) as (?:possible|you can)|(?:1th|next) (?:available|opening|free|thing)|the (?:earlier|sooner)(?! the)|1th(?=.*[LB]\\d)|(?<=[LB]\\d.*)1th',
  ),
  last: anyOf('latest|as late as possible|last available|the later(?! the)|last(?=.*[LB]\\d)|(?<=[LB]\\d.*)last'),
};
const SHIFTS = {
  later: anyOf('too (?:early|soon)|later(?: than (?:that|those))?|after (?:that|those)|further out'),
  earlier: anyOf('too late|(?:earlier|sooner)(?: than (?:that|those))?|before (?:that|those)'),
};
const ENGAGEMENT =
  anyWord(`meetings? class(?:es)? lessons? appointments? shift interview exam funeral wedding flight call
  game practice conflict commitments? plans something work school`);
const REFUSES = anyOf(
  'not|cannot|never|except|(?:anything|any day|any time|anytime) but|(?:other|rather) than|instead of|apart from|besides',
  'busy|no good|bad|impossible|is out|are out|away|unavailable|avoid|nothing|no(?= L)|(?:i|we) (?:work|am working|am at work|have (?:work|school|class))|cancel',
  `(?<!(?:can|could|may) )(?:i|we) (?:have got|have|am (?:in|at)|are (?:in|at)|will be (?:in|at)) (?:(?:an?|my|the) (?:\\w+ )?|another )?${ENGAGEMENT}`,
);
/** Clauses end here. "Thursday not Wednesday" has two. */
const CLAUSE_END =
  / ?(?:[,.;!?] ?|(?<!anything |day |time |anytime )\bbut\b|\bso\b|(?<=\d.*)\b(?=(?:not|except|instead of|rather than) (?:\w+ ){0,2}[LB]\d))/;
const CORRECTS = /\b(?:no|sorry|actually|i mean|wait|make (?:it|that)|scratch that)\b/;
const BROWSES =
  /\b(?:any|anything|something|anytime|whatever|what(?! about)|which|when|do you|have you|(?:is|are) there|(?:is|are|would|does) (?:the )?L\d+|available|free|open|if|unless|maybe|perhaps|might|possibly|should|than|is it|last time|had|was|were|did|he|she|they|last L\d+(?! (?:1|slot|appointment)))\b|L\d+ (?:[,.?] )?(?:no|nope|wait)(?: \.)?$/;
const CARRIES = anyOf(
  'works?|suits?|best|better|perfect|ideal|ideally|preferably|book|reserve|schedule|come|slots?|appointments?|times?|openings?|day|sharp|1|will do|available|lovely|all|possible|doctor|sounds|okay',
);

function read(said: Words, today: number): TimeRequest {
  const found = findLimits(said, today);
  const limits = found.map(({ limit }) => limit);
  const marked = said.words.flatMap((word, at) => [
    ...found.flatMap(({ span }, index) => (span.from === at ? `L${index}` : [])),
    ...(within(at, spansIn(found)) ? [] : [word]),
  ]);
  let line = marked.join(' ').replace(MANNERS, 'please');
  // "Nine to eleven" is a span.
  line = line.replace(/(?<!from |between )\bL(\d+) (?:to|-|–) L(\d+)/g, (all, a, b) =>
    limits[a]?.of === limits[b]?.of ? `from L${a} to L${b}` : all,
  );
  for (const [bound, pattern] of BOUNDS) {
    line = line.replace(pattern, (_all, one, other) => {
      const index = Number(one ?? other);
      const limit = limits[index];
      if (limit) limits[index] = { ...limit, bound, bare: false };
      return `B${index} B`;
    });
  }
  const browses = BROWSES.test(line.replace(/\b(?:1th|next|last) (?:available|free)\b/, ''));
  const request: TimeRequest = { wanted: [], refused: [], rest: [], browses };
  const take = <Kind extends string>(table: Record<Kind, RegExp>): Kind | undefined => {
    const kind = (Object.keys(table) as Kind[]).find((one) => line.search(table[one]) >= 0);
    if (kind) line = line.replace(table[kind], '');
    return kind;
  };
  // "The first on Friday" is no day of the month.
  line = line.replace(/\bL(\d+)(?= (?:on|in) .*L)/, (all, index) => (limits[index]?.words === 'the 1st' ? '1th' : all));
  request.end = take(ENDS);
  request.shift = take(SHIFTS);
  request.ofDay = /\b(?:in the|that|same) day\b/.test(line);

  let corrects = false;
  for (const clause of line.split(CLAUSE_END)) {
    const refuses = clause.search(REFUSES) >= 0;
    corrects ||= !refuses && CORRECTS.test(clause);
    const groups = groupsIn(clause, limits);
    if (groups.length === 0 && refuses && request.wanted.length > 0) request.browses = true;
    if (refuses && groups.length > 0) request.refused.push(...groups.map((group) => group.map(upTo)));
    else if (groups.length > 0) request.wanted = merge(request.wanted, groups, corrects);
    if (groups.length > 0) corrects = false;
    const words = (refuses && groups.length > 0 ? '' : clause).replace(CARRIES, '').split(' ');
    request.rest.push(...words.filter((word) => /^[\p{Ll}\d]/u.test(word) && !isFiller(word)));
  }
  return request;
}

/** "I'm away until Thursday" leaves Thursday free. */
const upTo = (limit: Limit, at: number): Limit =>
  limit.bound === 'until' && at === 0 ? { ...limit, bound: 'before' } : limit;

const clash = (a: Limit, b: Limit): boolean => a.of === b.of && !a.bound && !b.bound;

/** "Tuesday morning or Thursday at two or three" is three groups, and the last is on Thursday too. */
function groupsIn(clause: string, limits: Limit[]): Limit[][] {
  const groups: Limit[][] = [];
  let opens = true;
  for (const word of clause.split(' ')) {
    const limit = /^[LB]\d/.test(word) ? limits[Number(word.slice(1))] : undefined;
    const last = groups.at(-1) ?? [];
    if (word === 'or' || word === 'nor') opens = true;
    if (!limit) continue;
    if (opens || last.some((other) => clash(limit, other)))
      groups.push(isTime(limit) ? last.filter((other) => !isTime(other)) : []);
    groups.at(-1)?.push(limit);
    opens = false;
  }
  // "Tuesday or Thursday afternoon".
  const shared = groups.at(-1)?.filter(isTime) ?? [];
  return groups.map((group) => (group.some(isTime) ? group : [...group, ...shared]));
}

/** A later clause adds to the earlier ones, offers another choice, or with a correction replaces its own kind. */
function merge(earlier: Limit[][], later: Limit[][], corrects: boolean): Limit[][] {
  const clashes = (limit: Limit) =>
    later.flat().some((other) => clash(limit, other) || (corrects && isTime(limit) === isTime(other)));
  if (!corrects && earlier.flat().some(clashes)) return [...earlier, ...later];
  const kept = earlier.length > 0 ? earlier.map((group) => group.filter((limit) => !clashes(limit))) : [[]];
  return kept.flatMap((group) => later.map((other) => [...group, ...other]));
}

const PREPOSITIONS = { weekday: 'on ', date: 'on ', days: '', time: 'at ', part: 'in ' };

function describe(limit: Limit): string {
  if (limit.bound) return `${limit.bound === 'until' ? 'by' : limit.bound} ${limit.words}`;
  if (limit.of === 'date' && limit.day === undefined) return `in ${limit.words}`;
  return `${limit.of === 'part' && !limit.words.startsWith('the') ? 'at ' : PREPOSITIONS[limit.of]}${limit.words}`;
}

export const when = {
  /** `today` is a weekday. */
  read,
  /** The reply when no item meets a request. */
  nothing: ({ wanted, shift }: TimeRequest) => {
    const asked = [shift, wanted.map((group) => group.map(describe).join(' ')).join(' or ')].filter(Boolean).join(' ');
    return `Sorry, I have nothing ${asked || 'else'}.`;
  },
};
