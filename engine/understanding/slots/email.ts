import { isWord, type Span } from '../tokens.js';
import { spanOf } from './characters.js';
import { isSpokenAt, lastAttempts } from './dictated.js';
import {
  domainOf,
  isSentence,
  isText,
  joined,
  localOf,
  mayBeSentence,
  partsOf,
  runTogether,
  symbolAt,
  USUAL_ENDING,
  withoutRespelled,
} from './email-parts.js';
import { type Reading, type Said, type Setting, without } from './reading.js';
import { asWritten, isAttached, joinSpelling, matchesOf, nearestWord } from './spelling.js';

const WRITTEN = /[\w.+'-]+@[a-z\d-]+(\.[a-z\d-]+)+/gi;
const ADDRESS = /^[\w+'-]+(\.[\w+'-]+)*@([a-z\d]([a-z\d-]*[a-z\d])?\.)+[a-z]{2,}$/;
/** Endings that a country's may follow. */
const MAY_GO_ON = /\.(co|ac)$/;
/** More than one answer has, which bounds the work on noise. */
const MAX_SIGNS = 4;

/** An address that the recogniser wrote out whole, unless words before it may be its start. */
function writtenAddress(said: Said): (Span & { value: string }) | undefined {
  for (const { 0: written, index } of said.text.matchAll(WRITTEN)) {
    const from = said.tokens.findIndex(({ to }) => to > index);
    const to = said.tokens.findLastIndex((token) => token.from < index + written.length) + 1;
    const value = written.toLowerCase();
    if (said.words.slice(from, to).includes(';') || !ADDRESS.test(value)) continue;
    const before = partsOf(without(said, { from, to: said.words.length }));
    const { stopWords } = said.language.dictation;
    const previous = before.findLast((part) => part.to <= from && part.kind !== 'pause');
    const stands =
      !previous ||
      previous.kind === 'end' ||
      previous.text === '@' ||
      (previous.kind === 'word' && (stopWords.has(said.words[previous.to - 1] ?? '') || previous.to < from));
    const goesOn = symbolAt(said, to)?.text === '.' && isWord(said.words[to] ?? '');
    return stands && !goesOn && !/^([a-z]-){2}/.test(value) ? { value, from, to } : undefined;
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
  const grammar = words.some(
    ({ kind, from, text }) =>
      kind === 'word' && text.length > 1 && said.language.dictation.stopWords.has(said.words[from] ?? ''),
  );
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
  const standsApart = ({ from, to }: Span) =>
    !isAttached(whole, from) &&
    (!isAttached(whole, to) || !isAttached(whole, to + 1)) &&
    ![from - 1, to].some(
      (at) =>
        isWord(whole.words[at] ?? '') &&
        /^[._@]$/.test(symbolAt(whole, at)?.text ?? '') &&
        (at >= to || symbolAt(whole, at)?.text !== '@'),
    );
  const leadIns = matchesOf(whole, email.leadIn).filter(standsApart);
  const asides = matchesOf(whole, email.asides).filter(({ from }) => !isAttached(whole, from));
  // A remark may come in the middle of an address, so it reads as a pause.
  const words = whole.words.map((word, at) => {
    if (asides.some(({ from, to }) => at >= from && at < to)) return ',';
    // The "no" of "no-reply@" is no correction.
    const inside = isAttached(whole, at + 1) && isAttached(whole, at + 2) && /^[._@-]$/.test(whole.words[at + 1] ?? '');
    return inside && matchesOf({ ...whole, words: [word] }, whole.language.grammar.correction).length > 0
      ? `${word}_`
      : word;
  });
  const tries = lastAttempts(without({ ...whole, words }, ...leadIns));
  const found = tries.flatMap((said): Reading[] => {
    const written = writtenAddress(said);
    const reading = written
      ? { value: written.value, span: { from: written.from, to: written.to } }
      : spokenAddress(said);
    return reading ? [reading] : [];
  });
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
