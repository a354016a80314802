import type { TextWords } from '../../../understanding/language/dictation.js';
import { wordSet } from '../../../understanding/tokens.js';
import { anyWord, either } from './patterns.js';

const MANNERS = either(
  'um|uh|er|oh|okay|yes|yeah|no|hi|hello|hey|well|so|wait|actually|just|please|thanks|thank you|now|right now|instead',
  '(?:i am )?sorry|excuse me',
);
const wholly = (...phrases: string[]): RegExp =>
  new RegExp(`^(?:${MANNERS} ){0,4}(?:${either(...phrases)}(?: ${MANNERS}){0,3}(?: |$)){1,3}$`);

const IT =
  '(?:that|it|this|you|yourself|(?:the|your|that) (?:last )?(?:question|part|bit)|what you (?:just )?(?:said|mean|meant|want|are (?:asking|saying)))';
const AGAIN = '(?:again|1 more time|once more|(?:more )?slowly|slower|louder)';
const WOULD_YOU = '(?:(?:can|could|would|will) you (?:please |just )?|(?:would|do) you mind |i need you to )?';
const PERSON = `(?:(?:an?|the|your) )?(?:(?:real|live|actual) )?${either(
  anyWord('person human someone somebody anyone anybody agent operator representative rep receptionist'),
  'human being|customer service|member of staff',
)}(?: real| live| there)?`;

export const text: TextWords = {
  puzzled: wholly(
    `${WOULD_YOU}(?:(?:repeat(?:ing)?|rephrase)(?: ${IT})?(?: for me)?(?: ${AGAIN})?|(?:say(?:ing)?|ask(?: me)?)(?: ${IT})? ${AGAIN}|speak (?:up|${AGAIN})|slow down|explain ${IT})`,
    `(?:can|could|may) i (?:hear|have) ${IT} ${AGAIN}|come again|${AGAIN}`,
    `(?:i )?(?:(?:do|did|could) not|cannot) (?:quite |really )?(?:understand|hear(?= ${IT})|catch|follow|get(?= ${IT}))(?: ${IT})?`,
    `i (?:did|could) not hear|i missed ${IT}|i am not following|(?:i do not know|(?:i am )?not sure) what you (?:mean|said|want|are asking)|you (?:cut out|broke up|are breaking up)`,
    `what(?: (?:was|is) ${IT}| did you (?:just )?(?:say|ask)(?: me)?| do you mean(?: by that)?| does that mean| are you asking(?: me)?| (?:should|do) i say)?(?: again)?`,
    '(?:i beg your )?pardon(?: me)?|huh|say what|sorry|excuse me',
  ),
  askingAgain: 'Let me ask again.',
  requestWords:
    wordSet(`um uh er oh okay yes yeah no hi hello hey well so actually just please thanks thank you now right
    sorry instead really rather i we me us would like want need prefer can could may will let get give put take go
    connect transfer through over back speak talk to with a an the real live actual that`),
  forPerson: wholly(
    `(?:(?:i|we) (?:just |really )?(?:want|need|would like|would rather|would prefer|have)(?: to)? |(?:can|could|may) (?:i|we) (?:please |just )?|let me )?(?:(?:speak|talk) (?:to|with) |get |have )?${PERSON}`,
    `${WOULD_YOU}(?:(?:get|give) me|(?:put me through|transfer me|connect me) (?:to|with)) ${PERSON}`,
    `is there ${PERSON} i (?:can|could) (?:speak|talk) (?:to|with)`,
  ),
  people: ['operator', 'agent', 'representative', 'person', 'human', 'speak to someone', 'receptionist'],
};
