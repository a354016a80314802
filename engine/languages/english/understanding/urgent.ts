import { wordSet } from '../../../understanding/language/words.js';
import { anyWord } from './words.js';

const INTENSIFIERS = `really very even just still quite seem seems properly bad badly terrible awful severe sharp so much
  kind sort starting started suddenly also now all um uh er`;
const BETWEEN = `${INTENSIFIERS} a an the my his her their our your its some any is are am was were be been has have to of`;

/** What may stand between a "not" and the thing that it denies. */
const DENIED = `(?: ${anyWord(String.raw`
  have has had having got get getting feel feeling felt experiencing experienced noticed been be any a an the in really
  actually exactly currently even much more longer real like for about calling suffering from signs? history of need
  smell see (?:think|believe|say|saying|said|that)(?:\s(?:that|i|it|he|she|this|there|am|is|was))*`)})*`;
/** "No fever, cough or chest pain". */
const LISTED = String.raw`(?:(?: \w+){1,2}(?: ,(?: \w+){1,2})*(?: ,)? n?or(?: any| a)?)?`;

/** A language's rules for finding urgent words. Patterns are over words joined by single spaces. */
export const urgent = {
  /** Bring the ways of saying one thing to one wording: "can't", "unable to". */
  rewrites: [
    [/\bno longer (?:have|has)(?: an?| any)?\b/g, 'no'],
    [/\bno longer\b/g, 'not'],
    // The word itself stays, for a phrase such as "heart stopped". What has not stopped goes on.
    [/(?<!\b(?:not|never) (?:\w+ )?)\b(stopped|stops|quit|ceased|(?<=\b(?:he|she) )stop) (?=\w+ing\b)/g, '$1 not '],
    [/\b(\w+ing) (?:(?:has|had|have|just|suddenly) )*(?:stopped|stops|ceased)\b(?! not)/g, '$& not $1'],
    [/\b(?:can|could) (?:not|barely|hardly)\b|\b(?:cannot|couldnt|unable|not (?:being )?able|struggling)\b/g, 'not'],
    [/\b(?:do|does|did) not (?:have|got)(?: an?| any)?\b/g, 'no'],
    [/\b(?:do|does|did|will) not\b/g, 'not'],
  ] satisfies [RegExp, string][],
  /** Words that open a phrase and are no part of its meaning, since the caller may speak for someone else. */
  opening: wordSet('i he she we they it there someone somebody am is are have has having got'),
  /** Words that may stand inside a phrase: "can't really breathe". */
  between: wordSet(BETWEEN),
  /** Words that may join a phrase's two words the other way round: "pain in my chest". */
  linking: wordSet(`${BETWEEN} in on over across around inside`),
  /** Words that `rewrites` follow with a negator, and that then add nothing to it: "stopped breathing". */
  ceasing: wordSet('stopped stops stop quit ceased'),
  negators: wordSet('not no'),
  /** Tried on what comes before a phrase, and on what follows it. */
  deniedBefore: new RegExp(String.raw`\b(?:no|not|never|without|neither|nor|denies|zero|free of)${DENIED}${LISTED}$`),
  deniedAfter:
    /^(?:, (?:no|nope|none)(?: \.)?$|(?:is |has |have |are )?(?:gone|stopped|went away|over)\b(?! \w*(?:worse|up|to|my|the)))/,
  /** Undoes a denial: "never had chest pain like this". */
  affirmedAfter: /^(?:like (?:this|that)|(?:this|that|so) (?:bad|strong|severe))\b/,
};
