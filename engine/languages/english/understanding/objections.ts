import type { Objection, Rule } from '../../../understanding/language/findings.js';
import { STALL } from './check-in.js';
import { asks, doesNotAsk } from './subjects.js';
import { anyWord, either, PART_OF_DAY, rule, SERVICE } from './words.js';

// In these patterns V is the value, R another value for the same question, and O a value of another kind.

export const CORRECTION =
  'no|nope|sorry|oops|i mean|i meant|actually|rather|correction|scratch that|make (?:that|it)|start (?:over|again)|on 2th thoughts?';

const PAUSE = '(?: (?:[,.;!?–—-]|um|uh|er|erm|oh))*';
const START = '(?<=^|[,.;!?–—] |\\b(?:and|but|so|um|uh|er|okay|well|yes|yeah|hi|sorry) )';
/** A word that stays within a clause. */
const WITHIN = '(?: (?!(?:but|so|and|because|i|we|how|let|it is) )(?:[a-z\\d]+|O))';
const LEAD = '(?: (?:the|on|at|for|about|around|like|maybe|a))*';
const EITHER = '[VR]';
const NOUN = '(?: (?:[a-z]+|O))?';

const GOOD = anyWord('okay alright fine good possible doable convenient acceptable');
const REFUSING = either(
  'not|cannot|never|neither|nor|unable|without|except|excluding|besides|avoid|skip|forget|cancel|hate|no longer|no way|no good',
  '(?:any|every)(?:thing|time| [a-z]+) but|other than|apart from|aside from|instead of|rather than|used to be',
  '(?:i|we|he|she) (?:am|are|is|will be)(?: [a-z]+)? (?:busy|away|out|off|booked|working|unavailable|tied up)|(?:i|we) (?:have to )?work',
);
const UNFIT = either(
  '(?:does|do|will|would|is|was|are|did|could|might|may|probably|just|really|definitely)(?: [a-z]+)? not|not(?= (?:[,.]|good|possible|really|so|$))|not$',
  '(?:i|we) (?:cannot|(?:do|will|am|are|could) not(?! (?:need|mind|have|know)))|cannot|never works',
  '(?:is|would be|will be|was|are)(?: (?:a bit|a little|really|pretty|way|kind of))? (?:no good|a no|bad|out|off|wrong|incorrect|impossible|difficult|hard|tough|tricky|terrible|busy|full|taken|a problem|too [a-z]+)',
  '(?:i am|we are) (?:busy|away|out|off|booked|working|unavailable)|no good|no longer|bad|out(?=$| [,.])',
);
const REQUESTED = anyWord(`
  do have get book make come go try say change move switch reserve schedule put set take pay send give order bring
  pick drop see use fit squeeze pencil arrange update call`);
const CHANGE = anyWord('change changing move moving switch reschedule update push bump shift increase reduce');
/** "Is Friday free?" proposes Friday, and is read back where any other question gets a reply. */
const AVAILABILITY = either(
  '(?:do )?you (?:have|got)|have you(?: got)?|(?:is|are) there|there is',
  '(?:is |are )?(?:V|it|that)(?: O)?(?: is)?(?: still)? (?:available|free|open)|available',
);

