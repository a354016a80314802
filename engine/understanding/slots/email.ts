import type { Span } from '../language/words.js';
import { asWritten, isAttached, isLetter, isWord, matchesOf, spanOf, within, without } from '../language/words.js';
import { isSpokenAt, isStopWordAt, lastAttempts, type Said } from '../said.js';
import { characterRuns, isVague, textOf } from './characters.js';
import type { Reading, Setting } from './reading.js';
import { joinSpelling, nearestWord, SPELLS } from './spelling.js';

/** Any other ending, such as "con", is more likely misheard than real. */
const USUAL_ENDING = /\.(com|org|net|edu|gov|mil|info|biz|app|dev|[a-z]{2})$/;
const LONGEST_SYMBOL_WORDS = 4;

interface Part extends Span {
  text: string;
  kind: 'word' | 'spelled' | 'digits' | 'symbol' | 'pause' | 'end';
}

function symbolAt(said: Said, at: number): Part | undefined {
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
function partsOf(said: Said): Part[] {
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
    const word: Part = { text: (spelled ? text : asWritten(said, from)).toLowerCase(), kind: 'word', from, to };
    parts.push(
      spelled
        ? { ...word, kind: 'spelled' }
        : (digits.find((one) => one.from === from) ?? symbolAt(said, from) ?? word),
    );
  }
  return parts;
}

const isText = (part: Part | undefined): boolean => part !== undefined && /^(word|spelled|digits)$/.test(part.kind);

/** The parts after an at sign, up to the end of the last label. */
function domainOf(said: Said, after: Part[]): Part[] {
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
    const stop = isStopWordAt(said, part.from) && part.kind === 'word';
    const labelGoesOn = after[index + 1]?.text === '.' && after[index + 1]?.kind === 'symbol' && !stop;
    const ends = dotted ? !isAttached(said, part.from) && !labelGoesOn : stop && after[index + 1]?.kind !== 'symbol';
    if (isText(part) && isText(previous) && ends) break;
    domain.push(part);
  }
  return domain;
}

