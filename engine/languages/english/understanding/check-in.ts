import { anyOf, anyWord, either } from './words.js';

const A_WHILE =
  '(?:an?|1|2|a few|a couple(?: of)?|half a|1 more|another) (?:quick |little )?(?:moment|minute|min|sec|2th|second|tick|mo|jiffy)s?';
const LOOK = either(
  '(?:double |double - )?check|think|see(?! (?:the|an?|dr|doctor|someone) )|look|have a (?:quick )?(?:look|think)|take a (?:quick )?look|find|count|ask',
  'grab|fetch|pull (?:it|that|up)|dig|work (?:it|that) out|figure|remember|get(?= (?:it|that|my|the [a-z]+|a pen)(?: |$))',
);

/** What a caller reaches for in the middle of a call. "I need to check my order" is what they called about. */
const AT_HAND = `(?:on |at |in |for |with )?(?:my|the|our|a) ${anyWord(`
  calendar diary schedule planner agenda phone email emails notes papers? paperwork letter receipt card wallet purse bag
  glasses pen pencil number code wife husband partner boss`)}`;
const BRIEFLY = 'it|that|this|here|real quick|quickly|first|for you';

/** The caller asks for time. "In a minute" and "a minute past" tell the time instead. */
export const STALL = either(
  `(?:(?:can|could|would|will) you )?(?:please )?(?:hold on|hang on|hold up|hold please|hold the line|bear with me|stand by)(?: (?:for )?(?:just )?${A_WHILE})?`,
  `(?:(?:can|could) you )?(?:just |wait |give me |give us |i need )+${A_WHILE}`,
  `(?<!(?:in|for|and|about|than|of|on) )(?:an?|1) (?:moment|minute|sec|2th|tick|mo)(?! (?:past|to|after|before|ago|from|of|street|ave))`,
  `let me(?: just| go(?: and)?| quickly)* ${LOOK}`,
  `i (?:(?:need|have|got|have got|will have|am going to have) to|had better|will(?! (?:get|see)))(?: just| go(?: and)?| quickly)* ${LOOK}(?=$| [,.;]| (?:${AT_HAND}|${BRIEFLY}|if|whether)(?! (?:on |at |for )?V)(?: |$))`,
  'let us see|i am (?:just |still )?(?:thinking|checking|counting|trying to (?:find|remember|think))(?! (?:in|out|of|about))|i am (?:just |still )?looking(?! (?:for|to|at))',
  '(?<!(?:will|can|could|to|cannot|not|would) )wait(?! (?:until|till|til|for))',
);
/** What a stall is about, which is safe to pass over only when nothing else is said. */
const ERRAND = `(?:${AT_HAND}|${BRIEFLY}|up|out)`;

const CHECK_IN = new RegExp(
  `^(?:${either(
    'hello|hallo|hi|hey|hiya|excuse me|good (?:morning|afternoon|evening)',
    '(?:are )?you (?:still )?there|(?:is )?(?:anyone|anybody|someone|somebody) (?:still )?there|(?:can|do) you hear me|is this (?:thing )?on',
    '(?:i am |i am still |still )(?:here|there|thinking|looking)',
    `${STALL}(?: ${ERRAND}){0,3}`,
    'there|please|sorry|okay|oh|just|while|um|uh|er|hmm',
  )}(?: |$))+$`,
);
/** "Um" alone holds the line, and "um, okay" is an answer. */
const ONLY_MANNERS = /^(?:(?:um|uh|er|hmm) )*(?:(?:there|please|okay|sorry|oh|just|while)(?: |$))+$/;
/** Longer than any check-in, which keeps the pattern's work small. */
const MAX_WORDS = 14;

export const STALLS = anyOf(STALL);

/** "Hello?", "are you there", "one second, let me check": the caller is on the line and has not answered. */
export function isCheckIn(words: string[]): boolean {
  const line = words.join(' ');
  return words.length <= MAX_WORDS && CHECK_IN.test(line) && !ONLY_MANNERS.test(line);
}

const SKIP =
  /^(?:um |uh |no |sorry |please |just )*(?:skip(?: it| that| this| this 1)?|pass|none|nothing(?: else)?|no|nope|not applicable|i would rather not(?: say)?|i do not (?:know|have (?:1|any|it|that)))(?: please| thanks| thank you)?$/;

export const isSkip = (words: string[]): boolean => SKIP.test(words.join(' '));
