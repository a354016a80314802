import type { Answer } from './language/findings.js';
import { isWord } from './language/words.js';
import { type Said, saidOf } from './said.js';

/** Numerals with only a point or a colon between them are one number, as are digits said one by one. */
const NUMBER = /\b\d\w*(?: (?:[.:] )?\d\w*)*/g;

export function readAnswer({ words, language }: Said, question = ''): Answer | undefined {
  const { stem } = language.menus;
  const asked = saidOf(question, language).words;
  const stems = new Set(asked.map(stem));
  const sentence = asked.slice(asked.slice(0, -1).findLastIndex((word) => /^[.!?]$/.test(word)) + 1);
  // Only a whole number is an echo: "right, seven" does not repeat "7:30".
  const numbers = new Set(asked.join(' ').match(NUMBER));
  const repeatsNumbers = (words.join(' ').match(NUMBER) ?? []).every((number) => numbers.has(number));
  return language.answers.read(words, {
    echoes: (at) => {
      const word = words[at] ?? '';
      return /^\d/.test(word) ? repeatsNumbers : isWord(word) && stems.has(stem(word));
    },
    asks: (word) => sentence.some((one) => stem(one) === stem(word)),
    sentence,
  });
}
