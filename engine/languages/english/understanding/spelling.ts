import type { Spelling } from '../../../understanding/language/dictation.js';
import { wordSet } from '../../../understanding/tokens.js';

const lettered = (words: string): [string, string][] => words.split(' ').map((word) => [word, word.charAt(0)]);

export const spelling: Spelling = {
  alphabet: new Map(
    lettered(
      'alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett juliette kilo lima mike november ' +
        'oscar papa quebec romeo sierra tango uniform victor whiskey whisky xray yankee zulu',
    ),
  ),
  letterNames: new Map([
    ...lettered('ay bee be cee dee ee gee jay kay oh pee pea tee tea vee zed zee'),
    ...Object.entries({ see: 'c', sea: 'c', ef: 'f', eff: 'f', aitch: 'h', haitch: 'h', eye: 'i', aye: 'i', el: 'l' }),
    ...Object.entries({ ell: 'l', elle: 'l', em: 'm', en: 'n', cue: 'q', queue: 'q', are: 'r', ar: 'r', es: 's' }),
    ...Object.entries({ ess: 's', you: 'u', ex: 'x', why: 'y', 'double you': 'w', 'x ray': 'x', 'fox trot': 'f' }),
  ]),
  ambiguous: wordSet('a i be see are you why oh aye gee mike victor oscar charlie juliet romeo november'),
  example: /^(?:, )?(?:as in|as and|like in|as for|as|like|(?<loose>for)) (?:the (?:word|name) )?/,
  announcers: new Map([
    ...['capital', 'uppercase', 'big'].map((word): [string, boolean] => [word, true]),
    ...['lowercase', 'small', 'little', 'letter'].map((word): [string, boolean] => [word, false]),
  ]),
  marks: new Map(Object.entries({ apostrophe: "'", hyphen: '-', dash: '-', space: ' ' })),
  link: /\b(?:(?:and )?(?:that|it|which) is (?:spelled|spelt)|(?:i|i will|you|let me) spell (?:it|that)|spelled|spelt|that is)(?! not\b)\b/g,
};
