import { wordSet } from '../../../understanding/tokens.js';

export const HESITATIONS = wordSet('um umm uh uhh uhm er erm ah eh hm hmm mm');

/** Skipped inside a phrase, so that "pay my bill" holds "pay bill". */
export const ARTICLES = wordSet('a an the my our your some');

/** Grammar: these words say nothing about a topic. */
export const FUNCTION_WORDS = wordSet(`
  a an the my our your some any this that these those it its i me myself we us you he she him her his they them their
  am is are was were be been being do does did have has had will would can could shall should may might must
  to of for on in at by with from about into as and or but so if then than there here just please`);

/** What callers put around a choice. Leaving these unexplained casts no doubt on a match. */
const CARRIERS = wordSet(`
  want wanted need needed like love prefer wish choose pick select take try go going get got give put send bring let
  tell hear listen know see check talk speak ask asking call calling looking interested wondering hoping think guess
  said say meant mean press pressed option number choice menu item one ones thing stuff section department
  information info question questions something regarding more latest current today now again first next up out through
  what which how help thanks thank kindly maybe perhaps probably really actually definitely instead rather also too
  yes yeah yep okay alright right sure well oh hi hello hey sorry no wait good great fine sounds make scratch`);

export const isFiller = (word: string): boolean =>
  FUNCTION_WORDS.has(word) || CARRIERS.has(word) || HESITATIONS.has(word);

/** Manners that may surround a whole utterance without changing it. */
export const COURTESIES = wordSet('please thanks okay oh well just now sorry hey');
