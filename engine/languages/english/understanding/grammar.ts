import { stemmer } from 'stemmer';
import type { Grammar } from '../../../understanding/accounting.js';
import { wordSet } from '../../../understanding/tokens.js';
import { CARRIERS, GLUE } from './carriers.js';
import { STALLS } from './check-in.js';
import { FUNCTION_WORDS } from './common-words.js';
import { DOUBTS, QUERY } from './doubts.js';
import { CORRECTION, HARMLESS, INVITATIONS, OBJECTIONS } from './objections.js';

/** Forms that a caller echoes a question with, and that the stemmer keeps apart. */
const IRREGULAR = new Map(
  `bought:buy paid:pay sent:send left:leave began:begin saw:see took:take came:come went:go made:make lost:lose
   found:find broke:break fell:fall spent:spend flew:fly sold:sell children:child kids:child percentage:percent
   birthday:birth born:birth dob:birth birthdate:birth reservation:booking`
    .split(/\s+/)
    .map((pair) => pair.split(':'))
    .map(([form = '', base = '']) => [form, base]),
);

const TURNS = wordSet(`
  not no cannot never nor except before after until since more less over under other another else different last next
  what which when where who why how many much maybe`);

/** Words that any question for a value may use. */
const ASKING = wordSet('day date time suit suits work works best');

const stem = (word: string): string => stemmer(IRREGULAR.get(word) ?? word);
const isPast = (word: string): boolean => /[^e]ed$|^(?:paid|sent|left|bought|made|took|went|came)$/.test(word);

/** "I paid twenty" echoes "How much did you pay?", and not "How much will you pay?". */
function echoesOf(topic: string[]): (word: string) => boolean {
  const stems = new Set(
    topic.filter((word) => !FUNCTION_WORDS.has(word) && !TURNS.has(word) && !/^\d/.test(word)).map(stem),
  );
  const past = topic.some((word) => /^(?:did|was|were|have|has)$/.test(word) || isPast(word));
  return (word) => stems.has(stem(word)) && (past || !isPast(word));
}

export const grammar: Grammar = {
  harmless: HARMLESS,
  objections: OBJECTIONS,
  invitations: INVITATIONS,
  doubts: DOUBTS,
  query: QUERY,
  carriers: CARRIERS,
  glue: GLUE,
  correction: new RegExp(String.raw`\b(?:${CORRECTION})\b`, 'g'),
  stalls: STALLS,
  labelTail: /^(number|code|name|date|time|is|would|be|:)$/,
  copula: /^(is|be|:)$/,
  labelObject: /^(?:(?:it|them|up|off|in|out|back|on|at|the(?: [a-z]+)?|my [a-z]+)(?: |$))*$/,
  labelLead: /^(?:(?:is for|for|is)(?: the| my| our)?|to|is when (?:i|we)(?: will)?)$/,
  tellsApart: (word) =>
    /^[a-z]/.test(word) &&
    !TURNS.has(word) &&
    !FUNCTION_WORDS.has(word) &&
    (word === 'pick' || !GLUE.has(word)) &&
    !ASKING.has(word),
  refusal: 'not',
  vagueLabel: 'number',
  numberLinks: wordSet('of the and'),
  dictation: wordSet('oh double triple'),
  places: ['1th|former', '2th|latter'].map(
    (place) => new RegExp(`^(?:um |uh |oh )*(?:the )?(?:${place})(?: 1| option)?(?: please| thanks)?$`),
  ),
  lowerBound: /\b(?:(?<!not |no )(?:after|later|beyond)|onwards?|earliest|not? (?:before|earlier|until))\b/,
  echoesOf,
  pastTense:
    /\b(?:(?:was|were)(?! (?:just )?(?:thinking|hoping|wondering|looking|going|planning))|happened|occurred|took place|born)\b/,
  stem,
};
