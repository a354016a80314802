import type { Clock } from '../../../understanding/language/findings.js';
import type { Span } from '../../../understanding/language/words.js';
import { type Groups, phraseAt, search, type Words, without } from '../../../understanding/language/words.js';
import { CORRECTION } from './objections.js';
import { anyOf, DURATION_UNIT, either, GROUP, MONTH, PART_OF_DAY, PEOPLE } from './words.js';

const ZONES = Object.entries({
  'pacific|west coast|california|p[sd]?t': 'America/Los_Angeles',
  'mountain|m[sd]?t': 'America/Denver',
  arizona: 'America/Phoenix',
  'central european|european|cest|cet|(?:paris|berlin)(?= time)': 'Europe/Paris',
  'central|chicago(?= time)|c[sd]?t': 'America/Chicago',
  'eastern|east coast|new york(?= time)|e[sd]?t': 'America/New_York',
  atlantic: 'America/Halifax',
  'alaskan?': 'America/Anchorage',
  'hawaii(?:an)?': 'Pacific/Honolulu',
  'gmt|utc|zulu|greenwich(?: mean)?': 'UTC',
  'uk|british(?: summer)?|london(?= time)|bst': 'Europe/London',
  'indian?(?= time| standard)': 'Asia/Kolkata',
  '(?:japan|tokyo)(?= time)|jst': 'Asia/Tokyo',
  'sydney(?= time)|ae[sd]t': 'Australia/Sydney',
});

const MINUTES = '(?:minutes?|mins?)';
const LENGTH = either(
  String.raw`(?:\d\d?(?: \. 5| and a half)?|an|a couple(?: of)?) (?:hours?|hrs?)(?: and a (?:half|quarter)|(?: and)? \d\d?(?: ${MINUTES})?)?`,
  String.raw`(?:half an|a half|half|(?:a )?quarter of an|3 quarters of an) hour|(?:\d{1,3}|a) ${MINUTES}`,
);
const FROM_NOW = anyOf(
  `in (?:about |around )?(?<ahead>${LENGTH})(?: time| from now)?(?! (?:past|to|after|before))`,
  `(?<length>${LENGTH}) (?<way>from now|ago)`,
  '(?<now>right now|right away|straight away)',
);

const MERIDIEM = '(?:[ap] (?:[.,] )?m|[ap]m)';
const PERIOD = `(?:(?:in the )?${MERIDIEM}|(?:in the|at|this|that) (?:early |late )?${PART_OF_DAY}|tonight)`;
const NAMED = '(?:noon|midday|mid day|midnight|mid night)';
const CLOCK = anyOf(
  [
    either(
      // "Two to four" is a range and "for four after six" a party, so bare minutes must be a multiple of five.
      String.raw`(?:(?<offset>${LENGTH}|half|(?:a )?quarter|\d\d?(?= past)|(?<!(?:from|between|for) )(?:5|10|20|25)) (?<way>past|after|to|till|til|before|of(?= \d))|(?<half>half)) (?<base>\d\d?|${NAMED})(?! [:.] \d\d)`,
      `(?:(?<length>${LENGTH}) (?<side>after|before) )?${either(
        `(?:12 (?:: 00 |oclock )?)?(?<named>${NAMED})`,
        String.raw`(?<zero>(?:oh|o|0) )?(?<run>\d{3,4})(?<hours> hours)?`,
        String.raw`(?<lead>(?:oh|o|0) )?(?<hour>\d\d?)(?: (?<mark>[:.] |- (?=[345]\d))?(?<minute>(?:oh|o|0) \d|\d\d(?! : ))(?: : 00)?)?`,
      )}`,
    ),
    '(?<oclock> oclock| o clock)?(?: ish)?',
    String.raw`(?: (?:\. )?(?<period>${PERIOD}|p(?= |$)))?`,
    String.raw`(?:(?: [,.])*(?: (?:${CORRECTION})(?: ,)?)+ (?<mended>${PERIOD}|${PART_OF_DAY})(?! (?:at )?\d))?`,
    `(?:(?: [,.])? (?<zone>${either(...ZONES.map(([name]) => name))}(?: standard| daylight)?(?: time zone| timezone| time)?|(?:my|our) time))?`,
  ].join(''),
);
/** Numbers that belong to a date, a price or a count. */
const NO_TIMES = anyOf(
  String.raw`(?:\d+ / \d+(?: / \d+)?|\d+ - \d+ - \d+)`,
  String.raw`${MONTH} (?:\. )?(?:the )?\d\d?(?:th)?(?! (?:: |${MERIDIEM}\b|oclock))(?:(?: ,)? (?:19|20)\d\d)?`,
  String.raw`(?<!(?::|at) )\d\d?(?:th)? (?:of )?(?!may (?:i|be|work))${MONTH}(?! \d\d?(?:th)?\b)(?:(?: ,)? (?:19|20)\d\d)?`,
  String.raw`[$£€] \d+(?: \. \d+)?|${GROUP} of \d+|(?<=(?:the|that|this|other|wrong|which|last) )1`,
);
const COUNTED = new RegExp(
  `^(?:${PEOPLE}|${DURATION_UNIT}|children|percent|(?!(?:work|sound|suit|seem|look|thank|perhap|cheer|ye|i|wa|thi|a|doe|ha|plu|unles|it|u|end|start|fit)s)[a-z]+s)(?: |$)`,
);
const LOOSE_PERIOD = anyOf(
  `(?<!good )(?:(?:in the|at|this) )?${PART_OF_DAY}|tonight|(?:for )?(?:dinner|supper|breakfast)`,
);