/** Set phrases whose words mislead, and values that the caller refused or took back. */
export const HARMLESS: Rule[] = [
  // "Not Friday, Monday". After "I can't do Friday" a bare "Monday" may be one more day that will not do.
  rule(
    {},
    `(?:but |and )?(?:not|instead of|rather than)${LEAD} R${NOUN}(?:(?: ,)? n?or${LEAD} R)*(?!(?: [a-z]+)?(?: ,)? (?:or|nor|and)${LEAD} ${EITHER})(?<! (?:or|nor|and|not|before|after|until|till|to|by|if))(?: ,)?(?: but)?`,
    `(?:(?:i|we|it) (?:[a-z]+ )?)?${REFUSING}${WITHIN}{0,5} R(?:(?: ,| or| nor| and)+${LEAD} R)*(?!(?: (?:[,.]|or|nor|and|sorry|no|i mean|on|at|the))* ${EITHER}(?! (?:is|would|works|please|then|instead)))${PAUSE}(?: (?:but|so))?`,
    `(?<!V (?:and|or|nor) )R(?: O| ${PART_OF_DAY})? ${UNFIT}(?: (?:work|do|suit|good|possible|for me|for us|make it|it))*${PAUSE}(?: (?:but|so))?`,
  ),
  rule(
    {},
    `if (?:(?:that|it|this) (?:is|would be) |at all )?${GOOD}(?: (?:with|for|by) you)?|if (?:that|it) (?:works|suits)(?: (?:for )?you)?`,
    `if (?:you|we|i) (?:can|could|may|would)(?: (?:do|manage) (?:it|that))?(?=$| [,.?!]| please| thank| V)|if you (?:please|like|do not mind)`,
    'if you (?:have|have got) (?:it|that|1|any|anything|something|room|space)(?: (?:free|open|available))?(?=$| [,.?!]| please| thank)',
    'if (?:you|ya) know what i mean|if i (?:remember|recall)(?: (?:right|rightly|correctly))?|if i am not mistaken',
    'why not|why do not (?:we|you|i)|(?:i )?do not mind|no problem|no worries|(?:i )?cannot wait',
    `(?:how|what) about|how (?:is|does|would)(?=${LEAD} V)|what do you (?:say to|think (?:of|about))`,
    `(?:i (?:was|am) )?wondering (?:if|whether)(?= (?:i|we|you) (?:can|could))|(?:is there )?any chance(?: of)?|do you think(?= (?:i|we|you) (?:can|could))`,
    `(?:is|would) (?:it|that)(?: be)? ${GOOD}(?: (?:with|for) you| if)?|(?:does|would|will) that (?:work|suit|do)(?: (?:for )?you)?`,
    `(?:is|would|will|does|could)(?=${LEAD} V(?: (?:at|on|for|in the|O|${PART_OF_DAY}))* (?:be )?(?:${GOOD}|work|suit|do))`,
    `(?:can|could|may|shall|would|will) (?:i|we|you)(?: (?:please|maybe|possibly|just|perhaps|be able to))*(?= ${REQUESTED} )|(?:can|could) it be`,
  ),
  rule({}, `R(?: [^ V]+){0,4}?(?:${PAUSE} (?:${CORRECTION}|wait))+(?! than)(?=.* V)`),
  rule(
    {},
    `${CHANGE}(?: (?:it|that|this|my|our|the|${SERVICE}|date|day|time|number|amount|R|O|from|on|at|for|of))* (?:to|for)(?: be)?(?=(?: (?:just|only|on|at|for|the|a|O))* V)`,
  ),
  rule({}, `O(?:${PAUSE} (?:${CORRECTION}|wait))+${PAUSE}(?=${LEAD} O)`),
  // The two ends of a stay, each in a slot of its own.
  rule({ types: ['date', 'time'] }, `from(?=${LEAD} [VO] (?:to|until|till|through)${LEAD} [VO])`),
  rule({ types: ['date'] }, `(?<=O )(?:until|till|through)(?=${LEAD} V)|(?<=V )(?:until|till|through)(?=${LEAD} O)`),
  // A stall that ends in the answer: "hold on, it's Friday". "Let me check Friday" does not.
  rule(
    {},
    `${STALL}(?: (?:it|that|here|my [a-z]+|the [a-z]+))?(?= (?:[,.;!?–—-]|it is|okay|yes|yeah|um|uh|${STALL})(?: .*)? V)`,
    `(?:hold on|hang on|wait|let (?:me|us) (?:see|think)|i am thinking)(?= (?:the )?V)`,
  ),
];

const SCALAR: Rule['types'] = ['date', 'time', 'number', 'money'];
const AMOUNT: Rule['types'] = ['number', 'money'];

export const OBJECTIONS: (Rule & { objection: Objection })[] = [
  rule({ objection: 'stall' }, STALL),
  rule(
    { objection: 'bound', types: SCALAR },
    `(?:before|after|until|till|til|beyond|(?<!(?:come|stop|drop|swing) )by|within|up to|at least|at most|(?:more|less|fewer|later|earlier|sooner|greater|higher|lower) than|prior to|as (?:early|late|many|much|few|little) as)(?<!${EITHER}${NOUN} (?:until|till|til))${LEAD} V(?! (?:to|until|till) R)`,
    `V${NOUN}(?: ,)? (?:(?:or|and) (?:later|earlier|sooner|after|before|more|less|fewer|over|under|above|below|up|beyond)|onwards?|at (?:the )?(?:very )?(?:latest|earliest|most|least)|max|maximum|minimum|tops)`,
    '(?:earliest|latest|max|maximum|minimum)(?: [a-z]+){0,4} V',
  ),
  rule(
    { objection: 'bound', types: AMOUNT },
    `(?:over|under|above|below)${LEAD} V`,
    'V (?:plus|\\+)(?=$| [,.]| people)',
  ),
  // A change to a number that went unsaid.
  rule(
    {
      objection: 'bound',
      types: AMOUNT,
      when: doesNotAsk(/\b(?:more|less|fewer|extra|additional|add|other|extend|increase|reduce|off)\b/),
    },
    `V (?:more|less|fewer|extra|additional)(?! than)|(?:an extra|an additional|another) V`,
  ),
  rule({ objection: 'bound', types: ['time'] }, 'past V'),
  rule(
    { objection: 'bound', types: ['digits', 'phone', 'code', 'email', 'name'] },
    '(?:ends?|ending|starts?|starting|begins?|beginning) (?:in|with)(?: an?)? V',
    '(?:last|1th) (?:R|O|\\d+|few|part|bit|digits?)(?: (?:digits|numbers|letters|are|is))* V|V (?:and then )?something',
  ),
  rule(
    { objection: 'negation' },
    `(?:${REFUSING}(?! sure)|not think (?:i|we))${WITHIN}{0,7}(?: R(?: ,)?(?: [a-z]+){0,2})* V`,
    `V(?: O| ${PART_OF_DAY}| (?:,|or|and|R))*(?<! ,) ${UNFIT}`,
  ),
  rule(
    { objection: 'range', types: SCALAR },
    `V${NOUN} (?:to|through|thru|until|till|til|[–-])${LEAD} R|R${NOUN} (?:to|through|thru|until|till|til|[–-])${LEAD} V`,
    `between${LEAD} ${EITHER}${NOUN} and${LEAD} ${EITHER}`,
  ),
  rule(
    { objection: 'choice' },
    `${EITHER}(?: [^ ]+){0,3} or(?: (?:else|possibly|perhaps|it is|it could be))?${LEAD} ${EITHER}`,
  ),
  rule(
    { objection: 'condition' },
    `if(?! ${AVAILABILITY})|unless|(?:as|so) long as|provided|providing|assuming|depending|depends|in case|only when|on condition|(?<!i )suppose|supposing`,
  ),
  rule(
    { objection: 'question' },
    `${START}(?:what|why|when|where|who|which|how(?! many times))(?: [^ ,.;!?]+)* V`,
    `${START}(?!${AVAILABILITY})(?:(?:is|are|was|were|does|did|will|would|should|can|could) (?:i|we|you|it|that|this|they|he|she|the|my|your)|do (?:i|we|you|they))(?: [^ ,.;!?]+)* V`,
    `${START}(?!${AVAILABILITY})(?:is|was|does)${LEAD} V [a-z]+`,
  ),
];

