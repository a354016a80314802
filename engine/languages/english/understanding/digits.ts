import type { DigitWords } from '../../../understanding/language/dictation.js';
import { wordSet } from '../../../understanding/tokens.js';

const PLURALS = 'zeros ones twos threes fours fives sixes sevens eights nines'.split(' ');
const KINDS: Record<string, string> = { A: 'letter', 9: 'digit' };

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const digits: DigitWords = {
  repeats: new Map(Object.entries({ double: 2, triple: 3, treble: 3, quadruple: 4, quad: 4 })),
  plurals: new Map([
    ...PLURALS.map((word, digit): [string, string] => [word, String(digit)]),
    ...['zeroes', 'ohs', 'noughts', 'naughts'].map((word): [string, string] => [word, '0']),
  ]),
  times: 'times',
  zeros: wordSet('oh o'),
  soundAlikes: new Map(Object.entries({ 0: 'O', O: '0', 8: 'H', H: '8', A: '8' })),
  misheard: new Map(Object.entries({ before: 'B4', benign: 'B9', canine: 'K9', our: 'R', age: 'H', and: 'N' })),
  separators: wordSet(', . / : – — - dash hyphen slash space and then okay'),
  bridges:
    /\b(?:followed by|(?:the |my )?(?:area|country) code(?: is)?|(?:the )?(?:rest|(?:1th|2th|next|last) (?:part|half|bit))(?: of it)? is|the (?:number|digit|numeral)s?|number|(?:in )?all (?:caps|capitals|upper ?case|lower ?case|1 word)|no (?:spaces|dashes)|let me see|you know|that is (?:it|all)(?= ?[.!]?$))\b/g,
  decoys:
    /\b(?:(?:\d+|a) (?:moment|2th(?! (?:street|st|avenue|ave)\b)|second|sec|minute|more|question|thing|people)s?|(?:a )?\d+ (?:- )?(?:digit|character|letter)s?(?! [a-z]\b)|(?:the|that|this|which|have|got|new|old|other|last|no) 1(?! (?:[,-] )?(?:\d|oh?\b|double|triple|[b-hj-z]\b))|(?:would|should|will|must|might|could|may|to) be|(?:thank|can|could|do|did|are|will|would|for) you|(?:me|us|i) see|(?:you|we|they|digits|letters) are|(?:my|the|our)(?: [a-z]+)? [a-z]{2,4}(?= (?:is|number|code)\b)|i (?:am|have|think|believe|guess|mean|meant|said|do|did|would|will|cannot|can|got|need|want|was))\b/g,
  plus: wordSet('+ plus'),
  position:
    /\b(?:(?<end>ends (?:in|with))|(?:starts|begins) with|(?<area>area code (?:is|should be))|(?:(?<last>last|final)|(?<place>\d+)th) (?:\d )?(?:(?:digit|letter|number|character)s? )?(?:is|are|was|were|should be))\b/g,
  not: 'not',
  and: 'and',
  wrongLength(heard, least, most, of) {
    const needed = least === most ? least : heard < least ? `at least ${least}` : `at most ${most}`;
    return `That was ${counted(heard, of === 'code' ? 'character' : 'digit')}, and I need ${needed}.`;
  },
  wrongForm(pattern) {
    const stretches = (pattern.match(/A+|9+|X+/g) ?? []).map(({ 0: kind = '', length }) =>
      kind === 'X'
        ? `${length} ${length === 1 ? 'letter or digit' : 'letters or digits'}`
        : counted(length, KINDS[kind] ?? ''),
    );
    return `I need ${stretches.join(', then ')}.`;
  },
  replies: {
    hasLetters: 'That had a letter in it, and I need only digits.',
    sayLetters: 'It has letters in it, so please say it.',
    phoneTooShort: 'That is too few digits for a phone number. Please include the area code.',
    phoneTooLong: 'That is too many digits for a phone number.',
    badAreaCode: 'An area code cannot start with zero or one.',
  },
};
