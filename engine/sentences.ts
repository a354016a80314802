/** Longer runs are cut between words, so that no single render keeps a caller waiting. */
const MAX_SENTENCE_CHARS = 400;

const ABBREVIATION = String.raw`(?:^|[ (])(?:Mr|Mrs|Ms|Dr|Prof|St|Ave|Rd|Jr|Sr|Mt|vs|e\.g|i\.e|(?:[A-Z]\.){0,5}[A-HJ-Z])\.`;
const BETWEEN_SENTENCES = new RegExp(` (?<=[.!?…]["'”’)]{0,4} )(?<!${ABBREVIATION} )(?![a-z])`);
const PIECE = new RegExp(`\\S.{0,${MAX_SENTENCE_CHARS - 1}}(?= |$)|\\S+`, 'g');

/** Cuts speech into the pieces that are rendered, cached and played one by one. */
export function splitSentences(text: string): string[] {
  return text
    .trim()
    .replace(/\s+/g, ' ')
    .split(BETWEEN_SENTENCES)
    .flatMap((sentence) => (sentence.length > MAX_SENTENCE_CHARS ? (sentence.match(PIECE) ?? []) : sentence))
    .filter((sentence) => /[\p{L}\p{N}\uFFFC]/u.test(sentence));
}
