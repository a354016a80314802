import type { Sentence } from '../call/stage.js';
import type { StepEvent, TraceEvent } from '../call/trace.js';
import { DEFAULT_TAG, speakingOf } from '../languages/speaking.js';
import { maskText } from '../sealed.js';
import { hasWords, idOf, MORE_LABEL, type Speakable, type SpokenValue, VALUE_MARK } from './speakable.js';
import type { BuiltInWords, FixedName } from './speaking.js';
import { speakReadBack, speakValue } from './values.js';

/** Longer runs are cut between words, so that no single render keeps a caller waiting. */
const MAX_SENTENCE_CHARS = 400;
const PIECE = new RegExp(`\\S.{0,${MAX_SENTENCE_CHARS - 1}}(?= |$)|\\S+`, 'g');
/** A lone space is left alone, since this runs between every key and its audio. */
const ODD_SPACE = /\s{2,}|[^\S ]/g;

/** Changes no word, so it suits a text that is still arriving. */
export const splitAtStops = (text: string, language = DEFAULT_TAG): string[] =>
  text
    .trim()
    .replace(ODD_SPACE, ' ')
    .split(speakingOf(language).betweenSentences)
    .flatMap((sentence) => (sentence.length > MAX_SENTENCE_CHARS ? (sentence.match(PIECE) ?? []) : sentence))
    .filter(hasWords);

/** Cuts speech into the pieces that are rendered, cached and played one by one, with amounts of money in words. */
export const splitSentences = (text: string, language = DEFAULT_TAG): string[] =>
  splitAtStops(speakingOf(language).amountsIn(text), language);

/** One thing that `step` asked to be said, in a language's words. */
export function inWords(speakable: Speakable, language: string, builtIns?: BuiltInWords): string {
  const speak = (spoken: SpokenValue | undefined) =>
    spoken ? (spoken.spelled ? speakReadBack : speakValue)(spoken.shape, spoken.value, language) : '';
  if ('text' in speakable) {
    const values = [...(speakable.values ?? [])];
    return speakable.text.replaceAll(VALUE_MARK, () => speak(values.shift()));
  }
  const pack = speakingOf(language);
  const { name, label = '', key, value } = speakable;
  const { fixed, filled } = builtIns ?? pack;
  const isFixed = (one: string): one is FixedName => Object.hasOwn(fixed, one);
  if (isFixed(name)) return fixed[name];
  return filled[name]({ label: label === MORE_LABEL ? pack.more[0] : label, key, value: speak(value) });
}

export function sentencesIn(speakable: Speakable, language: string, builtIns?: BuiltInWords): Sentence[] {
  const words = inWords(speakable, language, builtIns);
  if ('file' in speakable && speakable.file !== undefined) return [{ text: words, file: speakable.file }];
  return splitSentences(words, language).map((text) => ({ text }));
}

/** `partOf` is the `idOf` what it words. */
type WordedSentence = Sentence & { partOf: string };

export const sentencesOf = (speech: Speakable[], language: string, builtIns?: BuiltInWords): WordedSentence[] =>
  speech.flatMap((speakable) => {
    const partOf = idOf(speakable);
    return sentencesIn(speakable, language, builtIns).map((sentence) => ({ ...sentence, partOf }));
  });

/** Words the stages among `step`'s events, for people to read and archives to keep. */
export const traceOf = (events: StepEvent[], language: string, builtIns?: BuiltInWords): TraceEvent[] =>
  events.map((event) => {
    if (event.type !== 'stage_started') return event;
    const { speech, ...stage } = event;
    const worded = sentencesOf(speech, language, builtIns);
    return {
      ...stage,
      sentences: worded.map(({ text }) => maskText(text)),
      part_of: worded.map(({ partOf }) => partOf),
    };
  });

const bare = (text: string): string =>
  text
    .toLowerCase()
    .replaceAll('’', "'")
    .replace(/[\s\p{Pd}]+/gu, ' ')
    .trim();

/** Whether a text holds one of the phrases, whatever its letter case, spaces and hyphens. */
export function saysAny(text: string, phrases: string[]): boolean {
  const said = bare(text);
  return phrases.map(bare).some((phrase) => phrase !== '' && said.includes(phrase));
}
