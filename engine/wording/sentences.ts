import { speakAmounts } from '../languages/english/speaking/money.js';

/** Longer runs are cut between words, so that no single render keeps a caller waiting. */
const MAX_SENTENCE_CHARS = 400;

const TITLES = 'Mr|Mrs|Ms|Mx|Dr|Prof|Rev|Jr|Sr';
const ADDRESSES = 'St|Ave|Rd|Blvd|Ln|Ct|Pl|Hwy|Pkwy|Mt|Ft|[Aa]pt|[Ss]te|[Bb]ldg|[Rr]m|[Ff]l|[Dd]ept|[Ee]xt';
const CALENDAR = 'Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec|Mon|Tues?|Wed|Thur?s?|Fri|Sat|Sun';
const ABBREVIATION = String.raw`(?:^|[ (])(?:${TITLES}|${ADDRESSES}|${CALENDAR}|[Aa]pprox|vs|e\.g|i\.e|(?:[A-Z]\.){0,5}[A-HJ-Z])\.`;
/** These are also words that end a sentence, so they are short for something only before a number. */
const BEFORE_NUMBER = String.raw`(?<=(?:^|[ (])(?:Nos?|NO|[Rr]ef|[Aa]cct|[Tt]el|no)\. )[#A-Z]{0,3}-?\d`;
const BETWEEN_SENTENCES = new RegExp(` (?<=[.!?…]["'”’)]{0,4} )(?<!${ABBREVIATION} )(?![a-z]|${BEFORE_NUMBER})`);
const PIECE = new RegExp(`\\S.{0,${MAX_SENTENCE_CHARS - 1}}(?= |$)|\\S+`, 'g');
/** A lone space is left alone, since this runs between every key and its audio. */
const ODD_SPACE = /\s{2,}|[^\S ]/g;
const SPEAKABLE = /[\p{L}\p{N}\uFFFC]/u;

/** Cuts speech into the pieces that are rendered, cached and played one by one, with amounts of money in words. */
export const splitSentences = (text: string): string[] => splitAtStops(speakAmounts(text));

/** Changes no word, so it suits a text that is still arriving. */
export function splitAtStops(text: string): string[] {
  const sentences: string[] = [];
  for (const sentence of text.trim().replace(ODD_SPACE, ' ').split(BETWEEN_SENTENCES)) {
    const pieces = sentence.length > MAX_SENTENCE_CHARS ? (sentence.match(PIECE) ?? []) : [sentence];
    for (const piece of pieces) if (SPEAKABLE.test(piece)) sentences.push(piece);
  }
  return sentences;
}
