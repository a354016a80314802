import type { SlotType } from '../../plan/plan.js';
import { asWritten, isAttached, isLetter, isWord, matchesOf, type Span, spanOf, without } from '../language/words.js';
import { isStopWord, lastAttempts, type Said } from '../said.js';
import { lettersAt } from './spelling.js';

/** One or a few dictated characters, and the words that gave them. */
export interface Characters extends Span {
  /** Digits, or letters in upper case. */
  text: string;
  /**
   * `certain`: nothing else could be meant. `plain`: its sound-alike could. `zero`: "oh". `word`: it may be an
   * ordinary word, such as "for" or "you".
   */
  heard: 'certain' | 'plain' | 'zero' | 'word';
  doubtful?: boolean;
}

/** Recognisers run letters together, but a longer stretch than this, on its own, is a word. */
const MAX_RUN_TOGETHER = 4;

export const isDigits = ({ text }: Characters): boolean => /^\d+$/.test(text);

function digitsAt(said: Said, at: number): Characters | undefined {
  const word = said.words[at] ?? '';
  const written = asWritten(said, at).toUpperCase();
  const span = { from: at, to: at + 1 };
  // "1ST" and "40K" are characters here, whatever number they might be elsewhere.
  if (isWord(word) && /^\d+[A-Z]*$/.test(written)) return { text: written, heard: 'plain', ...span };
  if (/^\d+$/.test(word)) return { text: word, heard: 'plain', ...span };
  const digit = said.language.digitHomophones.get(word);
  const heard = said.language.dictation.digits.zeros.has(word) ? 'zero' : 'word';
  return digit === undefined ? undefined : { text: digit, heard, ...span };
}

