import { stemmer } from 'stemmer';
import { wordSet } from '../../../understanding/language/words.js';
import { FUNCTION_WORDS, UNIT } from './words.js';

// What a question asks for, judged by its words and its slot's label. A noun in an answer explains a number only if
// it is of that kind.

const stems = (words: string): ReadonlySet<string> => new Set([...wordSet(words)].map(stemmer));

/** Everyone who is coming, or things of which each of them has one. */
const EVERYONE = stems(`
  people persons guests diners passengers travellers travelers attendees visitors participants party group pax heads
  folks headcount occupants customers seats tickets places spots covers`);
/** Only some of them. */
const ROLES = stems(`
  adults drivers players members students employees staff patients riders golfers delegates residents tenants users`);
const COUNTED = /\b(?:how many|number of) ((?:[a-z]+ ?)+)/;
/** "How many are coming?" and "How many should I put down?" name nothing. */
const NO_NOUN = wordSet('more extra additional other total altogether coming going today tonight exactly');

type Subject = 'anything' | 'time' | 'everyone' | 'role' | 'thing';

function subjectOfNoun(noun: string): Subject | undefined {
  if (UNIT.test(noun) && noun.endsWith('s')) return 'time';
  return EVERYONE.has(stemmer(noun)) ? 'everyone' : ROLES.has(stemmer(noun)) ? 'role' : undefined;
}

/** What a question counts. */
export function subjectOf(topic: string[]): Subject {
  const line = topic.join(' ');
  const phrase = COUNTED.exec(line)?.[1]?.trim().split(' ') ?? [];
  const end = phrase.findIndex((word) => FUNCTION_WORDS.has(word));
  const nouns = phrase.slice(0, end < 0 ? undefined : end).filter((word) => !NO_NOUN.has(word));
  if (nouns.length > 0) return nouns.map(subjectOfNoun).find(Boolean) ?? 'thing';
  if (/\b(?:how (?:long|old)|age|duration)\b/.test(line)) return 'time';
  if (/\b(?:size|big|large)\b/.test(line) && /\b(?:booking|reservation|table)\b/.test(line)) return 'everyone';
  const named = topic.map(subjectOfNoun).find(Boolean);
  return (
    named ??
    (/\bhow many\b/.test(line) || !/\b(?:wh(?:at|ich)|how (?:much|far)|rate)\b/.test(line) ? 'anything' : 'thing')
  );
}

export const counts =
  (...subjects: Subject[]) =>
  (topic: string[]): boolean =>
    subjects.includes(subjectOf(topic));

export const asks = (pattern: RegExp) => (topic: string[]) => pattern.test(topic.join(' '));
export const doesNotAsk = (pattern: RegExp) => (topic: string[]) => !pattern.test(topic.join(' '));

/** Whether a count of people, called by `noun`, answers the question. */
export function wantsHeads(noun: string, topic: string[]): 'yes' | 'perhaps' | 'no' {
  const subject = subjectOf(topic);
  if (subject === 'time') return 'no';
  if (subject === 'anything' || subject === 'everyone') return 'yes';
  const fits = subject === 'role' && /^(?:of |people|person|ppl)/.test(noun);
  return fits || topic.some((word) => stemmer(word) === stemmer(noun)) ? 'yes' : 'perhaps';
}

/** A `number` slot may hold a price, unless its question counts something. */
export const asksAmount = (topic: string[]): boolean =>
  subjectOf(topic) === 'anything' ||
  asks(/\b(?:dollars|pounds|euros|cents|how much)\b/)(topic) ||
  (subjectOf(topic) === 'thing' && !COUNTED.test(topic.join(' ')));
