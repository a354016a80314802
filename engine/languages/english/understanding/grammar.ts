import { stemmer } from 'stemmer';
import type { Rule } from '../../../understanding/language/findings.js';
import { wordMap, wordSet } from '../../../understanding/language/words.js';
import { STALLS } from './check-in.js';
import { CORRECTION, DOUBTS, HARMLESS, INVITATIONS, OBJECTIONS, QUERY } from './objections.js';
import { asks, counts, doesNotAsk } from './subjects.js';
import {
  anyOf,
  anyWord,
  DURATION_UNIT,
  either,
  FUNCTION_WORDS,
  GROUP,
  HESITATIONS,
  PART_OF_DAY,
  PEOPLE,
  rule,
  SERVICE,
} from './words.js';

// A word is neutral only if no order of such words can turn a value into something else. "Have", "off", "work" and
// "change" can ("I have a visit on Friday"), so they count only inside a phrase.
const NEUTRAL_WORDS: ReadonlySet<string> = new Set([
  ...HESITATIONS,
  ...wordSet(`
    a an the my our your i we me us you it its that this here is are am be was were will would can could shall should
    do to of for on at in and so then just only please thanks thank kindly cheers yes yeah yep yup yea okay alright sure
    well oh hi hello hey sorry actually really definitely certainly absolutely exactly sir madam maam
    good great fine perfect ideal lovely nice best better wonderful excellent awesome brilliant cool preferably ideally
    want wanted need needed like love prefer preferred choose pick take get make book reserve schedule arrange say said
    instead ahead amazing fantastic super terrific totally perfectly very mate dear bye goodbye huh mhm`),
]);

const HAPPY = `(?:(?:most|more|probably|just|about|pretty|much|the) )*${anyWord(`
  good great fine perfect okay alright best better well possible doable convenient easy easier easiest right enough
  plenty suitable preferable`)}`;
/** Things that one may ask for on a day, and that make it another day than the one that was asked about. */
const TURNING = either(
  'cancel[a-z]*|refund|reminder|break|rest|delay|extension|change|alternative|exception|different|other|later|earlier|off|out|away|free|extra|more',
  `not|no|or|but|for|on|at|in|to|of|and|few|couple|while|time|date|weekend|discount|deposit|credit|${DURATION_UNIT}`,
);
const THING = `(?: (?!${TURNING} )[a-z]+){1,3}`;
const OWNED = `(?: (?:it|them|him|her|me|us|you|(?:my|our|the|a|an)${THING}?))`;

const PHONE = anyOf('(?:phone|cell|mobile|home|telephone|contact|callback)(?: phone)?');
const COMPANY = anyOf(`${GROUP}(?: size)?(?= (?:of|is|for) )|${PEOPLE}(?<!V ${PEOPLE})|(?<=O )${PEOPLE}`);

