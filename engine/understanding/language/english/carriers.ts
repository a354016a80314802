import type { Rule } from '../../accounting.js';
import { wordSet } from '../../tokens.js';
import { HESITATIONS } from './common-words.js';
import { DURATION_UNIT, GROUP, PART_OF_DAY, PEOPLE, SERVICE } from './nouns.js';
import { anyOf, anyWord, either } from './patterns.js';

// A word is glue only if no order of glue words can turn a value into something else. "Have", "off", "work" and
// "change" can ("I have a visit on Friday"), so they count only inside a phrase.
export const GLUE: ReadonlySet<string> = new Set([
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

/** Phrases that carry a value and leave it as it is. */
export const CARRIERS: Rule[] = [
  // Whatever the business: "I need an oil change on Friday", "I'd like to bring the dog in at four".
  {
    types: ['date', 'time', 'number', 'name'],
    pattern: anyOf(
      `(?:(?:want|need|like|get|book|schedule|reserve|arrange|looking for) an?|(?:book|schedule|reserve) (?:my|our|the))(?: oil change|${THING})(?= (?:(?:on|at|for) (?:the |about |around )?)?[VO])`,
      `(?:bring|drop|pick|collect|fit|squeeze|pencil|put|book|sign|set)${OWNED}? (?:in|up|off|down|by|over)(?= (?:on|at|for|around|about|the|V|O))`,
      `(?<=^|(?:to|could|can|will) )(?:see|collect|bring|deliver|send)${OWNED}(?= (?:on|at|V|O))`,
    ),
  },
  {
    pattern: anyOf(
      '^(?:(?:um|uh|oh|sorry|well|,) )*(?:no |nope |right |now )+(?:[,.]|(?=(?:i|it|we|then|make|let|that|sorry|the|my|for|just|there) ))',
      'there(?= (?:is|are|will|would|was|were|should))|(?:hi|hello) there|good (?:morning|afternoon|evening)|(?:thanks|thank you) (?:so|very) much|thanks a lot|many thanks|you know|all right|of course',
      '(?:i|we) (?:think|guess|believe|suppose|reckon|mean|meant|would rather|was thinking(?: of| about)?|am thinking(?: of| about)?|told you)',
      'let me (?:get|have|take|do)|let us(?: (?:go (?:with|for)|try(?: for)?|have|aim for|shoot for|plan (?:on|for)))?|(?:go|going|stick) (?:with|for)|go ahead|try(?: for)?',
      '(?:hoping|looking|trying|calling|planning|going|like|want|need)(?= to )|hoping for|looking (?:for|at)|going to be|should be|(?:has|needs) to be|that makes(?: it)?|make that',
      `(?<!\\b(?:i|we|to|at|my|from|for) )(?:does )?(?:works?|suits?)(?: out)?(?: ${HAPPY})?|(?:sounds?|seems?|looks?) ${HAPPY}|(?:is|(?:probably )?be) ${HAPPY}|(?:with|by) (?:me|us)`,
      '(?:happy|good|fine|okay) with|sounds like a plan|is what (?:i|we)|sure thing|ought to|got to be|(?:yeah|yes) no(?= V (?:is|works))',
      '(?:that is|that will be|that would be) (?:all|it|everything)|here (?:it is|you go|we go)|got it|found it|as i said|like i said|the answer is',
      `(?<=^|(?:to|will|please|can|could) )(?:have|use|give (?:me|us|you))(?! to)|(?<!V )${SERVICE}|(?<=${SERVICE} (?:is |was )?)booked`,
    ),
  },
  {
    types: ['date', 'time', 'number', 'name', 'phone'],
    pattern: anyOf(
      '(?:come|coming|stop|drop|swing|pop)(?: (?:in|by|over|round|along))|come|coming|be there|get there|arrive|arriving|check in',
      `${GROUP}(?: size)?(?= (?:of|is|for) )|${PEOPLE}(?<!V ${PEOPLE})|(?<=O )${PEOPLE}`,
    ),
  },
  {
    types: ['date', 'number', 'money', 'name', 'phone', 'digits', 'code', 'email', 'address'],
    pattern: anyOf(`(?:in the |at )?${PART_OF_DAY}`),
  },
  {
    types: ['date', 'time'],
    pattern: anyOf(
      '(?:i am|we are) (?:free|available)|(?<=V is )(?:free|open)(?= for (?:me|us))|date(?: of birth)?|day|time|(?:birthday|birth ?date)(?= (?:is|would))|d o b|dob|born|happened|started|took place|occurred|delivered|sometime|any ?time',
      `(?:around|about)(?= O)|(?<=V )(?:${SERVICE}|1)`,
    ),
  },
  {
    types: ['time'],
    pattern: anyOf(
      'around|about|round about|approximately|roughly|ish|high|sharp|on the dot|or so|(?:local|your) time',
    ),
  },
  {
    types: ['number', 'money'],
    pattern: anyOf(
      `(?<=V )(?:seats?|tickets?|places?|spots?|items?|units?|pieces?|of (?:those|these))`,
      `${GROUP}|size|in all|all in all|flat|and no cents|all together|altogether|all told|(?:in )?total|even|now|so far|number|amount|count|order|seat|have got|have|has|got`,
      '(?:attending|eating|dining|going|joining|participating|travell?ing|staying)(?=$| [,.!O]| please| thank)|including (?:me|myself)',
    ),
  },
  { types: ['phone'], pattern: anyOf('plus(?= V)') },
  {
    types: ['money'],
    pattern: anyOf('pay|paying|send|give|donate|transfer|deposit|put|charge|comes to|came to|costs?'),
  },
  {
    types: ['name', 'phone', 'email', 'digits', 'code', 'address'],
    pattern: anyOf(
      '(?:full |1th |last )?name|speaking|calling|called|(?:booked )?under|(?:phone|cell|mobile|home|telephone)(?: phone)?|number|code|e - mail|email|address',
      '(?:i|we) (?:have|made|have got|had)|says|reads|(?:reach|contact|text|call|ring) me|(?:people|they|everyone)(?= V)',
    ),
  },
];
