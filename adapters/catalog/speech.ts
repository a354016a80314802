import { knownSpeech } from '../../engine/known-speech.js';
import { splitSentences } from '../../engine/sentences.js';
import type { Sentence } from '../../engine/stage.js';
import { contentSources } from './content.js';
import type { ServedFlow } from './types.js';

export const sentenceKey = ({ text, file }: Sentence): string => `${file ?? ''}\n${text}`;

/** Every sentence that can be known before a call to this flow, each once. */
export function sentencesOf({ plan, config, content }: ServedFlow): Sentence[] {
  const texts = [
    ...[...contentSources(plan).values()].map(({ source }) => source.unavailable),
    ...Object.values(content).map(({ text }) => text),
  ];
  const all = [
    ...knownSpeech(plan, { config, content }).sentences,
    ...texts.flatMap(splitSentences).map((text) => ({ text })),
  ];
  return [...new Map(all.map((sentence) => [sentenceKey(sentence), sentence])).values()];
}
