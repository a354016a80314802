import type { Rule } from '../../../understanding/accounting.js';
import { SERVICE } from './nouns.js';
import { anyOf } from './patterns.js';
import { asks, doesNotAsk } from './subjects.js';

// In these patterns V is the value, and O a value of another kind.

export const QUERY = /^(?:(?:um|uh|er|erm|hmm|oh|sorry|so|on|at|for|the|O|,) )*V(?: (?:on|at|for|O))* \?+$/;

const IS = '(?:is|was|will be)';

/** Harmless words in an order that is not: "a Friday", "my Friday visit", "room four", "four and four". */
export const DOUBTS: Rule[] = [
  {
    pattern: anyOf(
      '(?<!(?:can|could|would|will) )you (?:have|got|said|want|need)|^(?:so |and )?(?:is|are|was) V|V and V',
    ),
  },
  {
    types: ['date', 'time'],
    pattern: anyOf(
      `(?:my|our) V|an? V(?! ${SERVICE})|V on(?=$| [,.])|(?:am|are) in(?: on| at)? V`,
      // A farewell.
      'that (?:is|will be|would be) (?:all|it|everything) (?:for|on|at) V|(?:that will do|^(?:all )?good) for V',
      '(?:bye|goodbye|^see you|have an? [a-z]+ (?:day|O))(?: for| on| at| then)? V',
    ),
  },
  // "My appointment is at ten" tells of one that stands, which answers only a question about that one.
  {
    types: ['date', 'time'],
    when: doesNotAsk(
      new RegExp(`\\b(?:is|was|are|were) (?:your|the|that|this)(?: [a-z]+)? ${SERVICE}|\\bof (?:your|the) ${SERVICE}`),
    ),
    pattern: anyOf(
      `(?:my|our) ${SERVICE}(?: day| date| time)? ${IS}(?: booked)?(?: (?:on|at|for|the|O))* V`,
      `the ${SERVICE} (?:is|was)(?: (?:on|at|the|O))* V`,
    ),
  },
  { types: ['number'], pattern: anyOf('(?<!to )(?:table|room|seat|order|ticket|slot|day|night|week) V|V to') },
  // A time, or the name of something.
  {
    types: ['number', 'money'],
    when: doesNotAsk(/\b(?:in how|how soon|at (?:what|which)|wh(?:at|ich)(?: [a-z]+){0,4} (?:number|on|in|at))\b/),
    pattern: anyOf(`(?<!(?:looking|put|it|us|are) )(?:at|in|on) V|${SERVICE} number(?: ${IS})? V`),
  },
  {
    types: ['number'],
    when: doesNotAsk(/\b(?:number(?! of)|which|what)\b/),
    pattern: anyOf(`(?:my|our) (?:account|order|room|table|seat) ${IS} V`),
  },
  { types: ['money'], pattern: anyOf(`an? V(?! payment| deposit| donation)|number(?: ${IS})? V|account(?: ${IS})? V`) },
  // The money would go the other way.
  {
    types: ['money'],
    when: asks(/\b(?:pay|payment|deposit|donate|donation|give)\b/),
    pattern: anyOf('(?:need|needed|get|give (?:me|us)|send (?:me|us)|pay (?:me|us)|i have|we have|have got) V'),
  },
  {
    types: ['phone'],
    pattern: anyOf(`(?!callback|a call)${SERVICE} (?:number|code|O(?= (?:is )?V))|(?:my|our) account ${IS} V`),
  },
];