/** The parts before an at sign, back to the first word that is plainly no part of an address. */
function localOf(said: Said, before: Part[]): Part[] {
  const { stopWords } = said.language.dictation;
  const local: Part[] = [];
  for (const [index, part] of [...before.entries()].reverse()) {
    const [next] = local;
    if (part.kind === 'end' || part.text === '@') break;
    const betweenWords = next?.kind === 'word' && next.text.length > 1 && before[index - 1]?.kind === 'word';
    if (part.kind === 'pause' && betweenWords && asWritten(said, part.from) === part.text) break;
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
function withoutRespelled(parts: Part[]): Part[] {
  const spells = (letters: Part | undefined, word: string) =>
    letters?.kind === 'spelled' && nearestWord([word], letters.text).score >= SPELLS;
  return parts.filter(({ text, kind }, at) => !(kind === 'word' && text.length > 2 && spells(parts[at + 1], text)));
}

const joined = (parts: Part[]): string => parts.map(({ text }) => text).join('');

/** Words run together may hide one that is no part of the address. An initial before a name does not. */
const runTogether = (said: Said, parts: Part[]): boolean =>
  parts.some((part, at) => {
    const next = parts[at + 1];
    if (!next || !isText(part) || !isText(next) || isAttached(said, next.from)) return false;
    return part.text.length > 1 && (next.kind === 'word' || (part.kind === 'word' && next.kind !== 'digits'));
  });

/** Whether a part is a word of the language, and not of the kind that people and mailboxes are called by. */
function isEveryday({ words, language }: Said, { kind, from }: Part): boolean {
  const { stopWords, isKnownWord, name, email } = language.dictation;
  const word = words[from] ?? '';
  if (kind !== 'word' || email.mailboxes.has(word)) return false;
  return stopWords.has(word) || (isKnownWord(word) && !isLetter(word) && !name.wordNames.has(word));
}

/** "I work at" and "my name at" lead to no address, though their "at" sounds like the sign. */
function isSentence(said: Said, before: Part[], local: Part[]): boolean {
  const { subjects, descriptions } = said.language.dictation.email;
  const has = (parts: Part[], words: ReadonlySet<string>) =>
    parts.some(({ kind, from }) => kind === 'word' && words.has(said.words[from] ?? ''));
  const start = before.findLastIndex((part) => !isEveryday(said, part)) + 1;
  const everyday = before[start - 1]?.kind === 'symbol' ? [] : before.slice(start);
  return has(local, descriptions) || (everyday.length >= local.length && has(everyday, subjects));
}

/** "Looked at" and "I Smith at" may be either. */
function mayBeSentence(said: Said, local: Part[]): boolean {
  const { stopWords, isCommonWord, email } = said.language.dictation;
  const [first, second] = local;
  if (first?.kind !== 'word') return false;
  const word = said.words[first.from] ?? '';
  if (second) return second.kind === 'word' && email.subjects.has(word);
  return isEveryday(said, first) && (stopWords.has(word) || isCommonWord(word) || isCommonWord(word.slice(0, -1)));
}

const WRITTEN = /[\w.+'-]+@[a-z\d-]+(\.[a-z\d-]+)+/gi;
const ADDRESS = /^[\w+'-]+(\.[\w+'-]+)*@([a-z\d]([a-z\d-]*[a-z\d])?\.)+[a-z]{2,}$/;
/** Endings that a country's may follow. */
const MAY_GO_ON = /\.(co|ac)$/;
/** More than one answer has, which bounds the work on noise. */
const MAX_SIGNS = 4;

/** An address that the recogniser wrote out whole, unless words before it may be its start. */
function writtenAddress(said: Said): Reading | undefined {
  for (const { 0: written, index } of said.text.matchAll(WRITTEN)) {
    const from = said.tokens.findIndex(({ to }) => to > index);
    const to = said.tokens.findLastIndex((token) => token.from < index + written.length) + 1;
    const value = written.toLowerCase();
    if (said.words.slice(from, to).includes(';') || !ADDRESS.test(value)) continue;
    const before = partsOf(without(said, { from, to: said.words.length }));
    const previous = before.findLast((part) => part.to <= from && part.kind !== 'pause');
    const apart = previous?.kind === 'word' && (isStopWordAt(said, previous.to - 1) || previous.to < from);
    const stands = !previous || previous.kind === 'end' || previous.text === '@' || apart;
    const goesOn = symbolAt(said, to)?.text === '.' && isWord(said.words[to] ?? '');
    return stands && !goesOn && !/^([a-z]-){2}/.test(value) ? { value, span: { from, to } } : undefined;
  }
  return undefined;
}

function spokenAddress(said: Said): Reading | undefined {
  const parts = partsOf(said);
  const signs = parts.filter(({ text }) => text === '@').slice(-MAX_SIGNS);
  const ways = parts.flatMap((sign, at) => {
    if (!signs.includes(sign)) return [];
    const [local, domain] = [localOf(said, parts.slice(0, at)), domainOf(said, parts.slice(at + 1))];
    const spoken = isWord(said.words[sign.from] ?? '');
    const sentence = spoken && isSentence(said, parts.slice(0, at), local);
    const kept = withoutRespelled(local);
    const value = `${joined(kept)}@${joined(domain)}`.replaceAll('’', "'");
    const unsure =
      domain.some(({ kind, from }) => kind === 'digits' && !/^\d/.test(asWritten(said, from))) ||
      runTogether(said, kept) ||
      (spoken && mayBeSentence(said, kept)) ||
      domain.filter(isText).length > domain.filter(({ text }) => text === '.').length + 2 ||
      !USUAL_ENDING.test(value);
    return local.length > 0 ? { value, unsure, sentence, span: spanOf([...local, sign, ...domain]) } : [];
  });
  const whole = ways.find(({ value, sentence }) => !sentence && ADDRESS.test(value));
  if (whole) return { value: whole.value, unsure: whole.unsure, span: whole.span };
  const reason = said.language.dictation.email.incomplete;
  const begun = ways.at(-1);
  if (begun) return { reason, span: begun.span, unfinished: !begun.sentence && !/@.+\.[a-z]{2,}$/.test(begun.value) };
  // With no at sign yet, it is the start of an address only if all of it could be.
  const words = parts.filter(
    (part) => part.kind !== 'end' && part.kind !== 'pause' && (part.kind !== 'word' || isSpokenAt(said, part.from)),
  );
  const grammar = words.some(({ kind, from, text }) => kind === 'word' && text.length > 1 && isStopWordAt(said, from));
  return words.length > 0 && !grammar ? { reason, span: spanOf(words), unfinished: true } : undefined;
}

/** The address with the part before its at sign as some letters spell it. */
export function respelled(address: string, letters: string): string {
  const [local = '', domain] = address.split('@');
  const pieces = local.split(/([._+-]|\d+)/);
  const { at, score } = nearestWord(pieces, letters);
  return `${score >= nearestWord([local], letters).score ? pieces.with(at, letters).join('') : letters}@${domain}`;
}

/** The address with the domain, or just the ending, that is all of some words: "at yahoo dot com", "dot org". */
export function withDomain(said: Said, address: string): string | undefined {
  const all = partsOf(said);
  const parts = all.slice(all.findIndex(({ kind }) => kind !== 'end' && kind !== 'pause'));
  const text = joined(domainOf(said, parts[0]?.text === '@' ? parts.slice(1) : parts));
  if (parts.slice(1).some((part) => part.text === '@') || !USUAL_ENDING.test(text)) return undefined;
  const [local, domain = ''] = address.split('@');
  return `${local}@${text.startsWith('.') ? domain.split('.')[0] : ''}${text}`;
}

/** "Jo at gmail dot com, sorry, yahoo dot com": the last attempt gives only the domain. */
function withLastDomain(whole: Said, tries: Said[]): Reading | undefined {
  const [last, before] = tries.toReversed();
  const parts = before ? partsOf(before) : [];
  const sign = parts.findLastIndex(({ text }) => text === '@');
  if (!last || !before || sign < 0) return undefined;
  const local = localOf(before, parts.slice(0, sign));
  if (local.length === 0 || isSentence(before, parts.slice(0, sign), local)) return undefined;
  const domain = domainOf(before, parts.slice(sign + 1));
  const value = withDomain(last, `${joined(withoutRespelled(local))}@${joined(domain)}`);
  const span = { from: spanOf(local).from, to: whole.words.length };
  return value && ADDRESS.test(value) ? { value, unsure: true, span } : undefined;
}

export function readEmail(whole: Said, { asked }: Setting): Reading | undefined {
  const { email, spelling } = whole.language.dictation;
  const isSpoken = (at: number, symbols: RegExp) =>
    isWord(whole.words[at] ?? '') && symbols.test(symbolAt(whole, at)?.text ?? '');
  const isJoined = ({ from, to }: Span) =>
    isAttached(whole, from) || (isAttached(whole, to) && isAttached(whole, to + 1));
  const standsApart = (span: Span) =>
    !isJoined(span) && !isSpoken(span.from - 1, /^[._]$/) && !isSpoken(span.to, /^[._@]$/);
  const leadIns = matchesOf(whole, email.leadIn).filter(standsApart);
  const asides = matchesOf(whole, email.asides).filter(({ from }) => !isAttached(whole, from));
  // A remark may come in the middle of an address, so it reads as a pause.
  const words = whole.words.map((word, at) => {
    if (within(at, asides)) return ',';
    // The "no" of "no-reply@" is no correction.
    const inside = isAttached(whole, at + 1) && isAttached(whole, at + 2) && /^[._@-]$/.test(whole.words[at + 1] ?? '');
    return inside && matchesOf({ ...whole, words: [word] }, whole.language.grammar.correction).length > 0
      ? `${word}_`
      : word;
  });
  const tries = lastAttempts(without({ ...whole, words }, ...leadIns));
  const found = tries.flatMap((said) => writtenAddress(said) ?? spokenAddress(said) ?? []);
  const reading = withLastDomain(whole, tries) ?? found.findLast((one) => 'value' in one) ?? found.at(-1);
  if (!reading || (!asked && (!('value' in reading) || reading.unsure))) return undefined;
  const { span } = reading;
  const also = [
    ...leadIns.filter(({ to }) => to <= span.from),
    ...asides.filter(({ from, to }) => to <= span.from || from >= span.to),
  ];
  if (!('value' in reading)) return { ...reading, also };
  const value = String(reading.value);
  const link = matchesOf(whole, spelling.link).find(({ from }) => from >= span.to);
  const letters = link && joinSpelling(whole, link.to).find(({ text }) => isWord(text));
  if (!link || !letters?.spelled) return { ...reading, also, unfinished: MAY_GO_ON.test(value) };
  const spelled = respelled(value, letters.text.toLowerCase());
  return { value: spelled, unsure: spelled !== value, span, also: [...also, { from: link.from, to: letters.to }] };
}