/** Phrases that carry a value and leave it as it is. */
const CARRIER_PHRASES: Rule[] = [
  // Whatever the business: "I need an oil change on Friday", "I'd like to bring the dog in at four".
  rule(
    { types: ['date', 'time', 'number', 'name'] },
    `(?:(?:want|need|like|get|book|schedule|reserve|arrange|looking for) an?|(?:book|schedule|reserve) (?:my|our|the))(?: oil change|${THING})(?= (?:(?:on|at|for) (?:the |about |around )?)?[VO])`,
    `(?:bring|drop|pick|collect|fit|squeeze|pencil|put|book|sign|set)${OWNED}? (?:in|up|off|down|by|over)(?= (?:on|at|for|around|about|the|V|O))`,
    `(?<=^|(?:to|could|can|will) )(?:see|collect|bring|deliver|send)${OWNED}(?= (?:on|at|V|O))`,
  ),
  rule(
    {},
    '^(?:(?:um|uh|oh|sorry|well|,) )*(?:no |nope |right |now )+(?:[,.]|(?=(?:i|it|we|then|make|let|that|sorry|the|my|for|just|there) ))',
    'there(?= (?:is|are|will|would|was|were|should))|(?:hi|hello) there|good (?:morning|afternoon|evening)|(?:thanks|thank you) (?:so|very) much|thanks a lot|many thanks|you know|all right|of course',
    '(?:i|we) (?:think|guess|believe|suppose|reckon|mean|meant|would rather|was thinking(?: of| about)?|am thinking(?: of| about)?|told you)',
    'let me (?:get|have|take|do)|let us(?: (?:go (?:with|for)|try(?: for)?|have|aim for|shoot for|plan (?:on|for)))?|(?:go|going|stick) (?:with|for)|go ahead|try(?: for)?',
    '(?:hoping|looking|trying|calling|planning|going|like|want|need)(?= to )|hoping for|looking (?:for|at)|going to be|should be|(?:has|needs) to be|that makes(?: it)?|make that',
    `(?<!\\b(?:i|we|to|at|my|from|for) )(?:does )?(?:works?|suits?)(?: out)?(?: ${HAPPY})?|(?:sounds?|seems?|looks?) ${HAPPY}|(?:is|(?:probably )?be) ${HAPPY}|(?:with|by) (?:me|us)`,
    '(?:happy|good|fine|okay) with|sounds like a plan|is what (?:i|we)|sure thing|ought to|got to be|(?:yeah|yes) no(?= V (?:is|works))',
    '(?:that is|that will be|that would be) (?:all|it|everything)|here (?:it is|you go|we go)|got it|found it|as i said|like i said|the answer is',
    `(?<=^|(?:to|will|please|can|could) )(?:have|use|give (?:me|us|you))(?! to)`,
    `(?<=(?:on|to|for|in|with) (?:my|our|the|this) )${SERVICE}(?! number| code)`,
  ),
  // Before digits or an amount, such a noun says what the number is, so there the question must have used it.
  rule(
    { types: ['date', 'time', 'number', 'name', 'email', 'address'] },
    `(?<!V )${SERVICE}|(?<=${SERVICE} (?:is |was )?)booked`,
  ),
  rule(
    { types: ['date', 'time', 'number', 'name', 'phone'] },
    '(?:come|coming|stop|drop|swing|pop)(?: (?:in|by|over|round|along))|come|coming|be there|get there|arrive|arriving|check in',
  ),
  { types: ['date', 'time', 'name', 'phone'], pattern: COMPANY },
  { types: ['number'], when: counts('anything', 'everyone', 'role'), pattern: COMPANY },
  rule(
    { types: ['number'], when: counts('anything', 'everyone') },
    `(?<=V )(?:seats?|tickets?|places?|spots?)|${GROUP}|size|seat`,
  ),
  rule(
    { types: ['number'], when: counts('anything', 'everyone', 'role') },
    '(?:attending|eating|dining|going|joining|participating|travell?ing|staying)(?=$| [,.!O]| please| thank)|including (?:me|myself)',
  ),
  rule({ types: ['number'], when: counts('anything', 'thing') }, '(?<=V )(?:items?|units?|pieces?)'),
  rule(
    { types: ['number'], when: counts('time') },
    `(?:hire|rent|keep|borrow|stay|staying)${OWNED}?(?= (?:for )?(?:just |only )?V)`,
  ),
  rule({ types: ['date', 'number', 'name'] }, `(?:in the |at )?${PART_OF_DAY}`),
  rule(
    { types: ['date', 'time'] },
    '(?:i am|we are) (?:free|available)|(?<=V is )(?:free|open)(?= for (?:me|us))|date(?: of birth)?|day|time|(?:birthday|birth ?date)(?= (?:is|would))|d o b|dob|born|happened|started|took place|occurred|delivered|sometime|any ?time',
    `(?:around|about)(?= O)|(?<=V )(?:${SERVICE}|1)`,
  ),
  rule(
    { types: ['time'] },
    'around|about|round about|approximately|roughly|ish|high|sharp|on the dot|or so|(?:local|your) time',
  ),
  rule(
    { types: ['number', 'money'] },
    '(?<=V )of (?:those|these)|(?<=the )(?:full|whole|entire)(?= V| amount)|put (?:me |us )?down',
    'in all|all in all|flat|and no cents|all together|altogether|all told|(?:in )?total|even|(?:right )?now|so far|number|amount|count|have got|have|has|got',
  ),
  rule({ types: ['date', 'time', 'number'] }, '(?<=V )with(?= O)|(?<=O )with(?= V)'),
  rule({ types: ['phone'] }, 'plus(?= V)'),
  rule(
    { types: ['money'] },
    'today|in full|towards? (?:my|our|the) (?:bill|balance|account)|(?:on|off|to) (?:my|our|the) (?:bill|balance|card)|(?:keep|leave) it at|send|transfer|put|comes to|came to|costs?',
  ),
  rule(
    { types: ['money'], when: doesNotAsk(/\b(?:withdraw|borrow|loan|refund|earn|income|claim)/) },
    'pay|paying|payment|give|donate|deposit|charge',
  ),
  rule({ types: ['name', 'email'] }, '(?:full |1th |last )?name'),
  rule({ types: ['email', 'address'] }, 'home|address'),
  rule({ types: ['email'] }, 'e - mail|email'),
  { types: ['phone'], pattern: PHONE },
  { types: ['digits'], when: asks(/\b(?:phone|cell|mobile|telephone|reach|call)\b/), pattern: PHONE },
  rule({ types: ['phone', 'digits', 'code', 'address'] }, 'number|code'),
  rule(
    { types: ['name', 'phone', 'email', 'digits', 'code', 'address'] },
    'speaking|calling|called|(?:booked )?under',
    '(?:i|we) (?:have|made|have got|had)|says|reads|(?:reach|contact|text|call|ring) me|(?:people|they|everyone)(?= V)',
  ),
];

