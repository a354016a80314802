import type { Phrase } from './grammar.js';
import type { Sphinx } from './sphinx.js';

/** Its time grows with its grammar. */
const MAX_PHRASES = 80;
/** What callers put around an option. Allowed only in speech longer than a word, whose first sound they would swallow. */
const OPENERS = ['i want', "i'd like", 'i need', 'give me', 'tell me about', 'number', 'option'];
const CARRIED_FROM_MS = 900;
const CARRIER_PHRASE = new RegExp(`^(?:(?:${OPENERS.join('|')}) )?(?:the )?(.+?)(?: please)?$`);

interface Candidates {
  /** The first recogniser's favourites come first. */
  phrases: Phrase[];
  /** The dictated words, where they are not a phrase. */
  rival: string | undefined;
  speechMs: number;
}

/** Which of the stage's phrases the second recogniser hears, and in what words. Undefined when it cannot say. */
export function secondOpinion(
  sphinx: Sphinx,
  audio: Float32Array,
  { phrases, rival, speechMs }: Candidates,
): { phrase: Phrase; wording: string; overDictation: boolean } | 'dictation' | undefined {
  // If it cannot pronounce the favourite, whatever it picks instead is no evidence against it.
  if (!phrases[0] || !sphinx.knows(phrases[0].text)) return undefined;
  const known = phrases.slice(0, MAX_PHRASES).filter(({ text }) => sphinx.knows(text));
  const listed = [...new Set(known.map(({ text }) => text))].sort().join(' | ');
  const rule = speechMs < CARRIED_FROM_MS ? listed : `[${OPENERS.join(' | ')}] [the] (${listed}) [please]`;
  const overDictation = rival !== undefined && sphinx.knows(rival);
  const wording = sphinx.pick(audio, overDictation ? `${rule} | ${rival}` : rule);
  if (wording === rival) return 'dictation';
  const bare = CARRIER_PHRASE.exec(wording)?.[1];
  const phrase = known.find(({ text }) => text === wording) ?? known.find(({ text }) => text === bare);
  return phrase && { phrase, wording, overDictation };
}
