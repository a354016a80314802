import { FUNCTION_WORDS, HESITATIONS } from '../language/english/common-words.js';
import { closeness } from '../sound-alike.js';
import { isWord, wordSet } from '../tokens.js';
import { attempts, type Reading, type Said, type Setting, search } from './reading.js';
import { joinSpelling } from './spelling.js';

const NAMING = /\b(name is|name would be|call me|this is|under(?: the name(?: of)?)?)\b/g;
const ANSWERING = /\b(i am|it is|its|that would be)\b/g;
const OPENERS = wordSet('yes yeah sure okay oh well so hi hello hey');
const SPELLING_LINKS = wordSet('that is spelled spelt it space');
/** A name stops at these. Words that are also names (Will, May, An, He, Do) are left out. */
const ENDS =
  wordSet(`; ? and but please thanks thank speaking here calling from with at on for to in about i my me you your
  what why who how not know the this need want have can cannot would sorry pardon no nope nothing none`);
const MAX_NAME_WORDS = 6;

const capitalise = (word: string): string =>
  word === word.toLowerCase() || word === word.toUpperCase()
    ? word.toLowerCase().replace(/(^|['’])\p{L}/gu, (start) => start.toUpperCase())
    : word;

export function readName(whole: Said, setting: Setting): Reading | undefined {
  const said =
    attempts(whole).findLast(({ words }) => words.some((word) => isWord(word) && !FUNCTION_WORDS.has(word))) ?? whole;
  const { words, tokens, text } = said;
  const cue = search(words, NAMING).at(-1) ?? (setting.asked ? search(words, ANSWERING)[0] : undefined);
  if (!cue && !setting.asked) return undefined;
  const from = words.findIndex(
    (word, at) => at >= (cue?.span.to ?? 0) && isWord(word) && !OPENERS.has(word) && !HESITATIONS.has(word),
  );
  if (from < 0) return undefined;

  const parts: string[] = [];
  let to = words.length;
  for (const { text: word, spelled, at } of joinSpelling(words.slice(from))) {
    const token = tokens[from + at];
    if (spelled) respell(parts, word);
    else if (ENDS.has(word) || /^\d/.test(word) || !token) {
      to = from + at;
      break;
    } else if (word === '-') parts.push('-');
    else if (isWord(word) && !HESITATIONS.has(word) && !SPELLING_LINKS.has(word)) {
      const written = text.slice(token.from, token.to);
      const particle =
        parts.length > 0 && text !== text.toLowerCase() && /^(van|von|der|de|la|del|da|di|bin|al)$/.test(written);
      parts.push(particle ? written : capitalise(written));
    }
  }
  if (parts.length === 0 || parts.length > MAX_NAME_WORDS) return undefined;
  const rambles =
    !cue &&
    words.slice(to).some((word) => FUNCTION_WORDS.has(word) && word !== 'please') &&
    !/^(and|;|thank)$/.test(words[to] ?? '');
  if (rambles && parts.every((part) => FUNCTION_WORDS.has(part.toLowerCase()))) return undefined;
  return {
    value: parts.join(' ').replaceAll(' - ', '-'),
    unsure: rambles || parts.length > 4,
    span: { from: cue?.span.from ?? from, to },
  };
}

/** Letters replace the word that they spell ("Dana Mar, M A R R"), or else add to the name. */
function respell(parts: string[], letters: string): void {
  const near = parts.map((part) => closeness(part.toLowerCase(), letters));
  const best = Math.max(0, ...near);
  if (parts.length > 1 && parts.join('').toLowerCase() === letters) return;
  if (best >= 0.5) parts[near.lastIndexOf(best)] = capitalise(letters);
  else parts.push(capitalise(letters));
}
