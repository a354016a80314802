/** Longer runs are cut between words, so that no single render keeps a caller waiting. */
const MAX_SENTENCE_CHARS = 400;

const ABBREVIATION = /(?:^|[\s(])(?:Mr|Mrs|Ms|Dr|Prof|St|Ave|Rd|Jr|Sr|Mt|vs|e\.g|i\.e|(?:[A-Z]\.)*[A-HJ-Z])\.$/;
const SENTENCE_END = /[.!?…]["'”’)]*$/;

/** Cuts speech into the pieces that are rendered, cached and played one by one. */
export function splitSentences(text: string): string[] {
  const sentences: string[] = [];
  let current = '';
  for (const word of text.split(/\s+/).filter(Boolean)) {
    const ended =
      SENTENCE_END.test(current.slice(-8)) && !ABBREVIATION.test(current.slice(-12)) && !/^[a-z]/.test(word);
    if (current && (ended || current.length + word.length >= MAX_SENTENCE_CHARS)) {
      sentences.push(current);
      current = '';
    }
    current += current ? ` ${word}` : word;
  }
  return [...sentences, current].filter((sentence) => /[\p{L}\p{N}\uFFFC]/u.test(sentence));
}
