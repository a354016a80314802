import { isWord, type Span } from '../tokens.js';
import { characterRuns, isVague, spanOf, textOf } from './characters.js';
import { isSpokenAt } from './dictated.js';
import type { Said } from './reading.js';
import { asWritten, isAttached, isLetter, joinSpelling, nearestWord, SPELLS } from './spelling.js';

/** Any other ending, such as "con", is more likely misheard than real. */
export const USUAL_ENDING = /\.(com|org|net|edu|gov|mil|info|biz|app|dev|[a-z]{2})$/;
const LONGEST_SYMBOL_WORDS = 4;

export interface Part extends Span {
  text: string;
  kind: 'word' | 'spelled' | 'digits' | 'symbol' | 'pause' | 'end';
}

export function symbolAt(said: Said, at: number): Part | undefined {
  const { words, language } = said;
  const word = words[at] ?? '';
  for (let to = Math.min(at + LONGEST_SYMBOL_WORDS, words.length); to > at; to--) {
    const text = language.dictation.email.symbols.get(words.slice(at, to).join(' '));
    if (text) return { text, kind: 'symbol', from: at, to };
  }
  if (isWord(word)) return undefined;
  // A full stop with a space after it ends a sentence.
  const written = /^[@_+]$/.test(word) || (/^[.-]$/.test(word) && isAttached(said, at + 1));
  return { text: word, kind: written ? 'symbol' : /^[,.:-]$/.test(word) ? 'pause' : 'end', from: at, to: at + 1 };
}

/** An answer as the words, letters, digits and symbols that an address could be made of. */
export function partsOf(said: Said): Part[] {
  const { hesitations } = said.language.common;
  const digits = characterRuns(said, false).flatMap((run) => {
    const kept = run.filter((one) => one.heard !== 'word' && !isLetter(said.words[one.from]));
    return kept.every(isVague)
      ? []
      : kept.map((one): Part => ({ text: textOf([one]).toLowerCase(), kind: 'digits', ...spanOf([one]) }));
  });
  const parts: Part[] = [];
  for (const { text, spelled, from, to } of joinSpelling(said)) {
    if (from < (parts.at(-1)?.to ?? 0) || hesitations.has(text)) continue;
    if (said.tokens[from]?.from === said.tokens[from - 1]?.from) continue;
    const word: Part = {
      text: (spelled ? text : asWritten(said, from)).toLowerCase(),
      kind: spelled ? 'spelled' : 'word',
      from,
      to,
    };
    parts.push(spelled ? word : (digits.find((one) => one.from === from) ?? symbolAt(said, from) ?? word));
  }
  return parts;
}

export const isText = (part: Part | undefined): boolean =>
  part !== undefined && /^(word|spelled|digits)$/.test(part.kind);

/** The parts after an at sign, up to the end of the last label. */
export function domainOf(said: Said, after: Part[]): Part[] {
  const domain: Part[] = [];
  for (const [index, part] of after.entries()) {
    const previous = domain.at(-1);
    const dotted = domain.some(({ text }) => text === '.');
    if (part.kind === 'end' || part.text === '@') break;
    if (part.kind === 'pause') {
      // Recognisers write "example. com" too.
      if (part.text === '.' && !dotted && isText(previous) && USUAL_ENDING.test(`.${after[index + 1]?.text}`))
        domain.push(part);
      continue;
    }
    const stop = said.language.dictation.stopWords.has(said.words[part.from] ?? '') && part.kind === 'word';
    const labelGoesOn = after[index + 1]?.text === '.' && after[index + 1]?.kind === 'symbol' && !stop;
    if (
      isText(part) &&
      isText(previous) &&
      (dotted ? !isAttached(said, part.from) && !labelGoesOn : stop && after[index + 1]?.kind !== 'symbol')
    )
      break;
    domain.push(part);
  }
  return domain;
}

/** The parts before an at sign, back to the first word that is plainly no part of an address. */
export function localOf(said: Said, before: Part[]): Part[] {
  const { stopWords } = said.language.dictation;
  const local: Part[] = [];
  for (const [index, part] of [...before.entries()].reverse()) {
    const [next] = local;
    if (part.kind === 'end' || part.text === '@') break;
    if (
      part.kind === 'pause' &&
      next?.kind === 'word' &&
      before[index - 1]?.kind === 'word' &&
      next.text.length > 1 &&
      asWritten(said, part.from) === part.text
    )
      break;
    if (part.kind === 'pause') continue;
    const joined = !next || next.kind === 'symbol' || before[index - 1]?.kind === 'symbol' || isAttached(said, part.to);
    const word = said.words[part.from] ?? '';
    const initial = isLetter(part.text) && !isSpokenAt(said, part.from - 1);
    if (part.kind === 'word' && stopWords.has(word) && !joined && !initial) break;
    local.unshift(part);
  }
  return local;
}

/** Letters after a word that they spell take its place: "Dana, D A N A". */
export function withoutRespelled(parts: Part[]): Part[] {
  return parts.filter(({ text, kind }, at) => {
    const next = parts[at + 1];
    return !(
      kind === 'word' &&
      text.length > 2 &&
      next?.kind === 'spelled' &&
      nearestWord([text], next.text).score >= SPELLS
    );
  });
}

export const joined = (parts: Part[]): string => parts.map(({ text }) => text).join('');

/** Words run together may hide one that is no part of the address. An initial before a name does not. */
export const runTogether = (said: Said, parts: Part[]): boolean =>
  parts.some((part, at) => {
    const next = parts[at + 1];
    if (!next || !isText(part) || !isText(next) || isAttached(said, next.from)) return false;
    return (
      (part.kind === 'word' && part.text.length > 1 && next.kind !== 'digits') ||
      (next.kind === 'word' && part.text.length > 1)
    );
  });

/** Whether a part is a word of the language, and not of the kind that people and mailboxes are called by. */
function isEveryday({ words, language }: Said, { kind, from }: Part): boolean {
  const { stopWords, isKnownWord, name, email } = language.dictation;
  const word = words[from] ?? '';
  if (kind !== 'word' || email.mailboxes.has(word)) return false;
  return stopWords.has(word) || (isKnownWord(word) && !isLetter(word) && !name.wordNames.has(word));
}

/** "I work at" and "my name at" lead to no address, though their "at" sounds like the sign. */
export function isSentence(said: Said, before: Part[], local: Part[]): boolean {
  const { subjects, descriptions } = said.language.dictation.email;
  const has = (parts: Part[], words: ReadonlySet<string>) =>
    parts.some(({ kind, from }) => kind === 'word' && words.has(said.words[from] ?? ''));
  const start = before.findLastIndex((part) => !isEveryday(said, part)) + 1;
  const everyday = before[start - 1]?.kind === 'symbol' ? [] : before.slice(start);
  return has(local, descriptions) || (everyday.length >= local.length && has(everyday, subjects));
}

/** "Looked at" and "I Smith at" may be either. */
export function mayBeSentence(said: Said, local: Part[]): boolean {
  const { stopWords, isCommonWord, email } = said.language.dictation;
  const [first, second] = local;
  if (first?.kind !== 'word') return false;
  const word = said.words[first.from] ?? '';
  if (second) return second.kind === 'word' && email.subjects.has(word);
  return isEveryday(said, first) && (stopWords.has(word) || isCommonWord(word) || isCommonWord(word.slice(0, -1)));
}
