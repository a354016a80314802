import type { Sentence } from '../engine/call/stage.js';
import { knownSpeech } from '../engine/known-speech.js';
import { splitSentences } from '../engine/sentences.js';
import type { ServedFlow } from './types.js';

export const contentSentences = (text: string): Sentence[] =>
  splitSentences(text).map((sentence) => ({ text: sentence }));

/** Every sentence that can be known before a call to this flow. */
export function sentencesOf({ plan, config, content }: ServedFlow): Sentence[] {
  return [
    ...knownSpeech(plan, config).sentences,
    ...Object.values(content).flatMap(({ text }) => contentSentences(text)),
  ];
}