/** Questions to which a refusal or a bound is a fair answer: "Which day can't you make?", "By when?". */
export const INVITATIONS: Partial<Record<Objection, RegExp>> = {
  negation: /\b(?:not|cannot|avoid|skip|cancel|away|busy|off|unavailable|you work)\b/,
  bound:
    /\b(?:(?:last|first) (?!name)|ends?\b|ending|latest|earliest|most\b|least|by\b|until|before|after|max|minimum|budget|limit|deadline)/,
};

// In these patterns V is the value, and O a value of another kind.

export const QUERY = /^(?:(?:um|uh|er|erm|hmm|oh|sorry|so|on|at|for|the|O|,) )*V(?: (?:on|at|for|O))* \?+$/;

const IS = '(?:is|was|will be)';

/** Harmless words in an order that is not: "a Friday", "my Friday visit", "room four", "four and four". */
export const DOUBTS: Rule[] = [
  rule({}, '(?<!(?:can|could|would|will) )you (?:have|got|said|want|need)|^(?:so |and )?(?:is|are|was) V|V and V'),
  rule(
    { types: ['date', 'time'] },
    `(?:my|our) V|an? V(?! ${SERVICE})|V on(?=$| [,.])|(?:am|are) in(?: on| at)? V`,
    // A farewell.
    'that (?:is|will be|would be) (?:all|it|everything) (?:for|on|at) V|(?:that will do|^(?:all )?good) for V',
    '(?:bye|goodbye|^see you|have an? [a-z]+ (?:day|O))(?: for| on| at| then)? V',
  ),
  // "My appointment is at ten" tells of one that stands, which answers only a question about that one.
  rule(
    {
      types: ['date', 'time'],
      when: doesNotAsk(
        new RegExp(
          `\\b(?:is|was|are|were) (?:your|the|that|this)(?: [a-z]+)? ${SERVICE}|\\bof (?:your|the) ${SERVICE}`,
        ),
      ),
    },
    `(?:my|our) ${SERVICE}(?: day| date| time)? ${IS}(?: booked)?(?: (?:on|at|for|the|O))* V`,
    `the ${SERVICE} (?:is|was)(?: (?:on|at|the|O))* V`,
  ),
  rule({ types: ['number'] }, '(?<!to )(?:table|room|seat|order|ticket|slot|day|night|week) V|V to'),
  // A time, or the name of something.
  rule(
    {
      types: ['number', 'money'],
      when: doesNotAsk(/\b(?:in how|how soon|at (?:what|which)|wh(?:at|ich)(?: [a-z]+){0,4} (?:number|on|in|at))\b/),
    },
    `(?<!(?:looking|put|it|us|are) )(?:at|in|on) V|${SERVICE} number(?: ${IS})? V`,
  ),
  rule(
    { types: ['number'], when: doesNotAsk(/\b(?:number(?! of)|which|what)\b/) },
    `(?:my|our) (?:account|order|room|table|seat) ${IS} V`,
  ),
  rule({ types: ['money'] }, `an? V(?! payment| deposit| donation)|number(?: ${IS})? V|account(?: ${IS})? V`),
  // The money would go the other way.
  rule(
    { types: ['money'], when: asks(/\b(?:pay|payment|deposit|donate|donation|give)\b/) },
    '(?:need|needed|get|give (?:me|us)|send (?:me|us)|pay (?:me|us)|i have|we have|have got) V',
  ),
  rule(
    { types: ['phone'] },
    `(?!callback|a call)${SERVICE} (?:number|code|O(?= (?:is )?V))|(?:my|our) account ${IS} V`,
  ),
];
