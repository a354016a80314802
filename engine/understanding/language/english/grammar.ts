import { stemmer } from 'stemmer';
import type { Grammar } from '../../accounting.js';
import { wordSet } from '../../tokens.js';
import { HESITATIONS } from './common-words.js';

const CORRECTION =
  'no|sorry|i mean|i meant|actually|rather|correction|scratch that|make (?:that|it)|start (?:over|again)';

export const grammar: Grammar = {
  harmless: [
    /\bif (?:that is |it is )?(?:possible|okay|alright)\b|\bif (?:you|we|i) (?:can|could)\b|\bif that works\b|\b(?:how|what) about\b|\bwhy not\b/g,
    new RegExp(String.raw`^.*\bR\b[^V]*\b(?:${CORRECTION})\b`, 'g'),
    /\b(?:not|instead of|rather than) R\b/g,
  ],
  objections: [
    ['negation', /\b(?:not|cannot|never|except|anything but)\b[^,.;?!]*\bV\b|\bV(?: \w+){0,2} (?:not|cannot)\b/],
    ['range', /\b[VR] (?:to|through|until|till) [VR]\b|\bbetween [VR] and [VR]\b/],
    ['choice', /\b[VR] (?:, )?or [VR]\b/],
    ['bound', /\b(?:before|after|until|than|at least|at most|up to|ends (?:in|with)) (?:the )?V\b/],
    ['condition', /\b(?:if|unless)\b/],
    ['question', /^(?:are you|do you|what|why|when|where|who|how)\b/],
  ],
  carriers: [
    /\b(?:in the|at|this) (?:morning|afternoon|evening|night)\b|\bR (?:, )?(?=(?:the )?V)/g,
    /\b(?:would (?:like|love|prefer)|let us (?:do|say|go with|try)|works|sounds|thank you|how about|make (?:it|that))\b/g,
  ],
  glue: new Set([
    ...HESITATIONS,
    ...wordSet(`a an the my our i we me us it that this there is are am be will would can could do to of for on at in and
      so just please thanks yes yeah yep no okay sure well oh hi hello sorry actually good great fine want need people
      number name email phone code all from plus calling speaking`),
  ]),
  correction: new RegExp(String.raw`\b(?:${CORRECTION})\b`, 'g'),
  stem: stemmer,
};
