import { isWord } from '../tokens.js';
import { isSpokenAt } from './dictated.js';
import { type Reading, type Said, whole, without } from './reading.js';
import { matchesOf } from './spelling.js';

/** A longer text is a message, however it starts. */
const MAX_STALL_WORDS = 12;

/** "I need to see the doctor" is worded like "I need to find my glasses", but to a free question it is the answer. */
export const statesNeed = (said: Said): boolean => matchesOf(said, said.language.dictation.need).length > 0;

/** Any words but a stall. A short text that opens with one ("hold on, the door") is read back. */
export function readText(said: Said): Reading {
  const { grammar, dictation } = said.language;
  const text = { value: said.text.trim(), span: whole(said) };
  const stalls = matchesOf(said, grammar.stalls);
  const [first] = stalls;
  if (!first || statesNeed(said) || said.words.filter(isWord).length > MAX_STALL_WORDS) return text;
  if (said.words.some((_word, at) => at < first.from && isSpokenAt(said, at))) return text;
  const rest = without(said, ...stalls);
  const empty = rest.words.every((word, at) => !isSpokenAt(rest, at) || dictation.stopWords.has(word));
  return empty ? { objection: 'stall', span: first } : { ...text, unsure: true };
}
