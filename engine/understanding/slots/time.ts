import { attempts, type Reading, type Said, type Setting, search } from './reading.js';

const PERIOD = String.raw`(?<period>[ap] (?:\. )?m\b|[ap]m\b)`;
const CLOCK = new RegExp(
  [
    String.raw`\b(?<cue>(?:at|around|about|by) )?(?:`,
    String.raw`(?:(?<offset>half|quarter|\d\d?)(?: minutes?)? (?<way>past|after|to|till|til|before|of(?= \d))|(?<half>half)) (?<base>\d\d?\b|noon|midnight)`,
    '|(?<named>(?:12 )?(?:noon|midday|midnight))',
    String.raw`|(?<zero>(?:oh|o|0) )?(?<run>\d{3,4})\b`,
    String.raw`|(?<lead>(?:oh|o|0) )?(?<hour>\d\d?)\b(?: (?<mark>[:.] )?(?<minute>(?:oh|o|0) \d\b|\d\d\b))?`,
    `)(?<oclock> oclock| o clock| hours)?(?: ${PERIOD})?`,
  ].join(''),
  'g',
);
const OFFSETS = new Map(Object.entries({ half: 30, quarter: 15 }));
/** With no "a.m." or "p.m.", hours before this are taken for the afternoon, and read back. */
const FIRST_MORNING_HOUR = 8;

type Groups = Record<string, string | undefined>;

interface Clock {
  hour: number;
  minute: number;
  /** Minutes to add once the half of the day is known, so that "quarter to twelve" works. */
  shift: number;
  /** The hour is on the 24-hour clock. */
  exact: boolean;
}

function clockOf(groups: Groups, keyed: boolean): Clock {
  const { offset, way, half, base, named, run, zero, lead, hour = '', minute } = groups;
  const word = named ?? base ?? '';
  const minutes = half ? 30 : (OFFSETS.get(offset ?? '') ?? Number(offset ?? 0));
  const shift = half || way === 'past' || way === 'after' ? minutes : -minutes;
  if (/noon|midday|midnight/.test(word))
    return { hour: word.includes('midnight') ? 0 : 12, minute: 0, shift, exact: true };
  if (base) return { hour: Number(base), minute: 0, shift, exact: false };
  if (run) {
    const exact = Boolean(zero) || run.startsWith('0') || (keyed && run.length === 4);
    return { hour: Number(run.slice(0, -2)), minute: Number(run.slice(-2)), shift, exact };
  }
  return {
    hour: Number(hour),
    minute: Number(minute?.replace(/\D/g, '') ?? 0),
    shift,
    exact: Boolean(lead) || hour.startsWith('0'),
  };
}

function halfOfDay({ period }: Groups, words: string[], hour: number): 'a' | 'p' | undefined {
  if (period) return period.startsWith('a') ? 'a' : 'p';
  const line = words.join(' ').replace(/\bgood \w+/g, '');
  if (/\bmorning\b/.test(line)) return 'a';
  if (/\b(night|tonight)\b/.test(line)) return hour % 12 < 5 ? 'a' : 'p';
  return /\b(afternoon|evening)\b/.test(line) ? 'p' : undefined;
}

/** Whether the words themselves say that this is a time of day. */
function announced(groups: Groups, next: string | undefined): boolean {
  const { cue, period, oclock, named, mark, offset, way, half } = groups;
  if (period || oclock || named || half || mark === ': ' || OFFSETS.has(offset ?? '') || way === 'past') return true;
  return cue === 'at ' || /^(in|this|tonight)$/.test(next ?? '');
}

export function readTime(said: Said, setting: Setting): Reading | undefined {
  const found = attempts(said)
    .map((attempt) => search(attempt.words, CLOCK))
    .map((all) => {
      const plain = all.filter(({ groups, span }) => announced(groups, said.words[span.to]));
      return plain.length > 0 || !setting.asked ? plain : all;
    })
    .findLast((all) => all.length > 0);
  const [first, second] = found ?? [];
  if (!first) {
    const entry = said.words.join('');
    return setting.keyed && entry
      ? { reason: 'Key the time as four digits, on the 24-hour clock.', span: { from: 0, to: 1 } }
      : undefined;
  }

  const { groups, span } = first;
  const { hour, minute, shift, exact } = clockOf(groups, setting.keyed);
  const unfinished = setting.keyed && said.words.join('').length < 4;
  if (minute > 59 || Math.abs(shift) > 59) return { reason: 'An hour has only 60 minutes.', span, unfinished };
  if (hour > 24 || (hour === 24 && minute > 0)) return { reason: 'A day has only 24 hours.', span, unfinished };

  const half = halfOfDay(groups, said.words, hour);
  if (hour > 12 && groups.period?.startsWith('a'))
    return { reason: `There is no ${hour} o'clock in the morning.`, span };
  const settled = hour === 0 || hour > 12 || (exact && !groups.period);
  const afternoon = half ? half === 'p' : hour < FIRST_MORNING_HOUR || hour === 12;
  const total = ((settled ? hour : (hour % 12) + (afternoon ? 12 : 0)) * 60 + minute + shift + 1440) % 1440;
  const value = [Math.floor(total / 60), total % 60].map((part) => String(part).padStart(2, '0')).join(':');
  return { value, unsure: (!settled && !half) || (second !== undefined && !setting.shared), span, unfinished };
}
