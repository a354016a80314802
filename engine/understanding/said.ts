import { DEFAULT_LANGUAGE, type Language } from './language/language.js';
import { isWord, type Token } from './tokens.js';

/** An utterance, with number words as numerals. Words that another slot has taken read as `;`. */
export interface Said {
  text: string;
  tokens: Token[];
  words: string[];
  language: Language;
}

function tokenise(text: string, { pieces, expand }: Language): Token[] {
  const tokens: Token[] = [];
  for (const { 0: piece, index: from } of text.matchAll(pieces)) {
    const lower = piece.toLowerCase();
    const plain = /^[ -~]*$/.test(lower) ? lower : lower.normalize('NFKD').replace(/\p{M}/gu, '').replaceAll('’', "'");
    for (const word of expand(plain)) if (word) tokens.push({ word, from, to: from + piece.length });
  }
  return tokens;
}

export function saidOf(text: string, language: Language): Said {
  const tokens = language.withNumerals(tokenise(text, language));
  return { text, tokens, words: tokens.map(({ word }) => word), language };
}

/** The words of a text, without its punctuation. */
export const wordsOf = (text: string, language = DEFAULT_LANGUAGE): string[] =>
  tokenise(text, language)
    .map(({ word }) => word)
    .filter(isWord);
