/** Longer runs are cut between words, so that no single render keeps a caller waiting. */
const MAX_SENTENCE_CHARS = 400;

const ABBREVIATION = String.raw`(?:^|[ (])(?:Mr|Mrs|Ms|Dr|Prof|St|Ave|Rd|Jr|Sr|Mt|vs|e\.g|i\.e|(?:[A-Z]\.){0,5}[A-HJ-Z])\.`;
const BETWEEN_SENTENCES = new RegExp(` (?<=[.!?…]["'”’)]{0,4} )(?<!${ABBREVIATION} )(?![a-z])`);
const PIECE = new RegExp(`\\S.{0,${MAX_SENTENCE_CHARS - 1}}(?= |$)|\\S+`, 'g');
/** A lone space is left alone, since this runs between every key and its audio. */
const ODD_SPACE = /\s{2,}|[^\S ]/g;
const SPEAKABLE = /[\p{L}\p{N}\uFFFC]/u;

/** Cuts speech into the pieces that are rendered, cached and played one by one. */
export function splitSentences(text: string): string[] {
  const sentences: string[] = [];
  for (const sentence of text.trim().replace(ODD_SPACE, ' ').split(BETWEEN_SENTENCES)) {
    const pieces = sentence.length > MAX_SENTENCE_CHARS ? (sentence.match(PIECE) ?? []) : [sentence];
    for (const piece of pieces) if (SPEAKABLE.test(piece)) sentences.push(piece);
  }
  return sentences;
}