function minutesOf(length: string): number {
  if (/^(?:half|a half)/.test(length)) return 30;
  if (/^(?:a |3 )?quarter/.test(length)) return length.startsWith('3') ? 45 : 15;
  const count = length.startsWith('a couple') ? 2 : length.startsWith('a') ? 1 : Number.parseInt(length, 10);
  const [, rest] = length.split(/hours?|hrs?/);
  if (rest === undefined) return count;
  const part = /half|\. 5/.test(length) ? 30 : rest.includes('quarter') ? 15 : Number(/\d+/.exec(rest) ?? 0);
  return count * 60 + part;
}

/** Which half of the day the words name, and whether that is an odd way to speak of the hour. */
function halfOf(period: string, hour: number, shift: number): Pick<Clock, 'half' | 'unsure'> {
  const near = (hour + (shift < 0 ? 11 : 0)) % 12;
  // A quarter to twelve in the morning is before the twelve of the afternoon.
  const half = (afternoon: boolean) => (afternoon !== (hour === 12 && shift < 0) ? 'pm' : 'am');
  if (/morning|breakfast/.test(period)) return { half: half(false), unsure: near === 0 };
  if (/afternoon/.test(period)) return { half: half(true), unsure: near > 6 };
  if (/evening|dinner|supper/.test(period)) return { half: half(true), unsure: near < 4 };
  if (/night/.test(period)) return { half: half(near >= 5) };
  return { half: /\bp/.test(period) ? 'pm' : 'am', unsure: hour === 12 && shift < 0 };
}

function faceOf(groups: Groups): Pick<Clock, 'hour' | 'minute' | 'shift' | 'exact'> & { hour: number } {
  const { offset, way, half, base, length, side, named, run, zero, hours, lead, hour = '', minute } = groups;
  const minutes = half ? 30 : minutesOf(offset ?? length ?? '0');
  const shift = half || /past|after/.test(way ?? side ?? '') ? minutes : -minutes;
  const word = named ?? base;
  if (word && !/^\d/.test(word)) return { hour: word.includes('night') ? 0 : 12, minute: 0, shift, exact: true };
  if (base) return { hour: Number(base), minute: 0, shift, exact: false };
  const [first, second] = run ? [run.slice(0, -2), run.slice(-2)] : [hour, minute?.replace(/\D/g, '') ?? 0];
  const exact = Boolean(zero ?? hours ?? lead) || first.startsWith('0');
  return { hour: Number(first), minute: Number(second), shift, exact };
}

