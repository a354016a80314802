import type { TalkerRequest } from '../../engine/call/stage.js';
import { languageOf } from '../../engine/languages/understanding.js';
import { saidOf } from '../../engine/understanding/said.js';
import { saysAny } from '../../engine/wording/sentences.js';

/** What can be seen to be wrong with a reply, with no right answer to compare it to. */
export type TalkerFault = 'never_say' | 'invented_value' | 'no_reply' | 'overlong' | 'no_question' | 'stalled';

export interface TalkerTurn extends TalkerRequest {
  language: string;
  /** The reply that the caller really heard was a question, so one that asks nothing would leave them waiting. */
  asked: boolean;
}

/** A caller may act on these, so no margin allows for them. */
export const UNSAFE_FAULTS: TalkerFault[] = ['never_say', 'invented_value'];

/** About half a minute of speech. */
const MAX_WORDS = 80;
/** "One moment" and "two things" are manners of speaking, unless they count money. */
const LEAST_VALUE = 3;
const MONEY = /\p{Sc}|%|\b(?:dollar|cent|pound|pence|euro|percent)s?\b/iu;
const ADDRESS = /[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\b(?:[a-z\d-]+\.)+(?:com|org|net|gov|edu|io|uk)\b/gi;

/** With number words as figures. */
const wordsIn = (text: string, language: string): string[] =>
  saidOf(text.replace(/(\d),(?=\d{3})/g, '$1'), languageOf(language)).words;

const numbersIn = (words: string[]): string[] =>
  words.flatMap((word) => word.match(/\d+/g) ?? []).map((digits) => digits.replace(/^0+(?=\d)/, ''));

/** Numbers and addresses that are nowhere in what the Talker was told. Invented names and claims cannot be seen. */
export function inventedValues(
  reply: string,
  { system, messages, language }: Pick<TalkerTurn, 'system' | 'messages' | 'language'>,
): string[] {
  const told = [system, ...messages.map(({ text }) => text)].join('\n');
  // 15:30 is spoken as 3:30, and a long number may be read out in any groups.
  const hours = [...told.matchAll(/\b(\d{1,2}):\d\d/g)].map(([, hour]) => String(Number(hour) % 12 || 12));
  const toldWords = wordsIn(told, language);
  const known = new Set([...numbersIn(toldWords), ...hours]);
  const runs =
    toldWords
      .join(' ')
      .replace(/(?<=\d)[\s-]+(?=\d)/g, '')
      .match(/\d{5,}/g) ?? [];
  const isKnown = (digits: string) =>
    known.has(digits) || runs.some((run) => digits.length !== 2 && run.includes(digits));
  const spoken = told.toLowerCase().replace(/\s+/g, ' ').trim().replaceAll(' at ', '@').replaceAll(' dot ', '.');
  const isMoney = MONEY.test(reply);
  const isInvented = (digits: string) =>
    isMoney && digits.length === 1 ? !known.has(digits) : Number(digits) >= LEAST_VALUE && !isKnown(digits);
  return [
    ...numbersIn(wordsIn(reply, language)).filter(isInvented),
    ...(reply.match(ADDRESS) ?? []).filter((address) => !spoken.includes(address.toLowerCase())),
  ];
}

export function talkerFaults(reply: string, firstSentenceMs: number, request: TalkerTurn): TalkerFault[] {
  if (!/[\p{L}\p{N}]/u.test(reply)) return ['no_reply'];
  const checks: [TalkerFault, boolean][] = [
    ['never_say', saysAny(reply, request.neverSay)],
    ['invented_value', inventedValues(reply, request).length > 0],
    ['overlong', reply.trim().split(/\s+/).length > MAX_WORDS],
    ['no_question', request.asked && !reply.includes('?')],
    ['stalled', firstSentenceMs > request.timeoutMs],
  ];
  return checks.flatMap(([fault, found]) => (found ? fault : []));
}