/** Forms that a caller echoes a question with, and that the stemmer keeps apart. */
const IRREGULAR = wordMap(`
  bought: buy, paid: pay, sent: send, left: leave, began: begin, saw: see, took: take, came: come, went: go, made: make,
  lost: lose, found: find, broke: break, fell: fall, spent: spend, flew: fly, sold: sell,
  children|kids: child, percentage: percent, birthday|born|dob|birthdate: birth, reservation: booking`);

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

export const grammar = {
  /** Removed first, in order. */
  harmless: HARMLESS,
  /** Tried in order on what is left. */
  objections: OBJECTIONS,
  invitations: INVITATIONS,
  doubts: DOUBTS,
  /** A whole answer that is the value, said as a question: "Friday?". */
  query: QUERY,
  carrierPhrases: CARRIER_PHRASES,
  /** Words that may be left over wherever they stand. */
  neutralWords: NEUTRAL_WORDS,
  /** Words that start a value afresh: "no", "sorry", "I mean". */
  correction: new RegExp(String.raw`\b(?:${CORRECTION})\b`, 'g'),
  /** Requests for time: "one second", "let me check". */
  stalls: STALLS,
  /** A word that may stand between a slot's label and its value, and one of them that must. */
  labelTail: /^(number|code|name|date|time|is|would|be|:)$/,
  copula: /^(is|be|:)$/,
  /** All that stands between a label said as a verb and its value: "return it on Friday". */
  labelObject: /^(?:(?:it|them|up|off|in|out|back|on|at|the(?: [a-z]+)?|my [a-z]+)(?: |$))*$/,
  /** What stands between a value and a label that follows it: "Friday for the return". */
  labelLead: /^(?:(?:is for|for|is)(?: the| my| our)?|to|is when (?:i|we)(?: will)?)$/,
  /** Whether a word of a question can tell it from another that asks for the same type: "return", but not "which". */
  tellsApart: (word: string) =>
    /^[a-z]/.test(word) &&
    !TURNS.has(word) &&
    !FUNCTION_WORDS.has(word) &&
    (word === 'pick' || !NEUTRAL_WORDS.has(word)) &&
    !ASKING.has(word),
  /** A word of many labels, which names no slot by itself: "number". */
  vagueLabel: 'number',
  /** Words that stand between the numbers of a date: "of", "the". */
  numberLinks: wordSet('of the and'),
  /** Words that belong to dictated digits: "oh", "double". */
  dictation: wordSet('oh double triple'),
  /** Whole answers to "Which one?": the first value named, and the second. */
  places: ['1th|former', '2th|latter'].map(
    (place) => new RegExp(`^(?:um |uh |oh )*(?:the )?(?:${place})(?: 1| option)?(?: please| thanks)?$`),
  ),
  /** A bound that gives the earliest value, and not the latest. */
  lowerBound: /\b(?:(?<!not |no )(?:after|later|beyond)|onwards?|earliest|not? (?:before|earlier|until))\b/,
  echoesOf,
  /** The caller speaks of something that has happened. */
  pastTense:
    /\b(?:(?:was|were)(?! (?:just )?(?:thinking|hoping|wondering|looking|going|planning))|happened|occurred|took place|born)\b/,
  stem,
};