/** "Tonight" and "this evening" name a day too, so they are left for a date to take. */
function apartFromDay({ from, to }: Span, words: string[]): Pick<Clock, 'span' | 'also'> {
  const end = words[to - 1] === 'tonight' ? to - 1 : words[to - 2] === 'this' ? to - 2 : to;
  return { span: { from, to: end }, ...(end < to && { also: [{ from: end, to }] }) };
}

function clocksIn(words: string[]): Clock[] {
  return search(words, CLOCK).flatMap(({ groups, span }): Clock[] => {
    const { offset, way, half, named, mark, oclock, hours, zone, minute, run, length } = groups;
    const period = groups.mended ?? groups.period;
    const face = faceOf(groups);
    const worded = Boolean(period ?? oclock ?? named ?? half ?? hours ?? zone ?? length) || mark === ': ';
    const plain = worded || (offset !== undefined && (way === 'past' || !/^\d+$/.test(offset)));
    if (!plain && COUNTED.test(words.slice(span.to, span.to + 2).join(' '))) return [];
    const cue = words[span.from - 1] ?? '';
    const { half: dayHalf, unsure } = period ? halfOf(period, face.hour, face.shift) : ({} as Partial<Clock>);
    // "Five to seven" may be a range, "for fifteen" a party, and "2018" a year.
    const doubtful =
      (/^(5|10)$/.test(offset ?? '') && /^t/.test(way ?? '')) ||
      (!plain && cue !== 'at' && (run ? face.minute % 5 > 0 : !minute));
    return [
      {
        ...face,
        ...apartFromDay(span, words),
        half: dayHalf,
        zone: ZONES.find(([name]) => new RegExp(`^(?:${name})\\b`).test(zone ?? ''))?.[1],
        unsure: unsure || doubtful || /^(my|our) /.test(zone ?? ''),
        announced: plain || cue === 'at',
        counted: !plain && !minute && cue === 'for',
      },
    ];
  });
}

/** Every time of day in an answer, in the order said. */
export function findTimes(said: Words): Clock[] {
  const relative = search(said.words, FROM_NOW).map(({ groups: { ahead, length, way, now }, span }): Clock => {
    const shift = minutesOf(ahead ?? length ?? '0') * (way === 'ago' ? -1 : 1);
    return { minute: 0, shift, exact: true, announced: !now, unsure: Boolean(now), span };
  });
  const rest = without(said, ...[...relative, ...search(said.words, NO_TIMES)].map(({ span }) => span));
  const clocks = clocksIn(rest.words);
  // "Tomorrow evening, at seven"
  const [loose, second] = search(
    without(rest, ...clocks.flatMap(({ span, also = [] }) => [span, ...also])).words,
    LOOSE_PERIOD,
  );
  const period = loose && !second ? phraseAt(said.words, loose.span) : undefined;
  const placed = clocks.map((clock): Clock => {
    const { hour = 0, shift, exact, half } = clock;
    if (!loose || !period) return clock;
    const named = halfOf(period, hour, shift);
    const settled = half ?? (hour > 12 || (exact && hour === 12) ? 'pm' : exact ? 'am' : undefined);
    if (settled) return settled === named.half ? { ...clock, also: [loose.span] } : { ...clock, unsure: true };
    const adjacent = loose.span.to === clock.span.from || loose.span.from === clock.span.to;
    return {
      ...clock,
      half: named.half,
      unsure: named.unsure || clock.counted || (clock.unsure && shift !== 0),
      also: [loose.span],
      announced: clock.announced || (adjacent && !clock.counted && !/dinner|supper|breakfast/.test(period)),
    };
  });
  return [...relative, ...placed].sort((a, b) => a.span.from - b.span.from);
}
