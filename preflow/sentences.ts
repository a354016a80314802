import { knownSpeech } from '../engine/analysis/known-speech.js';
import type { Sentence } from '../engine/call/stage.js';
import { splitSentences } from '../engine/wording/sentences.js';
import type { ServedFlow } from './content.js';

export const contentSentences = (text: string): Sentence[] =>
  splitSentences(text).map((sentence) => ({ text: sentence }));

/** Every sentence that can be known before a call to this flow. */
export function sentencesOf({ plan, config, content }: ServedFlow): Sentence[] {
  return [
    ...knownSpeech(plan, config).sentences,
    ...Object.values(content).flatMap(({ text }) => contentSentences(text)),
  ];
}