/** "Double five", "three zeros", "3 0's" and "zero three times". */
function repeatAt(said: Said, at: number): Characters | undefined {
  const { words, language } = said;
  const { repeats, plurals, times } = language.dictation.digits;
  const repeated = (text: string, count: number, to: number): Characters => {
    return { text: text.charAt(0).repeat(count) + text.slice(1), heard: 'plain', from: at, to };
  };
  const [own, next] = [digitsAt(said, at), digitsAt(said, at + 1)];
  const prefix = repeats.get(words[at] ?? '');
  const doubled = words[at + 1] === '-' ? digitsAt(said, at + 2) : next;
  if (prefix) return doubled && repeated(doubled.text, prefix, doubled.to);
  if (own?.text.length !== 1) return undefined;
  if (next?.text.length === 1 && words[at + 2] === times) return repeated(own.text, Number(next.text), at + 3);
  const count = Number(own.text);
  const plural = plurals.get(words[at + 1] ?? '');
  if (count < 2) return undefined;
  if (plural) return repeated(plural, count, at + 2);
  if (next?.text.length !== 1 || isAttached(said, at + 1)) return undefined;
  if (/['’]s$/.test(asWritten(said, at + 1))) return repeated(next.text, count, at + 2);
  return words[at + 2] === 's' && /^['’]?s$/.test(said.text.slice(said.tokens[at + 1]?.to, said.tokens[at + 2]?.to))
    ? repeated(next.text, count, at + 3)
    : undefined;
}

const isWrittenDigit = (said: Said, at: number): boolean => /^\d/.test(asWritten(said, at));

const touchesDigit = (said: Said, { from, to }: Span): boolean =>
  (isAttached(said, from) && isWrittenDigit(said, from - 1)) || (isAttached(said, to) && isWrittenDigit(said, to));

/** Letters that a recogniser has written as one word: the "AB" of "AB12" or "AB 12". */
function runTogetherAt(said: Said, at: number): Characters | undefined {
  const { words, tokens, text, language } = said;
  const written = asWritten(said, at);
  if (!/^[a-z]{2,}$/i.test(written)) return undefined;
  const span = { from: at, to: tokens.findLastIndex(({ from }) => from === tokens[at]?.from) + 1 };
  const letters = { text: written.toUpperCase(), ...span };
  if (touchesDigit(said, span)) return { ...letters, heard: 'plain' };
  const { stopWords, isKnownWord, digits, spelling } = language.dictation;
  const word = words[at] ?? '';
  if (/^\d/.test(word) || language.common.hesitations.has(word)) return undefined;
  const grammar = stopWords.has(word) || digits.separators.has(word);
  // Capitals mark letters, unless everything is in capitals, or it is only an "OK".
  const contracted = span.to > at + 1;
  const capitals = written === letters.text;
  if (capitals && (contracted || text !== text.toUpperCase()) && word.length <= written.length)
    return { ...letters, heard: 'plain' };
  if (lettersAt(said, at) || digitsAt(said, at) || spelling.announcers.has(word)) return undefined;
  if (grammar) return capitals && isWrittenDigit(said, span.to) ? { ...letters, heard: 'word' } : undefined;
  if (isKnownWord(word)) return word.length <= MAX_RUN_TOGETHER ? { ...letters, heard: 'word' } : undefined;
  if (capitals || !/[aeiouy]/.test(word))
    return { ...letters, heard: 'plain', doubtful: written === word && /[A-Z]\d|\d[A-Z]/.test(text) };
  if (word.length <= MAX_RUN_TOGETHER) return { ...letters, heard: 'plain', doubtful: true };
  return words.filter(isWord).length === 1 ? { ...letters, heard: 'word', doubtful: true } : undefined;
}

/** "Two B's". */
function countedLettersAt(said: Said, at: number): Characters | undefined {
  const [count, letter] = [said.words[at] ?? '', /^([A-Z])['’]?s$|^([a-z])['’]s$/.exec(asWritten(said, at + 1))];
  if (!/^[2-9]$/.test(count) || !letter || isAttached(said, at + 1)) return undefined;
  return { text: letter[0].charAt(0).toUpperCase().repeat(Number(count)), heard: 'plain', from: at, to: at + 2 };
}

function digitsOrLettersAt(said: Said, at: number): Characters | undefined {
  const found = lettersAt(said, at);
  const letters = found && { text: found.letters.toUpperCase(), from: at, to: found.to, doubtful: found.doubtful };
  if (letters && found?.explicit) return { ...letters, heard: 'certain' };
  const word = said.words[at] ?? '';
  if (letters && isLetter(word) && touchesDigit(said, letters)) return { ...letters, heard: 'plain' };
  const { misheard, separators } = said.language.dictation.digits;
  const meant = separators.has(word) || /^[A-Z]+$/.test(asWritten(said, at)) ? undefined : misheard.get(word);
  if (meant) return { text: meant, heard: 'word', from: at, to: at + 1, doubtful: true };
  const other = countedLettersAt(said, at) ?? repeatAt(said, at) ?? runTogetherAt(said, at) ?? digitsAt(said, at);
  if (other || !letters) return other;
  const { ambiguous, alphabet } = said.language.dictation.spelling;
  const single = letters.to === at + 1;
  return { ...letters, heard: alphabet.has(word) ? 'certain' : single && ambiguous.has(word) ? 'word' : 'plain' };
}

/** The "a" of "two zeros and a seven". */
export function isArticle(said: Said, at: number): boolean {
  const { words, language } = said;
  const [previous = '', word = ''] = [words[at - 1], words[at]];
  const joined = isWord(previous) && language.dictation.digits.separators.has(previous) && isStopWord(said, previous);
  return joined && language.common.articles.has(word) && asWritten(said, at) === word;
}

/** Each stretch of dictated digits, or of digits and letters. Any other word ends one. */
export function characterRuns(whole: Said, withLetters: boolean): Characters[][] {
  const { separators, bridges, notDictated } = whole.language.dictation.digits;
  // "IM 1234" is not "I'm".
  const inCapitals = ({ from, to }: Span) =>
    /^[A-Z]{2,}$/.test(asWritten(whole, from)) && whole.tokens[from]?.to === whole.tokens[to - 1]?.to;
  const said = without(whole, ...matchesOf(whole, notDictated).filter((span) => !inCapitals(span)));
  const bridged = matchesOf(said, bridges);
  const read = withLetters ? digitsOrLettersAt : (one: Said, at: number) => repeatAt(one, at) ?? digitsAt(one, at);
  const runs: Characters[][] = [[]];
  for (let at = 0; at < said.words.length; ) {
    const word = said.words[at] ?? '';
    const bridge = bridged.find(({ from }) => from === at);
    const found = bridge ? undefined : read(said, at);
    if (found) runs.at(-1)?.push(found);
    else if (!bridge && !separators.has(word) && !said.language.common.hesitations.has(word) && !isArticle(said, at))
      runs.push([]);
    at = found?.to ?? bridge?.to ?? at + 1;
  }
  return runs.filter((run) => run.length > 0);
}

export const textOf = (run: Characters[]): string => run.map(({ text }) => text).join('');

export const isVague = ({ heard }: Characters): boolean => heard === 'word' || heard === 'zero';

/** The phrases around some characters that are part of dictating them. */
const bridgesBeside = (said: Said, { from, to }: Span): Span[] =>
  matchesOf(said, said.language.dictation.digits.bridges).filter((span) => span.to <= from || span.from >= to);

/** Characters as they were understood, and the runs of words that they came from. */
export interface Dictated {
  text: string;
  spans: Span[];
  unsure?: boolean;
  /** The caller may be starting again, so more can follow whatever the length. */
  restarted?: boolean;
}

interface Wanted {
  withLetters: boolean;
  /** Runs that other words part may be put together. */
  joins: boolean;
  fits(text: string): boolean;
  /** The ways to take a run, the likeliest first. */
  ways(said: Said, run: Characters[]): Dictated[];
}

function bestOf(said: Said, { withLetters, joins, fits, ways }: Wanted): Dictated | undefined {
  const found = characterRuns(said, withLetters).flatMap((run) => {
    const all = ways(said, run);
    return all.find(({ text }) => fits(text)) ?? all[0] ?? [];
  });
  const longest = found.toSorted((a, b) => b.text.length - a.text.length);
  const fitting = joins ? longest.find(({ text }) => fits(text)) : found.find(({ text }) => fits(text));
  if (fitting || !joins || found.length < 2) return fitting ?? longest[0];
  const spans = found.flatMap((one) => one.spans);
  const { from, to } = spanOf(spans);
  if (said.words.slice(from, to).some((word) => said.language.dictation.contrasts.has(word))) return longest[0];
  return { text: found.map(({ text }) => text).join(''), spans, unsure: found.some(({ unsure }) => unsure) };
}

/** What the caller dictated at their last attempt. A short correction ("0142, sorry, 43") replaces the end. */
export function dictated(said: Said, wanted: Wanted): Dictated | undefined {
  const [last, before] = lastAttempts(said)
    .flatMap((attempt) => bestOf(attempt, wanted) ?? [])
    .reverse();
  if (!last || !before || last.text.length >= before.text.length || !wanted.fits(before.text)) return last;
  if (wanted.fits(last.text)) return { ...last, unsure: true };
  const text = before.text.slice(0, -last.text.length) + last.text;
  return wanted.fits(text) ? { ...last, text, unsure: true, restarted: true } : last;
}

/** The `span` and `also` of a reading. */
export function wordsUsed(said: Said, { spans }: Dictated): { span: Span; also: Span[] } {
  const [span = spanOf([]), ...rest] = spans;
  return { span, also: [...rest, ...bridgesBeside(said, span)] };
}

/** Whether a slot's value is given one character at a time. */
export const isDictated = (type: SlotType['type']): boolean => type === 'digits' || type === 'phone' || type === 'code';
