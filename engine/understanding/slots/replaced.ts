import { type Characters, characterRuns, textOf } from './characters.js';
import type { Said } from './reading.js';

/** Shorter halves are the groups of one number: "not 44, 41". */
const LEAST_CHARACTERS = 3;

/** Where a run divides into two of one length, the second being the first with some characters changed. */
function middleOf(run: Characters[]): Characters | undefined {
  const text = textOf(run);
  const half = text.length / 2;
  const middle = run.find((_one, at) => textOf(run.slice(0, at)).length === half);
  const kept = [...text.slice(0, half)].filter((character, at) => character === text[half + at]).length;
  return half >= LEAST_CHARACTERS && kept >= half / 2 && kept < half ? middle : undefined;
}

/** Parts the two numbers of "not 4413, 4412", which would otherwise be dictated as one. */
export function withReplacementApart(said: Said, withLetters: boolean): Said {
  const { words, tokens, language } = said;
  if (!words.includes(language.grammar.refusal)) return said;
  const run = characterRuns(said, withLetters).find(
    ([first]) => first && words[first.from - 1] === language.grammar.refusal,
  );
  const at = run && middleOf(run)?.from;
  if (at === undefined) return said;
  const place = tokens[at]?.from ?? 0;
  const [from, dropped] = words[at - 1] === ',' ? [at - 1, 1] : [at, 0];
  const mark = { word: ';', from: place, to: place };
  return { ...said, words: words.toSpliced(from, dropped, mark.word), tokens: tokens.toSpliced(from, dropped, mark) };
}
